#pragma once

#include <texeldb/database.hpp>

/// Tables and packs in words, for people. json.hpp has the same for programs.
namespace texeldb::cli {

/// With a placement, also the table's size on a device and its names in kernels.
std::string describe(const Table& table, const TablePlacement* placement = nullptr);
/// One line on a pack that was read from a file.
std::string describe(const Pack& pack);

/// Whether the table is a grid that has a curve for each key.
bool is_family(const Table& table);
bool is_key(const Table& table, const std::string& column);
bool is_logarithmic(const Table& table, const std::string& channel);
/// The first and last node; in a family, whose curves differ, the least and the greatest.
std::pair<double, double> ends_of(const Table& table, const Axis& axis);
/// "AXIS:CHANNEL", as flags take it.
std::string spelling_of(const Inverse& inverse);
/// Such as "30d", as `--tolerance` takes it.
std::string spelling_of_tolerance(const Table& table);
std::string iso_8601(Timestamp time);

std::vector<std::string> names_of(const std::vector<Column>& columns);
std::vector<std::string> names_of(const std::vector<Axis>& axes);
std::vector<std::string> names_of(const std::vector<Table>& tables);

} // namespace texeldb::cli
