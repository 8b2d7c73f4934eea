// job.cl in GLSL.

layout(local_size_x = GROUP) in;

#if defined(SAMPLER)
layout(binding = 1) readonly restrict buffer In { uint inputs[]; };
layout(binding = 2) writeonly restrict buffer Out { uint outputs[]; };

void main() {
    const TEXELDB db = texeldb_view(0u);
    uint state = inputs[gl_GlobalInvocationID.x];
    uint sum = 0u;
    for (int k = 0; k < 64; ++k) {
        state = state * 1664525u + 1013904223u;
        uint row;
        uint low;
        umulExtended(state, uint(generated_ROWS), row, low);
        const uvec4 bits = floatBitsToUint(generated_at(db, row).value);
        sum += bits.x + 3u * bits.y + 5u * bits.z + 7u * bits.w;
    }
    outputs[gl_GlobalInvocationID.x] = sum;
}
#elif defined(KEY)
layout(binding = 1) readonly restrict buffer In { int64_t inputs[]; };
layout(binding = 2) writeonly restrict buffer Out { int64_t outputs[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    outputs[i] = keyed_find(texeldb_view(0u), inputs[i]).value;
}
#elif defined(TRILINEAR)
layout(binding = 1) readonly restrict buffer In { float inputs[]; };
layout(binding = 2) writeonly restrict buffer Out { float outputs[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    outputs[i] =
        cube_interpolate(texeldb_view(0u), inputs[i], inputs[ITEMS + i], inputs[2 * ITEMS + i]).c0;
}
#endif
