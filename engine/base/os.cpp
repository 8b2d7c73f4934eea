#include "base/os.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <new>
#include <random>
#include <system_error>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <io.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace texeldb::detail::os {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on(std::string_view action, const fs::path& path, std::error_code cause) {
    fail(ErrorKind::file, "cannot {} {}: {}", action, path.string(), cause.message());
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

/// An open file that any number of threads may read, one at a time.
class SharedReader {
public:
    explicit SharedReader(const fs::path& path)
        : path_(path), file_(path, std::ios::binary | std::ios::ate), size_(file_.tellg()) {
        if (!file_ || size_ < 0) {
            fail_on("read", path, last_error());
        }
    }

    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }

    void read(std::size_t offset, std::span<std::byte> bytes) const {
        const std::scoped_lock lock(mutex_);
        if (!file_.seekg(static_cast<std::streamoff>(offset))
                 .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
            fail_on("read", path_, std::make_error_code(std::errc::io_error));
        }
    }

private:
    fs::path path_;
    mutable std::mutex mutex_;
    mutable std::ifstream file_;
    std::streamoff size_;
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

bool is_still_named(int file, const fs::path& path) {
    struct stat held{};
    struct stat named{};
    return ::fstat(file, &held) == 0 && ::stat(path.c_str(), &named) == 0 &&
           held.st_ino == named.st_ino && held.st_dev == named.st_dev;
}

#endif

} // namespace

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

fs::path cache_folder() {
    const auto under = [](const char* variable, const char* rest) {
        const std::string folder = environment(variable);
        return folder.empty() ? fs::path() : fs::path(folder) / rest;
    };
    if (std::string chosen = environment("TEXELDB_CACHE"); !chosen.empty()) {
        return chosen;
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

FileContent read_file(const fs::path& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
        fail_on("read", path, std::make_error_code(std::errc::is_a_directory));
    }
    // The size comes from the open file: the name may be given to a new one at any moment.
    const SharedReader file(path);
    FileContent content{allocate(file.size()), file.size()};
    parallel_blocks(content.size, huge_page, [&](std::size_t begin, std::size_t end) {
        file.read(begin, {content.data.get() + begin, end - begin});
    });
    return content;
}

std::string read_text_file(const fs::path& path) {
    const FileContent content = read_file(path);
    return {reinterpret_cast<const char*>(content.data.get()), content.size};
}

Replacement::Replacement(const fs::path& target)
    : target_(resolved(target)),
      temporary_(hidden_sibling(
          target_, fmt::format(".{:0{}x}.tmp", std::random_device{}(), temporary_digits))) {
    std::error_code error;
    if (fs::exists(target_, error) && !fs::is_regular_file(target_, error)) {
        fail(ErrorKind::file, "cannot write {}: it is not a regular file", target.string());
    }
    if (!std::ofstream(temporary_, std::ios::binary)) {
        fail_on("write", target, last_error());
    }
}

Replacement::~Replacement() {
    std::error_code ignored;
    fs::remove(temporary_, ignored);
}

void Replacement::commit() {
    std::error_code error = flush_to_disk(temporary_);
    std::error_code ignored;
    if (const auto old = fs::status(target_, ignored); fs::exists(old)) {
        fs::permissions(temporary_, old.permissions(), ignored);
    }
    if (!error) {
        fs::rename(temporary_, target_, error);
    }
    if (error) {
        fail_on("write", target_, error);
    }
    // The new name lasts through a power cut only once its folder does. Not every system can.
    [[maybe_unused]] const std::error_code unflushed = flush_to_disk(target_.parent_path() / ".");
}

void replace_file(const fs::path& path, std::span<const std::byte> bytes) {
    Replacement replacement(path);
    std::ofstream file(replacement.temporary(), std::ios::binary);
    file.write(reinterpret_cast<const char*>(bytes.data()),
               static_cast<std::streamsize>(bytes.size()));
    file.close();
    if (!file) {
        fail_on("write", path, last_error());
    }
    replacement.commit();
}

#ifdef _WIN32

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

WriteLock::WriteLock(const fs::path& path) : lock_path_(hidden_sibling(resolved(path), ".lock")) {
    // A holder removes the file as it leaves, so a lock won on a nameless file counts for nothing.
    for (;;) {
        const int file = ::open(lock_path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0) {
            fail_on("write", path, last_error());
        }
        const std::error_code error =
            ::flock(file, LOCK_EX) == 0 ? std::error_code() : last_error();
        if (!error && is_still_named(file, lock_path_)) {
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
