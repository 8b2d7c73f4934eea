#pragma once

#include "base/fail.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace texeldb::detail::sql {

/// Bytes `begin` up to `end` of a statement.
struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// A statement's text, and errors that point into it.
class Text {
public:
    explicit Text(std::string_view sql);

    [[nodiscard]] std::string_view all() const { return sql_; }
    [[nodiscard]] std::string_view at(Span span) const {
        return all().substr(span.begin, span.end - span.begin);
    }

    /// Throws the cause, the line with carets under the span, and the hint if there is one.
    [[noreturn]] void fail(ErrorKind kind, Span span, std::string_view cause,
                           std::string_view hint) const;
    /// For what is not in the subset, whatever the tables.
    [[noreturn]] void refuse(Span span, std::string_view cause, std::string_view hint) const {
        fail(ErrorKind::usage, span, cause, hint);
    }
    /// For what does not suit the tables, the input or the values.
    [[noreturn]] void reject(Span span, std::string_view cause, std::string_view hint) const {
        fail(ErrorKind::data, span, cause, hint);
    }

private:
    std::string sql_;
};

/// The places of `name` in `known`: those spelt just so or, failing any, but for ASCII case.
std::vector<std::size_t> places_of(std::string_view name, std::span<const std::string> known);

/// A name as a statement would have to spell it.
std::string spelled(std::string_view name);

} // namespace texeldb::detail::sql
