#pragma once

#include <texeldb/table.hpp>

#include <filesystem>
#include <span>

namespace texeldb {

namespace detail {
struct PackData;
}

/// The newest pack format, which this library writes.
inline constexpr std::uint32_t pack_format_version = 2;

/// The file that a pack was read from.
struct PackFile {
    std::filesystem::path path{}; ///< Empty for bytes in memory.
    std::uint32_t format_version = 0;
    std::uint64_t bytes = 0;
    std::uint64_t checksum = 0;
};

/// Immutable tables that share one dictionary. Copies share them, across threads too.
class TEXELDB_API Pack {
public:
    explicit Pack(const std::vector<Table>& tables = {});

    /// Reads the whole file and verifies it; the file is not needed afterwards.
    static Pack open(const std::filesystem::path& path);
    /// The same from bytes, which are copied.
    static Pack from_bytes(std::span<const std::byte> bytes);
    /// Adds tables to the pack at `path`, or creates it. Appenders take turns, so none is lost.
    static Pack append(const std::filesystem::path& path, const std::vector<Table>& tables);
    /// Rewrites a pack of an older format in the newest, and says whether it was older. The file is
    /// replaced only once its successor has been written and read back.
    static bool upgrade(const std::filesystem::path& path);

    /// Replaces `path` atomically: after any failure the old file is still there, whole.
    /// A file that is not empty is replaced only if it is a pack, or its name ends in ".texel".
    void save(const std::filesystem::path& path) const;
    /// The same tables always give the same bytes.
    [[nodiscard]] std::vector<std::byte> to_bytes() const;

    /// This pack and more tables, whose names must be new. Strings keep their codes.
    [[nodiscard]] Pack with(const std::vector<Table>& tables) const;

    /// This pack with a table in the place of the one that has its name. Strings keep their codes.
    [[nodiscard]] Pack replacing(const Table& table) const;

    [[nodiscard]] const std::vector<Table>& tables() const;
    [[nodiscard]] const Table& table(std::string_view name) const;
    [[nodiscard]] const Dictionary& dictionary() const;
    /// Equal for packs whose strings have the same codes.
    [[nodiscard]] std::uint64_t dictionary_checksum() const;
    /// Empty for a pack that was built, not read.
    [[nodiscard]] const std::optional<PackFile>& file() const;

    /// Strings as this pack's codes, on all cores: encode once, look up many times.
    /// A string that the pack lacks becomes `Dictionary::absent`.
    [[nodiscard]] Column encode(const ColumnView& strings) const;

    [[nodiscard]] const std::shared_ptr<const detail::PackData>& data() const { return data_; }

private:
    explicit Pack(detail::PackData data);

    std::shared_ptr<const detail::PackData> data_;
};

} // namespace texeldb
