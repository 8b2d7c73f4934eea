#include "base/os.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>
#include <system_error>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

namespace texeldb::detail::os {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on(std::string_view action, const fs::path& path, std::error_code cause) {
    fail(ErrorKind::file, "cannot {} {}: {}", action, utf8_of(path), cause.message());
}

std::error_code last_error() { return {errno, std::generic_category()}; }

fs::path resolved(fs::path path) {
    // Link by link, since the last may name a file that is yet to be made.
    constexpr int most_links = 40;
    std::error_code error;
    for (int links = 0; fs::is_symlink(path, error); ++links) {
        if (links == most_links) {
            fail_on("write", path, std::make_error_code(std::errc::too_many_symbolic_link_levels));
        }
        path = path.parent_path() / fs::read_symlink(path, error);
    }
    return path;
}

fs::path hidden_sibling(const fs::path& path, std::string_view suffix) {
    fs::path name = ".";
    name += path.filename();
    name += suffix;
    return path.parent_path() / name;
}

constexpr std::size_t temporary_digits = 8;

fs::path temporary_beside(const fs::path& target) {
    return hidden_sibling(target,
                          fmt::format(".{:0{}x}.tmp", std::random_device{}(), temporary_digits));
}

/// A writer that was killed leaves its temporary file, which may be gigabytes. Under the lock, any
/// such file is a dead writer's.
void remove_abandoned_temporaries(const fs::path& target) {
    const fs::path prefix = hidden_sibling(target, "").filename();
    const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
    std::error_code error;
    for (fs::directory_iterator file(folder, error), end; file != end; file.increment(error)) {
        const fs::path stem = file->path().stem();
        if (file->path().extension() == ".tmp" && stem.stem() == prefix &&
            stem.extension().native().size() == 1 + temporary_digits) {
            fs::remove(file->path(), error);
        }
    }
}

#ifdef _WIN32

std::error_code last_windows_error() {
    return {static_cast<int>(GetLastError()), std::system_category()};
}

std::error_code flush_to_disk(const fs::path& path) {
    HANDLE file = CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ, nullptr, OPEN_EXISTING,
                              FILE_ATTRIBUTE_NORMAL, nullptr);
    if (file == INVALID_HANDLE_VALUE) {
        return last_windows_error();
    }
    const std::error_code error = FlushFileBuffers(file) ? std::error_code() : last_windows_error();
    CloseHandle(file);
    return error;
}

/// A file takes its access from its folder here.
std::error_code copy_access(const fs::path&, const fs::path&) { return {}; }

/// Windows refuses while anyone has the target open, as a reader or a virus scanner may briefly.
std::error_code rename_over(const fs::path& from, const fs::path& to) {
    constexpr int most_tries = 250;
    for (int tries = 1; !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING);
         ++tries) {
        const DWORD cause = GetLastError();
        if (tries == most_tries ||
            (cause != ERROR_ACCESS_DENIED && cause != ERROR_SHARING_VIOLATION)) {
            return last_windows_error();
        }
        Sleep(20);
    }
    return {};
}

/// An open file that any number of threads may read at once.
class SharedReader {
public:
    explicit SharedReader(const fs::path& path)
        : path_(path), file_(CreateFileW(path.c_str(), GENERIC_READ,
                                         FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                         nullptr, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr),
                             &CloseHandle) {
        if (file_.get() == INVALID_HANDLE_VALUE || !GetFileSizeEx(file_.get(), &size_)) {
            fail_on("read", path, last_windows_error());
        }
    }

    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_.QuadPart); }

    void read(std::uint64_t offset, std::span<std::byte> bytes) const {
        OVERLAPPED place{};
        place.Offset = static_cast<DWORD>(offset);
        place.OffsetHigh = static_cast<DWORD>(offset >> 32);
        DWORD count = 0;
        if (!ReadFile(file_.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &count,
                      &place)) {
            fail_on("read", path_, last_windows_error());
        }
        if (count != bytes.size()) {
            fail_on("read", path_, std::make_error_code(std::errc::io_error));
        }
    }

private:
    fs::path path_;
    std::unique_ptr<void, decltype(&CloseHandle)> file_;
    LARGE_INTEGER size_{};
};

