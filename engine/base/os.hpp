#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>

/// Everything that differs between Linux, macOS and Windows.
namespace texeldb::detail::os {

/// The engine's text is UTF-8, which on Windows is not what a path takes a `std::string` for.
inline std::filesystem::path path_from(std::string_view utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}
inline std::string utf8_of(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

/// An environment variable; empty if it is not set.
std::string environment(const char* name);
/// `TEXELDB_CACHE`, or the user's cache folder; empty if there is none. It may not exist yet.
std::filesystem::path cache_folder();
std::int64_t process_id();
bool standard_error_is_terminal();
/// Empty if the text is no IPv6 address.
std::optional<std::array<std::uint8_t, 16>> parse_ipv6(const std::string& text);

/// For memory not yet touched, which it makes several times quicker to touch. Small blocks are left
/// as they are.
void prefer_huge_pages(void* memory, std::size_t bytes);
/// Uninitialised memory on a cache-line boundary, in huge pages if it is large.
std::shared_ptr<std::byte> allocate(std::size_t bytes);
/// The same, for memory that is needed only once. Released, it goes back to the system, where the C
/// library might keep it for good.
std::shared_ptr<std::byte> allocate_scratch(std::size_t bytes);

struct FileContent {
    std::shared_ptr<std::byte> data;
    std::size_t size = 0;

    [[nodiscard]] std::span<const std::byte> bytes() const { return {data.get(), size}; }
};

FileContent read_file(const std::filesystem::path& path);
std::string read_text_file(const std::filesystem::path& path);

/// Whether standard output is redirected to this regular file.
bool is_standard_output(const std::filesystem::path& path);

/// Makes an empty file that only its owner can open. The name must be new.
std::error_code create_private_file(const std::filesystem::path& path);
/// Closes a file or folder to other users. False if it is not this user's own.
bool make_private(const std::filesystem::path& path);

/// `usual` is the mode, owner and group of the file that is replaced, or else those of any new one.
enum class Access : std::uint8_t { usual, owner_only };

/// A private file beside `target` to write to. `commit` makes it durable and renames it over the
/// target; without that it is removed, and the target is as it was. A symbolic link is followed.
class Replacement {
public:
    explicit Replacement(const std::filesystem::path& target);
    ~Replacement();
    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;

    [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }
    void write(std::span<const std::byte> bytes) const;
    void commit(Access access = Access::usual);

private:
    std::filesystem::path target_;
    std::filesystem::path temporary_;
};

/// Writes through a `Replacement`.
void replace_file(const std::filesystem::path& path, std::span<const std::byte> bytes,
                  Access access = Access::usual);

/// Blocks until no other process or thread holds one for `path`. Dies with its process.
class WriteLock {
public:
    explicit WriteLock(const std::filesystem::path& path);
    ~WriteLock();
    WriteLock(const WriteLock&) = delete;
    WriteLock& operator=(const WriteLock&) = delete;

private:
    std::filesystem::path lock_path_;
    std::intptr_t handle_ = -1;
};

} // namespace texeldb::detail::os
