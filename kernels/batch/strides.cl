// Copies the elements of a strided array so that they follow one another. There is a count and a
// step for each dimension, innermost first.

KERNEL void close_up(u64 first_item, u64 elements, GLOBAL const $ELEMENT* from, GLOBAL $ELEMENT* to,
                     $DIMENSIONS u64 start) {
    const u64 element = first_item + global_id();
    if (element < elements) {
        u64 source = start;
        u64 rest = element;
        $STEPS
        to[element] = from[source];
    }
}
