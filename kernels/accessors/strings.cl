// The pack's strings, for a program that has only its texels. A string's code differs from pack to
// pack. Texel $TEXEL holds their number, and the first words of where each starts, of their codes
// in the order of their bytes, and of the bytes.

INLINE u32 texeldb_string_count(TEXELDB db) { return texeldb_texel(db, $TEXELu).x; }

// In bytes. 0 for a code that the pack lacks.
INLINE u32 texeldb_string_length(TEXELDB db, u32 code) {
    const u32x4 strings = texeldb_texel(db, $TEXELu);
    if (code >= strings.x) {
        return 0u;
    }
    return texeldb_word(db, strings.y + code + 1u) - texeldb_word(db, strings.y + code);
}

// 0 beyond the string's end.
INLINE u32 texeldb_string_byte(TEXELDB db, u32 code, u32 index) {
    if (index >= texeldb_string_length(db, code)) {
        return 0u;
    }
    const u32x4 strings = texeldb_texel(db, $TEXELu);
    const u32 place = texeldb_word(db, strings.y + code) + index;
    return texeldb_word(db, strings.w + place / 4u) >> place % 4u * 8u & 255u;
}

// The run of the sorted strings that start with the bytes given so far.
STRUCT(texeldb_spelling) {
    u32 begin;
    u32 end;
    u32 bytes;
};

INLINE u32 texeldb_sorted_code(TEXELDB db, u32 rank) { return texeldb_word(db, texeldb_texel(db, $TEXELu).z + rank); }

// The first of the run's strings whose next byte is at least `least`.
INLINE u32 texeldb_first_with(TEXELDB db, texeldb_spelling run, u32 least) {
    while (run.begin < run.end) {
        const u32 middle = run.begin + (run.end - run.begin) / 2u;
        const u32 code = texeldb_sorted_code(db, middle);
        if (texeldb_string_length(db, code) > run.bytes && texeldb_string_byte(db, code, run.bytes) >= least) {
            run.end = middle;
        } else {
            run.begin = middle + 1u;
        }
    }
    return run.begin;
}

INLINE texeldb_spelling texeldb_spelling_start(TEXELDB db) {
    const texeldb_spelling every = {0u, texeldb_string_count(db), 0u};
    return every;
}

INLINE texeldb_spelling texeldb_spelling_add(TEXELDB db, texeldb_spelling run, u32 next_byte) {
    const u32 sought = next_byte & 255u;
    const texeldb_spelling fewer = {texeldb_first_with(db, run, sought), texeldb_first_with(db, run, sought + 1u),
                                    run.bytes + 1u};
    return fewer;
}

// A string that the pack lacks gets a code that matches no key.
INLINE u32 texeldb_spelling_code(TEXELDB db, texeldb_spelling run) {
    if (run.begin == run.end) {
        return 0xFFFFFFFFu;
    }
    const u32 shortest = texeldb_sorted_code(db, run.begin);
    return texeldb_string_length(db, shortest) == run.bytes ? shortest : 0xFFFFFFFFu;
}

#ifdef TEXELDB_C_STRING
INLINE u32 texeldb_code(TEXELDB db, TEXELDB_C_STRING text) {
    texeldb_spelling run = texeldb_spelling_start(db);
    for (u32 i = 0u; text[i] != 0; ++i) {
        run = texeldb_spelling_add(db, run, u32(text[i]));
    }
    return texeldb_spelling_code(db, run);
}
#endif
