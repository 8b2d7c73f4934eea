#include "run/statement/strings.hpp"

#include "base/lists.hpp"
#include "column/encode.hpp"
#include "column/values.hpp"
#include "plan/bindings.hpp"
#include "sql/plan/literals.hpp"

#include <algorithm>

namespace texeldb::detail::sql {

std::string_view Strings::operator[](std::uint32_t code) const {
    const auto in_pack = static_cast<std::uint32_t>(pack_->size());
    return code < in_pack ? (*pack_)[code] : others_[code - in_pack];
}

std::uint32_t Strings::code_for(std::string_view text) {
    const std::uint32_t code = pack_->find(text);
    return code != Dictionary::absent
               ? code
               : static_cast<std::uint32_t>(pack_->size()) + others_.add(text);
}

Column Strings::encode(const ColumnView& strings, bool every_string) {
    Column encoded = encode_strings(strings, pack_);
    if (!every_string) {
        return encoded;
    }
    const std::span found = encoded.values<std::uint32_t>();
    std::vector codes(found.begin(), found.end());
    const bool has_text = needs_encoding(strings, *pack_);
    for (std::size_t row = 0; row < codes.size(); ++row) {
        if (codes[row] >= pack_->size() && !strings.is_null(row)) {
            codes[row] = has_text ? code_for(strings.text(row)) : Dictionary::absent;
        }
    }
    return with_values(encoded, Type::string, SharedBytes::of(std::move(codes)), pack_);
}

Column Strings::decoded(const Column& codes) const {
    const std::span given = codes.values<std::uint32_t>();
    if (only_the_packs() ||
        std::ranges::all_of(given, [&](std::uint32_t code) { return code < pack_->size(); })) {
        return codes;
    }
    const std::vector texts = transformed(given, [&](std::uint32_t code) { return (*this)[code]; });
    return {codes.name(), ColumnView(texts).with_nulls(codes.nulls())};
}

std::vector<std::uint32_t> Strings::in_order(std::span<const std::uint32_t> packs) const {
    std::vector<std::uint32_t> all;
    all.reserve(size());
    auto next = packs.begin();
    for (const std::uint32_t other : codes_in_order(others_)) {
        const auto after =
            std::ranges::lower_bound(next, packs.end(), others_[other], {},
                                     [&](std::uint32_t code) { return (*pack_)[code]; });
        all.insert(all.end(), std::exchange(next, after), after);
        all.push_back(static_cast<std::uint32_t>(pack_->size()) + other);
    }
    all.insert(all.end(), next, packs.end());
    return all;
}

std::vector<std::uint64_t> Strings::addresses() const {
    std::vector<std::uint64_t> all(size());
    for (std::uint32_t code = 0; code < all.size(); ++code) {
        const std::optional<std::int64_t> address = read_address((*this)[code]);
        all[code] = address ? static_cast<std::uint64_t>(*address) : Bindings::no_address;
    }
    return all;
}

std::vector<std::uint32_t> codes_in_order(const Dictionary& dictionary) {
    std::vector codes = numbers_below<std::uint32_t>(dictionary.size());
    std::ranges::sort(codes, {}, [&](std::uint32_t code) { return dictionary[code]; });
    return codes;
}

} // namespace texeldb::detail::sql
