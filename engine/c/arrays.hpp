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

/// A caller's host memory for answers.
ResultView view_of(const texeldb_outputs* outputs);

/// Checks a caller's arrays, and gives views that are valid while it lives.
class ArrayReader {
public:
    explicit ArrayReader(Pack pack) : pack_(std::move(pack)) {}

    /// `Array` is `ColumnView` for an array on the host, or `DeviceColumn`.
    template <class Array>
    Array read(const texeldb_array& array, std::string_view name) {
        const texeldb_array_details details = details_of(array, name);
        Array view;
        fill(view, details, name);
        check_codes(details.array, pack_, name);
        return view;
    }

    /// Calls `action` with the arrays as `Queries`, or as `DeviceQueries` if any is on the device.
    template <class Action>
    auto visit(const texeldb_array* first, std::size_t count, std::string_view name,
               const Action& action) {
        const std::span arrays = list_of(first, count, name);
        const auto all_as = [&]<class Array>(BasicQueries<Array> all) {
            for (const texeldb_array& array : arrays) {
                const std::string place = fmt::format("{}[{}]", name, all.columns.size());
                all.columns.push_back(read<Array>(array, place));
            }
            return all;
        };
        const bool resident = std::ranges::any_of(arrays, [&](const texeldb_array& array) {
            return details_of(array, name).array.buffer != nullptr;
        });
        return resident ? action(all_as(DeviceQueries())) : action(all_as(Queries()));
    }

private:
    static texeldb_array_details details_of(const texeldb_array& array, std::string_view name);
    void fill(ColumnView& view, const texeldb_array_details& details, std::string_view name);
    static void fill(DeviceColumn& view, const texeldb_array_details& details,
                     std::string_view name);

    Pack pack_;
    std::vector<std::vector<std::uint8_t>> masks_; ///< Of text that has NULLs.
};

} // namespace texeldb::detail::c
