#pragma once

#include "plan/plan.hpp"

namespace texeldb::detail {

/// A stretch of a batch, in the types that its plan takes.
struct AdaptedInputs {
    std::vector<ColumnView> views;
    std::vector<Column> owned;

    void add(Column column) {
        owned.push_back(std::move(column));
        views.emplace_back(owned.back());
    }
};

/// Whether a query below every value of the bounds' type may be asked as the least of them:
/// it may, unless some bound is that very value.
bool least_is_no_bound(const TableData& table);

/// Lets callers use any type that compares with a table's. A kernel takes only a few, so the host
/// converts the others, exactly, a stretch at a time.
class InputAdapter {
public:
    /// The nodes that stand for one of the caller's arrays.
    struct Added {
        NodeId value = 0;
        std::optional<NodeId> just_above{};
    };

    explicit InputAdapter(std::shared_ptr<const Dictionary> dictionary)
        : dictionary_(std::move(dictionary)) {}

    /// Declares the caller's next array, of which only the type matters here, as a parameter's.
    /// Refuses a type that does not compare with it.
    Added add_parameter(Plan& plan, const TableData& table, const Parameter& parameter,
                        const ColumnView& given);
    /// Declares the next array as numbers to be rounded to `real`.
    NodeId add_numbers(Plan& plan, std::string_view what, Type real, const ColumnView& given);

    /// Whether every array goes to the kernel as it is.
    [[nodiscard]] bool is_direct() const;
    /// Arrays that were never declared go as they are too.
    [[nodiscard]] AdaptedInputs adapt(std::span<const ColumnView> given, std::size_t begin,
                                      std::size_t end) const;

private:
    /// Empty where the array goes as it is.
    using Conversion = std::function<void(const ColumnView& given, AdaptedInputs& adapted)>;

    NodeId add_direct(Plan& plan, const ColumnView& given);
    Added add_exact(Plan& plan, const TableData& table, const Parameter& parameter);

    std::shared_ptr<const Dictionary> dictionary_;
    std::vector<Conversion> conversions_;
};

} // namespace texeldb::detail
