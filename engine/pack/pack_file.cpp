#include "pack/pack_file.hpp"

#include "base/fail.hpp"
#include "pack/archive.hpp"
#include "pack/envelope.hpp"

namespace texeldb::detail {

std::vector<std::byte> write_pack(const PackData& pack) {
    WrittenArchive archive;
    write_contents(pack, [&](auto arrays) { archive = write_archive(arrays, envelope::size); });
    directory::append(archive.file, std::move(archive.entries));
    envelope::seal(archive.file);
    return std::move(archive.file);
}

PackData read_pack(const os::FileContent& content) {
    const PackFile file = envelope::verify(content.bytes());
    try {
        const ArraySource archive =
            file.format_version == 1 ? open_archive(content) : directory::open(content);
        // Many names for the same bytes would make a small file take any amount of memory.
        std::size_t unread = content.size;
        PackData pack = read_contents([&](const std::string& path, ColumnType type) {
            SharedBytes bytes = archive(path, type);
            if (bytes.size > unread) {
                fail(ErrorKind::data, "{} shares its bytes with other arrays", path);
            }
            unread -= bytes.size;
            return bytes;
        });
        pack.file = file;
        return pack;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::file) {
            throw; // The pack may be sound, but this library cannot read it.
        }
        fail(ErrorKind::data, "its checksum holds, but it is not a valid pack: {}", error.what());
    }
}

} // namespace texeldb::detail
