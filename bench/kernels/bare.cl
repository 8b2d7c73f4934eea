// The memory traffic of a batch of lookups, and nothing else. Each work-item streams `texels_in`
// texels, makes independent random requests, and streams `texels_out` texels and `words_out` words.

#if PTX // These hints keep an NVIDIA card's cache for the table.
uint4 take(__global const uint4* from) {
    uint x, y, z, w;
    __asm__("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
            : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
            : "l"(from));
    return (uint4)(x, y, z, w);
}
void put(__global uint4* to, uint value) {
    __asm__ volatile("st.global.cs.v4.u32 [%0], {%1, %1, %1, %1};" ::"l"(to), "r"(value));
}
void put_word(__global uint* to, uint value) {
    __asm__ volatile("st.global.cs.u32 [%0], %1;" ::"l"(to), "r"(value));
}
#else
uint4 take(__global const uint4* from) { return *from; }
void put(__global uint4* to, uint value) { *to = value; }
void put_word(__global uint* to, uint value) { *to = value; }
#endif

uint total(uint4 v) { return v.x + v.y + v.z + v.w; }

// `requests` is in 256ths: some work-items make one more than others.
__kernel void bare(__global uint4* restrict out, uint items, __global const uint4* restrict in,
                   __global const uint4* restrict table, uint rows, uint requests, uint texels_in,
                   uint texels_out, uint words_out) {
    const uint i = get_global_id(0);
    if (i >= items) {
        return;
    }
    uint sum = i * 0x9E3779B9u;
    sum = (sum ^ sum >> 15) * 0x85EBCA6Bu;
#if PTX
#pragma unroll 4
#endif
    for (uint k = 0; k < texels_in; ++k) {
        sum += total(take(in + k * items + i));
    }
    uint state = sum;
    const uint own_requests = (requests + (i / 32 * 157 & 255)) / 256;
#if PTX
#pragma unroll 4
#endif
    for (uint k = 0; k < own_requests; ++k) {
        state = state * 747796405u + 2891336453u;
        sum += total(table[mul_hi(state, rows)]);
    }
    for (uint k = 0; k < texels_out; ++k) {
        put(out + k * items + i, sum);
    }
    for (uint k = 0; k < words_out; ++k) {
        put_word((__global uint*)(out + texels_out * items) + k * items + i, sum);
    }
}
