#include "c/codes.hpp"

#include "base/hash.hpp"
#include "base/parallel.hpp"

#include <deque>
#include <mutex>

namespace texeldb::detail::c {
namespace {

/// Nothing tells the library when the caller is done with encoded codes.
constexpr std::size_t most_encoded = 1024;

struct Registry {
    std::mutex mutex;
    CodeSources sources;
    std::deque<CodeSources::iterator> encoded;
    std::map<std::uintptr_t, CodeSources::iterator> uploads;
};

Registry& registry() {
    static auto* const all = new Registry; // Handles may be freed as the process ends.
    return *all;
}

std::uintptr_t address_of(const texeldb_array& array) {
    return reinterpret_cast<std::uintptr_t>(array.buffer != nullptr ? array.buffer : array.values);
}

std::span<const std::uint32_t> host_codes(const texeldb_array& array) {
    return {static_cast<const std::uint32_t*>(array.values),
            array.values != nullptr ? array.rows : 0};
}

bool holds_codes(const texeldb_array& array) {
    return array.type == TEXELDB_STRING && array.rows != 0;
}

std::uint64_t identity_of(const Pack& pack) { return pack.file().value().checksum; }

/// A buffer's handle stands for one byte.
CodeSources::value_type entry_for(const texeldb_array& array, const Pack& pack) {
    return {address_of(array),
            {identity_of(pack), std::max<std::size_t>(host_codes(array).size_bytes(), 1)}};
}

/// Of two entries at one address, the later one.
std::optional<CodeSources::value_type> entry_at(std::uintptr_t address) {
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    const auto after = all.sources.upper_bound(address);
    if (after == all.sources.begin() ||
        address - std::prev(after)->first >= std::prev(after)->second.bytes) {
        return std::nullopt;
    }
    return *std::prev(after);
}

bool is_from_another(const texeldb_array& array, const Pack& pack) {
    const auto entry = entry_at(address_of(array));
    if (!entry || entry->second.pack == identity_of(pack)) {
        return false;
    }
    const auto& [address, source] = *entry;
    const std::span bytes = std::as_bytes(host_codes(array));
    return !source.hash || (address == address_of(array) && bytes.size() >= source.bytes &&
                            hash_bytes(bytes.first(source.bytes)) == *source.hash);
}

} // namespace

KnownCodes::~KnownCodes() {
    if (entries_.empty()) {
        return;
    }
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    for (const auto& entry : entries_) {
        all.sources.erase(entry);
    }
}

void KnownCodes::add(std::span<const texeldb_array> arrays, const Pack& pack) {
    if (std::ranges::none_of(arrays, holds_codes)) {
        return;
    }
    entries_.reserve(entries_.size() + arrays.size());
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    for (const texeldb_array& array : arrays) {
        if (holds_codes(array)) {
            entries_.push_back(all.sources.insert(entry_for(array, pack)));
        }
    }
}

void remember_upload(const texeldb_array& resident, const Pack& pack) {
    forget_upload(resident);
    if (holds_codes(resident)) {
        Registry& all = registry();
        const std::scoped_lock lock(all.mutex);
        all.uploads[address_of(resident)] = all.sources.insert(entry_for(resident, pack));
    }
}

void forget_upload(const texeldb_array& resident) {
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    if (const auto upload = all.uploads.extract(address_of(resident))) {
        all.sources.erase(upload.mapped());
    }
}

void remember_encoded(std::span<const std::uint32_t> codes, const Pack& pack) {
    if (codes.empty()) {
        return;
    }
    const CodeSource source{identity_of(pack), codes.size_bytes(),
                            hash_bytes(std::as_bytes(codes))};
    Registry& all = registry();
    const std::scoped_lock lock(all.mutex);
    all.encoded.push_back(
        all.sources.emplace(reinterpret_cast<std::uintptr_t>(codes.data()), source));
    if (all.encoded.size() > most_encoded) {
        all.sources.erase(all.encoded.front());
        all.encoded.pop_front();
    }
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
