#pragma once

#include "c/edge.hpp"

#include <texeldb/batch.hpp>
#include <texeldb/pack.hpp>

/// A C array owns nothing and names no dictionary, and another pack's codes would find the wrong
/// rows. So the library remembers, by address, the arrays that it hands out.
namespace texeldb::detail::c {

/// While it lives, an array is known to hold its pack's codes.
using KnownCodes = std::shared_ptr<void>;

/// Passes over arrays of other types.
void remember_codes(std::span<const texeldb_array> arrays, const Pack& pack,
                    std::vector<KnownCodes>& known);
/// For the caller's own memory, which is known only for as long as its contents stay the same.
void remember_encoded(std::span<const std::uint32_t> codes, const Pack& pack);

/// Keeps the column, of which `array` is a view, until `forget_upload`.
void remember_upload(DeviceColumn column, const texeldb_array& array, const Pack& pack);
void forget_upload(const texeldb_array& array);

/// Refuses codes that are known to be another pack's, or that on the host are beyond this one's.
void check_codes(const texeldb_array& array, const Pack& pack, std::string_view name);

} // namespace texeldb::detail::c
