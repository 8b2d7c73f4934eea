#include "host/operators.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace texeldb::detail {
namespace {

/// The arrays of one operation. With one argument, `b` is `a`.
class ArrayOperation {
public:
    ArrayOperation(const Operation& operation, Arguments arguments, Room room,
                   std::vector<std::uint64_t>& scratch)
        : operation_(operation), op_(operation.op), a_(arguments.front()), b_(arguments.back()),
          room_(room), count_(a_.size()), scratch_(scratch) {}

    bool apply() {
        const auto [first, second] = operation_.operands;
        if (op_ == Operator::is_null || op_ == Operator::negation || op_ == Operator::both ||
            op_ == Operator::either) {
            return logic();
        }
        if (op_ > Operator::less_equal && op_ != Operator::cast) {
            return false; // Only arithmetic, comparisons and casts have loops.
        }
        if (first == Type::float32 && second == first) {
            return on_reals<float>();
        }
        if (first == Type::float64 && second == first) {
            return on_reals<double>();
        }
        const auto is_int64 = [](Type type) { return !is_float(type) && type != Type::uint64; };
        return is_int64(first) && is_int64(second) && on_integers();
    }

private:
    template <class In, class Function>
    bool each(const void* a, const void* b, const Function& function) const {
        const std::size_t count = count_;
        std::byte* const out = room_.values;
        for (std::size_t i = 0; i < count; ++i) {
            store(out, i, function(load<In>(a, i), load<In>(b, i)));
        }
        return true;
    }

    template <class In, class Function>
    bool each(const Function& function) const {
        return each<In>(a_.data(), b_.data(), function);
    }

    [[nodiscard]] bool logic() const {
        using Byte = std::uint8_t;
        if (op_ == Operator::is_null) {
            std::memcpy(room_.values, room_.nulls, count_);
            std::fill_n(room_.nulls, count_, 0);
            return true;
        }
        if (op_ == Operator::negation) {
            return each<Byte>([](Byte a, Byte) { return a == 0; });
        }
        const bool decisive = op_ == Operator::either;
        decisive ? each<Byte>([](Byte a, Byte b) { return (a | b) != 0; })
                 : each<Byte>([](Byte a, Byte b) { return std::min(a, b) != 0; });
        const auto decides = [&](const ColumnView& side, std::size_t i) {
            return !side.is_null(i) && (load<Byte>(side.data(), i) != 0) == decisive;
        };
        for (std::size_t i = 0; (a_.nulls() != nullptr || b_.nulls() != nullptr) && i < count_;
             ++i) {
            room_.nulls[i] = decides(a_, i) || decides(b_, i) ? 0 : room_.nulls[i];
        }
        return true;
    }

    /// A NaN is the greatest, and equals itself.
    template <class Real>
    [[nodiscard]] bool on_reals() const {
        switch (op_) {
        case Operator::add:
            return each<Real>(std::plus());
        case Operator::subtract:
            return each<Real>(std::minus());
        case Operator::multiply:
            return each<Real>(std::multiplies());
        case Operator::divide:
            return each<Real>(std::divides());
        case Operator::equal:
            return each<Real>(
                [](Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); });
        case Operator::less:
            return each<Real>([](Real a, Real b) { return !(a >= b) && !std::isnan(a); });
        case Operator::less_equal:
            return each<Real>([](Real a, Real b) { return a <= b || std::isnan(b); });
        default:
            return op_ == Operator::cast && operation_.detail != exactly &&
                   to_reals<Real>(a_.data());
        }
    }

    template <class From>
    bool to_reals(const void* a) const {
        if (operation_.type == Type::float32) {
            return each<From>(a, a, [](From value, From) { return static_cast<float>(value); });
        }
        return operation_.type == Type::float64 &&
               each<From>(a, a, [](From value, From) { return static_cast<double>(value); });
    }

    const void* as_int64(const ColumnView& values, std::size_t half) {
        if (values.type().bytes() == sizeof(std::int64_t)) {
            return values.data();
        }
        scratch_.resize(std::max(scratch_.size(), 2 * count_));
        widen_integers(values, &scratch_[half * count_]);
        return &scratch_[half * count_];
    }

    /// Whether all lie from `least` up to `least + span`, which is one less than a power of two.
    [[nodiscard]] bool all_within(const void* values, std::int64_t least,
                                  std::uint64_t span) const {
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < count_; ++i) {
            bits |= load<std::uint64_t>(values, i) - static_cast<std::uint64_t>(least);
        }
        return bits <= span;
    }

    /// Whether all take fewer than that many bits, besides their sign.
    [[nodiscard]] bool all_below(const void* values, int bits) const {
        return all_within(values, -(std::int64_t{1} << bits), (std::uint64_t{2} << bits) - 1);
    }

    bool cast_integers(const void* a) const {
        const Type to = operation_.type;
        if (is_float(to)) {
            return (operation_.detail != exactly || all_below(a, digits_of(to))) &&
                   to_reals<std::int64_t>(a);
        }
        const auto [least, greatest] = extremes_of(to);
        const std::uint64_t span =
            to == Type::uint64 ? sign_bit - 1 : greatest - static_cast<std::uint64_t>(least);
        if (!all_within(a, least, span)) {
            return false;
        }
        visit_width(size_of(to), [&]<class T>(T) {
            this->each<std::uint64_t>(
                a, a, [](std::uint64_t value, auto) { return static_cast<T>(value); });
        });
        return true;
    }

    bool on_integers() {
        const void* const a = as_int64(a_, 0);
        if (op_ == Operator::cast) {
            return cast_integers(a);
        }
        const void* const b = as_int64(b_, 1);
        switch (op_) {
        case Operator::equal:
            return each<std::int64_t>(a, b, std::equal_to());
        case Operator::less:
            return each<std::int64_t>(a, b, std::less());
        case Operator::less_equal:
            return each<std::int64_t>(a, b, std::less_equal());
        default:
            return operation_.operands[0] == Type::int64 && operation_.type == Type::int64 &&
                   arithmetic(a, b);
        }
    }

    /// Sums and products are unsigned, since the value of a null may overflow.
    bool arithmetic(const void* a, const void* b) const {
        const int bits = op_ == Operator::multiply ? 31 : 61;
        if (operation_.fault != 0 && !(all_below(a, bits) && all_below(b, bits))) {
            return false;
        }
        const auto divide = [&](const auto& function) {
            return all_within(b, 1, sign_bit / 2 - 1) && each<std::int64_t>(a, b, function);
        };
        switch (op_) {
        case Operator::add:
            return each<std::uint64_t>(a, b, std::plus());
        case Operator::subtract:
            return each<std::uint64_t>(a, b, std::minus());
        case Operator::multiply:
            return each<std::uint64_t>(a, b, std::multiplies());
        case Operator::quotient:
            return divide(std::divides());
        case Operator::remainder:
            return divide(std::modulus());
        case Operator::floor_quotient:
            return divide(floor_divide);
        default:
            return false;
        }
    }

    const Operation& operation_;
    Operator op_;
    const ColumnView& a_;
    const ColumnView& b_;
    Room room_;
    std::size_t count_;
    std::vector<std::uint64_t>& scratch_;
};

} // namespace

bool apply_to_all(const Operation& operation, Arguments arguments, Room room,
                  std::vector<std::uint64_t>& scratch) {
    return ArrayOperation(operation, arguments, room, scratch).apply();
}

} // namespace texeldb::detail
