#include "codegen/operations.hpp"

#include "accessors/fields.hpp"
#include "codegen/bindings_layout.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

/// An argument, as an expression of its field type.
struct Operand {
    Type type;
    std::string value;

    [[nodiscard]] bool is_wide_unsigned() const { return type == Type::uint64; }
    [[nodiscard]] std::string bits() const { return to_bits(type, value); }
    /// As a number that a kernel can compute with.
    [[nodiscard]] std::string number() const {
        if (type == Type::float16 || type == Type::float64) {
            return fmt::format(fmt::runtime(type == Type::float16 ? "texeldb_f16_to_float({})"
                                                                  : "texeldb_f64_to_double({})"),
                               value);
        }
        return type == Type::boolean ? "i32(" + value + ")" : value;
    }
};

std::string i64_literal(std::int64_t value) {
    return fmt::format("i64({:#x}ul)", static_cast<std::uint64_t>(value));
}

std::string bits_of_real(Type type, const std::string& number) {
    return fmt::format("as_{}({})", unsigned_type(size_of(type)), number);
}

std::string integer_function(Operator op, std::string_view suffix, const Operand& a,
                             const Operand& b) {
    constexpr auto names = std::to_array<std::string_view>(
        {"add", "subtract", "multiply", "divide", "quotient", "remainder", "floor_quotient"});
    return fmt::format("texeldb_{}{}_{}({}, {})", names.at(static_cast<std::size_t>(op)), suffix,
                       argument_type(a.type), a.value, b.value);
}

std::string arithmetic(Operator op, const Operand& a, const Operand& b) {
    const char symbol =
        std::string_view("+-*/")[std::min<std::size_t>(static_cast<std::size_t>(op), 3)];
    if (op == Operator::divide && a.type == Type::float32) {
        return fmt::format("as_u32(texeldb_divide_float({}, {}))", a.value, b.value);
    }
    if (is_float(a.type)) {
        return bits_of_real(a.type, fmt::format("{} {} {}", a.number(), symbol, b.number()));
    }
    // Unsigned, since a signed overflow would be undefined even where it is then reported.
    return op <= Operator::multiply ? fmt::format("{} {} {}", a.bits(), symbol, b.bits())
                                    : integer_function(op, "", a, b);
}

std::string math(const MathFunction& function, const Operand& a, const Operand& b) {
    const bool corrected = function.name == "sqrt" && a.type == Type::float32;
    return bits_of_real(a.type,
                        fmt::format("{}({}{})", corrected ? "texeldb_root" : function.name,
                                    a.number(), function.arguments == 2 ? ", " + b.number() : ""));
}

std::string comparison(Operator op, const Operand& a, const Operand& b) {
    const char* const symbol = op == Operator::equal ? "==" : op == Operator::less ? "<" : "<=";
    if (is_float(a.type)) {
        return fmt::format("{} {} {}", order_key_of(a.type, a.value), symbol,
                           order_key_of(b.type, b.value));
    }
    if (a.is_wide_unsigned() == b.is_wide_unsigned()) {
        return fmt::format("{} {} {}", a.number(), symbol, b.number());
    }
    const bool if_negative = op != Operator::equal && b.is_wide_unsigned();
    return fmt::format("{} < 0 ? {} : {} {} {}", (a.is_wide_unsigned() ? b : a).value, if_negative,
                       a.bits(), symbol, b.bits());
}

std::string cast(const Operand& a, Type to) {
    if (to == Type::boolean) {
        return is_float(a.type)
                   ? fmt::format("u64({}) << {} != 0", a.bits(), 65 - 8 * size_of(a.type))
                   : a.value + " != 0";
    }
    if (a.type == to || (!is_float(a.type) && !is_float(to))) {
        return a.bits();
    }
    if (!is_float(to)) {
        return fmt::format("{}(rint({}))", argument_type(to), a.number());
    }
    if (!is_float(a.type)) {
        return bits_of_real(to, fmt::format("to_{}({})", real_name(to), a.number()));
    }
    const std::string single =
        a.type == Type::float64 ? fmt::format("texeldb_f64_to_float({})", a.value) : a.number();
    return to == Type::float32 ? bits_of_real(to, single)
                               : fmt::format("texeldb_f64_from_float({}).bits", single);
}

