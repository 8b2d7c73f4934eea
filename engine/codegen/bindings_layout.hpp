#pragma once

#include "plan/bindings.hpp"
#include "plan/plan.hpp"

namespace texeldb::detail {

/// The array `bindings` of a statement's kernel, in 64-bit words: the count of strings, a value and
/// a null flag for each placeholder, the plan's lists, the strings' ranks, two to a word, and then
/// their addresses.
class BindingsLayout {
public:
    explicit BindingsLayout(const StatementParts& parts) : parts_(parts) {}

    [[nodiscard]] static bool is_read_by(const Plan& plan);
    [[nodiscard]] static std::size_t placeholder(std::size_t number) { return 1 + 2 * number; }
    [[nodiscard]] std::size_t list(std::size_t number) const;
    [[nodiscard]] std::size_t ranks() const { return list(parts_.lists.size()); }
    /// An expression, since it depends on the count of strings.
    [[nodiscard]] std::string addresses() const {
        return std::to_string(ranks() + 1) + " + bindings[0] / 2";
    }

    [[nodiscard]] std::vector<std::uint64_t> words(const Bindings& bindings) const;

private:
    const StatementParts& parts_;
};

} // namespace texeldb::detail
