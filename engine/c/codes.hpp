#pragma once

#include "c/edge.hpp"

#include <texeldb/pack.hpp>

#include <map>

/// A C array names no dictionary, and another pack's codes would find the wrong rows. So the
/// library remembers, by address, which pack the codes that it hands out are from.
namespace texeldb::detail::c {

struct CodeSource {
    std::uint64_t pack = 0; ///< Its checksum.
    std::size_t bytes = 0;
    /// For the caller's own memory, which may since have been given other contents.
    std::optional<std::uint64_t> hash{};
};

using CodeSources = std::multimap<std::uintptr_t, CodeSource>;

/// While it lives, the arrays that were added are known to hold their pack's codes.
class KnownCodes {
public:
    KnownCodes() = default;
    ~KnownCodes();
    KnownCodes(const KnownCodes&) = delete;
    KnownCodes& operator=(const KnownCodes&) = delete;

    /// Passes over arrays of other types.
    void add(std::span<const texeldb_array> arrays, const Pack& pack);

private:
    std::vector<CodeSources::iterator> entries_;
};

/// These are for arrays that no handle owns.
void remember_upload(const texeldb_array& resident, const Pack& pack);
void forget_upload(const texeldb_array& resident);
void remember_encoded(std::span<const std::uint32_t> codes, const Pack& pack);

/// Refuses codes that are known to be another pack's, or that on the host are beyond this one's.
void check_codes(const texeldb_array& array, const Pack& pack, std::string_view name);

} // namespace texeldb::detail::c
