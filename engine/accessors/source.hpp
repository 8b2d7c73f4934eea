#pragma once

#include "base/embedded.hpp"

#include <texeldb/types.hpp>

#include <fmt/core.h>

#include <map>
#include <set>

namespace texeldb::detail {

/// Collects source in the dialect of kernels/README.md, indented. Nothing that a user named may be
/// given to it unless it went through `name_tables`.
class SourceWriter {
public:
    template <class... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        write(fmt::vformat(format, fmt::make_format_args(args...)));
    }

    /// A line that opens a block.
    template <class... Args>
    void open(fmt::format_string<Args...> format, Args&&... args) {
        const std::string head = fmt::vformat(format, fmt::make_format_args(args...));
        write(head.empty() ? "{" : head + " {");
        ++depth_;
    }

    /// Has a statement written before the next line, unless this block can already see it.
    void declare(std::string statement);

    /// A block that holds one statement.
    void block(std::string_view head, std::string_view statement);
    /// Members are declarations, such as "bool found".
    void structure(std::string_view name, const std::vector<std::string>& members);

    /// An unrolled loop whose `counter` runs from 0.
    void open_unrolled(std::string_view counter, std::size_t count);
    void close(std::string_view after = "");

    /// Adds one of the files in kernels/, unless it is already there with the same substitutions.
    void include(std::string_view file, const Substitutions& substitutions = {});
    /// Adds the text, unless it is already there.
    void once(const std::string& text);

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    void write(std::string_view content);

    std::string text_;
    std::size_t depth_ = 0;
    std::set<std::string> included_;
    /// Sorted, so that the text does not depend on the order in which arguments are evaluated.
    std::set<std::string> to_declare_;
    std::map<std::string, std::size_t> declared_; ///< With the depth of each.
};

/// "i32", "texeldb_f64". A vector has that of its elements.
std::string scalar_type(Type type);
/// "u8", "u16", "u32", "u64" or "u32x4".
std::string unsigned_type(std::size_t bytes);
/// The type that accessors take a query's value in. Integers are wide, so that none is cut short.
std::string argument_type(Type type);

/// An expression of `scalar_type` from an unsigned one with its bits, and the reverse.
std::string from_bits(Type type, const std::string& bits);
std::string to_bits(Type type, const std::string& value);

std::string u64_literal(std::uint64_t value);

/// "float" or "double".
std::string real_name(Type real);
/// An exact constant of that type.
std::string real_literal(double value, Type real);
/// The placeholders of the files in kernels/ that are written for either precision.
Substitutions real_substitutions(Type real);

} // namespace texeldb::detail
