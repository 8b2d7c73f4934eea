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

Type element_of(texeldb_type type) {
    if (type == TEXELDB_TIMESTAMP_NS) {
        return Type::timestamp_ns;
    }
    return type == TEXELDB_TEXT ? Type::string : static_cast<Type>(type - 1);
}

} // namespace

static_assert(static_cast<int>(Type::boolean) + 1 == TEXELDB_BOOL &&
              static_cast<int>(Type::string) + 1 == TEXELDB_STRING);

texeldb_type type_code(Type type) {
    return type == Type::timestamp_ns ? TEXELDB_TIMESTAMP_NS : static_cast<texeldb_type>(type) + 1;
}

ColumnType column_type(texeldb_type type, std::uint32_t vector_length, std::string_view name) {
    if (type < TEXELDB_BOOL || type > TEXELDB_TIMESTAMP_NS) {
        fail(ErrorKind::usage, "`{}` has the type {}; give one such as TEXELDB_INT32", name, type);
    }
    const Type element = element_of(type);
    if (vector_length > (is_number(element) ? limits::vector_length : 1)) {
        fail(ErrorKind::usage, "`{}` has vectors of {} {}, but a vector is 1 to {} numbers", name,
             vector_length, texeldb_type_name(type), limits::vector_length);
    }
    return {element, std::max<std::uint32_t>(vector_length, 1)};
}

void check_memory(const void* values, std::size_t rows, ColumnType type, std::string_view name) {
    check_extent(values, rows, type, name);
    const std::size_t alignment = std::min(size_of(type.element), sizeof(void*));
    if (reinterpret_cast<std::uintptr_t>(values) % alignment != 0) {
        fail(ErrorKind::usage, "`{}` is not aligned to the {} bytes of its type", name, alignment);
    }
}

texeldb_array array_of(const Column& column) {
    const ColumnView view(column);
    texeldb_array array =
        texeldb_host_array(type_code(view.type().element), view.data(), view.size());
    array.vector_length = view.type().length;
    array.nulls = view.nulls();
    return array;
}

texeldb_array array_of(const DeviceColumn& column) {
    texeldb_array array =
        texeldb_device_array(type_code(column.type.element), column.values.get(), column.size);
    array.vector_length = column.type.length;
    array.null_buffer = column.nulls.get();
    return array;
}

texeldb_field field_of(const std::string& name, ColumnType type, const char* unit) {
    return {name.c_str(), type_code(type.element), type.length, unit};
}

bool any_resident(std::span<const texeldb_array> arrays) {
    return std::ranges::any_of(arrays, is_resident);
}

ColumnView HostArrays::operator()(const texeldb_array& array, std::string_view name) {
    const ColumnType type = column_type(array.type, array.vector_length, name);
    if (array.buffer != nullptr || array.null_buffer != nullptr) {
        fail(ErrorKind::usage, "`{}` has a buffer on the device, but must be on the host", name);
    }
    if (array.type == TEXELDB_TEXT) {
        check_memory(array.values, array.rows, Text::laid_out_as, name);
        return view_text(array);
    }
    check_memory(array.values, array.rows, type, name);
    return {type, array.values, array.rows, array.nulls};
}

ColumnView HostArrays::view_text(const texeldb_array& array) {
    const std::span texts(static_cast<const Text*>(array.values), array.rows);
    std::vector<std::uint8_t>& mask = masks_.emplace_back();
    if (array.nulls != nullptr || std::ranges::count(texts, nullptr, &Text::characters) > 0) {
        mask.resize(array.rows);
    }
    for (std::size_t row = 0; row < mask.size(); ++row) {
        mask[row] =
            texts[row].characters == nullptr || (array.nulls != nullptr && array.nulls[row] != 0);
    }
    return ColumnView(texts).with_nulls(mask);
}

DeviceColumn ResidentArrays::operator()(const texeldb_array& array, std::string_view name) const {
    const ColumnType type = column_type(array.type, array.vector_length, name);
    if (array.values != nullptr || array.nulls != nullptr) {
        fail(ErrorKind::usage,
             "`{}` has host memory; a call's arrays are all on the host or all on the device",
             name);
    }
    if (array.type == TEXELDB_TEXT) {
        fail(ErrorKind::usage, "`{}` is text; on the device, strings are TEXELDB_STRING codes",
             name);
    }
    check_extent(array.buffer, array.rows, type, name);
    return {type, array.rows, array.buffer, array.null_buffer};
}

} // namespace texeldb::detail::c

const char* texeldb_type_name(texeldb_type type) {
    static constexpr std::array names{"any",     "bool",    "int8",        "int16",  "int32",
                                      "int64",   "uint8",   "uint16",      "uint32", "uint64",
                                      "float16", "float32", "float64",     "date",   "timestamp",
                                      "string",  "text",    "timestamp_ns"};
    return type >= 0 && type < std::ssize(names) ? names[type] : "unknown";
}

texeldb_array texeldb_host_array(texeldb_type type, const void* values, size_t rows) {
    return {type, 1, rows, values, nullptr, nullptr, nullptr};
}

texeldb_array texeldb_device_array(texeldb_type type, cl_mem buffer, size_t rows) {
    return {type, 1, rows, nullptr, nullptr, buffer, nullptr};
}
