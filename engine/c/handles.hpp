#pragma once

#include "c/arrays.hpp"

#include <texeldb/database.hpp>

#include <mutex>
#include <set>

namespace texeldb::detail::c {

/// Texts that a handle has given out. An update may change what it gives next, but each of them
/// stays where it is until the handle is freed.
class KeptTexts {
public:
    const char* keep(std::string text) const {
        const std::scoped_lock lock(mutex_);
        return texts_.insert(std::move(text)).first->c_str();
    }

private:
    mutable std::mutex mutex_;
    mutable std::set<std::string> texts_;
};

/// A table, as `texeldb_table_info` points at it.
struct TableFields {
    explicit TableFields(const Table& table);

    std::vector<Parameter> parameter_list;
    std::vector<texeldb_field> parameters;
    std::vector<texeldb_field> columns;
    std::vector<texeldb_array> column_values;
    std::vector<texeldb_axis> axes;
};

} // namespace texeldb::detail::c

// NOLINTBEGIN(readability-identifier-naming): texeldb.h names these.

struct texeldb_pack : texeldb::detail::c::Tagged {
    static constexpr char tag[] = "texeldb_pack";
    explicit texeldb_pack(texeldb::Pack opened);

    texeldb::Pack pack;
    std::vector<const char*> table_names;
    std::vector<texeldb::detail::c::TableFields> tables;
    std::vector<texeldb::detail::c::KnownCodes> known_codes;
};

struct texeldb_database : texeldb::detail::c::Tagged {
    static constexpr char tag[] = "texeldb_database";
    explicit texeldb_database(texeldb::Database opened)
        : Tagged(tag), database(std::move(opened)) {}

    texeldb::Database database;
    texeldb::detail::c::KeptTexts texts;
};

struct texeldb_blob : texeldb::detail::c::Tagged {
    static constexpr char tag[] = "texeldb_blob";
    texeldb_blob() : Tagged(tag) {}

    std::string text;
    std::vector<std::byte> bytes; ///< If it has no text.
};

/// The answer of a lookup, of bags or of a statement. Only a statement's has `joins`.
struct texeldb_result : texeldb::detail::c::Tagged {
    using Joins = std::optional<std::vector<texeldb::JoinCount>>;
    struct Resident {
        texeldb::Database database;
        texeldb::DeviceResult answers;
    };

    static constexpr char tag[] = "texeldb_result";
    /// A result on the host keeps only the pack, so that it holds no memory of the device.
    texeldb_result(const texeldb::Database& source, texeldb::Result answers)
        : texeldb_result(source.pack(), std::move(answers), {}) {}
    texeldb_result(texeldb::Pack source, texeldb::Result answers, Joins statement_joins);
    texeldb_result(const texeldb::Database& source, texeldb::DeviceResult answers,
                   Joins statement_joins = {});

    texeldb::Pack pack;
    texeldb::Result host;
    std::optional<Resident> resident;
    Joins joins;

    // What `texeldb_result_info` points at.
    std::vector<const char*> names;
    std::vector<texeldb_array> columns;
    std::optional<texeldb_array> missing;
    std::optional<texeldb_array> row_numbers;
    std::vector<texeldb_join_count> join_counts;
    const char* note = "";
    std::size_t rows = 0;

    [[nodiscard]] std::size_t column_index(const char* name) const;

private:
    template <class Answers>
    void point_at(const Answers& answers);
    void point_at_pack_codes();

    std::vector<std::vector<std::uint32_t>> pack_codes_;
    std::vector<texeldb::detail::c::KnownCodes> known_codes_;
};

// NOLINTEND(readability-identifier-naming)
