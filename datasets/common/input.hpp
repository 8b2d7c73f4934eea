#pragma once

#include "common/recording.hpp"
#include "common/sheet_layout.hpp"

#include <iosfwd>

namespace texeldb::datasets {

/// "standard input" for "-", otherwise the path.
std::string display_name(const fs::path& file);

/// The bytes of a file, a pipe or standard input ("-"), inflated if they are gzip.
/// Errors leave it to the caller to name the file.
class Input {
public:
    /// How often it is read, which says what becomes of the bytes of a pipe.
    enum class Passes : std::uint8_t {
        one,
        several, ///< They are all read into memory at once.
        spooled, ///< They are copied to a temporary file as they come, until `begin_last_pass`.
    };

    Input(const fs::path& file, Passes passes);
    ~Input();
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;

    /// Fewer than `size` only at the end.
    std::size_t read(char* out, std::size_t size);
    /// The next bytes, without consuming them.
    std::string_view peek(std::size_t size);
    /// To a position in a plain file, or to 0 in any input of several passes.
    void seek(std::uint64_t position);
    /// Promises that there will be no more seeking.
    void begin_last_pass() { records_ = false; }
    /// From now on a plain file, a workbook, gives this text in place of its own bytes.
    void show_sheet(std::string text, SheetLayout layout);

    [[nodiscard]] const fs::path& path() const { return path_; }
    /// For errors: the file, and the sheet that it shows.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] const std::optional<SheetLayout>& sheet() const { return sheet_; }
    /// Whether it is a regular file, not compressed, that another library can open by its path.
    [[nodiscard]] bool is_plain_file() const { return regular_ && !inflater_; }
    [[nodiscard]] std::optional<double> fraction_read() const;

private:
    class Inflater;

    std::size_t read_source(char* out, std::size_t size);
    std::size_t read_stored(char* out, std::size_t size);
    std::size_t read_fresh(char* out, std::size_t size);
    void detect_gzip();

    fs::path path_;
    bool regular_ = false;
    std::unique_ptr<std::istream> stream_; ///< Null for standard input.
    std::optional<Recording> recording_;   ///< Of a pipe that is read several times.
    bool records_ = false;
    std::optional<std::uint64_t> stored_size_;
    std::uint64_t stored_position_ = 0;
    std::unique_ptr<Inflater> inflater_;
    std::string peeked_;
    std::optional<SheetLayout> sheet_;
};

} // namespace texeldb::datasets
