#include "pack/envelope.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

namespace texeldb::detail::envelope {
namespace {

/// The high bit and the line ends show up a transfer that treated the file as text.
constexpr std::string_view magic = "\x89TEXELDB\r\n\x1a\n";

struct FileHeader {
    std::array<char, magic.size()> signature;
    std::uint32_t version;
    std::uint64_t length;
    std::uint64_t checksum; ///< Of everything after this header.
};
static_assert(sizeof(FileHeader) == 32);

/// `file` may be only the first `size` bytes of the `length` that there are.
FileHeader checked_header(std::span<const std::byte> file, std::uint64_t length) {
    const std::string_view start(reinterpret_cast<const char*>(file.data()),
                                 std::min(file.size(), magic.size()));
    if (file.empty() || !magic.starts_with(start)) {
        fail(ErrorKind::data, "{} not a TexelDB pack; make one with 'texeldb pack'",
             file.empty() ? "it is empty," : "it is");
    }
    if (file.size() < size) {
        fail(ErrorKind::data, "it is truncated to {} bytes; copy or pack it again", file.size());
    }
    FileHeader header{};
    std::memcpy(&header, file.data(), sizeof header);
    if (header.version > pack_format_version) {
        fail(ErrorKind::data,
             "it has format version {}, and this TexelDB reads up to {}; upgrade TexelDB",
             header.version, pack_format_version);
    }
    if (header.length != length) {
        fail(ErrorKind::data, "it is {}: {} bytes instead of {}; copy or pack it again",
             length < header.length ? "truncated" : "too long", length, header.length);
    }
    return header;
}

} // namespace

void seal(std::span<std::byte> file, std::uint32_t version) {
    FileHeader header{{}, version, file.size(), hash_bytes(file.subspan(sizeof(FileHeader)))};
    std::ranges::copy(magic, header.signature.begin());
    std::memcpy(file.data(), &header, sizeof header);
}

void inspect(const std::filesystem::path& path) {
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(path, unknown)) {
        return;
    }
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    const std::streamoff length = file.tellg();
    std::array<std::byte, size> block{};
    if (file.seekg(0).read(reinterpret_cast<char*>(block.data()), size)) {
        checked_header(block, static_cast<std::uint64_t>(length));
    }
}

PackFile verify(std::span<const std::byte> file) {
    const FileHeader header = checked_header(file, file.size());
    if (header.version == 0 || header.checksum != hash_bytes(file.subspan(sizeof(FileHeader)))) {
        fail(ErrorKind::data,
             "it is damaged or was edited: the checksum does not match; copy or pack it again");
    }
    return {.format_version = header.version, .bytes = header.length, .checksum = header.checksum};
}

} // namespace texeldb::detail::envelope