std::string cast_fails(const Operand& a, Type to) {
    const auto [least, greatest] = extremes_of(to);
    if (is_float(a.type)) {
        const Type real = a.type == Type::float64 ? a.type : Type::float32;
        return fmt::format("!(rint({0}) >= {1} && rint({0}) < {2})", a.number(),
                           real_literal(static_cast<double>(least), real),
                           real_literal(static_cast<double>(greatest) + 1, real));
    }
    const std::string too_high = fmt::format("{} > {:#x}ul", a.bits(), greatest);
    return a.is_wide_unsigned()
               ? too_high
               : fmt::format("{0} < 0 ? {0} < {1} : {2}", a.number(), i64_literal(least), too_high);
}

std::string loses_digits(const Operand& a, Type to) {
    return fmt::format("texeldb_has_more_digits(texeldb_size_{}({}), {})",
                       a.is_wide_unsigned() ? "u64" : "i64", a.number(), digits_of(to));
}

/// The digits and the exponent's bias of a float type.
std::string format_of(Type real) {
    const int exponent_bits = static_cast<int>(8 * size_of(real)) - digits_of(real);
    return fmt::format("{}, {}", digits_of(real), (1 << (exponent_bits - 1)) - 1);
}

/// A `texeldb_floor`.
std::string floor_of(const Operand& a, Type to) {
    if (is_time(to)) {
        const auto ratio = [](Type x, Type y) {
            return i64_literal(
                std::max<std::int64_t>(tick_nanoseconds(x) / tick_nanoseconds(y), 1));
        };
        return fmt::format("texeldb_floor_time({}, {}, {})", a.value, ratio(a.type, to),
                           ratio(to, a.type));
    }
    const std::string number =
        is_float(a.type)
            ? fmt::format("texeldb_split_float({}, {})", a.bits(), format_of(a.type))
            : fmt::format("texeldb_split_integer({}, {})", a.bits(), is_signed(a.type));
    return is_float(to) ? fmt::format("texeldb_floor_float({}, {})", number, format_of(to))
                        : fmt::format("texeldb_floor_integer({}, {})", number, is_signed(to));
}

std::string fits_as_listed(NodeId floor, std::size_t ways) {
    return fmt::format("(({}u >> n{}_floor.fit & 1) != 0)", ways, floor);
}

std::string fails(const Operation& operation, const Operand& a, const Operand& b) {
    if (operation.op == Operator::known_string) {
        return a.value + " >= bindings[0]";
    }
    if (operation.op == Operator::floor) {
        return fmt::format("texeldb_is_blurred(texeldb_split_float({}, {}))", a.bits(),
                           format_of(a.type));
    }
    if (operation.op == Operator::cast) {
        return (operation.detail == exactly ? loses_digits : cast_fails)(a, operation.type);
    }
    return integer_function(operation.op, "_overflows", a, b);
}

std::string element(const Node& vector, const std::string& value, std::size_t place) {
    const std::size_t size = size_of(vector.type.element);
    const std::size_t per_texel = texel_bytes / size;
    return fmt::format("texeldb_unpack({}, {}, {})",
                       part_of(vector, value, std::to_string(place / per_texel)), place % per_texel,
                       8 * size);
}

std::string half(const Operand& a, std::size_t number) {
    if (is_128_bit(a.type)) {
        return fmt::format("texeldb_u128_from_bytes({}).{}", a.value, number == 0 ? "high" : "low");
    }
    return number == 0 ? "0"
                       : fmt::format("{0} >> 32 == 0 ? texeldb_ipv4(u32({0})).low : {0}", a.bits());
}

std::string or_zero(const std::string& fault) { return fault.empty() ? "0" : fault; }

} // namespace

std::string prefix_of(NodeId id) { return fmt::format("texeldb_n{}", id); }

std::string part_of(const Node& vector, const std::string& raw, const std::string& part) {
    const Cell& cell = std::get<Cell>(vector.operation); // Nothing else makes a vector.
    return vector_part(vector.type, prefix_of(cell.match), cell.column, raw, part);
}

std::string order_key_of(Type type, const std::string& value) {
    const std::string key = size_of(type) == 8 ? "u64" : "u32";
    if (is_float(type)) {
        return fmt::format("texeldb_key_{}({})", key, to_bits(type, value));
    }
    return fmt::format("({}({}) ^ {}({:#x}ul))", key, value, key, order_key(type, {}));
}

