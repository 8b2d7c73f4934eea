#include "base/fail.hpp"

#include "base/text.hpp"

namespace texeldb::detail {

void throw_formatted(ErrorKind kind, fmt::string_view format, fmt::format_args args) {
    // A zero byte in a user's text would end `what()` before the cause.
    throw Error(kind, replace_all(fmt::vformat(format, args), {"\0", 1}, "\\x00"));
}

} // namespace texeldb::detail
