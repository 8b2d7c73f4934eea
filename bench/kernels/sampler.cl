// An application's kernel, the same under every storage. The SAMPLED_ macros stand for the names
// that its author would type: the table's accessors, and a sum over the bits of a row's fields.
#include "texeldb.cl"

__kernel void sample(TEXELDB db, __global uint* restrict sums, uint first_walk) {
    uint state = scramble(first_walk + walker());
    uint sum = 0;
    for (int k = 0; k < WALK_LENGTH; ++k) {
        state = advance(state);
        const SAMPLED_TYPE row = SAMPLED_READ(db, row_below(state, SAMPLED_COUNT));
        sum += SAMPLED_DIGEST;
    }
    sums[walker()] += sum;
}
