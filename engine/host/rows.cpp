#include "host/rows.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// These go by the width of the search's keys.
auto first_entry(dialect::TEXELDB db, const dialect::texeldb_search_u32& search,
                 std::uint32_t key) {
    return dialect::texeldb_first_entry_u32(db, search, key);
}

auto first_entry(dialect::TEXELDB db, const dialect::texeldb_search_u64& search,
                 std::uint64_t key) {
    return dialect::texeldb_first_entry_u64(db, search, key);
}

auto rank_of(dialect::TEXELDB db, dialect::texeldb_search_u32 search, std::uint32_t key) {
    search.stride = 1; // As it was, but the compiler now knows.
    return dialect::texeldb_rank_u32(db, search, key);
}

auto rank_of(dialect::TEXELDB db, dialect::texeldb_search_u64 search, std::uint64_t key) {
    search.stride = 2;
    return dialect::texeldb_rank_u64(db, search, key);
}

void copy_vectors(const std::byte* first, std::size_t stride, HostRows::Places places,
                  std::size_t bytes, std::byte* to) {
    constexpr std::size_t line = 64;
    const std::size_t ahead = bytes <= line ? 32 : 8;
    visit_size(bytes, [=](auto size) {
        for (std::size_t i = 0; i < places.size(); ++i) {
            const std::byte* const later =
                first + places[std::min(i + ahead, places.size() - 1)] * stride;
            const std::byte* const from = first + places[i] * stride;
            // Calling memcpy would take longer than a line does.
            std::size_t done = 0;
            for (; done + line <= size; done += line) {
                fetch_soon(later + done);
                fetch_soon(to + std::min(i + ahead, places.size() - 1) * size + done);
                std::memcpy(to + i * size + done, from + done, line);
            }
            if (done < size) {
                fetch_soon(later + done);
                std::memcpy(to + i * size + done, from + done, size - done);
            }
        }
    });
}

} // namespace

/// A tile of queries to a range or as-of table, on their way to their places.
struct HostRows::Queries { // NOLINT: each step fills its arrays as far as needed.
    std::span<std::uint32_t> places;
    std::uint8_t* nulls;
    Tile<std::uint32_t> slots;
    Tile<std::uint64_t> sought; ///< In the order of the bounds.
    Tile<std::uint32_t> begins; ///< Of the run of segments or cells that the key leads to.
    Tile<std::uint32_t> ends;
    Tile<std::uint32_t>
        ranks; ///< One past the last of that run that starts at or before the value.
};

void HostRows::take_sought(const ColumnView& values, Queries& queries) const {
    const Type type = table_.searched_column().type().element;
    const auto take_reals = [&]<class Real>(Real) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Real value = load<Real>(values.data(), i);
            queries.sought[i] = ordered(value);
            queries.nulls[i] |= std::isnan(value) ? 1 : 0;
        }
    };
    if (is_float(type)) {
        type == Type::float32 ? take_reals(float{}) : take_reals(double{});
        return;
    }
    widen_integers(values, queries.sought.data());
    for (std::uint64_t& sought : std::span(queries.sought).first(values.size())) {
        sought ^= order_flip(type);
    }
}

void HostRows::take_addresses(Arguments halves, std::size_t first, Queries& queries) const {
    const auto cuts = search_of<dialect::texeldb_search_u64>(rows_.cuts.addresses, rows_.cuts.guide,
                                                             table_.addresses->cuts.size());
    for (std::size_t i = 0; i < queries.places.size(); ++i) {
        queries.sought[i] =
            dialect::texeldb_address_code(texels_.db(), cuts,
                                          {load<std::uint64_t>(halves[0].data(), first + i),
                                           load<std::uint64_t>(halves[1].data(), first + i)});
    }
}

void HostRows::find_cells(Queries& queries) const {
    Tile<std::uint64_t> origins; // NOLINT: filled as far as needed.
    texels_.read_numbers(texels_.layout().slots.origin,
                         std::span(queries.slots).first(queries.places.size()),
                         sizeof(std::uint64_t), origins.data());
    for (std::size_t i = 0; i < queries.places.size(); ++i) {
        const std::uint64_t origin = origins[i];
        const std::uint32_t cells = queries.ends[i] - queries.begins[i];
        const std::uint64_t way = queries.sought[i] - origin;
        const std::uint64_t cell =
            std::min<std::uint64_t>(rows_.cell_step > 1 ? way / rows_.cell_step : way, cells - 1);
        const bool has_passed_any = queries.sought[i] >= origin && cells != 0;
        queries.ranks[i] =
            queries.begins[i] + (has_passed_any ? static_cast<std::uint32_t>(cell) + 1 : 0);
        texels_.fetch_record_soon(rows_.hot, std::max(queries.ranks[i], 1U) - 1);
    }
}

