#pragma once

#include <cstddef>

/// Sizes past which a statement is refused, before any kernel is built for it.
namespace texeldb::detail::sql::limits {

inline constexpr std::size_t text_bytes = std::size_t{256} << 10;
inline constexpr std::size_t nesting = 128;
inline constexpr std::size_t operations = 4096;
/// A kernel keeps a bit for each.
inline constexpr std::size_t joins = 32;
inline constexpr std::size_t result_columns = 4096;
inline constexpr std::size_t group_keys = 16;
inline constexpr std::size_t orderings = 64;
inline constexpr std::size_t aggregates = 64;

} // namespace texeldb::detail::sql::limits
