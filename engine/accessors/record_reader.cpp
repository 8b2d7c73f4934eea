#include "accessors/record_reader.hpp"

#include "base/text.hpp"

namespace texeldb::detail {
namespace {

std::string ordered_key(std::span<const ColumnView> keys, std::size_t part) {
    return fmt::format("(u64(key{}) ^ {})", part,
                       u64_literal(order_flip(keys[part].type().element)));
}

} // namespace

std::string RecordReader::texel(const Records& records, std::size_t number) {
    std::string name = fmt::format("{}_{}_{}", place_, records.first_word, number);
    if (!fetched_.insert(name).second) {
        return name;
    }
    const std::uint32_t stride = records.stride_bits;
    const std::uint32_t first_texel = records.first_word / texel_words;
    if (stride >= 128) {
        out_.line("const u32x4 {} = texeldb_texel(db, {}u + {} * {}u);", name, first_texel + number,
                  place_, stride / 128);
    } else if (stride == 64) {
        out_.line("const u32x4 {} = texeldb_two_of(texeldb_pair(db, {}u + 2 * {}));", name,
                  records.first_word, place_);
    } else {
        out_.line("const u32x4 {0} = texeldb_four_of(texeldb_word(db, {1}u + {2} / {3}) >> {2} % "
                  "{3} * {4});",
                  name, records.first_word, place_, 32 / stride, stride);
    }
    return name;
}

std::string RecordReader::word(const BitField& field, std::size_t after) {
    const std::size_t number = field.first_bit / 32 + after;
    return texel(field.records, number / texel_words) + '.' + "xyzw"[number % texel_words];
}

std::string RecordReader::number(const BitField& field) {
    if (field.bits == 0) {
        return u64_literal(field.base);
    }
    std::string stored = word(field);
    if (field.bits == 64) {
        stored = fmt::format("join_words({}, {})", stored, word(field, 1));
    } else if (field.bits < 32) {
        stored = fmt::format("({} >> {} & {:#x}u)", stored, field.first_bit % 32,
                             (1U << field.bits) - 1);
    }
    return field.base == 0 ? stored
                           : fmt::format("(u64({}) + {})", stored, u64_literal(field.base));
}

std::string RecordReader::bits(const BitField& field) {
    if (field.bits <= 32) {
        return fmt::format("texeldb_four_of(u32({}))", number(field));
    }
    const std::string whole = texel(field.records, field.first_bit / 128);
    return field.first_bit % 128 == 0 ? whole
                                      : "texeldb_two_of(texeldb_pick_pair(" + whole + ", 2u))";
}

std::string RecordReader::first_texel(const BitField& field) const {
    return fmt::format("{}u + {} * {}u",
                       field.records.first_word / texel_words + field.first_bit / 128, place_,
                       field.records.stride_bits / 128);
}

std::vector<std::string> key_parameters(const TableData& table) {
    std::vector<std::string> parameters;
    for (const ColumnView& key : table.key_views()) {
        parameters.push_back(
            fmt::format("{} key{}", argument_type(key.type().element), parameters.size()));
    }
    return parameters;
}

void write_hash(SourceWriter& out, const TableData& table) {
    const std::vector<ColumnView> keys = table.key_views();
    out.line("u64 hash = {};", u64_literal(table.keys->hash->seed));
    for (std::size_t part = 0; part < keys.size(); ++part) {
        out.line("hash = texeldb_mix(hash, {});", ordered_key(keys, part));
    }
}

void write_slot_search(SourceWriter& out, const TableLayout& layout, const std::string& slot,
                       RecordReader& reader) {
    const KeyIndex& index = *layout.data().keys;
    const std::vector<ColumnView> keys = layout.data().key_views();
    const std::string dense = ordered_key(keys, 0) + " - " + u64_literal(index.dense_first);
    if (const auto& hash = index.hash) {
        write_hash(out, layout.data());
        out.line("const u32 {} = texeldb_slot(db, hash, {}u, {}u, {}u);", slot,
                 layout.slots.pilots_word, hash->pilots.size(), hash->slots);
    } else {
        out.line("const u32 {} = u32(min({}, {}));", slot, dense, u64_literal(index.slots() - 1));
    }
    std::vector<std::string> checks{layout.data().rows() == 0 ? "false" : "found"};
    if (layout.slots.keys.empty()) {
        checks.push_back(fmt::format("({} < {})", dense, u64_literal(index.slots())));
    }
    for (std::size_t part = 0; part < layout.slots.keys.size(); ++part) {
        checks.push_back(
            fmt::format("(u64(key{}) == {})", part, reader.number(layout.slots.keys[part])));
    }
    out.line("found = {};", join(checks, " AND "));
}

void write_search_fields(SourceWriter& out, const std::string& variable, const KeyArray& keys,
                         const Guide& guide) {
    out.line("{}.keys_word = {}u;", variable, keys.first_word);
    out.line("{}.stride = {};", variable, keys.stride);
    out.line("{}.nodes_texel = {}u;", variable, guide.nodes_texel);
    out.line("{}.entries_texel = {}u;", variable, guide.entries_texel);
    out.line("{}.last_root = {};", variable, guide.last_root);
    out.line("{}.root_shift = {};", variable, guide.root_shift);
    out.line("{}.root_origin = {}({});", variable, keys.wide ? "u64" : "u32",
             u64_literal(guide.root_origin));
}

std::string names_of(const std::vector<std::string>& parameters) {
    std::vector<std::string> names;
    names.reserve(parameters.size());
    for (const std::string& parameter : parameters) {
        names.push_back(parameter.substr(parameter.rfind(' ') + 1));
    }
    return join(names);
}

} // namespace texeldb::detail
