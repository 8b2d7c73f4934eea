#pragma once

#include <texeldb/export.hpp>
#include <texeldb/types.hpp>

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

    Dictionary() = default;
    /// From arrays like those of `text()` and `ends()`, which it copies only when a string is
    /// added. Throws if a string is out of bounds or repeated.
    Dictionary(SharedBytes text, SharedBytes ends);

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
    [[nodiscard]] std::size_t size() const { return ends().size(); }

    /// All the strings back to back, and where each one ends.
    [[nodiscard]] std::string_view text() const {
        return is_lent() ? std::string_view(static_cast<const char*>(lent_text_.data.get()),
                                            lent_text_.size)
                         : text_;
    }
    [[nodiscard]] std::span<const std::uint64_t> ends() const {
        return is_lent() ? std::span(static_cast<const std::uint64_t*>(lent_ends_.data.get()),
                                     lent_ends_.size / sizeof(std::uint64_t))
                         : ends_;
    }

private:
    struct alignas(8) Slot {
        std::uint32_t hash = 0;
        std::uint32_t code = absent;
    };

    [[nodiscard]] bool is_lent() const { return ends_.empty() && lent_ends_.data; }
    [[nodiscard]] std::size_t slot_of(std::string_view text, std::uint32_t hash) const;
    std::uint32_t add_hashed(std::string_view text, std::uint32_t hash);
    void prefetch(std::span<const std::uint32_t> hashes) const;
    void own_with_room_for(std::size_t more);
    void index_lent_strings();

    std::string text_;
    std::vector<std::uint64_t> ends_;
    SharedBytes lent_text_; ///< These two stand in for those until they are copied there.
    SharedBytes lent_ends_;
    std::vector<Slot> slots_;
};

} // namespace texeldb
