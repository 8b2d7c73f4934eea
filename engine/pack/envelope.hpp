#pragma once

#include <texeldb/pack.hpp>

/// The block before the HDF5 data that says what the file is and proves that it is whole.
namespace texeldb::detail::envelope {

inline constexpr std::size_t size = 512;

/// Fills in the start of a finished file.
void seal(std::span<std::byte> file, std::uint32_t version = pack_format_version);

/// Refuses a file whose first block already shows it to be wrong, before memory is taken for the
/// rest. It lets pass what it cannot read.
void inspect(const std::filesystem::path& path);

/// Refuses anything but a whole, unchanged pack of a known version.
PackFile verify(std::span<const std::byte> file);

} // namespace texeldb::detail::envelope
