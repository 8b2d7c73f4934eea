#pragma once

#include "common/base.hpp"

#include <cstdio>

namespace texeldb::datasets {

/// The bytes that came through a pipe, kept so that they can be read again.
class Recording {
public:
    /// Bytes past `memory_bytes` go to a temporary file.
    explicit Recording(std::size_t memory_bytes) : memory_bytes_(memory_bytes) {}
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    /// Only once all has been replayed.
    void record(std::string_view bytes);
    void rewind();
    /// Fewer than `size` only at the end.
    std::size_t replay(char* out, std::size_t size);

private:
    void open_file();
    void require(bool done) const;

    std::size_t memory_bytes_;
    std::string head_;
    fs::path path_;
    std::FILE* tail_ = nullptr;
    std::uint64_t size_ = 0;
    std::uint64_t position_ = 0;
};

} // namespace texeldb::datasets
