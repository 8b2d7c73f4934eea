// Closing up the rows that a statement kept, in their order. A work-group takes a tile of rows, and
// each of its work-items $RUN in a row.

// How many rows of the tile are kept before this work-item's, and with them.
static uint2 kept_before(__global const uchar* dropped, uint begin, uint end, __local uint* counts) {
    uint own = 0;
    for (uint row = begin; row < end; ++row) {
        own += dropped[row] == 0;
    }
    counts[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = 0;
    for (uint item = 0; item < get_local_id(0); ++item) {
        before += counts[item];
    }
    return (uint2)(before, before + own);
}

// Without `rows`, it gives each tile's count of kept rows. With them, it takes each tile's first
// place among them, and lists the kept rows.
__kernel void list_kept(ulong first_item, uint count, __global const uchar* dropped,
                        __global uint* tiles, __global uint* rows) {
    __local uint counts[$MOST_ITEMS];
    const ulong item = first_item + get_global_id(0);
    const uint begin = (uint)min(item * $RUN, (ulong)count);
    const uint end = begin + min(count - begin, (uint)$RUN);
    const uint2 kept = kept_before(dropped, begin, end, counts);
    __global uint* tile = tiles + item / get_local_size(0);
    if (rows != 0) {
        uint place = *tile + kept.x;
        for (uint row = begin; row < end; ++row) {
            if (dropped[row] == 0) {
                rows[place++] = row;
            }
        }
    } else if (get_local_id(0) == get_local_size(0) - 1) {
        *tile = kept.y;
    }
}

// A row is `length` units of `unit_bytes`, and a work-item copies one unit.
__kernel void take_rows(ulong first_item, ulong units, uint length, uint unit_bytes,
                        __global const uint* rows, __global const uchar* from, __global uchar* to) {
    const ulong unit = first_item + get_global_id(0);
    if (unit >= units) {
        return;
    }
    const ulong source = length == 1 ? rows[unit] : (ulong)rows[unit / length] * length + unit % length;
    if (unit_bytes == 8) {
        ((__global ulong*)to)[unit] = ((__global const ulong*)from)[source];
    } else if (unit_bytes == 4) {
        ((__global uint*)to)[unit] = ((__global const uint*)from)[source];
    } else if (unit_bytes == 2) {
        ((__global ushort*)to)[unit] = ((__global const ushort*)from)[source];
    } else {
        to[unit] = from[source];
    }
}
