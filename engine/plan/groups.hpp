#pragma once

#include "plan/accumulators.hpp"

namespace texeldb::detail {

/// The distinct keys of some rows, numbered in order of arrival, and their measures.
class Groups {
public:
    /// A word for each part, as `Datum::bits`, and then one with a bit for each part that is null.
    using Key = std::span<const std::uint64_t>;

    explicit Groups(const Plan& plan);

    /// Each of these refuses one group too many. This takes keys back to back, one for each group.
    void find_or_add(std::span<const std::uint64_t> keys, std::span<std::uint32_t> groups);
    /// For a key that is known not to be there.
    std::uint32_t add_new(Key key);
    /// Gives the number here of each of the other's groups.
    std::vector<std::uint32_t> add(Groups other);
    /// Changes one part of every key, where it is not null, to another that is as distinct.
    void recode(std::size_t part, const std::function<std::uint64_t(std::uint64_t)>& new_bits);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t key_words() const { return key_words_; }
    [[nodiscard]] Datum key(std::size_t group, std::size_t part) const;
    [[nodiscard]] std::span<Accumulators> measures() { return measures_; }
    [[nodiscard]] std::span<const Accumulators> measures() const { return measures_; }

private:
    [[nodiscard]] Key key_of(std::size_t group) const {
        return {&keys_[group * key_words_], key_words_};
    }
    /// Holds the key's group, or is empty.
    std::uint32_t& slot_for(Key wanted, std::uint64_t hash);
    template <class Action>
    void for_each_slot(std::span<const std::uint64_t> keys, const Action& action);
    void index(std::size_t more);

    std::size_t size_ = 0;
    std::size_t key_words_ = 1;
    std::vector<std::uint64_t> keys_; ///< With room for more, like the measures.
    std::vector<Accumulators> measures_;
    /// A hash table of the groups, at most half full. It is made only when a key is sought.
    std::vector<std::uint32_t> slots_;
    std::size_t indexed_ = 0;
};

[[noreturn]] void refuse_too_many_groups();

} // namespace texeldb::detail
