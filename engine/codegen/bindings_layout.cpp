#include "codegen/bindings_layout.hpp"

namespace texeldb::detail {

bool BindingsLayout::is_read_by(const Plan& plan) {
    return plan.statement->placeholders != 0 || !plan.statement->lists.empty() ||
           plan.uses(Operator::known_string) || plan.uses(Operator::rank) ||
           plan.uses(Operator::address);
}

std::size_t BindingsLayout::list(std::size_t number) const {
    std::size_t word = placeholder(parts_.placeholders);
    for (const auto& earlier : std::span(parts_.lists).first(number)) {
        word += earlier->size();
    }
    return word;
}

std::vector<std::uint64_t> BindingsLayout::words(const Bindings& bindings) const {
    std::vector<std::uint64_t> words{bindings.string_count};
    for (const Datum& value : std::span(bindings.parameters).first(parts_.placeholders)) {
        words.insert(words.end(), {value.bits, value.null ? 1U : 0U});
    }
    for (const auto& keys : parts_.lists) {
        words.insert(words.end(), keys->begin(), keys->end());
    }
    words.resize(ranks() + bindings.ranks.size() / 2 + 1);
    for (std::size_t code = 0; code < bindings.ranks.size(); ++code) {
        store(&words[ranks()], code, bindings.ranks[code]);
    }
    if (!bindings.addresses.empty()) {
        words.resize(ranks() + 1 + bindings.string_count / 2);
        words.insert(words.end(), bindings.addresses.begin(), bindings.addresses.end());
    }
    return words;
}

} // namespace texeldb::detail