void OperationWriter::write_helpers() {
    if (plan_.statement || plan_.uses(Operator::less)) {
        out_.include("accessors/real.cl", real_substitutions(Type::float32));
        out_.include("batch/statement.cl");
    }
    if (plan_.uses(Operator::floor)) {
        out_.include("batch/floor.cl");
    }
}

std::string OperationWriter::list(std::size_t number) const {
    return fmt::format("bindings + {}, {}", BindingsLayout(*plan_.statement).list(number),
                       plan_.statement->lists[number]->size());
}

std::string OperationWriter::first_fault(const std::string& name, std::span<const NodeId> nodes) {
    std::vector<std::string> faults;
    for (const NodeId id : nodes) {
        if (const std::string& fault = values_[id].fault;
            !fault.empty() && std::ranges::count(faults, fault) == 0) {
            faults.push_back(fault);
        }
    }
    if (faults.size() < 2) {
        return faults.empty() ? "" : faults[0];
    }
    out_.line("u32 {} = {};", name, faults[0]);
    for (const std::string& fault : std::span(faults).subspan(1)) {
        out_.line("{0} = {0} != 0 ? {0} : {1};", name, fault);
    }
    return name;
}

NodeValue OperationWriter::declare(NodeId id, const std::string& bits, const std::string& null) {
    const Type type = plan_.nodes[id].type.element;
    out_.line("bool n{}_null = {};", id, null);
    out_.line("{} n{} = {};", field_type(type), id,
              from_bits(type, fmt::format("n{}_null ? 0 : ({})", id, bits)));
    return {fmt::format("n{}", id), fmt::format("n{}_null", id)};
}

NodeValue OperationWriter::write(NodeId id, const Constant& constant) {
    return declare(id, u64_literal(constant.value.bits), constant.value.null ? "true" : "false");
}

NodeValue OperationWriter::write(NodeId id, const Placeholder& placeholder) {
    const std::size_t word = BindingsLayout::placeholder(placeholder.number);
    return declare(id, fmt::format("bindings[{}]", word),
                   fmt::format("bindings[{}] != 0", word + 1));
}

NodeValue OperationWriter::write(NodeId id, const Position& /*position*/) {
    return declare(id, "position + index", "false");
}

std::string OperationWriter::bits_of(NodeId id, const Operation& operation,
                                     std::span<const NodeId> nodes) const {
    const Operand a{operation.operands[0], values_[nodes.front()].value};
    const Operand b{operation.operands[1], values_[nodes.back()].value};
    switch (operation.op) {
    case Operator::negate:
        return fmt::format("{} ^ {:#x}ul", a.bits(), std::uint64_t{1} << (8 * size_of(a.type) - 1));
    case Operator::function:
        return math(math_functions()[operation.detail], a, b);
    case Operator::equal:
    case Operator::less:
    case Operator::less_equal:
        return comparison(operation.op, a, b);
    case Operator::among:
        return fmt::format("texeldb_is_among({}, {})", list(operation.detail),
                           order_key_of(a.type, a.value));
    case Operator::negation:
        return "!" + a.value;
    case Operator::is_null:
        return values_[nodes[0]].null;
    case Operator::cast:
        return cast(a, operation.type);
    case Operator::calendar:
        return fmt::format("texeldb_calendar({}, {})", a.value, operation.detail);
    case Operator::random:
        return fmt::format("texeldb_random({}, {})", a.bits(), b.bits());
    case Operator::floor:
        return fmt::format("n{}_floor.bits", id);
    case Operator::fit:
        return fits_as_listed(nodes[1], operation.detail);
    case Operator::element:
        return element(plan_.nodes[nodes[0]], a.value, operation.detail);
    case Operator::half:
        return half(a, operation.detail);
    case Operator::known_string:
        return a.value;
    case Operator::rank:
        return fmt::format("((GLOBAL const u32*)(bindings + {}))[{}]",
                           BindingsLayout(*plan_.statement).ranks(), a.value);
    case Operator::address:
        return fmt::format("bindings[{} + {}]", BindingsLayout(*plan_.statement).addresses(),
                           a.value);
    default:
        return arithmetic(operation.op, a, b);
    }
}

