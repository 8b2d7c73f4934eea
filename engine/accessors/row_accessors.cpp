#include "accessors/row_accessors.hpp"

#include "accessors/fields.hpp"
#include "accessors/record_reader.hpp"
#include "base/text.hpp"

namespace texeldb::detail {
namespace {

class RowAccessorWriter {
public:
    RowAccessorWriter(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
                      const RowShape& shape)
        : out_(out), layout_(layout), table_(layout.data()), rows_(layout.rows), prefix_(prefix),
          shape_(shape), head_(out, layout),
          fields_(out, head_, layout, prefix, shape.raw_vectors) {}

    void write() {
        if (layout_.is_hashed()) {
            out_.include("accessors/hash.cl");
        }
        if (is_searched() && rows_.cell_step == 0) {
            out_.include("accessors/search.cl",
                         real_substitutions(rows_.firsts.wide ? Type::float64 : Type::float32));
        }
        if (table_.addresses) {
            write_address_code();
        }
        write_struct();
        write_row_count(out_, head_, prefix_);
        write_read();
        if (table_.kind() != TableKind::rows) {
            write_find();
        }
        if (shape_.seeks) {
            write_seeking();
        }
        if (shape_.prefetches) {
            write_index_prefetch();
            write_record_prefetch();
        }
    }

private:
    [[nodiscard]] bool is_searched() const { return !table_.segments.begins.empty(); }
    [[nodiscard]] std::string key_type() const { return rows_.firsts.wide ? "u64" : "u32"; }

    void write_struct() {
        std::vector<std::string> members{"bool found",
                                         shape_.prefetches ? "u32 row, place" : "u32 row"};
        for (const auto& [column, name] : shape_.fields) {
            const ColumnType type = table_.columns[column].type();
            fields_.write_helpers(column);
            members.push_back((shape_.raw_vectors ? raw_field_type : field_type)(type) + " " +
                              name);
            members.push_back("bool " + name + "_null");
        }
        out_.structure(shape_.type, members);
    }

    void write_read() {
        out_.open("INLINE {} {}_read(TEXELDB db, u32 number, bool found)", shape_.type, prefix_);
        out_.line("const u32 place = {};",
                  rows_.place_of_row_word
                      ? fmt::format("texeldb_word(db, {} + number)", head_("places"))
                      : "number");
        RecordReader reader(out_, head_, "place");
        write_fields(reader, "number");
        out_.close();
    }

    void write_find() {
        out_.open("INLINE {} {}_find(TEXELDB db, {}, bool found{})", shape_.type, prefix_,
                  join(find_parameters(table_)), is_searched() ? ", bool above" : "");
        RecordReader reader(out_, head_, "place");
        if (is_searched()) {
            write_rank();
            out_.line("found = found AND (rank > begin);");
            out_.line("u32 place = found ? rank - 1 : 0;");
            if (table_.segments.have_ends) {
                write_end_check(reader);
            }
        } else {
            write_slot_search(out_, head_, layout_, "place", reader);
        }
        write_fields(reader, rows_.row ? reader.number(*rows_.row) : "place");
        out_.close();
    }

    void write_address_code() {
        out_.include("accessors/search.cl", real_substitutions(Type::float64));
        out_.include("accessors/address.cl");
        out_.open("INLINE u64 {}_code(TEXELDB db, texeldb_u128 address)", prefix_);
        out_.line("texeldb_search_u64 cuts;");
        write_search_fields(out_, head_, "cuts", "cuts", rows_.cuts.addresses);
        out_.line("return texeldb_address_code(db, cuts, address);");
        out_.close();
    }

    /// What kernels/accessors/asof_choice.cl reads of a place.
    void write_place_readers(Type type) {
        out_.open("INLINE u64 {}_time(TEXELDB db, u32 place)", prefix_);
        const std::string bits =
            RecordReader(out_, head_, "place")
                .number(rows_.columns[table_.column_index(table_.definition.asof)].value);
        if (is_float(type)) {
            out_.line("return u64(texeldb_order_{0}({0}({1}), TEXELDB_SIGN_{2}));",
                      unsigned_type(size_of(type)), bits, real_name(type));
        } else {
            out_.line("return u64({}) ^ {};", bits, u64_literal(order_flip(type)));
        }
        out_.close();
        out_.open("INLINE u64 {}_reach(TEXELDB db, u32 place)", prefix_);
        out_.line("return u64({});", RecordReader(out_, head_, "place").number(rows_.last));
        out_.close();
    }

