// The random rows of both sampler kernels. Each work-item of each launch follows one walk.

#define WALK_LENGTH 64

uint walker(void) { return get_global_id(1) * get_global_size(0) + get_global_id(0); }

uint scramble(uint walk) {
    walk = (walk ^ (walk >> 16)) * 0x85EBCA6Bu;
    walk = (walk ^ (walk >> 13)) * 0xC2B2AE35u;
    return walk ^ (walk >> 16);
}

uint advance(uint state) { return state * 1664525u + 1013904223u; }

// As the OpenMP loop has it. PoCL builds mul_hi from 16-bit pieces.
uint row_below(uint state, uint rows) { return (uint)((ulong)state * rows >> 32); }
