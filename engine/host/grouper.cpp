#include "host/grouper.hpp"

#include <algorithm>

namespace texeldb::detail {

Grouper::Grouper(const GroupSink& sink, std::size_t batch_rows) : sink_(sink) {
    constexpr std::size_t most_listed = 1 << 16;
    double places = 1;
    for (const GroupSink::Key& key : sink.keys) {
        places *= static_cast<double>(key.span) + 2;
    }
    if (places <= static_cast<double>(std::min(most_listed, batch_rows))) {
        listed_.assign(static_cast<std::size_t>(places), no_row);
    }
}

bool Grouper::find_listed(const Block& block) {
    places_.assign(block.size(), 0);
    for (const GroupSink::Key& key : sink_.keys) {
        const ColumnView values = block[key.node];
        widen_integers(values, column_.data());
        const auto null = static_cast<std::uint32_t>(key.span + 1);
        for (std::size_t row = 0; row < places_.size(); ++row) {
            const auto offset = static_cast<std::uint32_t>(column_[row] - key.least);
            places_[row] =
                places_[row] * (null + 1) + (values.is_null(row) ? null : std::min(offset, null));
        }
    }
    std::ranges::transform(places_, numbers_.begin(),
                           [&](std::uint32_t place) { return listed_[place]; });
    return std::ranges::count(numbers_, no_row) == 0;
}

void Grouper::find_by_hash(const Block& block, Groups& groups) {
    const std::size_t rows = block.size();
    const std::size_t words = groups.key_words();
    keys_.assign(rows * words, 0);
    for (std::size_t part = 0; part + 1 < words; ++part) {
        const ColumnView values = block[sink_.keys[part].node];
        widen_integers(values, column_.data());
        for (std::size_t row = 0; row < rows; ++row) {
            keys_[row * words + part] = values.is_null(row) ? 0 : column_[row];
            keys_[row * words + words - 1] |= std::uint64_t{values.is_null(row)} << part;
        }
    }
    groups.find_or_add(keys_, numbers_);
}

void Grouper::add(const Block& block, Groups& groups) {
    column_.resize(block.size());
    numbers_.resize(block.size());
    if (listed_.empty() || !find_listed(block)) {
        find_by_hash(block, groups);
        for (std::size_t row = 0; row < places_.size(); ++row) {
            listed_[places_[row]] = numbers_[row];
        }
    }
    for (std::size_t m = 0; m < sink_.measures.size(); ++m) {
        groups.measures()[m].add(numbers_, block[sink_.measures[m].node]);
    }
}

} // namespace texeldb::detail
