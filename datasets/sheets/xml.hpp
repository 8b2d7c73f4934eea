#pragma once

#include "common/base.hpp"

#include <charconv>

namespace texeldb::datasets::xlsx {

/// An opening tag. Names have no namespace prefix, since writers differ in those.
struct Tag {
    std::string_view name;
    std::string_view parent;
    const char* const* attributes; ///< Names and values in turn, then null.

    /// An attribute's value; empty if there is none.
    [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
    [[nodiscard]] bool is_set(std::string_view attribute) const {
        return is_one_of((*this)[attribute], {"1", "true"});
    }
};

/// What to do with a document as it streams by. Any of these may be left out, and may throw.
struct XmlEvents {
    std::function<void(const Tag&)> open{};
    /// `text` is what stands in the element, if it has no children.
    std::function<void(std::string_view name, std::string_view parent, std::string_view text)>
        close{};
    std::function<bool()> has_enough{}; ///< Asked now and then, to stop early.
};

/// Refuses document types, and so entities, as well as deep nesting and very long texts.
void parse_xml(const ReadBytes& read, const XmlEvents& events);

/// Nothing unless all of the text is a number of this type.
template <class T>
std::optional<T> number_in(std::string_view text) {
    T value{};
    const char* first = text.data();
    const auto [stop, error] = std::from_chars(first, first + text.size(), value);
    return error == std::errc() && stop == first + text.size() ? std::optional(value)
                                                               : std::nullopt;
}

/// Turns a workbook's escapes for what XML cannot hold, such as _x000D_, into their characters.
std::string unescaped(std::string_view text);

/// Whether an element holds part of a string. Those in `rPh` say how to pronounce it.
inline bool is_string_part(std::string_view name, std::string_view parent) {
    return name == "t" && parent != "rPh";
}

} // namespace texeldb::datasets::xlsx
