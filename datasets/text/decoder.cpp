#include "text/decoder.hpp"

#include "common/names.hpp"
#include "text/tokenizer.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstring>

namespace texeldb::datasets {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t chunk_bytes = std::size_t{1} << 18;
constexpr std::size_t piece_bytes = 256;

void* open_descriptor(const std::string& encoding) {
    // After a slash come iconv's switches, such as //IGNORE, which loses text.
    if (!contains(encoding, '/')) {
        iconv_t descriptor = iconv_open("UTF-8", encoding.empty() ? "UTF-8" : encoding.c_str());
        if (reinterpret_cast<std::intptr_t>(descriptor) != -1) {
            return descriptor;
        }
    }
    fail(ErrorKind::usage,
         "unknown encoding {}; 'iconv -l' lists the names, such as windows-1252, latin1, "
         "shift_jis and utf-16le",
         excerpt(encoding));
}

/// Counts in words of eight bytes.
std::size_t ascii_prefix(std::string_view bytes) {
    std::size_t at = 0;
    for (std::uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
        std::memcpy(&word, bytes.data() + at, sizeof word);
        if ((word & 0x8080808080808080U) != 0) {
            break;
        }
    }
    return at;
}

/// Control characters are valid UTF-8, so binary data and unmarked UTF-16 can pass for it.
void require_text(std::string_view start) {
    const auto is_control = [](unsigned char byte) { return byte < '\t'; };
    const auto controls = static_cast<std::size_t>(std::ranges::count_if(start, is_control));
    if (controls > std::min(4 + start.size() / 50, start.size() / 4)) {
        const std::string_view before(start.begin(), std::ranges::find_if(start, is_control));
        fail(ErrorKind::data,
             "line {} holds control bytes: it is neither text in UTF-8 nor in a format that can be "
             "read here (.xlsx, .npy, .npz, .safetensors, HDF5, netCDF); if it is text, give "
             "--encoding, as in --encoding utf-16le",
             1 + count_line_breaks(before));
    }
}

/// The encoding that a byte-order mark names, which is consumed; otherwise the option.
std::string_view take_encoding(Input& input, std::string_view option) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> marks{
        {{"\xEF\xBB\xBF", "utf-8"},
         {"\xFF\xFE\0\0"sv, "utf-32le"},
         {"\0\0\xFE\xFF"sv, "utf-32be"},
         {"\xFF\xFE", "utf-16le"},
         {"\xFE\xFF", "utf-16be"}}};
    for (const auto& [mark, encoding] : marks) {
        if (input.peek(mark.size()) == mark) {
            std::array<char, 4> consumed{};
            input.read(consumed.data(), mark.size());
            return encoding;
        }
    }
    if (option.empty()) {
        require_text(input.peek(4096));
    }
    return option;
}

} // namespace

Transcoder::Transcoder(std::string_view encoding)
    : encoding_(is_one_of(lower_case(encoding), {"utf-8", "utf8"}) ? "" : encoding),
      descriptor_(open_descriptor(encoding_),
                  [](void* descriptor) { return iconv_close(static_cast<iconv_t>(descriptor)); }) {}

/// Gives iconv's error, or 0. With no bytes, it gives up what iconv held back for combining marks.
int Transcoder::convert_piece(std::string_view& bytes, std::size_t most, std::string& out) {
    std::array<char, 4 * piece_bytes> buffer; // Left unset, as it is made for every piece.
    char* from = const_cast<char*>(bytes.data());
    char* to = buffer.data();
    const std::size_t offered = std::min(most, bytes.size());
    std::size_t left = offered;
    std::size_t room = buffer.size();
    const std::size_t status = iconv(static_cast<iconv_t>(descriptor_.get()),
                                     offered == 0 ? nullptr : &from, &left, &to, &room);
    int error = status == static_cast<std::size_t>(-1) ? errno : 0;
    // glibc lets UTF-8 go beyond U+10FFFF, which only bytes from 0xF4 up can start.
    char* high = std::find_if(buffer.data(), to, [](unsigned char byte) { return byte >= 0xF4; });
    if (encoding_.empty() && !detail::is_utf8({high, to})) {
        left += to - high;
        to = high;
        error = EILSEQ;
    }
    out.append(buffer.data(), to);
    bytes.remove_prefix(offered - left);
    return error;
}

bool Transcoder::convert(std::string_view& bytes, bool last, std::string& out) {
    while (!bytes.empty()) {
        const std::size_t plain = encoding_.empty() ? ascii_prefix(bytes) : 0;
        out += bytes.substr(0, plain);
        bytes.remove_prefix(plain);
        const bool takes_all = bytes.size() <= piece_bytes;
        const int error = convert_piece(bytes, piece_bytes, out);
        if (error == EILSEQ || (error == EINVAL && takes_all)) {
            return error == EINVAL && !last;
        }
    }
    return !last || convert_piece(bytes, 0, out) == 0;
}

std::string Transcoder::to_utf8(std::string_view bytes) {
    std::string text;
    if (!convert(bytes, true, text)) {
        fail(ErrorKind::data, "{}", complaint(bytes));
    }
    return text;
}

std::string Transcoder::complaint(std::string_view bytes) const {
    const auto byte = static_cast<unsigned char>(bytes.empty() ? 0 : bytes[0]);
    if (!encoding_.empty()) {
        return fmt::format("byte 0x{:02x} is not {}; mend it, or give another --encoding", byte,
                           encoding_);
    }
    return fmt::format("byte 0x{:02x} is not UTF-8; save the file as UTF-8, or name its encoding: "
                       "from Windows in Western Europe or the Americas, --encoding windows-1252",
                       byte);
}

Decoder::Decoder(Input& input, std::string_view encoding_option)
    : input_(&input), transcoder_(take_encoding(input, encoding_option)) {}

bool Decoder::append_to(std::string& out, std::uint64_t line) {
    const std::size_t held = stored_.size();
    stored_.resize(held + chunk_bytes);
    const std::size_t count = input_->read(stored_.data() + held, chunk_bytes);
    stored_.resize(held + count);
    const std::size_t before = out.size();
    std::string_view rest = stored_;
    if (!transcoder_.convert(rest, count < chunk_bytes, out)) {
        fail(ErrorKind::data, "line {}: {}", line + count_line_breaks(out),
             transcoder_.complaint(rest));
    }
    stored_.erase(0, stored_.size() - rest.size());
    return count != 0 || out.size() != before;
}

} // namespace texeldb::datasets
