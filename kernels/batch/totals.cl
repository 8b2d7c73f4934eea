// From a report's groups to columns, after rounding.cl. Each of its `rows` has a place in the
// columns, and `slots / rows` copies in the report.

INLINE void put(GLOBAL u8* values, GLOBAL u8* nulls, u64 place, u32 bytes, u64 bits, bool is_null) {
    bits = is_null ? 0 : bits;
    if (bytes == 8) {
        ((GLOBAL u64*)values)[place] = bits;
    } else if (bytes == 4) {
        ((GLOBAL u32*)values)[place] = u32(bits);
    } else if (bytes == 2) {
        ((GLOBAL u16*)values)[place] = u16(bits);
    } else {
        values[place] = u8(bits);
    }
    if (nulls != 0) {
        nulls[place] = is_null;
    }
}

// One word of a group, over all the copies.
STRUCT(Merged) {
    i64 low; // The sums of their halves.
    i64 high;
    u64 greatest;
    u64 bits;
};

INLINE Merged merged(GLOBAL const u64* word, u32 rows, u32 slots) {
    Merged all = {0, 0, 0, 0};
    UNROLL_BY_4
    for (u32 slot = 0; slot < slots; slot += rows) {
        all.low += i64(u32(word[slot]));
        all.high += i64(word[slot]) >> 32;
        all.greatest = max(all.greatest, word[slot]);
        all.bits |= word[slot];
    }
    return all;
}

// It also counts them, a work-group at a time.
KERNEL void mark_absent(u64 first_item, u32 rows, u32 slots, GLOBAL u64* report, u32 count_word, u32 absent_word,
                        GLOBAL u8* absent) {
    LOCAL_VARIABLE u32 marked;
    if (local_id() == 0) {
        marked = 0;
    }
    local_barrier();
    const u64 row = first_item + global_id();
    const bool is_absent = row < rows && merged(report + count_word + row, rows, slots).bits == 0;
    if (row < rows) {
        absent[row] = is_absent;
    }
    if (is_absent) {
        atomic_add(&marked, 1u);
    }
    local_barrier();
    if (local_id() == 0 && marked != 0) {
        atomic_add((volatile GLOBAL u32*)report + absent_word, marked);
    }
}

// A hashed key has `words` words, from `first_word` on and `step` apart from one slot to the next.
// Otherwise it is a digit of the row's number: one of `choices`, each of which lasts `step` rows.
KERNEL void write_keys(u64 first_item, u32 rows, GLOBAL const u32* report, u32 first_word, u32 words, u32 step,
                       u32 choices, u64 least, u64 span, u32 bytes, GLOBAL u8* values, GLOBAL u8* nulls) {
    const u64 row = first_item + global_id();
    if (row >= rows) {
        return;
    }
    GLOBAL const u32* key = report + first_word + (words == 0 ? 0 : row * step);
    u64 offset = words == 0 ? u32(row) / step % choices : 0;
    const bool is_null = words == 0 ? offset > span : (key[0] >> ($KEY_BITS - 1) & 1u) != 0;
    for (u32 word = 0; word < words; ++word) {
        offset = offset << $KEY_BITS | (key[word] & ~(1u << $KEY_BITS));
    }
    put(values, nulls, row, bytes, least + offset, is_null);
}

INLINE bool is_before(GLOBAL const u32* key, GLOBAL const u32* other, u32 words) {
    u32 word = 0;
    while (word + 1 < words && key[word] == other[word]) {
        ++word;
    }
    return key[word] < other[word];
}

// `from` lists slots of the hash table, in runs that are in the order of their keys. Every `ways`
// runs become one. No two keys are equal, so a slot's place is the number of those before it.
KERNEL void merge_runs(u64 first_item, u32 count, u32 run, u32 ways, GLOBAL const u32* report, u32 first_word,
                       u32 words, GLOBAL const u32* from, GLOBAL u32* to) {
    if (first_item + global_id() >= count) {
        return;
    }
    const u32 item = u32(first_item + global_id());
    GLOBAL const u32* keys = report + first_word;
    GLOBAL const u32* own = keys + from[item] * words;
    const u32 first = item - item % (ways * run);
    u32 place = first + item % run;
    for (u32 begin = first; begin < min(first + ways * run, count); begin += run) {
        u32 low = begin;
        for (u32 high = item - begin < run ? begin : min(begin + run, count); low < high;) {
            const u32 middle = (low + high) / 2;
            const bool is_past = is_before(keys + from[middle] * words, own, words);
            low = is_past ? middle + 1 : low;
            high = is_past ? high : middle;
        }
        place += low - begin;
    }
    to[place] = from[item];
}

INLINE u64 extreme(u64 key, u32 finish, u32 bytes) {
    const u64 top = u64(1) << (bytes == 8 ? 63 : 31);
    if (finish != $REAL_EXTREME) {
        return finish == $SIGNED_EXTREME ? key - top : key;
    }
    const u64 quiet_nan = bytes == 8 ? u64(0x7FF8u) << 48 : u64(0x7FC00000u);
    return key == (top | (top - 1)) ? quiet_nan : key >= top ? key - top : top | (top - key);
}

KERNEL void write_aggregates(u64 first_item, u32 rows, u32 slots, GLOBAL const u8* absent,
                             GLOBAL u64* report, u32 first_word, u32 count_word, u32 finish, u32 limbs,
                             u32 fraction_limbs, u64 flip, u32 bytes, GLOBAL u8* values, GLOBAL u8* nulls) {
    const u64 place = first_item + global_id();
    if (place >= rows || absent[place] != 0) {
        return;
    }
    GLOBAL const u64* group = report + place;
    const u64 counted = u64(merged(group + count_word, rows, slots).low);
    const Merged first = merged(group + first_word, rows, slots);
    if (finish == $COUNT || finish >= $SIGNED_EXTREME) {
        const u64 bits = finish == $COUNT ? u64(first.low) : extreme(first.greatest ^ flip, finish, bytes);
        put(values, nulls, place, bytes, bits, finish != $COUNT && counted == 0);
        return;
    }
    // Its sign shows only at the end, so the sum and its negative are both carried.
    texeldb_carrying plus = {0, {0, 0, 0, 0, 0}, {0, 0, 0, 0, 0}};
    texeldb_carrying minus = plus;
    for (u32 limb = 0; limb < limbs + 2; ++limb) {
        const Merged all = merged(group + first_word + min(limb + 1, limbs) * slots, rows, limb < limbs ? slots : 0);
        texeldb_carry(&plus, all.low, all.high);
        texeldb_carry(&minus, -all.low, -all.high);
    }
    const bool negative = plus.carry < 0;
    const texeldb_digits top = negative ? minus.top : plus.top;
    const bool is_integer = finish == $SIGNED_SUM || finish == $UNSIGNED_SUM;
    if (is_integer && !texeldb_sum_fits(top, negative, finish == $SIGNED_SUM)) {
        atomic_or((volatile GLOBAL u32*)report, $SUM_OVERFLOWS);
    }
    const u64 bits = is_integer ? texeldb_integer_sum(top, negative)
                                : texeldb_real_sum(top, negative, -32 * i32(fraction_limbs), u32(first.bits),
                                                   finish == $AVERAGE ? max(counted, u64(1)) : 1);
    put(values, nulls, place, bytes, bits, counted == 0);
}
