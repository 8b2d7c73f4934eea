#pragma once

#include <texeldb/export.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace texeldb {

/// Distinct strings, numbered from 0 in order of arrival. Codes never change.
/// Any number of threads may read one; `add` needs it to itself.
class TEXELDB_API Dictionary {
public:
    /// The code of a string that the dictionary lacks. It matches no key.
    static constexpr std::uint32_t absent = 0xFFFFFFFF;

    /// The code of `text`, new or not.
    std::uint32_t add(std::string_view text);
    /// The same for each text in turn. It waits for memory once for many of them.
    std::vector<std::uint32_t> add_all(std::span<const std::string_view> texts);
    /// Makes room for this many more strings, of `bytes` in all.
    void reserve(std::size_t strings, std::size_t bytes);
    /// The code of `text`, or `absent`.
    [[nodiscard]] std::uint32_t find(std::string_view text) const;
    /// Valid until the next `add`. Empty for a code that is not in the dictionary.
    [[nodiscard]] std::string_view operator[](std::uint32_t code) const;
    [[nodiscard]] std::size_t size() const { return ends_.size(); }

    /// All the strings back to back, and where each one ends.
    [[nodiscard]] std::string_view text() const { return text_; }
    [[nodiscard]] std::span<const std::uint64_t> ends() const { return ends_; }

private:
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t code = absent;
    };

    [[nodiscard]] std::size_t slot_of(std::string_view text, std::uint32_t hash) const;
    std::uint32_t add_hashed(std::string_view text, std::uint32_t hash);
    void prefetch(std::span<const std::uint32_t> hashes) const;
    void make_room(std::size_t more);

    std::string text_;
    std::vector<std::uint64_t> ends_;
    std::vector<Slot> slots_;
};

} // namespace texeldb
