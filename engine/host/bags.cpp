#include "host/bags.hpp"

#include <algorithm>
#include <limits>

namespace texeldb::detail {
namespace {

/// One node's values for the ids of some bags. A null's are 0.
class BagColumn {
public:
    BagColumn(const Plan& plan, const Block& block, NodeId node, const Batch& batch, Chunk chunk)
        : reduction_(plan.bags->reduction), values_(block[node]), length_(values_.type().length),
          batch_(batch), chunk_(chunk) {
        if (plan.bags->weight) {
            weights_ = block[*plan.bags->weight];
        }
    }

    void reduce(Type result, std::byte* out) const {
        if (reduction_ == Reduction::min || reduction_ == Reduction::max) {
            visit_storage(result,
                          [&]<class T>(T) { for_each_element(out, &BagColumn::extreme<T>); });
        } else if (is_float(result)) {
            result == Type::float32 ? sum_reals<float>(out) : sum_reals<double>(out);
        } else {
            visit_storage(values_.type().element, [&]<class T>(T) {
                if constexpr (std::is_integral_v<T>) {
                    for_each_element(out, &BagColumn::integer_sum<T>);
                }
            });
        }
    }

    void write_nulls(std::byte* mask) const {
        for (std::size_t bag = chunk_.begin; bag < chunk_.end; ++bag) {
            mask[bag] = std::byte{reduction_ != Reduction::sum && count_of(bag) == 0};
        }
    }

private:
    /// Among the block's rows.
    [[nodiscard]] Chunk ids_of(std::size_t bag) const {
        const std::size_t first = batch_.first_input(chunk_.begin);
        return {batch_.first_input(bag) - first, batch_.first_input(bag + 1) - first};
    }

    [[nodiscard]] std::size_t count_of(std::size_t bag) const {
        const auto [begin, end] = ids_of(bag);
        const std::uint8_t* const nulls = values_.nulls();
        return nulls == nullptr
                   ? end - begin
                   : static_cast<std::size_t>(std::count(nulls + begin, nulls + end, 0));
    }

    template <class Reduce>
    void for_each_element(std::byte* out, Reduce reduce_one) const {
        for (std::size_t bag = chunk_.begin; bag < chunk_.end; ++bag) {
            for (std::size_t element = 0; element < length_; ++element) {
                store(out, bag * length_ + element, (this->*reduce_one)(bag, element));
            }
        }
    }

    /// A NaN wins, as in NumPy, and -0 counts as 0.
    template <class T>
    [[nodiscard]] T extreme(std::size_t bag, std::size_t element) const {
        const std::uint64_t flip = reduction_ == Reduction::min ? ~std::uint64_t{0} : 0;
        std::optional<T> best;
        for (auto [id, end] = ids_of(bag); id < end; ++id) {
            const T value = load<T>(values_.data(), id * length_ + element);
            if constexpr (!std::is_integral_v<T>) {
                if (std::isnan(to_double(value))) {
                    const Datum nan = real_datum(values_.type().element,
                                                 std::numeric_limits<double>::quiet_NaN());
                    return load<T>(&nan.bits, 0);
                }
            }
            if (!values_.is_null(id) &&
                (!best || (ordered(value) ^ flip) > (ordered(*best) ^ flip))) {
                best = value;
            }
        }
        return !best || to_double(*best) == 0 ? T{} : *best;
    }

    template <class T>
    [[nodiscard]] std::uint64_t integer_sum(std::size_t bag, std::size_t element) const {
        const auto high_of = [](std::uint64_t bits) {
            return std::is_signed_v<T> ? 0 - (bits >> 63) : 0;
        };
        std::uint64_t low = 0;
        std::uint64_t high = 0;
        for (auto [id, end] = ids_of(bag); id < end; ++id) {
            const auto value =
                static_cast<std::uint64_t>(+load<T>(values_.data(), id * length_ + element));
            low += value;
            high += high_of(value) + (low < value ? 1 : 0);
        }
        if (high != high_of(low)) {
            refuse_overflow(bag);
        }
        return low;
    }