    void write_seeking() {
        const Type type = table_.searched_column().type().element;
        out_.include("accessors/asof.cl");
        if (is_float(type)) {
            out_.include("accessors/real.cl", real_substitutions(type));
            out_.include("accessors/asof_real.cl", real_substitutions(type));
        }
        write_place_readers(type);
        out_.include(
            "accessors/asof_choice.cl",
            {{"$SERIES", prefix_}, {"$MEASURE", is_float(type) ? real_name(type) : "integer"}});
        out_.open("INLINE {} {}_seek(TEXELDB db, {}, bool found, i32 lean, bool looks_back, bool "
                  "looks_ahead, bool exact)",
                  shape_.type, prefix_, join(find_parameters(table_)));
        write_rank();
        out_.line(
            "const texeldb_asof query = {{sought, lean, looks_back, looks_ahead, exact, {}, {}}};",
            table_.definition.tolerance.has_value(), head_("tolerance"));
        out_.line("const u32 chosen = found ? {}_choose(db, query, begin, rank, end) : 0u;",
                  prefix_);
        out_.line("found = chosen != 0;");
        out_.line("const u32 place = found ? chosen - 1 : 0u;");
        RecordReader reader(out_, head_, "place");
        write_fields(reader, rows_.row ? reader.number(*rows_.row) : "place");
        out_.close();
    }

    /// Declares `sought`, the value in the order of the bounds.
    void write_sought() {
        const Type type = table_.searched_column().type().element;
        if (table_.addresses) {
            out_.line("const u64 sought = {}_code(db, value);", prefix_);
            return;
        }
        if (!is_float(type)) {
            out_.line("const u64 sought = u64(value) ^ {};", u64_literal(order_flip(type)));
            return;
        }
        const bool single = type == Type::float32;
        const std::uint64_t top = single ? 0x80000000 : sign_bit;
        const std::string bits = to_bits(type, "value");
        const std::string key = unsigned_type(size_of(type));
        out_.line("const u64 sought = texeldb_order_{0}({1}, {0}({2}));", key, bits,
                  u64_literal(top));
        out_.line("found = found AND (({1} & {0}({2})) <= {0}({3}));", key, bits,
                  u64_literal(top - 1), u64_literal(single ? 0x7F800000 : 0x7FF0000000000000));
    }

    /// Declares `begin` and `end`, the places of the key's run, and `rank`, which is one past the
    /// last of them that starts at or before `sought`.
    void write_rank() { rows_.cell_step != 0 ? write_cell_search() : write_search(); }

    void write_cell_search() {
        RecordReader slot(out_, head_, "slot");
        if (table_.keys) {
            write_slot_search(out_, head_, layout_, "slot", slot);
        }
        write_sought();
        out_.line("const u64 origin = {};", slot.number(layout_.slots.origin));
        out_.line("const u32 begin = u32({});", slot.number(layout_.slots.begin));
        out_.line("const u32 end = u32({});", slot.number(layout_.slots.end));
        out_.line("const u32 cell = u32(min((sought - origin) / {}, u64(end - begin - 1)));",
                  u64_literal(rows_.cell_step));
        out_.line("const bool is_reached = (sought >= origin) AND (end != begin);");
        out_.line("const u32 rank = is_reached ? begin + cell + 1 : begin;");
    }

    /// Declares `search` and `sought`, and `distance`, which is that as the search's keys have it.
    void prepare_search() {
        out_.line("texeldb_search_{} search;", key_type());
        write_search_fields(out_, head_, "search", "search", rows_.firsts);
        if (table_.keys) {
            RecordReader slot(out_, head_, "slot");
            write_slot_search(out_, head_, layout_, "slot", slot);
            out_.line("search.begin = u32({});", slot.number(layout_.slots.begin));
            out_.line("search.end = u32({});", slot.number(layout_.slots.end));
            out_.line("search.first_root = slot;");
        }
        write_sought();
        out_.line("const {0} distance = {0}(min(sought - {1}, u64(~{0}(0))));", key_type(),
                  head_("search.base"));
    }

    void write_search() {
        prepare_search();
        out_.line("const u32 begin = search.begin;");
        out_.line("const u32 end = search.end;");
        out_.line("u32x2 guided = texeldb_guide_{}(db, search, distance, true);", key_type());
        if (table_.addresses) {
            write_sure_check();
        }
        out_.line("const u32 passed = texeldb_scan_{}(db, search, distance, guided);", key_type());
        out_.line("const u32 rank = sought >= {} ? passed : begin;", head_("search.base"));
    }

