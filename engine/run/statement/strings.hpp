#pragma once

#include <texeldb/column.hpp>

namespace texeldb::detail::sql {

/// The strings that a batch's codes stand for: the pack's, and after them those of the statement,
/// its parameters and the batch's input that the pack lacks.
class Strings {
public:
    Strings(std::shared_ptr<const Dictionary> pack, Dictionary others)
        : pack_(std::move(pack)), others_(std::move(others)) {}

    [[nodiscard]] std::size_t size() const { return pack_->size() + others_.size(); }
    [[nodiscard]] bool only_the_packs() const { return others_.size() == 0; }
    [[nodiscard]] std::string_view operator[](std::uint32_t code) const;
    std::uint32_t code_for(std::string_view text);

    /// Input as codes. Unless `every_string` matters, one that the pack lacks is just absent.
    Column encode(const ColumnView& strings, bool every_string);
    /// A result's column of codes, with a dictionary for them.
    [[nodiscard]] Column decoded(const Column& codes) const;
    /// Every code in the order of its string, given the pack's in theirs.
    [[nodiscard]] std::vector<std::uint32_t> in_order(std::span<const std::uint32_t> packs) const;
    /// As `Bindings::addresses`.
    [[nodiscard]] std::vector<std::uint64_t> addresses() const;

private:
    std::shared_ptr<const Dictionary> pack_;
    Dictionary others_;
};

/// A dictionary's codes in the order of their strings' bytes.
std::vector<std::uint32_t> codes_in_order(const Dictionary& dictionary);

} // namespace texeldb::detail::sql
