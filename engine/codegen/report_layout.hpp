#pragma once

#include "plan/report.hpp"

namespace texeldb::detail {

/// The array `report` of a kernel, in 32-bit words that start at 0: its `Trouble`s; for
/// each check and then each join, the complement of the first row that failed it; for each join,
/// its rows and misses; and a row of words for each group.
///
/// Where the keys span few values, a group's row is numbered by them. Otherwise the rows are the
/// slots of a hash table, and start with their key.
struct ReportLayout {
    /// No word overflows within this many rows.
    static constexpr std::size_t most_rows = std::size_t{1} << 30;
    /// A key's word holds this many bits. Its top one is set, and the last one's next says null.
    static constexpr std::size_t key_bits = 31;

    enum Trouble : std::uint8_t { table_full = 1, sum_too_narrow = 2 };

    struct Key {
        std::size_t first_word = 0; ///< If hashed.
        std::size_t words = 0;
        std::size_t values = 0; ///< If not: how many it can take, null last.
    };

    struct Measure {
        std::size_t first_word = 0;
        std::size_t words = 1;
        std::size_t limbs = 0;      ///< Of a sum, for each sign.
        std::size_t first_limb = 0; ///< As `ExactSum` numbers them.
        bool shared = false;        ///< A count of values that are never null is the rows'.
    };

    explicit ReportLayout(const Plan& plan);

    /// `slots`, a power of two, matters only if the groups are hashed.
    [[nodiscard]] std::size_t words(std::size_t slots) const {
        return rows_word + (hashed ? slots : numbered_rows) * row_words;
    }
    [[nodiscard]] std::size_t count_word() const { return measures[0].first_word; }
    /// For rows from `position` on.
    [[nodiscard]] Report read(const Plan& plan, std::span<const std::uint32_t> words,
                              std::uint64_t position) const;

    std::size_t tallies_word = 0;
    std::size_t rows_word = 0;
    bool hashed = false;
    std::size_t numbered_rows = 0;
    std::size_t key_words = 0;
    std::size_t row_words = 0; ///< Even, like `rows_word`, so that 64-bit measures are aligned.
    std::vector<Key> keys;
    std::vector<Measure> measures;

private:
    void place_words(const Plan& plan);
    [[nodiscard]] std::vector<Datum> key_of(const GroupSink& sink, std::size_t number,
                                            std::span<const std::uint32_t> row) const;
};

/// Whether the plan keeps a minimum or a maximum of 64 bits.
bool needs_long_atomics(const Plan& plan);

} // namespace texeldb::detail
