#include "base/os.hpp"

#include <cstdio>
#include <cstdlib>
#include <new>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <io.h>
#include <ws2tcpip.h>
// That must come first.
#include <windows.h>
#else
#include <arpa/inet.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace texeldb::detail::os {

namespace fs = std::filesystem;

std::optional<std::array<std::uint8_t, 16>> parse_ipv6(const std::string& text) {
    std::array<std::uint8_t, 16> bytes{};
    const bool is_read = text.find('\0') == std::string::npos &&
                         ::inet_pton(AF_INET6, text.c_str(), bytes.data()) == 1;
    return is_read ? std::optional(bytes) : std::nullopt;
}

std::string environment(const char* name) {
#ifdef _WIN32
    const fs::path wide_name = name;
    std::wstring value(GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0), L'\0');
    value.resize(
        GetEnvironmentVariableW(wide_name.c_str(), value.data(), static_cast<DWORD>(value.size())));
    return utf8_of(value);
#else
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
#endif
}

fs::path cache_folder() {
    const auto under = [](const char* variable, const char* rest) {
        const std::string folder = environment(variable);
        return folder.empty() ? fs::path() : path_from(folder) / rest;
    };
    if (const std::string chosen = environment("TEXELDB_CACHE"); !chosen.empty()) {
        return path_from(chosen);
    }
#if defined(_WIN32)
    return under("LOCALAPPDATA", "texeldb");
#elif defined(__APPLE__)
    return under("HOME", "Library/Caches/texeldb");
#else
    const fs::path standard = under("XDG_CACHE_HOME", "texeldb");
    return standard.empty() ? under("HOME", ".cache/texeldb") : standard;
#endif
}

std::int64_t process_id() {
#ifdef _WIN32
    return GetCurrentProcessId();
#else
    return ::getpid();
#endif
}

bool standard_error_is_terminal() {
#ifdef _WIN32
    return _isatty(_fileno(stderr)) != 0;
#else
    return ::isatty(STDERR_FILENO) != 0;
#endif
}

constexpr std::size_t huge_page = std::size_t{2} << 20;

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
    if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, memory, bytes) != nullptr) {
        ::madvise(memory, bytes, MADV_HUGEPAGE);
    }
#endif
}

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
    const std::align_val_t alignment{bytes >= 2 * huge_page ? huge_page : 128};
    void* memory = ::operator new(bytes, alignment);
    prefer_huge_pages(memory, bytes);
    return {static_cast<std::byte*>(memory),
            [alignment](std::byte* block) { ::operator delete(block, alignment); }};
}

std::shared_ptr<std::byte> allocate_scratch(std::size_t bytes) {
    const std::shared_ptr<std::byte> memory = allocate(bytes);
#ifdef __linux__
    return {memory.get(), [memory, room = bytes](void* start) mutable {
                const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
                if (room >= huge_page && std::align(page, page, start, room) != nullptr) {
                    ::madvise(start, room / page * page, MADV_DONTNEED);
                }
            }};
#else
    return memory;
#endif
}

} // namespace texeldb::detail::os