    /// Networks are narrow for the gaps between them, so an address nearly always ties in the guide
    /// with its network's start. That record, which is needed anyway, spares the read of the keys.
    void write_sure_check() {
        out_.open("if (guided.y == 0 && guided.x < end)");
        out_.line("const u32 tied = guided.x;");
        RecordReader tied(out_, head_, "tied");
        out_.line("const u64 last = u64({});", tied.number(rows_.last));
        out_.line("const u64 sure = u64(1) << u32({}) >> 1;", tied.number(rows_.sure_bits));
        out_.line("guided.y = u32((sought <= last) AND (last - sought < sure));");
        out_.line("guided.x += guided.y;");
        out_.close();
    }

    void write_end_check(RecordReader& reader) {
        out_.line("bool moved = false;");
        out_.open("if (above && found)");
        RecordReader before(out_, head_, "place");
        const std::string tail = before.number(rows_.tail);
        out_.open("if (sought == {})", before.number(rows_.last));
        out_.line("found = {} != {};", tail, int{Segments::nobody});
        out_.line("moved = {} == {};", tail, int{Segments::next_segment});
        out_.line("place += u32(moved);");
        out_.close();
        out_.close();
        out_.line("found = found AND (moved OR (sought <= {}));", reader.number(rows_.last));
    }

    /// Every fetch is made whether or not the row was found: without branches, a compiler can
    /// overlap those of several lookups.
    void write_fields(RecordReader& reader, const std::string& row_number) {
        out_.line("{} answer;", shape_.type);
        out_.line("answer.found = found;");
        out_.line("answer.row = found ? u32({}) : 0;", row_number);
        if (shape_.prefetches) {
            out_.line("answer.place = place;");
        }
        for (const auto& [column, name] : shape_.fields) {
            fields_.write_value(reader, column, name);
        }
        out_.line("return answer;");
    }

    void write_index_prefetch() {
        const bool is_guided = is_searched() && rows_.cell_step == 0;
        if (!is_guided && !layout_.is_hashed()) {
            return;
        }
        out_.open("INLINE void {}_prefetch_index(TEXELDB db, {})", prefix_,
                  join(find_parameters(table_)));
        if (is_guided) {
            out_.line("bool found = true;");
            prepare_search();
            out_.line("texeldb_prefetch(db, texeldb_first_entry_{}(db, search, distance));",
                      key_type());
        } else {
            write_hash(out_, head_, table_);
            out_.line("texeldb_prefetch(db, {} + texeldb_bucket(hash, {}) / 2);", head_("pilots"),
                      head_("buckets"));
        }
        out_.close();
    }

    /// The first few cache lines of each field: the CPU follows a longer run by itself.
    void write_record_prefetch() {
        constexpr std::uint32_t line_bits = 512;
        std::vector<BitField> fields{rows_.last};
        if (table_.kind() == TableKind::key) {
            fields = layout_.slots.keys;
        }
        for (const auto& [column, name] : shape_.fields) {
            fields.push_back(rows_.columns[column].value);
        }
        std::set<std::pair<std::string_view, std::uint32_t>> asked;
        out_.open("INLINE void {}_prefetch_values(TEXELDB db, u32 place)", prefix_);
        for (const auto& [records, first_bit, bits, base] : fields) {
            for (std::uint32_t bit = first_bit; bit < first_bit + std::min(bits, 4 * line_bits);
                 bit += line_bits) {
                if (asked.emplace(records.name, bit / line_bits).second) {
                    out_.line("texeldb_prefetch(db, {} + {}u + u32(u64(place) * {} / 32));",
                              head_(std::string(records.name)), bit / 32, records.stride_bits);
                }
            }
        }
        out_.close();
    }

    SourceWriter& out_;
    const TableLayout& layout_;
    const TableData& table_;
    const RowsLayout& rows_;
    const std::string& prefix_;
    const RowShape& shape_;
    QuantityReader head_;
    FieldWriter fields_;
};

} // namespace

std::vector<std::string> find_parameters(const TableData& table) {
    std::vector<std::string> parameters = key_parameters(table);
    if (table.kind() != TableKind::key) {
        parameters.push_back(argument_type(table.searched_column().type().element) + " value");
    }
    return parameters;
}

void write_row_accessors(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
                         const RowShape& shape) {
    RowAccessorWriter(out, layout, prefix, shape).write();
}

} // namespace texeldb::detail
