#include "common/input.hpp"

#include "common/names.hpp"

#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <limits>
#include <sstream>

namespace texeldb::datasets {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 16;
/// Enough for the first look at a file, so that only a second pass needs the disk.
constexpr std::size_t unspooled_bytes = std::size_t{4} << 20;

[[noreturn]] void fail_to_read() {
    fail(ErrorKind::file, "cannot read it: {}", std::generic_category().message(errno));
}

} // namespace

class Input::Inflater {
public:
    explicit Inflater(std::string first_bytes) : stored_(std::move(first_bytes)) {
        constexpr int gzip_only = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) {
            throw std::bad_alloc();
        }
        offer_stored();
    }
    ~Inflater() { inflateEnd(&stream_); }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;

    std::size_t read(Input& input, char* out, std::size_t size) {
        std::size_t done = 0;
        while (done < size && (stream_.avail_in != 0 || refill(input))) {
            const std::size_t room = std::min(size - done, chunk_bytes * 16);
            stream_.next_out = reinterpret_cast<Bytef*>(out + done);
            stream_.avail_out = static_cast<uInt>(room);
            const int status = inflate(&stream_, Z_NO_FLUSH);
            done += room - stream_.avail_out;
            complete_ = status == Z_STREAM_END;
            if (complete_) {
                inflateReset(&stream_); // Another member may follow.
            } else if (status != Z_OK) {
                fail(ErrorKind::data, "its gzip data is damaged; fetch or compress it again");
            }
        }
        return done;
    }

private:
    bool refill(Input& input) {
        stored_.resize(chunk_bytes);
        stored_.resize(input.read_stored(stored_.data(), stored_.size()));
        if (stored_.empty() && !complete_) {
            fail(ErrorKind::data, "its gzip data is cut short; fetch or compress it again");
        }
        offer_stored();
        return !stored_.empty();
    }

    void offer_stored() {
        stream_.next_in = reinterpret_cast<Bytef*>(stored_.data());
        stream_.avail_in = static_cast<uInt>(stored_.size());
    }

    z_stream stream_{};
    std::string stored_;
    bool complete_ = false;
};

std::string display_name(const fs::path& file) {
    return file == "-" ? "standard input" : file.string();
}

Input::Input(const fs::path& file, Passes passes) : path_(file) {
    if (file != "-") {
        std::error_code ignored;
        if (fs::is_directory(file, ignored)) {
            fail(ErrorKind::file, "it is a folder, not a file");
        }
        stream_ = std::make_unique<std::ifstream>(file, std::ios::binary);
        if (!*stream_) {
            fail_to_read();
        }
        regular_ = fs::is_regular_file(file, ignored);
        if (regular_) {
            stored_size_ = fs::file_size(file, ignored);
        }
    }
    records_ = !regular_ && passes != Passes::one;
    if (records_) {
        recording_.emplace(passes == Passes::spooled ? unspooled_bytes
                                                     : std::numeric_limits<std::size_t>::max());
    }
    if (records_ && passes == Passes::several) {
        for (std::string chunk(chunk_bytes, '\0'); read_stored(chunk.data(), chunk.size()) != 0;) {
        }
        seek(0);
    }
    detect_gzip();
}

Input::~Input() = default;

void Input::show_sheet(std::string text, SheetLayout layout) {
    stored_size_ = text.size();
    stream_ = std::make_unique<std::istringstream>(std::move(text));
    sheet_ = std::move(layout);
    seek(0);
}

std::string Input::name() const {
    return display_name(path_) + (sheet_ ? ": sheet " + excerpt(sheet_->name) : "");
}

void Input::detect_gzip() {
    if (peek(2) == "\x1f\x8b") {
        inflater_ = std::make_unique<Inflater>(peeked_);
        peeked_.clear();
    }
}

std::size_t Input::read_source(char* out, std::size_t size) {
    const std::size_t count = stream_
                                  ? stream_->read(out, static_cast<std::streamsize>(size)).gcount()
                                  : std::fread(out, 1, size, stdin);
    if (stream_ ? stream_->bad() : std::ferror(stdin) != 0) {
        fail_to_read();
    }
    return count;
}

std::size_t Input::read_stored(char* out, std::size_t size) {
    const std::size_t replayed = recording_ ? recording_->replay(out, size) : 0;
    const std::size_t fresh = replayed < size ? read_source(out + replayed, size - replayed) : 0;
    if (records_) {
        recording_->record({out + replayed, fresh});
    }
    stored_position_ += replayed + fresh;
    if (recording_ && replayed + fresh < size) {
        stored_size_ = stored_position_;
    }
    return replayed + fresh;
}

std::size_t Input::read_fresh(char* out, std::size_t size) {
    return inflater_ ? inflater_->read(*this, out, size) : read_stored(out, size);
}

std::size_t Input::read(char* out, std::size_t size) {
    const std::size_t ready = peeked_.copy(out, size);
    peeked_.erase(0, ready);
    return ready + read_fresh(out + ready, size - ready);
}

std::string_view Input::peek(std::size_t size) {
    if (const std::size_t held = peeked_.size(); held < size) {
        peeked_.resize(size);
        peeked_.resize(held + read_fresh(peeked_.data() + held, size - held));
    }
    return std::string_view(peeked_).substr(0, size);
}

void Input::seek(std::uint64_t position) {
    if (recording_) {
        recording_->rewind();
    } else {
        stream_->clear();
        stream_->seekg(static_cast<std::streamoff>(position));
    }
    stored_position_ = position;
    peeked_.clear();
    if (inflater_) {
        inflater_.reset();
        detect_gzip();
    }
}

std::optional<double> Input::fraction_read() const {
    if (stored_size_.value_or(0) == 0) {
        return std::nullopt;
    }
    return static_cast<double>(stored_position_) / static_cast<double>(*stored_size_);
}

} // namespace texeldb::datasets
