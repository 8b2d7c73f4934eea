#pragma once

#include "plan/exact_sum.hpp"
#include "plan/plan.hpp"

namespace texeldb::detail {

using MeasureKind = GroupSink::Measure::Kind;

/// One measure of every group, on the host. Each group has a word and, for a sum, limbs. The word
/// is a count, a sum's specials, or the greatest `order_key` so far: for a minimum, of the keys'
/// complements. Only the limbs that some group has used take memory.
class Accumulators {
public:
    using GroupNumbers = std::span<const std::uint32_t>;
    using Words = std::span<const std::uint64_t>;

    Accumulators(MeasureKind kind, Type type);

    void make_room(std::size_t groups);
    /// Adds each row that is not null to its group.
    void add(GroupNumbers groups, const ColumnView& values);
    /// These add what was accumulated elsewhere, for each of `groups` in turn.
    void merge(GroupNumbers groups, const Accumulators& other);
    void merge_words(GroupNumbers groups, Words words);
    void merge_limbs(GroupNumbers groups, std::size_t limb, Words amounts);

    [[nodiscard]] std::uint64_t count(std::size_t group) const { return words_[group]; }
    /// The minimum or maximum, if there were any values.
    [[nodiscard]] Datum extreme(std::size_t group) const;
    /// Its limbs lie in `room`.
    [[nodiscard]] ExactSum sum(std::size_t group,
                               std::span<std::int64_t, ExactSum::all_limbs> room) const;

private:
    void add_to_limb(std::uint32_t group, std::size_t limb, std::int64_t amount);
    void use_limb(std::size_t limb);
    template <class Value>
    void add_to_sum(std::uint32_t group, Value value);

    MeasureKind kind_;
    Type type_;
    std::vector<std::uint64_t> words_;
    std::vector<std::vector<std::uint64_t>> limbs_;
    std::size_t first_limb_ = ExactSum::unit_limb; ///< All that are in use lie from this
    std::size_t end_limb_ = ExactSum::unit_limb;   ///< up to this.
};

/// What turns an `order_key` into a minimum's or a maximum's word, and back.
std::uint64_t extreme_flip(MeasureKind kind, Type type);

} // namespace texeldb::detail
