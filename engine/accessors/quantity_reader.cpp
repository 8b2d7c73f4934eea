#include "accessors/quantity_reader.hpp"

#include <bit>

namespace texeldb::detail {
namespace {

std::string literal_of(const Quantity& quantity) {
    switch (quantity.type) {
    case Type::float32:
        return real_literal(std::bit_cast<float>(static_cast<std::uint32_t>(quantity.bits)),
                            quantity.type);
    case Type::float64:
        return real_literal(std::bit_cast<double>(quantity.bits), quantity.type);
    case Type::uint64:
        return u64_literal(quantity.bits);
    default:
        return fmt::format("{}u", quantity.bits);
    }
}

} // namespace

std::string QuantityReader::operator()(const std::string& name) const {
    const Quantity& quantity = quantities_[name];
    if (!layout_.is_portable()) {
        return literal_of(quantity);
    }
    const std::size_t texel = (layout_.head_word + quantity.word) / texel_words;
    out_.declare(fmt::format("const u32x4 head{0} = texeldb_texel(db, {0}u);", texel));
    const auto word = [&](std::size_t after) {
        return fmt::format("head{}.{}", texel, "xyzw"[quantity.word % texel_words + after]);
    };
    const std::string bits =
        size_of(quantity.type) == 4 ? word(0) : fmt::format("join_words({}, {})", word(0), word(1));
    return is_float(quantity.type) ? fmt::format("as_{}({})", real_name(quantity.type), bits)
                                   : bits;
}

} // namespace texeldb::detail
