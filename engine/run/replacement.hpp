#pragma once

#include "run/device_tables.hpp"

#include <texeldb/pack.hpp>

/// A device's tables, after one of them has been replaced by another of its schema.
namespace texeldb::detail {

/// New tables in the old ones' memory, once the changes are applied to their store.
struct InPlace {
    std::unique_ptr<const DeviceTables> tables;
    Changes changes;
};

/// Empty unless the pack's table of that number fits the old one's place and accessors.
std::optional<InPlace> replace_in_place(const DeviceTables& old, const Pack& pack,
                                        std::size_t number);

/// Lays all the tables out again, in memory of their own. With `may_change_storage`, tables that
/// have outgrown an image go to a buffer.
std::unique_ptr<const DeviceTables> replace_elsewhere(const DeviceTables& old, const Pack& pack,
                                                      std::size_t number, bool may_change_storage);

/// Whether a kernel that was built for the one can read the other.
bool suit_the_same_kernels(const DeviceTables& a, const DeviceTables& b);

} // namespace texeldb::detail
