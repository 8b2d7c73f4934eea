// Copies the elements of a strided array so that they follow one another. `dimensions` has a count
// and a step for each, innermost first.

KERNEL void close_up(u64 first_item, u64 elements, u32 element_bytes, u32 rank,
                     GLOBAL const u64* dimensions, u64 start, GLOBAL const u8* from, GLOBAL u8* to) {
    const u64 element = first_item + global_id();
    if (element >= elements) {
        return;
    }
    u64 source = start;
    u64 rest = element;
    for (u32 i = 0; i < rank; ++i) {
        source += rest % dimensions[2 * i] * dimensions[2 * i + 1];
        rest /= dimensions[2 * i];
    }
    for (u32 i = 0; i < element_bytes; ++i) {
        to[element * element_bytes + i] = from[source * element_bytes + i];
    }
}
