#include "accessors/row_accessors.hpp"

#include "accessors/record_reader.hpp"
#include "base/text.hpp"

namespace texeldb::detail {
namespace {

class RowAccessorWriter {
public:
    RowAccessorWriter(SourceWriter& out, const TableLayout& layout, const std::string& prefix,
                      const RowShape& shape)
        : out_(out), layout_(layout), table_(layout.data()), rows_(layout.rows), prefix_(prefix),
          shape_(shape) {}

    void write() {
        if (table_.keys && table_.keys->hash) {
            out_.include("accessors/hash.cl");
        }
        if (is_searched() && rows_.cell_step == 0) {
            out_.include("accessors/search.cl", {{"$KEY", key_type()}});
        }
        write_struct();
        write_read();
        if (table_.kind() != TableKind::rows) {
            write_find();
        }
        if (shape_.prefetches) {
            write_index_prefetch();
            write_record_prefetch();
        }
    }

private:
    [[nodiscard]] bool is_searched() const { return !table_.segments.begins.empty(); }
    [[nodiscard]] std::string key_type() const { return rows_.firsts.wide ? "ulong" : "uint"; }

    void write_struct() {
        for (const auto& [column, name] : shape_.fields) {
            declare_field_type(out_, table_.columns[column].type());
        }
        out_.open("typedef struct");
        out_.line("bool found;");
        out_.line("uint row{};", shape_.prefetches ? ", place" : "");
        for (const auto& [column, name] : shape_.fields) {
            const ColumnType type = table_.columns[column].type();
            out_.line("{} {};", shape_.raw_vectors ? raw_field_type(type) : field_type(type), name);
            out_.line("bool {}_null;", name);
        }
        out_.close(fmt::format(" {};", shape_.type));
    }

    void write_read() {
        out_.open("TEXELDB_INLINE {} {}_read(TEXELDB db, uint number, bool found)", shape_.type,
                  prefix_);
        if (rows_.place_of_row_word) {
            out_.line("const uint place = texeldb_word(db, {}u + number);",
                      *rows_.place_of_row_word);
        } else {
            out_.line("const uint place = number;");
        }
        RecordReader reader(out_, "place");
        write_fields(reader, "number");
        out_.close();
    }

    void write_find() {
        out_.open("TEXELDB_INLINE {} {}_find(TEXELDB db, {}, bool found{})", shape_.type, prefix_,
                  join(find_parameters(table_)), is_searched() ? ", bool above" : "");
        RecordReader reader(out_, "place");
        if (is_searched()) {
            rows_.cell_step != 0 ? write_cell_search() : write_search();
            if (table_.segments.have_ends) {
                write_end_check(reader);
            }
        } else {
            write_slot_search(out_, layout_, "place", reader);
        }
        write_fields(reader, rows_.row ? reader.number(*rows_.row) : "place");
        out_.close();
    }

    /// Declares `sought`, the value in the order of the bounds.
    void write_sought() {
        const Type type = table_.searched_column().type().element;
        if (!is_float(type)) {
            out_.line("const ulong sought = (ulong)value ^ {:#x}ul;", order_flip(type));
            return;
        }
        const bool single = type == Type::float32;
        const std::uint64_t top = single ? 0x80000000 : sign_bit;
        const std::string bits = to_bits(type, "value");
        out_.line("const ulong sought = texeldb_order_{}({}, {:#x}u);", single ? "uint" : "ulong",
                  bits, top);
        out_.line("found &= ({} & {:#x}u) <= {:#x}u;", bits, top - 1,
                  single ? 0x7F800000 : 0x7FF0000000000000);
    }

    void write_cell_search() {
        RecordReader slot(out_, "slot");
        if (table_.keys) {
            write_slot_search(out_, layout_, "slot", slot);
        }
        write_sought();
        out_.line("const ulong origin = {};", slot.number(layout_.slots.origin));
        out_.line("const uint begin = (uint){};", slot.number(layout_.slots.begin));
        out_.line("const uint cells = (uint){} - begin;", slot.number(layout_.slots.end));
        out_.line("found &= (sought >= origin) & (cells != 0);");
        out_.line("uint place = found ? begin + (uint)min((sought - origin) / {}ul, (ulong)(cells "
                  "- 1)) : 0;",
                  rows_.cell_step);
    }

    /// Declares `search` and `sought`, and `distance`, which is that as the search's keys have it.
    void prepare_search() {
        out_.line("texeldb_search_{} search;", key_type());
        write_search_fields(out_, "search", rows_.firsts, rows_.guide);
        if (table_.keys) {
            RecordReader slot(out_, "slot");
            write_slot_search(out_, layout_, "slot", slot);
            out_.line("search.begin = (uint){};", slot.number(layout_.slots.begin));
            out_.line("search.end = (uint){};", slot.number(layout_.slots.end));
            out_.line("search.first_root = slot;");
        } else {
            out_.line("search.begin = 0;");
            out_.line("search.end = {}u;", table_.segments.rows.size());
            out_.line("search.first_root = 0;");
        }
        write_sought();
        out_.line("const {0} distance = ({0})min(sought - {1:#x}ul, (ulong)~({0})0);", key_type(),
                  rows_.firsts.base);
    }

