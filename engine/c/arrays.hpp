#pragma once

#include "c/codes.hpp"

#include <texeldb/batch.hpp>

namespace texeldb::detail::c {

texeldb_type type_code(Type type);
/// `TEXELDB_TEXT` gives `Type::string`.
ColumnType column_type(texeldb_type type, std::uint32_t vector_length, std::string_view name);

/// Refuses an address or a length that cannot be that of `rows` values of the type.
void check_memory(const void* values, std::size_t rows, ColumnType type, std::string_view name);

/// Views that live as long as their argument.
texeldb_array array_of(const Column& column);
texeldb_array array_of(const DeviceColumn& column);
texeldb_field field_of(const std::string& name, ColumnType type, const char* unit = "");

inline bool is_resident(const texeldb_array& array) { return array.buffer != nullptr; }
bool any_resident(std::span<const texeldb_array> arrays);

/// Checks a caller's host arrays and gives views, which are valid while it lives.
class HostArrays {
public:
    using Array = ColumnView;
    ColumnView operator()(const texeldb_array& array, std::string_view name);

private:
    ColumnView view_text(const texeldb_array& array);

    std::vector<std::vector<std::uint8_t>> masks_;
};

/// The same for resident ones.
struct ResidentArrays {
    using Array = DeviceColumn;
    DeviceColumn operator()(const texeldb_array& array, std::string_view name) const;
};

template <class Arrays>
BasicQueries<typename Arrays::Array> read_all(Arrays& read, std::span<const texeldb_array> arrays,
                                              const Pack& pack, std::string_view name) {
    BasicQueries<typename Arrays::Array> all;
    for (const texeldb_array& array : arrays) {
        const std::string place = fmt::format("{}[{}]", name, all.columns.size());
        all.columns.push_back(read(array, place));
        check_codes(array, pack, place);
    }
    return all;
}

} // namespace texeldb::detail::c