template <class Search>
void HostRows::search(Queries& queries) const {
    using Key = decltype(Search::root_origin);
    constexpr std::size_t ahead = 24;
    const dialect::TEXELDB db = texels_.db();
    const std::uint64_t base = rows_.firsts.base;
    const auto whole = search_of<Search>(rows_.firsts, rows_.guide, table_.segments.rows.size());
    const bool has_keys = table_.keys.has_value();
    if (!has_keys) {
        std::fill_n(queries.ends.begin(), queries.places.size(), whole.end);
    }
    const auto run_of = [&](std::size_t i) {
        Search run = whole;
        if (has_keys) {
            run.begin = queries.begins[i];
            run.end = queries.ends[i];
            run.first_root = queries.slots[i];
        }
        return run;
    };
    const auto distance_of = [&](std::size_t i) {
        return static_cast<Key>(std::min<std::uint64_t>(queries.sought[i] - base, ~Key{0}));
    };
    const std::size_t count = queries.places.size();
    for (std::size_t next = 0; next < count + ahead; ++next) {
        if (next < count) {
            fetch_soon(texels_.at(first_entry(db, run_of(next), distance_of(next))));
        }
        if (const std::size_t i = next - ahead; next >= ahead) {
            const Search run = run_of(i);
            const std::uint32_t rank = rank_of(db, run, distance_of(i));
            queries.ranks[i] = queries.sought[i] < base ? run.begin : rank;
            texels_.fetch_record_soon(rows_.hot, std::max(rank, 1U) - 1);
        }
    }
}

void HostRows::take_last_passed(Queries& queries, const std::int8_t* leans) const {
    for (std::size_t i = 0; i < queries.places.size(); ++i) {
        queries.nulls[i] |= queries.ranks[i] <= queries.begins[i] ? 1 : 0;
        queries.places[i] = queries.nulls[i] != 0 ? 0 : queries.ranks[i] - 1;
    }
    if (!table_.segments.have_ends) {
        return;
    }
    Tile<std::uint64_t> lasts; // NOLINT: filled as far as needed.
    texels_.read_numbers(rows_.last, queries.places, sizeof(std::uint64_t), lasts.data());
    for (std::size_t i = 0; i < queries.places.size(); ++i) {
        queries.nulls[i] |= queries.sought[i] > lasts[i] ? 1 : 0;
        if (leans != nullptr && leans[i] != 0 && queries.nulls[i] == 0 &&
            queries.sought[i] == lasts[i]) {
            const std::uint64_t tail = texels_.number(rows_.tail, queries.places[i]);
            queries.nulls[i] = tail == Segments::nobody ? 1 : 0;
            queries.places[i] += tail == Segments::next_segment ? 1 : 0;
        }
    }
}

dialect::Series HostRows::series() const {
    const Type type = table_.searched_column().type().element;
    const BitField& times = rows_.columns[table_.column_index(table_.definition.asof)].value;
    dialect::Series series{[this, &times, type](dialect::TEXELDB, std::uint32_t place) {
                               const std::uint64_t bits = texels_.number(times, place);
                               return is_float(type) ? ordered_at({type, &bits, 1}, 0)
                                                     : bits ^ order_flip(type);
                           },
                           [this](dialect::TEXELDB, std::uint32_t place) {
                               return texels_.number(rows_.last, place);
                           }};
    if (is_float(type)) {
        const bool single = type == Type::float32;
        series.texeldb_reaches_measured =
            single ? dialect::texeldb_reaches_float : dialect::texeldb_reaches_double;
        series.texeldb_behind_wins_measured =
            single ? dialect::texeldb_behind_wins_float : dialect::texeldb_behind_wins_double;
    }
    return series;
}

void HostRows::seek(const Match& match, Queries& queries, const std::int8_t* leans) const {
    dialect::Series places = series();
    dialect::texeldb_asof query{0,
                                0,
                                match.direction != Direction::forward,
                                match.direction != Direction::backward,
                                match.exact,
                                table_.definition.tolerance.has_value(),
                                tolerance_bits(table_)};
    for (std::size_t i = 0; i < queries.places.size(); ++i) {
        query.sought = queries.sought[i];
        query.lean = leans != nullptr ? +leans[i] : 0;
        const std::uint32_t chosen =
            queries.nulls[i] != 0 ? 0
                                  : places.series_choose(texels_.db(), query, queries.begins[i],
                                                         queries.ranks[i], queries.ends[i]);
        queries.nulls[i] = chosen == 0 ? 1 : 0;
        queries.places[i] = std::max(chosen, 1U) - 1;
    }
}

