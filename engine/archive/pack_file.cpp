#include "archive/pack_file.hpp"

#include "archive/hdf5.hpp"
#include "base/fail.hpp"
#include "pack/envelope.hpp"

namespace texeldb::detail {

std::vector<std::byte> write_pack(const PackData& pack) {
    std::vector<std::byte> file;
    write_contents(pack, [&](auto arrays) { file = write_archive(arrays, envelope::size); });
    envelope::seal(file);
    return file;
}

PackData read_pack(const os::FileContent& content) {
    const PackFile file = envelope::verify(content.bytes());
    try {
        const ArraySource archive = open_archive(content);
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
        fail(ErrorKind::data, "its checksum holds, but it is not a valid pack: {}", error.what());
    }
}

} // namespace texeldb::detail
