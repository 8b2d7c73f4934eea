#include "base/fail.hpp"
#include "base/hash.hpp"
#include "column/encode.hpp"
#include "pack/envelope.hpp"
#include "pack/pack_file.hpp"

#include <texeldb/texeldb.hpp>

#include <algorithm>

namespace texeldb {
namespace {

using namespace detail;

bool has_strings(const Table& table) {
    return std::ranges::count(table.columns(), ColumnType(Type::string), &Column::type) != 0;
}

/// The table with its strings in `dictionary`. Its indexes stay unless a key's codes changed.
Table rehomed(const Table& table, const std::shared_ptr<Dictionary>& dictionary) {
    if (!has_strings(table)) {
        return table;
    }
    TableData copy = *table.data();
    recode_strings(copy, dictionary);
    const bool same_keys = std::ranges::all_of(copy.definition.key, [&](const std::string& key) {
        return std::ranges::equal(copy.column(key).bytes(), table.column(key).bytes());
    });
    return same_keys ? Table(std::make_shared<const TableData>(std::move(copy)))
                     : finish_table(std::move(copy));
}

PackData joined(const PackData& old, const std::vector<Table>& tables) {
    const auto dictionary = std::make_shared<Dictionary>(*old.dictionary);
    PackData pack{.dictionary = dictionary};
    for (const auto* group : {&old.tables, &tables}) {
        for (const Table& table : *group) {
            pack.add(rehomed(table, dictionary));
        }
    }
    return pack;
}

/// A file named as a pack counts as one even when damaged, since saving again is the cure.
void require_replaceable(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    std::error_code absent;
    const fs::path file = fs::canonical(path, absent);
    if (file.extension() == ".texel" || !fs::is_regular_file(file, absent) ||
        fs::is_empty(file, absent)) {
        return;
    }
    try {
        (void)Pack::open(file);
    } catch (const Error&) {
        fail(ErrorKind::file,
             "{} exists and is not a pack; choose another name, or remove that file if you do "
             "mean to replace it",
             os::utf8_of(path));
    }
}

} // namespace

std::string_view version() { return TEXELDB_VERSION; }

Pack::Pack(PackData data) : data_(std::make_shared<const PackData>(std::move(data))) {}

Pack::Pack(const std::vector<Table>& tables) : Pack(joined({}, tables)) {}

Pack Pack::open(const std::filesystem::path& path) {
    at_place(os::utf8_of(path), [&] { envelope::inspect(path); });
    const os::FileContent content = os::read_file(path);
    PackData pack = at_place(os::utf8_of(path), [&] { return read_pack(content); });
    pack.file->path = path;
    return Pack(std::move(pack));
}

Pack Pack::from_bytes(std::span<const std::byte> bytes) {
    const os::FileContent content{os::allocate(bytes.size()), bytes.size()};
    std::ranges::copy(bytes, content.data.get());
    return Pack(at_place("the pack in memory", [&] { return read_pack(content); }));
}

Pack Pack::append(const std::filesystem::path& path, const std::vector<Table>& tables) {
    const os::WriteLock lock(path);
    std::error_code unknown;
    const bool absent = !std::filesystem::exists(path, unknown) && !unknown;
    const Pack old = absent ? Pack() : open(path);
    Pack pack = at_place(os::utf8_of(path), [&] { return old.with(tables); });
    os::replace_file(path, pack.to_bytes());
    return pack;
}

bool Pack::upgrade(const std::filesystem::path& path) {
    const os::WriteLock lock(path);
    const Pack old = open(path);
    if (old.file().value().format_version == pack_format_version) {
        return false;
    }
    const std::vector<std::byte> bytes = old.to_bytes();
    os::Replacement successor(path);
    successor.write(bytes);
    if (open(successor.temporary()).to_bytes() != bytes) {
        fail(ErrorKind::file, "{} is left as it was: its successor did not read back the same",
             os::utf8_of(path));
    }
    successor.commit();
    return true;
}

void Pack::save(const std::filesystem::path& path) const {
    const std::vector<std::byte> bytes = to_bytes();
    const os::WriteLock lock(path);
    require_replaceable(path);
    os::replace_file(path, bytes);
}

std::vector<std::byte> Pack::to_bytes() const { return write_pack(*data_); }

Pack Pack::with(const std::vector<Table>& tables) const { return Pack(joined(*data_, tables)); }

Pack Pack::replacing(const Table& table) const {
    PackData pack{.tables = data_->tables, .dictionary = data_->dictionary};
    pack.tables[data_->table_index(table.name())] = table;
    return Pack(has_strings(table) ? joined(pack, {}) : std::move(pack));
}

const std::vector<Table>& Pack::tables() const { return data_->tables; }

const Table& Pack::table(std::string_view name) const {
    return data_->tables[data_->table_index(name)];
}

const Dictionary& Pack::dictionary() const { return *data_->dictionary; }

std::uint64_t Pack::dictionary_checksum() const {
    return data_->dictionary_checksum.get([&] {
        return hash_bytes(std::as_bytes(dictionary().ends()), hash_text(dictionary().text()));
    });
}

const std::optional<PackFile>& Pack::file() const { return data_->file; }

Column Pack::encode(const ColumnView& strings) const {
    return encode_strings(strings, data_->dictionary);
}

} // namespace texeldb