#else

std::error_code flush_to_disk(const fs::path& path) {
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return last_error();
    }
    const std::error_code error = ::fsync(file) == 0 ? std::error_code() : last_error();
    ::close(file);
    return error;
}

std::error_code rename_over(const fs::path& from, const fs::path& to) {
    std::error_code error;
    fs::rename(from, to, error);
    return error;
}

/// Where a file has an access control list, its group's bits stand for the users listed.
bool copy_access_list([[maybe_unused]] const fs::path& model, [[maybe_unused]] int file) {
#ifdef __linux__
    constexpr const char* name = "system.posix_acl_access";
    std::string list(std::size_t{1} << 16, '\0');
    if (const ssize_t size = ::getxattr(model.c_str(), name, list.data(), list.size()); size > 0) {
        return ::fsetxattr(file, name, list.data(), static_cast<std::size_t>(size), 0) == 0;
    }
    ::fremovexattr(file, name); // One that came from the folder.
#endif
    return true;
}

/// Only the superuser may give a file away, and others may choose only among their own groups. What
/// the model's group may do is not granted to another.
std::error_code copy_access(const fs::path& model, const fs::path& path) {
    struct stat old{};
    const int file = ::stat(model.c_str(), &old) == 0
                         ? ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC)
                         : -1;
    if (file < 0) {
        return last_error();
    }
    const bool same_owner = ::fchown(file, old.st_uid, old.st_gid) == 0;
    const bool same_group = same_owner || ::fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
    mode_t mode = old.st_mode & (same_owner ? 07777U : 0777U);
    if (!same_group || !copy_access_list(model, file)) {
        mode &= ~static_cast<mode_t>(S_IRWXG) | (mode & S_IRWXO) << 3U;
    }
    ::fchmod(file, mode); // It fails where a file system has no modes.
    ::close(file);
    return {};
}

/// An open file that any number of threads may read at once.
class SharedReader {
public:
    explicit SharedReader(const fs::path& path)
        : path_(path), file_(std::fopen(path.c_str(), "rbe"), &std::fclose),
          size_(file_ ? ::lseek(::fileno(file_.get()), 0, SEEK_END) : -1) {
        if (size_ < 0) {
            fail_on("read", path, last_error());
        }
    }

    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }

    void read(std::size_t offset, std::span<std::byte> bytes) const {
        for (std::size_t done = 0; done < bytes.size();) {
            const ssize_t count = ::pread(::fileno(file_.get()), &bytes[done], bytes.size() - done,
                                          static_cast<off_t>(offset + done));
            if (count == 0 || (count < 0 && errno != EINTR)) {
                fail_on("read", path_,
                        count == 0 ? std::make_error_code(std::errc::io_error) : last_error());
            }
            done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        }
    }

private:
    fs::path path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
    off_t size_;
};

bool is_named(int file, const fs::path& path) {
    struct stat held{};
    struct stat named{};
    return ::fstat(file, &held) == 0 && ::stat(path.c_str(), &named) == 0 &&
           held.st_ino == named.st_ino && held.st_dev == named.st_dev;
}

#endif

/// The system alone knows what the umask and the folder give a new file, so an empty one is made.
std::error_code grant_usual_access(const fs::path& path, const fs::path& target) {
    const fs::path model = temporary_beside(target);
    const std::error_code error = std::ofstream(model) ? copy_access(model, path) : last_error();
    std::error_code ignored;
    fs::remove(model, ignored);
    return error;
}

} // namespace

FileContent read_file(const fs::path& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
        fail_on("read", path, std::make_error_code(std::errc::is_a_directory));
    }
    // The size comes from the open file: the name may be given to a new one at any moment.
    const SharedReader file(path);
    constexpr std::size_t piece_bytes = std::size_t{2} << 20;
    FileContent content{allocate(file.size()), file.size()};
    parallel_blocks(content.size, piece_bytes, [&](std::size_t begin, std::size_t end) {
        file.read(begin, {content.data.get() + begin, end - begin});
    });
    return content;
}

std::string read_text_file(const fs::path& path) {
    const FileContent content = read_file(path);
    return {reinterpret_cast<const char*>(content.data.get()), content.size};
}

