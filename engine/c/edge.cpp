#include "c/edge.hpp"

#include "base/os.hpp"

#include "base/limits.hpp"

#include <texeldb/threads.hpp>

#include <array>

namespace texeldb::detail::c {
namespace {

thread_local std::string last_message;
thread_local const char* last_error = "";

texeldb_status keep(texeldb_status status, const char* function, const char* cause) noexcept {
    try {
        last_message = fmt::format("{}: {}", function, cause);
        last_error = last_message.c_str();
    } catch (...) {
        last_error = "out of memory, even for the message";
    }
    return status;
}

static_assert(static_cast<int>(ErrorKind::usage) + 1 == TEXELDB_ERROR_USAGE &&
              static_cast<int>(ErrorKind::cancelled) + 1 == TEXELDB_ERROR_CANCELLED);

} // namespace

texeldb_status report_exception(const char* function) noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return keep(static_cast<texeldb_status>(error.kind()) + 1, function, error.what());
    } catch (const std::bad_alloc&) {
        return keep(TEXELDB_ERROR_MEMORY, function, "out of memory");
    } catch (const std::length_error&) {
        return keep(TEXELDB_ERROR_MEMORY, function, "out of memory");
    } catch (const std::exception& error) {
        return keep(TEXELDB_ERROR_INTERNAL, function, error.what());
    } catch (...) {
        return keep(TEXELDB_ERROR_INTERNAL, function, "an exception of unknown type");
    }
}

void require_pointer(const void* pointer, std::string_view name) {
    if (pointer == nullptr) {
        fail(ErrorKind::usage, "`{}` is NULL", name);
    }
}

std::string_view text_of(const char* text, std::string_view name) {
    require_pointer(text, name);
    return text;
}

std::filesystem::path path_of(const char* utf8, std::string_view name) {
    return os::path_from(text_of(utf8, name));
}

std::vector<std::string> texts_of(const char* const* texts, std::size_t count,
                                  std::string_view name) {
    std::vector<std::string> copies;
    for (const char* text : list_of(texts, count, name)) {
        copies.emplace_back(text_of(text, fmt::format("{}[{}]", name, copies.size())));
    }
    return copies;
}

void check_list(const void* items, std::size_t count, std::string_view name) {
    if (count > limits::columns) {
        fail(ErrorKind::usage, "`{}` is said to have {} items; the most is {}", name, count,
             limits::columns);
    }
    if (count > 0) {
        require_pointer(items, name);
    }
}

std::size_t checked_size(const void* sized, std::string_view name) {
    constexpr std::size_t largest = 4096;
    const std::size_t size = required(static_cast<const std::size_t*>(sized), name);
    if (size < sizeof size || size > largest || size % sizeof(std::int32_t) != 0) {
        fail(ErrorKind::usage, "`{}->struct_size` is {}; set it to the struct's sizeof", name,
             size);
    }
    return size;
}

void refuse_unknown_fields(const void* sized, std::size_t known_bytes, std::string_view name) {
    const std::span bytes(static_cast<const std::byte*>(sized), checked_size(sized, name));
    if (std::ranges::any_of(bytes.subspan(std::min(known_bytes, bytes.size())),
                            [](std::byte byte) { return byte != std::byte{0}; })) {
        fail(ErrorKind::usage, "`{}` sets a field that TexelDB {} lacks; use a newer library", name,
             texeldb_version());
    }
}

} // namespace texeldb::detail::c

const char* texeldb_last_error() { return texeldb::detail::c::last_error; }

const char* texeldb_status_name(texeldb_status status) {
    static constexpr std::array names{"ok",    "usage",     "data",   "file",    "device",
                                      "build", "cancelled", "memory", "internal"};
    return status >= 0 && status < std::ssize(names) ? names[status] : "unknown";
}

const char* texeldb_version() { return TEXELDB_VERSION; }

void texeldb_set_thread_limit(size_t threads) { texeldb::set_thread_limit(threads); }