    void write_search() {
        prepare_search();
        out_.line("const uint rank = texeldb_rank_{}(db, search, distance);", key_type());
        out_.line("found &= (sought >= {:#x}ul) & (rank > search.begin);", rows_.firsts.base);
        out_.line("uint place = found ? rank - 1 : 0;");
    }

    void write_end_check(RecordReader& reader) {
        out_.line("bool moved = false;");
        out_.open("if (above && found)");
        RecordReader before(out_, "place");
        const std::string tail = before.number(rows_.tail);
        out_.open("if (sought == {})", before.number(rows_.last));
        out_.line("found = {} != {};", tail, int{Segments::nobody});
        out_.line("moved = {} == {};", tail, int{Segments::next_segment});
        out_.line("place += moved;");
        out_.close();
        out_.close();
        out_.line("found &= moved | (sought <= {});", reader.number(rows_.last));
    }

    /// Every fetch is made whether or not the row was found: without branches, a compiler can
    /// overlap those of several lookups.
    void write_fields(RecordReader& reader, const std::string& row_number) {
        out_.line("{} answer;", shape_.type);
        out_.line("answer.found = found;");
        out_.line("answer.row = found ? (uint){} : 0;", row_number);
        if (shape_.prefetches) {
            out_.line("answer.place = place;");
        }
        for (const auto& [column, name] : shape_.fields) {
            const ColumnLayout& fields = rows_.columns[column];
            const ColumnType type = table_.columns[column].type();
            out_.line("answer.{}_null = !found | ({} != 0);", name, reader.number(fields.null));
            if (type.is_vector()) {
                write_vector(reader, fields.value, type, name);
            } else {
                const std::string bits =
                    fmt::format("answer.{}_null ? 0 : {}", name, reader.number(fields.value));
                out_.line("answer.{} = {};", name, from_bits(type.element, bits));
            }
        }
        out_.line("return answer;");
    }

    void write_vector(RecordReader& reader, const BitField& field, ColumnType type,
                      const std::string& name) {
        const bool wide = is_wide(type.bytes());
        const std::string source = wide ? reader.first_texel(field) : reader.bits(field);
        const auto unless_null = [&](const std::string& texel) {
            return fmt::format("answer.{}_null ? (uint4)(0) : {}", name, texel);
        };
        if (shape_.raw_vectors) {
            out_.line("answer.{} = {};", name, wide ? source : unless_null(source));
            return;
        }
        const std::size_t texels = divide_up(type.bytes(), texel_bytes);
        out_.open("");
        out_.line("union {{ uint4 texels[{}]; {} value; }} vector;", texels, field_type(type));
        out_.open("for (uint i = 0; i < {}; ++i)", texels);
        out_.line("vector.texels[i] = {};",
                  unless_null(wide ? "texeldb_texel(db, " + source + " + i)" : source));
        out_.close();
        out_.line("answer.{} = vector.value;", name);
        out_.close();
    }

    void write_index_prefetch() {
        const bool is_guided = is_searched() && rows_.cell_step == 0;
        if (!is_guided && !(table_.keys && table_.keys->hash)) {
            return;
        }
        out_.open("TEXELDB_INLINE void {}_prefetch_index(TEXELDB db, {})", prefix_,
                  join(find_parameters(table_)));
        if (is_guided) {
            out_.line("bool found = true;");
            prepare_search();
            out_.line("texeldb_prefetch(db, texeldb_first_entry_{}(db, search, distance));",
                      key_type());
        } else {
            write_hash(out_, table_);
            out_.line("texeldb_prefetch(db, {}u + texeldb_bucket(hash, {}u) / 2);",
                      layout_.slots.pilots_word, table_.keys->hash->pilots.size());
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
        std::set<std::pair<std::uint32_t, std::uint32_t>> asked;
        out_.open("TEXELDB_INLINE void {}_prefetch_values(TEXELDB db, uint place)", prefix_);
        for (const auto& [records, first_bit, bits, base] : fields) {
            for (std::uint32_t bit = first_bit; bit < first_bit + std::min(bits, 4 * line_bits);
                 bit += line_bits) {
                if (asked.emplace(records.first_word, bit / line_bits).second) {
                    out_.line("texeldb_prefetch(db, {}u + (uint)((ulong)place * {} / 32));",
                              records.first_word + bit / 32, records.stride_bits);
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
};

} // namespace

std::string raw_field_type(ColumnType type) {
    if (!type.is_vector()) {
        return field_type(type);
    }
    return is_wide(type.bytes()) ? "uint" : "uint4";
}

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
