#pragma once

#include <cstddef>

/// Sizes past which input is refused, before anything is allocated for it.
namespace texeldb::detail::limits {

inline constexpr std::size_t rows = 1'000'000'000;
inline constexpr std::size_t columns = 4096;
inline constexpr std::size_t tables = 4096;
inline constexpr std::size_t vector_length = 4096;
inline constexpr std::size_t key_columns = 8;
inline constexpr std::size_t key_parts = 2 * key_columns; ///< One of 128 bits has two.
inline constexpr std::size_t axes = 6;
inline constexpr std::size_t name_bytes = 1024;
inline constexpr std::size_t string_bytes = std::size_t{16} << 20;
/// Kernels address the tables by 32-bit word numbers.
inline constexpr std::size_t device_bytes = std::size_t{16} << 30;

} // namespace texeldb::detail::limits
