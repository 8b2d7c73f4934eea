#include "faults/exercise.hpp"
#include "faults/specimens.hpp"
#include "fuzz/targets.hpp"

#include "pack/directory.hpp"
#include "pack/envelope.hpp"

#include <algorithm>

namespace texeldb::test::fuzz {
namespace {

constexpr std::string_view separator = "\n@";

std::string heading_of(const std::string& path) { return std::string(separator) + path + "\n"; }

/// A copy of its own, so that a sanitizer sees any read past its end.
SharedBytes array_in(std::string_view input, const std::string& path, ColumnType type) {
    const std::size_t at = input.find(heading_of(path));
    if (at == std::string_view::npos) {
        throw Error(ErrorKind::data, "there is no " + path);
    }
    input.remove_prefix(at + heading_of(path).size());
    input = input.substr(0, input.find(separator));
    input.remove_suffix(input.size() % type.bytes());
    return SharedBytes::of(std::vector(input.begin(), input.end()));
}

void read_pack(std::string_view input) {
    const Pack pack(detail::read_contents(std::bind_front(array_in, input)).tables);
    // Set TEXELDB_FUZZ_DEVICE to replay a corpus on a device, which is far too slow to fuzz.
    exercise(pack, detail::os::environment("TEXELDB_FUZZ_DEVICE"));
}

std::string seed_of(const Pack& pack) {
    std::string seed;
    for (const auto& [path, array] : arrays_of(pack)) {
        seed += heading_of(path);
        seed.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
    }
    return seed;
}

void read_file(std::string_view input) {
    const auto bytes = std::as_bytes(std::span(input));
    std::vector<std::byte> file(bytes.begin(), bytes.end());
    file.resize(std::max(file.size(), detail::envelope::size));
    detail::envelope::seal(file);
    exercise(Pack::from_bytes(file));
}

/// Without HDF5's own structures, which the reader passes over.
std::string file_of(const Pack& pack) {
    std::vector<std::byte> file(detail::envelope::size);
    std::vector<detail::directory::Entry> entries;
    for (const auto& [path, array] : arrays_of(pack)) {
        file.resize((file.size() + 7) / 8 * 8);
        entries.push_back({path, to_string(array.type), file.size(), array.bytes.size()});
        file.insert(file.end(), array.bytes.begin(), array.bytes.end());
    }
    detail::directory::append(file, entries);
    return {reinterpret_cast<const char*>(file.data()), file.size()};
}

} // namespace

Target directory_target() {
    Target target{read_file, {}};
    std::ranges::transform(small_packs(), std::back_inserter(target.seeds), file_of);
    return target;
}

Target pack_target() {
    Target target{read_pack, {}};
    std::ranges::transform(small_packs(), std::back_inserter(target.seeds), seed_of);
    return target;
}

} // namespace texeldb::test::fuzz