Replacement::Replacement(const fs::path& target)
    : target_(resolved(target)), temporary_(temporary_beside(target_)) {
    std::error_code error;
    if (fs::exists(target_, error) && !fs::is_regular_file(target_, error)) {
        fail(ErrorKind::file, "cannot write {}: it is not a regular file", utf8_of(target));
    }
    error = create_private_file(temporary_);
    if (error) {
        fail_on("write", target, error);
    }
}

Replacement::~Replacement() {
    std::error_code ignored;
    fs::remove(temporary_, ignored);
}

void Replacement::commit(Access access) {
    std::error_code error = flush_to_disk(temporary_);
    if (std::error_code unknown; !error && access == Access::usual) {
        error = fs::exists(target_, unknown) ? copy_access(target_, temporary_)
                                             : grant_usual_access(temporary_, target_);
    }
    if (!error) {
        error = rename_over(temporary_, target_);
    }
    if (error) {
        fail_on("write", target_, error);
    }
    // The new name lasts through a power cut only once its folder does. Not every system can.
    [[maybe_unused]] const std::error_code unflushed = flush_to_disk(target_.parent_path() / ".");
}

void Replacement::write(std::span<const std::byte> bytes) const {
    std::ofstream file(temporary_, std::ios::binary);
    file.write(reinterpret_cast<const char*>(bytes.data()),
               static_cast<std::streamsize>(bytes.size()));
    file.close();
    if (!file) {
        fail_on("write", target_, last_error());
    }
}

void replace_file(const fs::path& path, std::span<const std::byte> bytes, Access access) {
    Replacement replacement(path);
    replacement.write(bytes);
    replacement.commit(access);
}

#ifdef _WIN32

std::error_code create_private_file(const fs::path& path) {
    return std::ofstream(path, std::ios::binary) ? std::error_code() : last_error();
}

bool make_private(const fs::path&) { return true; }

bool is_standard_output(const fs::path&) { return false; }

WriteLock::WriteLock(const fs::path& path) : lock_path_(hidden_sibling(resolved(path), ".lock")) {
    for (;; Sleep(20)) {
        HANDLE file = CreateFileW(lock_path_.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS,
                                  FILE_FLAG_DELETE_ON_CLOSE, nullptr);
        if (file != INVALID_HANDLE_VALUE) {
            handle_ = reinterpret_cast<std::intptr_t>(file);
            remove_abandoned_temporaries(resolved(path));
            return;
        }
        if (GetLastError() != ERROR_SHARING_VIOLATION) {
            fail_on("write", path, last_windows_error());
        }
    }
}

WriteLock::~WriteLock() { CloseHandle(reinterpret_cast<HANDLE>(handle_)); }

#else

std::error_code create_private_file(const fs::path& path) {
    const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return file >= 0 && ::close(file) == 0 ? std::error_code() : last_error();
}

bool make_private(const fs::path& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
           ((status.st_mode & 077U) == 0 || ::chmod(path.c_str(), status.st_mode & 0700U) == 0);
}

bool is_standard_output(const fs::path& path) {
    std::error_code unknown;
    return fs::is_regular_file(path, unknown) && is_named(STDOUT_FILENO, path);
}

WriteLock::WriteLock(const fs::path& path) : lock_path_(hidden_sibling(resolved(path), ".lock")) {
    // A holder removes the file as it leaves, so a lock won on a nameless file counts for nothing.
    for (;;) {
        const int file = ::open(lock_path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0) {
            fail_on("write", path, last_error());
        }
        const std::error_code error =
            ::flock(file, LOCK_EX) == 0 ? std::error_code() : last_error();
        if (!error && is_named(file, lock_path_)) {
            handle_ = file;
            remove_abandoned_temporaries(resolved(path));
            return;
        }
        ::close(file);
        if (error && error != std::errc::interrupted) {
            fail_on("lock", path, error);
        }
    }
}

WriteLock::~WriteLock() {
    ::unlink(lock_path_.c_str());
    ::close(static_cast<int>(handle_));
}

#endif

} // namespace texeldb::detail::os
