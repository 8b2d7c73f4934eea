#include "c/arrays.hpp"

#include "base/limits.hpp"

#include <array>

namespace texeldb::detail::c {
namespace {

/// More than any machine can address, and far from overflowing what the engine computes from it.
constexpr std::uint64_t most_bytes = std::uint64_t{1} << 47;

/// One element of a `TEXELDB_TEXT` array. Its length is found when, and where, it is encoded.
struct Text {
    static constexpr Type laid_out_as = type_of<std::uintptr_t>();
    operator std::string_view() const { return characters; }

    const char* characters;
};

void check_extent(const void* memory, std::size_t rows, ColumnType type, std::string_view name) {
    if (rows > 0 && memory == nullptr) {
        fail(ErrorKind::usage, "`{}` has {} rows, but its memory is NULL", name, rows);
    }
    if (rows > std::min<std::uint64_t>(most_bytes, PTRDIFF_MAX) / type.bytes()) {
        fail(ErrorKind::usage, "`{}` is said to have {} rows, more than memory can hold", name,
             rows);
    }
}

} // namespace

static_assert(static_cast<int>(Type::boolean) + 1 == TEXELDB_BOOL &&
              static_cast<int>(Type::string) + 1 == TEXELDB_STRING &&
              static_cast<int>(Type::uuid) + 2 == TEXELDB_UUID);

texeldb_type type_code(Type type) {
    return static_cast<texeldb_type>(type) + (type > Type::string ? 2 : 1);
}

ColumnType column_type(texeldb_type type, std::uint32_t vector_length, std::string_view name) {
    if (type < TEXELDB_BOOL || type > TEXELDB_UUID) {
        fail(ErrorKind::usage, "`{}` has the type {}; give one such as TEXELDB_INT32", name, type);
    }
    const auto element = static_cast<Type>(type - (type >= TEXELDB_TEXT ? 2 : 1));
    if (vector_length > (is_number(element) ? limits::vector_length : 1)) {
        fail(ErrorKind::usage, "`{}` has vectors of {} {}, but a vector is 1 to {} numbers", name,
             vector_length, texeldb_type_name(type), limits::vector_length);
    }
    return {element, std::max<std::uint32_t>(vector_length, 1)};
}

void check_memory(const void* values, std::size_t rows, ColumnType type, std::string_view name) {
    check_extent(values, rows, type, name);
    const std::size_t alignment =
        is_128_bit(type.element) ? 1 : std::min(size_of(type.element), sizeof(void*));
    if (reinterpret_cast<std::uintptr_t>(values) % alignment != 0) {
        fail(ErrorKind::usage, "`{}` is not aligned to the {} bytes of its type", name, alignment);
    }
}

texeldb_array array_of(const Column& column) {
    const ColumnView view(column);
    return {type_code(view.type().element),
            view.type().length,
            view.size(),
            view.data(),
            view.nulls(),
            nullptr,
            nullptr};
}

texeldb_array array_of(const DeviceColumn& column) {
    if (column.values && column.values.get() == nullptr) {
        return {type_code(column.type.element),
                column.type.length,
                column.size,
                cuda_address(column.values),
                static_cast<const std::uint8_t*>(cuda_address(column.nulls)),
                on_cuda(),
                nullptr};
    }
    return {type_code(column.type.element),
            column.type.length,
            column.size,
            nullptr,
            nullptr,
            column.values.get(),
            column.nulls.get()};
}

texeldb_field field_of(const std::string& name, ColumnType type, const char* unit) {
    return {name.c_str(), type_code(type.element), type.length, unit};
}

ResultView view_of(const texeldb_outputs* outputs) {
    const texeldb_outputs given = read_sized(&required(outputs, "outputs"), "outputs");
    check_memory(given.missing, given.rows, Type::boolean, "outputs->missing");
    const std::size_t numbered = given.row_numbers != nullptr ? given.rows : 0;
    check_memory(given.row_numbers, numbered, Type::uint32, "outputs->row_numbers");
    ResultView view{.missing = {given.missing, given.rows}, .rows = {given.row_numbers, numbered}};
    for (const texeldb_output& output :
         list_of(given.columns, given.column_count, "outputs->columns")) {
        const std::string name = fmt::format("outputs->columns[{}]", view.columns.size());
        if (output.type == TEXELDB_TEXT) {
            fail(ErrorKind::usage, "`{}` is text, but answers are TEXELDB_STRING codes", name);
        }
        const ColumnType type = column_type(output.type, output.vector_length, name);
        check_memory(output.values, output.rows, type, name);
        view.columns.emplace_back(type, output.values, output.rows, output.nulls);
    }
    return view;
}

texeldb_array_details ArrayReader::details_of(const texeldb_array& array, std::string_view name) {
    const auto* const details = static_cast<const texeldb_array_details*>(array.values);
    return array.type == TEXELDB_DETAILED ? read_sized(&required(details, name), name)
                                          : texeldb_array_details{0, array, nullptr};
}

void ArrayReader::fill(ColumnView& view, const texeldb_array_details& details,
                       std::string_view name) {
    const texeldb_array& array = details.array;
    const ColumnType type = column_type(array.type, array.vector_length, name);
    if (array.buffer != nullptr || array.null_buffer != nullptr || details.written != nullptr) {
        fail(ErrorKind::usage, "`{}` has a buffer or an event, but must be on the host", name);
    }
    const bool is_text = array.type == TEXELDB_TEXT;
    check_memory(array.values, array.rows, is_text ? Text::laid_out_as : type, name);
    view = {type, array.values, array.rows, array.nulls};
    if (is_text) {
        const std::span texts(static_cast<const Text*>(array.values), array.rows);
        const bool has_nulls =
            array.nulls != nullptr || std::ranges::count(texts, nullptr, &Text::characters) > 0;
        std::vector<std::uint8_t>& mask = masks_.emplace_back(has_nulls ? array.rows : 0);
        for (std::size_t row = 0; row < mask.size(); ++row) {
            mask[row] = texts[row].characters == nullptr || view.is_null(row);
        }
        view = ColumnView(texts).with_nulls(mask);
    }
}

void ArrayReader::fill(DeviceColumn& view, const texeldb_array_details& details,
                       std::string_view name) {
    const texeldb_array& array = details.array;
    const ColumnType type = column_type(array.type, array.vector_length, name);
    if (array.buffer != on_cuda() && (array.values != nullptr || array.nulls != nullptr)) {
        fail(ErrorKind::usage,
             "`{}` has host memory; a call's arrays are all on the host or all on the device",
             name);
    }
    if (array.type == TEXELDB_TEXT) {
        fail(ErrorKind::usage, "`{}` is text; on the device, strings are TEXELDB_STRING codes",
             name);
    }
    if (array.buffer == on_cuda()) {
        check_extent(array.values, array.rows, type, name);
        view = {type, array.rows, cuda_buffer(array.values, array.rows * type.bytes()),
                array.nulls != nullptr ? cuda_buffer(array.nulls, array.rows) : Buffer()};
        return;
    }
    check_extent(array.buffer, array.rows, type, name);
    view = {type, array.rows, array.buffer, array.null_buffer, {}, {}, details.written};
}

} // namespace texeldb::detail::c

const char* texeldb_type_name(texeldb_type type) {
    static constexpr std::array names{"any",     "bool",    "int8",         "int16",  "int32",
                                      "int64",   "uint8",   "uint16",       "uint32", "uint64",
                                      "float16", "float32", "float64",      "date",   "timestamp",
                                      "string",  "text",    "timestamp_ns", "ip",     "uuid"};
    return type >= 0 && type < std::ssize(names) ? names[type] : "unknown";
}

texeldb_array texeldb_host_array(texeldb_type type, const void* values, size_t rows) {
    return {type, 1, rows, values, nullptr, nullptr, nullptr};
}

texeldb_array texeldb_device_array(texeldb_type type, cl_mem buffer, size_t rows) {
    return {type, 1, rows, nullptr, nullptr, buffer, nullptr};
}

texeldb_array texeldb_cuda_array(texeldb_type type, const void* values, size_t rows) {
    return {type, 1, rows, values, nullptr, texeldb::detail::c::on_cuda(), nullptr};
}

texeldb_array texeldb_detailed_array(const texeldb_array_details* details) {
    return texeldb_host_array(TEXELDB_DETAILED, details, 0);
}
