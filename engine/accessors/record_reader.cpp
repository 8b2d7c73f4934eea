#include "accessors/record_reader.hpp"

#include "base/text.hpp"

namespace texeldb::detail {
namespace {

/// For each of the key's parts, an expression of u64.
std::vector<std::string> key_numbers(const TableData& table) {
    std::vector<std::string> numbers;
    for (std::size_t key = 0; key < table.definition.key.size(); ++key) {
        if (is_128_bit(table.column(table.definition.key[key]).type().element)) {
            numbers.insert(numbers.end(),
                           {fmt::format("key{}.high", key), fmt::format("key{}.low", key)});
        } else {
            numbers.push_back(fmt::format("u64(key{})", key));
        }
    }
    return numbers;
}

std::string ordered_key(const TableData& table, std::size_t part) {
    return fmt::format("({} ^ {})", key_numbers(table)[part],
                       u64_literal(order_flip(table.key_parts[part].type().element)));
}

} // namespace

std::string RecordReader::texel(const Records& records, std::size_t number) {
    const std::string array(records.name);
    std::string name = fmt::format("{}_{}_{}", place_, replace_all(array, ".", "_"), number);
    if (!fetched_.insert(name).second) {
        return name;
    }
    const std::uint32_t stride = records.stride_bits;
    const std::string first = head_(array);
    std::string fetch;
    if (stride >= 128) {
        fetch = fmt::format("texeldb_texel(db, {} / 4 + {}u + {} * {}u)", first, number, place_,
                            stride / 128);
    } else if (stride == 64) {
        fetch = fmt::format("texeldb_two_of(texeldb_pair(db, {} + 2 * {}))", first, place_);
    } else {
        fetch = fmt::format("texeldb_four_of(texeldb_word(db, {0} + {1} / {2}) >> {1} % {2} * {3})",
                            first, place_, 32 / stride, stride);
    }
    out_.line("const u32x4 {} = {}{};", name,
              records.may_be_absent ? first + " == 0 ? texeldb_four_of(0u) : " : "", fetch);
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

std::string RecordReader::start(const BitField& field, std::uint32_t unit_bits) const {
    return fmt::format("{} / {} + {}u + {} * {}u", head_(std::string(field.records.name)),
                       unit_bits / 32, field.first_bit / unit_bits, place_,
                       field.records.stride_bits / unit_bits);
}

void write_row_count(SourceWriter& out, const QuantityReader& head, const std::string& prefix) {
    out.open("INLINE u32 {}_row_count(TEXELDB db)", prefix);
    out.line("return {};", head("rows"));
    out.close();
}

std::vector<std::string> key_parameters(const TableData& table) {
    std::vector<std::string> parameters;
    for (const std::string& key : table.definition.key) {
        parameters.push_back(fmt::format(
            "{} key{}", argument_type(table.column(key).type().element), parameters.size()));
    }
    return parameters;
}

void write_hash(SourceWriter& out, const QuantityReader& head, const TableData& table) {
    out.line("u64 hash = {};", head("seed_or_first_key"));
    for (std::size_t part = 0; part < table.key_parts.size(); ++part) {
        out.line("hash = texeldb_mix(hash, {});", ordered_key(table, part));
    }
}

void write_slot_search(SourceWriter& out, const QuantityReader& head, const TableLayout& layout,
                       const std::string& slot, RecordReader& reader) {
    const std::vector<std::string> keys = key_numbers(layout.data());
    const std::string slots = head("slot_count");
    const std::string dense = ordered_key(layout.data(), 0) + " - " + head("seed_or_first_key");
    const std::string by_distance =
        fmt::format("{} = u32(min({}, u64({} - 1)));", slot, dense, slots);
    out.line("u32 {};", slot);
    if (!layout.is_hashed()) {
        out.line("{}", by_distance);
    } else {
        if (layout.is_portable() && keys.size() == 1) {
            out.block(fmt::format("if ({} == 0)", head("buckets")), by_distance);
            out.line("else");
        }
        out.open("");
        write_hash(out, head, layout.data());
        out.line("{} = texeldb_slot(db, hash, {}, {}, {});", slot, head("pilots"), head("buckets"),
                 slots);
        out.close();
    }
    std::vector<std::string> checks;
    if (layout.table.kind() != TableKind::grid) {
        checks.push_back(fmt::format("({} != 0)", head("rows")));
    }
    if (layout.slots.keys.empty()) {
        checks.push_back(fmt::format("({} < u64({}))", dense, slots));
    }
    for (std::size_t part = 0; part < layout.slots.keys.size(); ++part) {
        checks.push_back(
            fmt::format("({} == {})", keys[part], reader.number(layout.slots.keys[part])));
    }
    for (const std::string& check : checks) { // Clang warns of two calls in one AND.
        out.line("found = found AND {};", check);
    }
}

void write_search_fields(SourceWriter& out, const QuantityReader& head, const std::string& variable,
                         const std::string& name, const KeyArray& keys) {
    out.line("{}.keys_word = {};", variable, head(name + ".keys"));
    out.line("{}.stride = {};", variable, keys.stride);
    out.line("{}.begin = 0;", variable);
    out.line("{}.end = {};", variable, head(name + ".count"));
    out.line("{}.roots_texel = {};", variable, head(name + ".roots"));
    out.line("{}.entries_texel = {};", variable, head(name + ".entries"));
    out.line("{}.first_root = 0;", variable);
    for (const char* field : {".last_root", ".root_shift", ".root_origin"}) {
        out.line("{}{} = {};", variable, field, head(name + field));
    }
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
