#pragma once

#include <texeldb/table.hpp>

namespace texeldb::detail {

/// Those of a grid's accessors that give or take a position.
struct GridNames {
    std::string position{};
    std::string locate{};
    std::string locate_near{};
    std::string interpolate_at{};
    std::string gradient_at{};
};

/// What a table and its parts are called in a header.
struct TableNames {
    std::string table;
    std::vector<std::string> columns;
    std::vector<std::string> axes;
    std::vector<std::string> inverses; ///< Whole function names, as are all that follow.
    std::string row_count{};
    GridNames grid{};
    std::vector<std::string> directed{}; ///< An as-of table's searches: backward, forward, nearest.
    std::string db = "db";               ///< The variable that a macro takes the pack to be in.
};

/// The names, with one text before those of functions, types and macros, and one before fields.
TableNames with_prefixes(TableNames names, const std::string& global, const std::string& field);

/// The one way from users' names to identifiers. The result depends on the names alone, and no
/// identifier made from it clashes with OpenCL C, with the patterns in the file `reserved`, with
/// the engine's own, or with another. A prefix that would cause a clash is refused.
std::vector<TableNames> name_tables(const std::vector<Table>& tables,
                                    std::string_view reserved = {}, const std::string& prefix = {});

/// Keywords, types and macros of OpenCL C and of the engine, which not even a field may be called.
bool is_reserved_word(const std::string& name);
bool is_built_in_function(const std::string& name);

} // namespace texeldb::detail
