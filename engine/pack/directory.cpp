#include "pack/directory.hpp"

#include "base/fail.hpp"
#include "column/values.hpp"
#include "pack/envelope.hpp"

#include <algorithm>
#include <map>

namespace texeldb::detail::directory {
namespace {

/// The word of the first block that says where the directory starts.
constexpr std::size_t start_word = 4;
constexpr std::size_t array_alignment = 8;

/// Takes one thing after another from some bytes, and never reads beyond them.
class Cursor {
public:
    explicit Cursor(std::span<const std::byte> bytes) : rest_(bytes) {}

    [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

    std::span<const std::byte> bytes(std::uint64_t count) {
        if (count > rest_.size()) {
            fail(ErrorKind::data, "its directory runs past the end of the file");
        }
        return std::exchange(rest_, rest_.subspan(count)).first(count);
    }
    std::uint64_t number() { return load<std::uint64_t>(bytes(sizeof(std::uint64_t)).data(), 0); }
    std::string text() {
        const std::span letters = bytes(number());
        return {reinterpret_cast<const char*>(letters.data()), letters.size()};
    }

private:
    std::span<const std::byte> rest_;
};

} // namespace

void append(std::vector<std::byte>& file, std::vector<Entry> entries) {
    const auto add_bytes = [&](std::span<const std::byte> bytes) {
        file.insert(file.end(), bytes.begin(), bytes.end());
    };
    const auto add_number = [&](std::uint64_t number) {
        add_bytes(std::as_bytes(std::span(&number, 1)));
    };
    store(file.data(), start_word, std::uint64_t{file.size()});
    std::ranges::stable_sort(entries, {}, &Entry::offset);
    for (const Entry& entry : entries) {
        for (const std::string& text : {entry.path, entry.type}) {
            add_number(text.size());
            add_bytes(std::as_bytes(std::span(text)));
        }
        add_number(entry.offset);
        add_number(entry.bytes);
    }
}

std::vector<Entry> read(std::span<const std::byte> file) {
    const auto start = load<std::uint64_t>(Cursor(file).bytes(envelope::size).data(), start_word);
    if (start < envelope::size || start > file.size()) {
        fail(ErrorKind::data, "its directory does not lie within the file");
    }
    std::vector<Entry> entries;
    std::uint64_t free_from = envelope::size;
    for (Cursor cursor(file.subspan(start)); !cursor.is_at_end();) {
        const Entry& entry = entries.emplace_back(
            Entry{cursor.text(), cursor.text(), cursor.number(), cursor.number()});
        if (entry.offset > start || entry.bytes > start - entry.offset) {
            fail(ErrorKind::data, "array {} does not lie within the file", entries.size());
        }
        if (entry.bytes != 0 && (entry.offset < free_from || entry.offset % array_alignment != 0)) {
            fail(ErrorKind::data, "array {} is not aligned, or overlaps another", entries.size());
        }
        free_from = entry.bytes != 0 ? entry.offset + entry.bytes : free_from;
    }
    return entries;
}

ArraySource open(os::FileContent content) {
    std::map<std::string, Entry> by_path;
    for (const Entry& entry : read(content.bytes())) {
        if (!by_path.emplace(entry.path, entry).second) {
            fail(ErrorKind::data, "its directory lists an array twice");
        }
    }
    return [file = std::move(content.data), by_path = std::move(by_path)](const std::string& path,
                                                                          ColumnType type) {
        const auto found = by_path.find(path);
        if (found == by_path.end()) {
            fail(ErrorKind::data, "its directory lacks {}", path);
        }
        const Entry& entry = found->second;
        if (entry.type != to_string(type) || entry.bytes % type.bytes() != 0) {
            fail(ErrorKind::data, "{} is not an array of {}", path, to_string(type));
        }
        return entry.bytes != 0 ? SharedBytes{{file, file.get() + entry.offset}, entry.bytes}
                                : SharedBytes{};
    };
}

} // namespace texeldb::detail::directory
