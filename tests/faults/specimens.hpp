#pragma once

#include <texeldb/pack.hpp>

#include <map>

/// Sound packs, and their parts, to make unsound ones from.
namespace texeldb::test {

/// A pack for each kind of table, each small enough to forge thousands of times.
std::vector<Pack> small_packs();

struct Array {
    ColumnType type;
    std::vector<std::byte> bytes;
};

/// What its file holds, by path.
std::map<std::string, Array> arrays_of(const Pack& pack);

} // namespace texeldb::test
