#include "run/statement/parameters.hpp"

#include "base/addresses.hpp"
#include "base/fail.hpp"
#include "column/exact.hpp"
#include "sql/plan/literals.hpp"

namespace texeldb::detail::sql {
namespace {

using Part = Slot::Part;

/// Whether computing in the float type leaves the number what it is.
bool survives(Type real, const ColumnView& number) {
    if (number.type() == Type::float64) {
        return real == Type::float64 || is_near_float32(number.number(0));
    }
    return floor_in(real, number, 0).fit == Floor::Fit::exact;
}

/// As with a literal, 0.1 among float32s is the float32 0.1.
Floor floor_among(Type type, const ColumnView& one) {
    if (one.type() == Type::float64 && fits_float32(one.number(0))) {
        return {real_datum(type, one.number(0)).bits};
    }
    return floor_in(type, one, 0);
}

/// Empty if the value will not do.
std::optional<Datum> datum_for(const Slot& slot, const Value& value) {
    if (std::holds_alternative<std::monostate>(value)) {
        return null_datum;
    }
    if (is_128_bit(slot.type)) {
        const auto* const text = std::get_if<std::string>(&value);
        const auto read = read_128_bits(slot.type, text != nullptr ? *text : describe(value));
        return read ? std::optional(Datum{read->half(slot.part == Part::high ? 0 : 1)})
                    : std::nullopt;
    }
    if (const auto* const text = std::get_if<std::string>(&value)) {
        const std::optional<Value> read = read_value(slot.type, *text);
        return read ? datum_for(slot, *read) : std::nullopt;
    }
    const ColumnView one = view_of(value);
    if (!comparable(slot.type, one.type().element) ||
        (slot.part == Part::operand && is_float(slot.type) && !survives(slot.type, one))) {
        return std::nullopt;
    }
    if (slot.part == Part::operand || slot.part == Part::cast) {
        return value_as(slot.type, value);
    }
    const Floor floor = floor_among(slot.type, one);
    if (slot.part == Part::floor) {
        return datum_at({slot.type, &floor.bits, 1}, 0);
    }
    return Datum{floor.fit ==
                 (slot.part == Part::above ? Floor::Fit::above : Floor::Fit::below_all)};
}

} // namespace

std::vector<Datum> fill_slots(const Query& query, std::span<const Value> values, Strings& strings) {
    if (values.size() != query.parameters.size()) {
        fail(ErrorKind::usage, "the statement has {} parameter{} (?), but {} values were given",
             query.parameters.size(), query.parameters.size() == 1 ? "" : "s", values.size());
    }
    std::vector<Datum> data;
    for (const Slot& slot : query.slots) {
        const Value& value = values[slot.parameter];
        const auto* const text = std::get_if<std::string>(&value);
        const std::optional<Datum> datum = slot.type == Type::string && text != nullptr
                                               ? Datum{strings.code_for(*text)}
                                               : datum_for(slot, value);
        if (!datum) {
            query.text.reject(
                query.placeholders[slot.parameter],
                fmt::format("parameter {} is {}, which {} cannot hold", slot.parameter + 1,
                            describe(value), to_string(slot.type)),
                slot.type == Type::string ? "give it as a string" : spelling_of(slot.type));
        }
        data.push_back(*datum);
    }
    return data;
}

} // namespace texeldb::detail::sql
