// Closing up the rows that a statement kept, in their order. A work-group takes a tile of rows, and
// each of its work-items $RUN in a row.

// How many rows of the tile are kept before this work-item's, and with them.
INLINE u32x2 kept_before(GLOBAL const u8* dropped, u32 begin, u32 end, LOCAL u32* counts) {
    u32 own = 0;
    for (u32 row = begin; row < end; ++row) {
        own += dropped[row] == 0;
    }
    counts[local_id()] = own;
    local_barrier();
    u32 before = 0;
    for (u32 item = 0; item < local_id(); ++item) {
        before += counts[item];
    }
    return u32x2(before, before + own);
}

// Without `rows`, it gives each tile's count of kept rows. With them, it takes each tile's first
// place among them, and lists the kept rows.
KERNEL void list_kept(u64 first_item, u32 count, GLOBAL const u8* dropped,
                      GLOBAL u32* tiles, GLOBAL u32* rows) {
    LOCAL_VARIABLE u32 counts[$MOST_ITEMS];
    const u64 item = first_item + global_id();
    const u32 begin = u32(min(item * $RUN, u64(count)));
    const u32 end = begin + min(count - begin, u32($RUN));
    const u32x2 kept = kept_before(dropped, begin, end, counts);
    GLOBAL u32* tile = tiles + item / local_size();
    if (rows != 0) {
        u32 place = *tile + kept.x;
        for (u32 row = begin; row < end; ++row) {
            if (dropped[row] == 0) {
                rows[place++] = row;
            }
        }
    } else if (local_id() == local_size() - 1) {
        *tile = kept.y;
    }
}

// A row is `length` units of `unit_bytes`, and a work-item copies one unit.
KERNEL void take_rows(u64 first_item, u64 units, u32 length, u32 unit_bytes,
                      GLOBAL const u32* rows, GLOBAL const u8* from, GLOBAL u8* to) {
    const u64 unit = first_item + global_id();
    if (unit >= units) {
        return;
    }
    const u64 source = length == 1 ? rows[unit] : u64(rows[unit / length]) * length + unit % length;
    if (unit_bytes == 8) {
        ((GLOBAL u64*)to)[unit] = ((GLOBAL const u64*)from)[source];
    } else if (unit_bytes == 4) {
        ((GLOBAL u32*)to)[unit] = ((GLOBAL const u32*)from)[source];
    } else if (unit_bytes == 2) {
        ((GLOBAL u16*)to)[unit] = ((GLOBAL const u16*)from)[source];
    } else {
        to[unit] = from[source];
    }
}
