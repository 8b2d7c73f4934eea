#pragma once

#include "plan/report.hpp"

namespace texeldb::detail {

/// The array `report` of a kernel, which starts as zeros. Its head is 32-bit words: its `Trouble`s;
/// for each check and then each join, the complement of the first row that failed it; for each
/// join, its rows and misses; and, once a `GroupFinisher` has counted them, the rows that have no
/// group.
///
/// Slots for groups follow. Where the keys span few values, they number a group's slot. Otherwise
/// the slots are a hash table, whose keys come first. A slot's measures are a row of 64-bit words,
/// as `Accumulators` has them. The report has every slot's first word, then every second, and so
/// on, so the limbs that no value reaches take no cache.
struct ReportLayout {
    /// No count overflows 32 bits within this many rows.
    static constexpr std::size_t most_rows = std::size_t{1} << 30;
    /// A key's word holds this many bits, and its top one is set. The highest word comes first, and
    /// its next bit says null, so that keys sort as their words do.
    static constexpr std::size_t key_bits = 31;

    enum Trouble : std::uint8_t { table_full = 1, sum_too_narrow = 2, sum_overflows = 4 };

    struct Key {
        std::size_t first_word = 0; ///< If hashed.
        std::size_t words = 0;
        std::size_t values = 0; ///< If not: how many it can take, null last.
    };

    struct Measure {
        std::size_t word = 0;
        std::size_t limbs = 0;                        ///< Of a sum. They follow its word.
        std::size_t first_limb = ExactSum::unit_limb; ///< As `ExactSum` numbers them.
        bool shared = false; ///< A count of values that are never null is the rows'.
    };

    explicit ReportLayout(const Plan& plan);

    /// What the groups would take if they were numbered.
    [[nodiscard]] static double numbered_bytes(const Plan& plan);
    [[nodiscard]] static std::uint32_t troubles(std::span<const std::uint64_t> report) {
        return static_cast<std::uint32_t>(report[0]);
    }

    [[nodiscard]] std::size_t absent_word() const { return groups_word - 1; }
    [[nodiscard]] std::size_t slot_bytes() const { return 4 * key_words + 8 * row_words; }
    /// A hash table's `slots` are a power of two, from 2.
    [[nodiscard]] std::size_t bytes(std::size_t slots) const {
        return 4 * groups_word + slots * slot_bytes();
    }
    /// For rows from `position` on.
    [[nodiscard]] Report read(const Plan& plan, std::span<const std::uint64_t> report,
                              std::size_t slots, std::uint64_t position) const;

    std::size_t tallies_word = 0;
    std::size_t groups_word = 0; ///< Even, so that 64-bit words are aligned.
    bool hashed = false;
    std::size_t numbered_rows = 0;
    std::size_t key_words = 0; ///< Of 32 bits.
    std::size_t row_words = 0; ///< Of 64 bits.
    std::vector<Key> keys;
    std::vector<Measure> measures;

private:
    void read_key(const GroupSink& sink, std::span<const std::uint64_t> report, std::size_t slot,
                  std::span<std::uint64_t> key) const;
    void read_groups(const GroupSink& sink, std::span<const std::uint64_t> report,
                     std::size_t slots, Groups& groups) const;
};

/// Whether the plan keeps a minimum or a maximum of 64 bits.
bool needs_long_atomics(const Plan& plan);

} // namespace texeldb::detail