    /// The numbers themselves, or a copy in `converted`.
    template <class Real>
    static const void* as_reals(const ColumnView& numbers, std::vector<Real>& converted) {
        if (numbers.type().element == type_of<Real>()) {
            return numbers.data();
        }
        converted.resize(numbers.size() * numbers.type().length);
        visit_storage(numbers.type().element, [&]<class T>(T) {
            for (std::size_t i = 0; i < converted.size(); ++i) {
                converted[i] = static_cast<Real>(to_double(load<T>(numbers.data(), i)));
            }
        });
        return converted.data();
    }

    template <class Real>
    void sum_reals(std::byte* out) const {
        constexpr std::size_t vector = texel_bytes / sizeof(Real);
        std::array<std::vector<Real>, 2> converted;
        const void* const values = as_reals(values_, converted[0]);
        const void* const weights = weights_ ? as_reals(*weights_, converted[1]) : nullptr;
        for (std::size_t bag = chunk_.begin; bag < chunk_.end; ++bag) {
            std::size_t element = 0;
            for (; element + vector <= length_; element += vector) {
                sum_some<Real, vector>(values, weights, bag, element, out);
            }
            for (; element < length_; ++element) {
                sum_some<Real, 1>(values, weights, bag, element, out);
            }
        }
    }

    /// `Width` elements side by side, in the order that `BagSink` lays down. Adding a null's 0
    /// changes no bit of a sum.
    template <class Real, std::size_t Width>
    void sum_some(const void* values, const void* weights, std::size_t bag, std::size_t element,
                  std::byte* out) const {
        using Sums = std::array<Real, Width>;
        const auto add = [](Sums sums, const Sums& more) {
            std::ranges::transform(sums, more, sums.begin(), std::plus());
            return sums;
        };
        const auto row = [&, first = static_cast<const std::byte*>(values) +
                                     element * sizeof(Real)](std::size_t id) {
            return load<Sums>(first + id * length_ * sizeof(Real), 0);
        };
        std::array<Sums, BagSink::lanes> lanes{};
        const auto [begin, end] = ids_of(bag);
        std::size_t id = begin;
        for (std::size_t run = 0; weights == nullptr && id + BagSink::run <= end; ++run) {
            Sums lane = lanes[run % lanes.size()];
            for (std::size_t i = 0; i < BagSink::run; ++i) {
                lane = add(lane, row(id++));
            }
            lanes[run % lanes.size()] = lane;
        }
        for (; id < end; ++id) {
            Sums& lane = lanes[(id - begin) / BagSink::run % lanes.size()];
            if (weights == nullptr) {
                lane = add(lane, row(id));
            } else if (!values_.is_null(id) && !weights_->is_null(id)) {
                std::ranges::transform(row(id), lane, lane.begin(), [&](Real value, Real sum) {
                    return std::fma(load<Real>(weights, id), value, sum);
                });
            }
        }
        for (std::size_t width = lanes.size() / 2; width > 0; width /= 2) {
            for (std::size_t i = 0; i < width; ++i) {
                lanes[i] = add(lanes[2 * i], lanes[2 * i + 1]);
            }
        }
        const std::size_t divisor =
            reduction_ == Reduction::mean ? std::max<std::size_t>(count_of(bag), 1) : 1;
        for (std::size_t i = 0; i < Width; ++i) {
            const Real sum = lanes[0][i] / static_cast<Real>(divisor);
            store(out, bag * length_ + element + i,
                  std::isnan(sum) ? std::numeric_limits<Real>::quiet_NaN() : sum);
        }
    }

    Reduction reduction_;
    ColumnView values_;
    std::optional<ColumnView> weights_;
    std::size_t length_;
    const Batch& batch_;
    Chunk chunk_;
};

} // namespace

void reduce_bags(const Plan& plan, const Block& block, const Batch& batch, Chunk chunk) {
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
        const Output& output = plan.outputs[i];
        BagColumn(plan, block, output.node, batch, chunk)
            .reduce(output.type.element, batch.written[i]);
    }
    for (std::size_t i = 0; i < plan.masks.size(); ++i) {
        BagColumn(plan, block, plan.masks[i], batch, chunk)
            .write_nulls(batch.written[plan.mask_array(i)]);
    }
}

} // namespace texeldb::detail
