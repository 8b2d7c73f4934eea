#include "c/codes.hpp"

#include "base/hash.hpp"
#include "base/parallel.hpp"

#include <deque>
#include <map>
#include <mutex>

namespace texeldb::detail::c {
namespace {

/// Nothing tells the library when the caller is done with encoded codes.
constexpr std::size_t most_encoded = 1024;

struct CodeSource {
    std::uint64_t pack = 0; ///< The checksum of its dictionary.
    std::size_t bytes = 0;  ///< A buffer's handle stands for one.
    std::optional<std::uint64_t> hash{};
};

struct Registry {
    std::recursive_mutex mutex; ///< Dropping a `KnownCodes` takes it too.
    std::multimap<std::uintptr_t, CodeSource> sources;
    std::deque<KnownCodes> encoded;
    std::map<std::uintptr_t, std::pair<DeviceColumn, KnownCodes>> uploads;
};

Registry& registry() {
    static auto* const all = new Registry; // Handles may be freed as the process ends.
    return *all;
}

std::uintptr_t address_of(const texeldb_array& array) {
    const bool has_handle = array.buffer != nullptr && array.buffer != on_cuda();
    return reinterpret_cast<std::uintptr_t>(has_handle ? array.buffer : array.values);
}

std::span<const std::uint32_t> host_codes(const texeldb_array& array) {
    return {static_cast<const std::uint32_t*>(array.values),
            array.buffer == nullptr && array.values != nullptr ? array.rows : 0};
}

bool holds_codes(const texeldb_array& array) {
    return array.type == TEXELDB_STRING && array.rows != 0;
}

KnownCodes remember(const texeldb_array& array, const Pack& pack,
                    std::optional<std::uint64_t> hash = {}) {
    if (!holds_codes(array)) {
        return {};
    }
    const std::scoped_lock lock(registry().mutex);
    const std::size_t bytes = std::max<std::size_t>(host_codes(array).size_bytes(), 1);
    const auto entry = registry().sources.emplace(
        address_of(array), CodeSource{pack.dictionary_checksum(), bytes, hash});
    return {nullptr, [entry](void*) {
                const std::scoped_lock later(registry().mutex);
                registry().sources.erase(entry);
            }};
}

/// Of two entries at one address, the later one counts.
bool is_from_another(const texeldb_array& array, const Pack& pack) {
    std::unique_lock lock(registry().mutex);
    const auto after = registry().sources.upper_bound(address_of(array));
    if (after == registry().sources.begin()) {
        return false;
    }
    const auto [address, source] = *std::prev(after);
    lock.unlock();
    const std::span bytes = std::as_bytes(host_codes(array));
    return address_of(array) - address < source.bytes &&
           source.pack != pack.dictionary_checksum() &&
           (!source.hash || (address == address_of(array) && bytes.size() >= source.bytes &&
                             hash_bytes(bytes.first(source.bytes)) == *source.hash));
}

} // namespace

void remember_codes(std::span<const texeldb_array> arrays, const Pack& pack,
                    std::vector<KnownCodes>& known) {
    for (const texeldb_array& array : arrays) {
        known.push_back(remember(array, pack));
    }
}

void remember_encoded(std::span<const std::uint32_t> codes, const Pack& pack) {
    KnownCodes known = remember(texeldb_host_array(TEXELDB_STRING, codes.data(), codes.size()),
                                pack, hash_bytes(std::as_bytes(codes)));
    const std::scoped_lock lock(registry().mutex);
    registry().encoded.push_back(std::move(known));
    if (registry().encoded.size() > most_encoded) {
        registry().encoded.pop_front();
    }
}

void remember_upload(DeviceColumn column, const texeldb_array& array, const Pack& pack) {
    const std::scoped_lock lock(registry().mutex);
    registry().uploads.emplace(address_of(array),
                               std::pair(std::move(column), remember(array, pack)));
}

void forget_upload(const texeldb_array& array) {
    const std::scoped_lock lock(registry().mutex);
    registry().uploads.erase(address_of(array));
}

void check_codes(const texeldb_array& array, const Pack& pack, std::string_view name) {
    if (!holds_codes(array)) {
        return;
    }
    constexpr std::string_view way_out = "encode the strings with this one, or give TEXELDB_TEXT";
    if (is_from_another(array, pack)) {
        fail(ErrorKind::data, "`{}` holds the codes of another pack; {}", name, way_out);
    }
    const std::span codes = host_codes(array);
    const std::size_t strings = pack.dictionary().size();
    const auto stray = parallel_find(codes.size(), [&](std::size_t row) {
        return codes[row] >= strings && codes[row] != TEXELDB_ABSENT &&
               (array.nulls == nullptr || array.nulls[row] == 0);
    });
    if (stray) {
        fail(ErrorKind::data,
             "row {} of `{}` is the code {}, but the pack has {} strings; if it is from another "
             "pack, {}",
             *stray, name, codes[*stray], strings, way_out);
    }
}

} // namespace texeldb::detail::c
