#pragma once

#include "run/executor.hpp"

namespace texeldb::detail {

/// By a queue, by name, or through `TEXELDB_DEVICE`.
bool names_device(const Options& options);
/// `options.storage`, or what the environment asks for in its place.
Storage wanted_storage(const Options& options);

/// Lays the tables out for the device and uploads them, with the layout and the storage that were
/// asked for, that won a tuning, or that a short measurement favours. `reason` is told which.
/// Under `auto`, it passes over a storage that fails or that `vet` refuses.
std::unique_ptr<DeviceTables> load_tables(const std::shared_ptr<const Device>& device,
                                          const Pack& pack, const Options& asked,
                                          std::string& reason);

} // namespace texeldb::detail
