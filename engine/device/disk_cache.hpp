#pragma once

#include <texeldb/device.hpp>

/// Compiled programs and measurements, kept between runs. It only ever saves time: an entry that
/// is damaged, missing or cannot be written is a miss. Any number of processes may share it.
/// It is private to its user, since programs hold tables' values and statements' literals.
namespace texeldb::detail::disk_cache {

/// `topic` is a folder's name. The device, its driver and the library's version are part of the
/// key.
std::optional<std::string> load(const DeviceInfo& device, std::string_view topic,
                                std::string_view key);
void store(const DeviceInfo& device, std::string_view topic, std::string_view key,
           std::string_view content);

} // namespace texeldb::detail::disk_cache
