#include "accessors/record_reader.hpp"

#include "base/text.hpp"

namespace texeldb::detail {
namespace {

std::string ordered_key(std::span<const ColumnView> keys, std::size_t part) {
    return fmt::format("((ulong)key{} ^ {:#x}ul)", part, order_flip(keys[part].type().element));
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
        out_.line("const uint4 {} = texeldb_texel(db, {}u + {} * {}u);", name, first_texel + number,
                  place_, stride / 128);
    } else if (stride == 64) {
        out_.line("const uint4 {} = texeldb_pair(db, {}u + 2 * {}).xyxy;", name, records.first_word,
                  place_);
    } else {
        out_.line(
            "const uint4 {0} = (uint4)(texeldb_word(db, {1}u + {2} / {3}) >> {2} % {3} * {4});",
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
        return fmt::format("{}ul", field.base);
    }
    std::string stored = word(field);
    if (field.bits == 64) {
        stored = fmt::format("as_ulong((uint2)({}, {}))", stored, word(field, 1));
    } else if (field.bits < 32) {
        stored = fmt::format("({} >> {} & {:#x}u)", stored, field.first_bit % 32,
                             (1U << field.bits) - 1);
    }
    return field.base == 0 ? stored : fmt::format("({} + {}ul)", stored, field.base);
}

std::string RecordReader::bits(const BitField& field) {
    if (field.bits <= 32) {
        return fmt::format("(uint4)({})", number(field));
    }
    return texel(field.records, field.first_bit / 128) +
           (field.first_bit % 128 == 0 ? "" : ".zwzw");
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
    out.line("ulong hash = {:#x}ul;", table.keys->hash->seed);
    for (std::size_t part = 0; part < keys.size(); ++part) {
        out.line("hash = texeldb_mix(hash, {});", ordered_key(keys, part));
    }
}

void write_slot_search(SourceWriter& out, const TableLayout& layout, const std::string& slot,
                       RecordReader& reader) {
    const KeyIndex& index = *layout.data().keys;
    const std::vector<ColumnView> keys = layout.data().key_views();
    if (const auto& hash = index.hash) {
        write_hash(out, layout.data());
        out.line("const uint {} = texeldb_slot(db, hash, {}u, {}u, {}u);", slot,
                 layout.slots.pilots_word, hash->pilots.size(), hash->slots);
    } else {
        out.line("const uint {} = (uint)min({} - {:#x}ul, {}ul);", slot, ordered_key(keys, 0),
                 index.dense_first, index.slots() - 1);
    }
    std::vector<std::string> checks{layout.data().rows() == 0 ? "false" : "true"};
    if (layout.slots.keys.empty()) {
        checks.push_back(fmt::format("({} - {:#x}ul < {}ul)", ordered_key(keys, 0),
                                     index.dense_first, index.slots()));
    }
    for (std::size_t part = 0; part < layout.slots.keys.size(); ++part) {
        checks.push_back(
            fmt::format("((ulong)key{} == {})", part, reader.number(layout.slots.keys[part])));
    }
    out.line("found &= {};", join(checks, " & "));
}

void write_search_fields(SourceWriter& out, const std::string& variable, const KeyArray& keys,
                         const Guide& guide) {
    out.line("{}.keys_word = {}u;", variable, keys.first_word);
    out.line("{}.stride = {};", variable, keys.stride);
    out.line("{}.nodes_texel = {}u;", variable, guide.nodes_texel);
    out.line("{}.entries_texel = {}u;", variable, guide.entries_texel);
    out.line("{}.last_root = {};", variable, guide.last_root);
    out.line("{}.root_shift = {};", variable, guide.root_shift);
    out.line("{}.root_origin = {:#x}{};", variable, guide.root_origin, keys.wide ? "ul" : "u");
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
