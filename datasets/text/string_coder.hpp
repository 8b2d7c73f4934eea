#pragma once

#include "common/base.hpp"

namespace texeldb::datasets {

/// Turns a column's texts into codes. Once its dictionary outgrows the cache, texts wait to be
/// looked up together.
class StringCoder {
public:
    void add(std::string_view text);
    void add_null() { codes_.push_back(0); }
    /// For this many rows in all, which are expected to be like those so far.
    void reserve(std::size_t rows);
    void flush();

    /// The latest of many strings are missing from it until `flush`.
    [[nodiscard]] const Dictionary& dictionary() const { return *dictionary_; }
    /// Call it once, last.
    Column take_column(const std::string& name);

private:
    struct Waiting {
        std::size_t row;
        std::size_t end; ///< In `waiting_text_`.
    };

    std::shared_ptr<Dictionary> dictionary_ = std::make_shared<Dictionary>();
    std::vector<std::uint32_t> codes_;
    std::vector<Waiting> waiting_;
    std::string waiting_text_;
};

} // namespace texeldb::datasets
