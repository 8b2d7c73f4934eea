#pragma once

#include "base/fail.hpp"

#include <texeldb/texeldb.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

/// What every C function does to its arguments, and to exceptions.
namespace texeldb::detail::c {

/// Keeps the message of the exception in flight for `texeldb_last_error`, and gives its status.
texeldb_status report_exception(const char* function) noexcept;

/// The body of a C function, whose `__func__` goes before any message.
template <class Body>
texeldb_status guarded(const char* function, const Body& body) noexcept {
    try {
        body();
        return TEXELDB_OK;
    } catch (...) {
        return report_exception(function);
    }
}

inline _cl_mem* on_cuda() { return TEXELDB_ON_CUDA; } // NOLINT(performance-no-int-to-ptr)

void require_pointer(const void* pointer, std::string_view name);

template <class T>
T& required(T* pointer, std::string_view name) {
    require_pointer(static_cast<const void*>(pointer), name);
    return *pointer;
}

/// Where a function puts what it gives. It is zero if the function fails.
template <class T>
T& cleared(T* pointer, std::string_view name) {
    return required(pointer, name) = T{};
}

inline const char* or_empty(const char* text) { return text != nullptr ? text : ""; }
std::string_view text_of(const char* text, std::string_view name);
std::filesystem::path path_of(const char* utf8, std::string_view name);
std::vector<std::string> texts_of(const char* const* texts, std::size_t count,
                                  std::string_view name);

/// Refuses a count that no list has, which is most likely a negative number or a count of rows.
void check_list(const void* items, std::size_t count, std::string_view name);

template <class T>
std::span<T> list_of(T* items, std::size_t count, std::string_view name) {
    check_list(static_cast<const void*>(items), count, name);
    return {items, count};
}

/// The C++ enumerator that is numbered as the C constant is.
template <class Enum>
Enum enum_of(std::int32_t value, Enum last, std::string_view name) {
    if (value < 0 || value > static_cast<std::int32_t>(last)) {
        fail(ErrorKind::usage, "`{}` is {}, which is none of its constants", name, value);
    }
    return static_cast<Enum>(value);
}

/// The bytes of a struct that begins with `struct_size`.
std::size_t checked_size(const void* sized, std::string_view name);
void refuse_unknown_fields(const void* sized, std::size_t known_bytes, std::string_view name);

/// A caller's struct from any version of the header, as this version's. NULL gives the defaults.
template <class Struct>
Struct read_sized(const Struct* given, std::string_view name) {
    Struct known{};
    if (given != nullptr) {
        refuse_unknown_fields(given, sizeof known, name);
        std::memcpy(&known, given, std::min(sizeof known, given->struct_size));
    }
    return known;
}

/// Fills as much as the caller's struct has room for. Fields from a later version become zero.
template <class Struct>
void write_sized(Struct* info, Struct known) {
    known.struct_size = checked_size(info, "info");
    std::memset(static_cast<void*>(info), 0, known.struct_size);
    std::memcpy(info, &known, std::min(sizeof known, known.struct_size));
}

/// The base of every handle. A foreign-function interface passes them all as `void*`, so each
/// begins with what it is.
struct Tagged {
    explicit Tagged(const char* handle_type) : type(handle_type) {}
    Tagged(const Tagged&) = delete;
    Tagged& operator=(const Tagged&) = delete;

    const char* type;
};

template <class Object>
Object& object_of(Object* handle, std::string_view name) {
    if (required(handle, name).type != Object::tag) {
        fail(ErrorKind::usage, "`{}` is not a {}", name, Object::tag);
    }
    return *handle;
}

/// The body of a C function that makes a handle; `make` returns a `std::unique_ptr`.
template <class Object, class Make>
texeldb_status create(const char* function, Object** out, const Make& make) noexcept {
    return guarded(function, [&] {
        if (out == nullptr) {
            fail(ErrorKind::usage, "the place for the new {} is NULL", Object::tag);
        }
        *out = nullptr;
        *out = make().release();
    });
}

template <class Object>
void destroy(const char* function, Object* handle) noexcept {
    if (handle != nullptr) {
        guarded(function, [&] { delete &object_of(handle, "handle"); });
    }
}

} // namespace texeldb::detail::c