void HostRows::find(const Match& match, Arguments arguments, const std::int8_t* leans,
                    std::uint32_t* places, std::uint8_t* nulls) const {
    const SlotLayout& slots = texels_.layout().slots;
    const Arguments keys = arguments.first(table_.key_parts.size());
    for (std::size_t first = 0; first < arguments[0].size(); first += tile_rows) {
        const std::size_t count = std::min(tile_rows, arguments[0].size() - first);
        if (table_.kind() == TableKind::key) {
            texels_.find_slots(keys, first, {places + first, count}, nulls + first);
            continue;
        }
        Queries queries;
        queries.places = {places + first, count};
        queries.nulls = nulls + first;
        const std::span own_slots = std::span(queries.slots).first(count);
        std::ranges::fill(own_slots, 0);
        if (table_.keys) {
            texels_.find_slots(keys, first, own_slots, queries.nulls);
        }
        texels_.read_numbers(slots.begin, own_slots, sizeof(std::uint32_t), queries.begins.data());
        texels_.read_numbers(slots.end, own_slots, sizeof(std::uint32_t), queries.ends.data());
        table_.addresses ? take_addresses(arguments.last(2), first, queries)
                         : take_sought(arguments.back().slice(first, first + count), queries);
        rows_.cell_step != 0 ? find_cells(queries)
        : rows_.firsts.wide  ? search<dialect::texeldb_search_u64>(queries)
                             : search<dialect::texeldb_search_u32>(queries);
        const std::int8_t* const own_leans = leans != nullptr ? leans + first : nullptr;
        match.is_directed() ? seek(match, queries, own_leans)
                            : take_last_passed(queries, own_leans);
    }
}

void HostRows::find_by_number(const ColumnView& numbers, std::uint32_t* places,
                              std::uint8_t* nulls) const {
    const std::size_t count = numbers.size();
    const void* const given = numbers.data();
    visit_storage(numbers.type().element, [=, rows = table_.rows()]<class T>(T) {
        if constexpr (std::is_integral_v<T>) {
            // In 32 bits, if that will do, more of them fit in a vector.
            using Number = std::make_unsigned_t<decltype(+T{})>;
            constexpr Number negatives = Number{1} << (8 * sizeof(Number) - 1);
            const auto end = static_cast<Number>(
                std::is_signed_v<T> ? std::min<std::uint64_t>(rows, negatives) : rows);
            for (std::size_t i = 0; i < count; ++i) {
                const auto number = static_cast<Number>(+load<T>(given, i));
                places[i] = number < end ? static_cast<std::uint32_t>(number) : 0;
                nulls[i] |= number < end ? 0 : 1;
            }
        }
    });
    if (rows_.place_of_row_word) {
        const std::byte* const listed = texels_.at(*rows_.place_of_row_word);
        for (std::uint32_t& place : std::span(places, count)) {
            place = load<std::uint32_t>(listed, place);
        }
    }
}

void HostRows::read_row_numbers(Places places, void* out) const {
    texels_.read_numbers(*rows_.row, places, sizeof(std::uint32_t), out);
}

void HostRows::read(std::size_t column, Places places, Room room) const {
    const BitField& value = rows_.columns[column].value;
    const BitField& null = rows_.columns[column].null;
    const std::size_t bytes = table_.columns[column].type().bytes();
    if (!is_compound(table_.columns[column].type())) {
        texels_.read_numbers(value, places, bytes, room.values);
    } else if (value.bits <= 32) {
        for (std::size_t i = 0; i < places.size(); ++i) {
            const std::uint64_t bits = texels_.number(value, places[i]);
            std::memcpy(room.values + i * bytes, &bits, bytes);
        }
    } else {
        copy_vectors(texels_.at(value.records.first_word) + value.first_bit / 8,
                     value.records.stride_bits / 8, places, bytes, room.values);
    }
    for (std::size_t i = 0; (null.bits != 0 || null.base != 0) && i < places.size(); ++i) {
        room.nulls[i] |= texels_.number(null, places[i]) != 0 ? 1 : 0;
    }
}

} // namespace texeldb::detail
