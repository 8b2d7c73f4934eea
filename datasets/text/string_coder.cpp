#include "text/string_coder.hpp"

namespace texeldb::datasets {
namespace {

constexpr std::size_t cached_strings = 1024;
constexpr std::size_t waiting_bytes = 4096;

} // namespace

void StringCoder::add(std::string_view text) {
    if (dictionary_->size() < cached_strings) {
        codes_.push_back(dictionary_->add(text));
        return;
    }
    waiting_text_ += text;
    waiting_.push_back({codes_.size(), waiting_text_.size()});
    codes_.push_back(0);
    if (waiting_text_.size() >= waiting_bytes) {
        flush();
    }
}

void StringCoder::reserve(std::size_t rows) {
    codes_.reserve(rows);
    const std::size_t distinct = dictionary_->size();
    const bool hardly_repeats = 100 * distinct > 97 * codes_.size();
    if (hardly_repeats && rows > distinct) {
        const std::size_t more = rows - distinct;
        dictionary_->reserve(more, more * (dictionary_->text().size() / distinct + 1));
    }
}

void StringCoder::flush() {
    std::vector<std::string_view> texts(waiting_.size());
    for (std::size_t i = 0, begin = 0; i < texts.size(); begin = waiting_[i++].end) {
        texts[i] = {waiting_text_.data() + begin, waiting_[i].end - begin};
    }
    const std::vector<std::uint32_t> found = dictionary_->add_all(texts);
    for (std::size_t i = 0; i < found.size(); ++i) {
        codes_[waiting_[i].row] = found[i];
    }
    waiting_.clear();
    waiting_text_.clear();
}

Column StringCoder::take_column(const std::string& name) {
    flush();
    if (dictionary_->size() == 0) {
        dictionary_->add("");
    }
    return {name, Type::string, SharedBytes::of(std::move(codes_)), dictionary_};
}

} // namespace texeldb::datasets
