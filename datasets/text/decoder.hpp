#pragma once

#include "common/input.hpp"

namespace texeldb::datasets {

/// Turns bytes into UTF-8, through iconv. It belongs to one thread at a time.
class Transcoder {
public:
    /// Any name that iconv knows. An empty one is UTF-8.
    explicit Transcoder(std::string_view encoding);

    /// For bytes that are a whole text.
    std::string to_utf8(std::string_view bytes);

    /// Moves whole characters from `bytes` to `out`. False if it stops at bytes that are none,
    /// which a character cut short is only if no more follow the `last`.
    bool convert(std::string_view& bytes, bool last, std::string& out);
    /// The error for bytes at which `convert` stopped.
    [[nodiscard]] std::string complaint(std::string_view bytes) const;
    /// Empty for UTF-8.
    [[nodiscard]] const std::string& encoding() const { return encoding_; }

private:
    int convert_piece(std::string_view& bytes, std::size_t most, std::string& out);

    std::string encoding_;
    std::unique_ptr<void, int (*)(void*)> descriptor_;
};

/// Turns a text file into UTF-8 with no byte-order mark. A mark overrules the option.
class Decoder {
public:
    Decoder(Input& input, std::string_view encoding_option);

    /// Appends some more whole characters; false at the end. For errors, `out` starts on `line`.
    bool append_to(std::string& out, std::uint64_t line = 1);
    /// Empty for UTF-8.
    [[nodiscard]] const std::string& encoding() const { return transcoder_.encoding(); }

private:
    Input* input_;
    Transcoder transcoder_;
    std::string stored_;
};

} // namespace texeldb::datasets
