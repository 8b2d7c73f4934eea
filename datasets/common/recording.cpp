#include "common/recording.hpp"

#include "base/os.hpp"

#include <cerrno>
#include <random>

namespace texeldb::datasets {

Recording::~Recording() {
    if (tail_ != nullptr) {
        std::fclose(tail_);
        std::error_code gone_already;
        fs::remove(path_, gone_already);
    }
}

void Recording::require(bool done) const {
    if (!done) {
        fail(ErrorKind::file,
             "cannot keep a copy in the temporary folder: {}; set TMPDIR, give a file instead of "
             "a pipe, or give --type for each column of numbers or times, which needs no copy",
             std::generic_category().message(errno));
    }
}

void Recording::open_file() {
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error);
    errno = error.value();
    require(!error);
    std::random_device random;
    path_ = folder / fmt::format("texeldb-{:08x}{:08x}.tmp", random(), random());
    errno = detail::os::create_private_file(path_).value();
    require(errno == 0);
    tail_ = std::fopen(path_.string().c_str(), "r+b");
    const int reason = errno;
    // Where an open file can lose its name, not even a killed process leaves it behind.
    fs::remove(path_, error);
    errno = reason;
    require(tail_ != nullptr);
}

void Recording::record(std::string_view bytes) {
    size_ += bytes.size();
    position_ += bytes.size();
    const std::string_view first = bytes.substr(0, memory_bytes_ - head_.size());
    head_ += first;
    bytes.remove_prefix(first.size());
    if (bytes.empty()) {
        return;
    }
    if (tail_ == nullptr) {
        open_file();
    }
    require(std::fseek(tail_, 0, SEEK_END) == 0 &&
            std::fwrite(bytes.data(), 1, bytes.size(), tail_) == bytes.size());
}

void Recording::rewind() {
    position_ = 0;
    require(tail_ == nullptr || std::fseek(tail_, 0, SEEK_SET) == 0);
}

std::size_t Recording::replay(char* out, std::size_t size) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(size, size_ - position_));
    const std::size_t held = position_ < head_.size() ? head_.copy(out, count, position_) : 0;
    require(held == count || std::fread(out + held, 1, count - held, tail_) == count - held);
    position_ += count;
    return count;
}

} // namespace texeldb::datasets
