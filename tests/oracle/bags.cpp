#include "oracle/bags.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace texeldb::detail::oracle {
namespace {

/// One element of a column, over the ids of one bag.
struct Bag {
    const ColumnView& values;
    const ColumnView* weights;
    std::size_t begin;
    std::size_t end;
    std::size_t element = 0;

    template <class Action>
    void for_each_id(const Action& action) const {
        for (std::size_t id = begin; id < end; ++id) {
            if (!values.is_null(id) && (weights == nullptr || !weights->is_null(id))) {
                action(id, id * values.type().length + element);
            }
        }
    }

    [[nodiscard]] std::size_t count() const {
        std::size_t counted = 0;
        for_each_id([&](std::size_t, std::size_t) { ++counted; });
        return counted;
    }
};

template <class Real>
Real real_sum(const Bag& bag, Reduction reduction) {
    std::array<Real, BagSink::lanes> lanes{};
    bag.for_each_id([&](std::size_t id, std::size_t) {
        Real& lane = lanes.at((id - bag.begin) / BagSink::run % lanes.size());
        const auto value = static_cast<Real>(bag.values.number(id, bag.element));
        lane = bag.weights != nullptr
                   ? std::fma(static_cast<Real>(bag.weights->number(id)), value, lane)
                   : lane + value;
    });
    for (std::size_t width = lanes.size() / 2; width > 0; width /= 2) {
        for (std::size_t i = 0; i < width; ++i) {
            lanes.at(i) = lanes.at(2 * i) + lanes.at(2 * i + 1);
        }
    }
    const Real result = reduction == Reduction::mean
                            ? lanes[0] / static_cast<Real>(std::max<std::size_t>(bag.count(), 1))
                            : lanes[0];
    return std::isnan(result) ? std::numeric_limits<Real>::quiet_NaN() : result;
}

template <class Sum>
Sum integer_sum(const Bag& bag, std::size_t bag_number) {
    boost::multiprecision::int128_t sum = 0;
    bag.for_each_id([&](std::size_t, std::size_t index) {
        sum += static_cast<Sum>(integer_at(bag.values, index));
    });
    if (sum < std::numeric_limits<Sum>::min() || sum > std::numeric_limits<Sum>::max()) {
        refuse_overflow(bag_number);
    }
    return static_cast<Sum>(sum);
}

/// A NaN wins, as in NumPy, and -0 counts as 0.
template <class T>
T extreme(const Bag& bag, Reduction reduction) {
    std::optional<T> best;
    bool has_nan = false;
    bag.for_each_id([&](std::size_t, std::size_t index) {
        const T value = load<T>(bag.values.data(), index);
        has_nan = has_nan || std::isnan(to_double(value));
        if (!best || (ordered(value) < ordered(*best)) == (reduction == Reduction::min)) {
            best = value;
        }
    });
    if constexpr (std::is_same_v<T, Half>) {
        best = has_nan ? to_half(std::nan("")) : best;
    } else if constexpr (std::is_floating_point_v<T>) {
        best = has_nan ? std::numeric_limits<T>::quiet_NaN() : best;
    }
    return !best || to_double(*best) == 0 ? T{} : *best;
}

void reduce_element(const Bag& bag, Reduction reduction, std::size_t number, ColumnType type,
                    std::byte* output) {
    visit_storage(type.element, [&]<class T>(T) {
        T result{};
        if (reduction == Reduction::min || reduction == Reduction::max) {
            result = extreme<T>(bag, reduction);
        } else if constexpr (std::is_floating_point_v<T>) {
            result = real_sum<T>(bag, reduction);
        } else if constexpr (sizeof(T) == 8) {
            result = integer_sum<T>(bag, number);
        }
        store(output, number * type.length + bag.element, result);
    });
}

} // namespace

void reduce_bags(const Plan& plan, std::span<const ColumnView> values, const Batch& batch,
                 Chunk chunk) {
    const BagSink& sink = *plan.bags;
    const ColumnView* const weights = sink.weight ? &values[*sink.weight] : nullptr;
    const std::size_t first = batch.first_input(chunk.begin);
    for (std::size_t number = chunk.begin; number < chunk.end; ++number) {
        const auto bag_of = [&](NodeId node) {
            return Bag{values[node], weights, batch.first_input(number) - first,
                       batch.first_input(number + 1) - first};
        };
        for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
            const Output& output = plan.outputs[i];
            for (Bag bag = bag_of(output.node); bag.element < output.type.length; ++bag.element) {
                reduce_element(bag, sink.reduction, number, output.type, batch.written[i]);
            }
        }
        for (std::size_t i = 0; i < plan.masks.size(); ++i) {
            const bool null =
                sink.reduction != Reduction::sum && bag_of(plan.masks[i]).count() == 0;
            batch.written[plan.mask_array(i)][number] = std::byte{null};
        }
    }
}

} // namespace texeldb::detail::oracle