NodeValue OperationWriter::write(NodeId id, const Compute& compute) {
    if (is_lazy(compute.op)) {
        return write_lazy(id, compute);
    }
    const Operation operation = plan_.operation_of(plan_.nodes[id]);
    const NodeValue& a = values_[compute.arguments.front()];
    const NodeValue& b = values_[compute.arguments.back()];
    std::string fault = first_fault(fmt::format("n{}_inherited", id), compute.arguments);
    std::string null = compute.op == Operator::is_null ? or_zero(fault) + " != 0"
                       : compute.arguments.size() == 1 ? a.null
                                                       : a.null + " | " + b.null;
    if (compute.op == Operator::quotient || compute.op == Operator::remainder) {
        null += fmt::format(" | ({} == 0)", b.value);
    }
    const std::string bits = bits_of(id, operation, compute.arguments);
    if (compute.check) {
        out_.line("u32 n{}_fault = {} ? {} : ({}) ? {} : 0;", id, null, or_zero(fault),
                  compute.op == Operator::address
                      ? fmt::format("{} == {:#x}ul", bits, Bindings::no_address)
                      : fails(operation, {operation.operands[0], a.value},
                              {operation.operands[1], b.value}),
                  operation.fault);
        fault = fmt::format("n{}_fault", id);
        null += fmt::format(" | ({} != 0)", fault);
    }
    if (compute.op == Operator::floor) {
        out_.line("texeldb_floor n{}_floor = {};", id,
                  floor_of({operation.operands[0], a.value}, operation.type));
        null += " | " + fits_as_listed(id, operation.detail);
    }
    NodeValue made = declare(id, bits, null);
    made.fault = fault;
    return made;
}

NodeValue OperationWriter::write_lazy(NodeId id, const Compute& compute) {
    const Type type = plan_.nodes[id].type.element;
    const NodeValue& first = values_[compute.arguments.front()];
    const NodeValue& a = values_[compute.arguments[compute.arguments.size() - 2]];
    const NodeValue& b = values_[compute.arguments.back()];
    const std::string failed = or_zero(first.fault) + " != 0";
    NodeValue made;
    std::string fault;
    if (compute.op == Operator::both || compute.op == Operator::either) {
        const bool both = compute.op == Operator::both;
        out_.line("bool n{0}_settled = (!{1} & {3}{2}) | (!{4} & {3}{5});", id, a.null, a.value,
                  both ? "!" : "", b.null, b.value);
        made = declare(id, fmt::format("{}n{}_settled", both ? "!" : "", id),
                       fmt::format("!n{}_settled & ({} | {})", id, a.null, b.null));
        fault = fmt::format("n{}_settled ? 0 : {} ? {} : {}", id, failed, or_zero(a.fault),
                            or_zero(b.fault));
    } else {
        const std::string takes_a = compute.op == Operator::choose
                                        ? fmt::format("!{} & {}", first.null, first.value)
                                        : "!" + a.null;
        made = declare(
            id,
            fmt::format("{} ? {} : {}", takes_a, to_bits(type, a.value), to_bits(type, b.value)),
            fmt::format("{} || ({} ? {} : {})", failed, takes_a, a.null, b.null));
        fault = fmt::format("{} ? {} : {} ? {} : {}", failed, or_zero(first.fault), takes_a,
                            or_zero(a.fault), or_zero(b.fault));
    }
    if (!first.fault.empty() || !a.fault.empty() || !b.fault.empty()) {
        out_.line("u32 n{}_fault = {};", id, fault);
        made.fault = fmt::format("n{}_fault", id);
    }
    return made;
}

NodeValue OperationWriter::write(NodeId id, const Coordinate& coordinate, const TableData& grid) {
    const NodeValue& given = values_[coordinate.argument];
    const Type source = plan_.nodes[coordinate.argument].type.element;
    if (!is_time(source)) {
        return declare(id, cast({source, given.value}, Type::float64), given.null);
    }
    const TimeScale& scale = *grid.definition.axes[coordinate.axis].time;
    return declare(id,
                   fmt::format("as_u64(texeldb_in_units(texeldb_moment({}, {}), {}, {}, {}))",
                               given.value, i64_literal(tick_nanoseconds(source)),
                               i64_literal(scale.epoch.microseconds),
                               real_literal(scale.microseconds_per_unit, Type::float64),
                               scale.julian_before_1582),
                   given.null);
}

} // namespace texeldb::detail
