#include "accessors/source.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace texeldb::detail {
namespace {

std::string scalar_type(Type type) {
    static constexpr std::array names{
        "bool",  "char",        "short", "int",         "long", "uchar", "ushort", "uint",
        "ulong", "texeldb_f16", "float", "texeldb_f64", "int",  "long",  "uint",   "long"};
    return names.at(static_cast<std::size_t>(type));
}

bool is_native_vector(ColumnType type) {
    return type.element != Type::float16 && type.element != Type::float64 &&
           (type.length == 3 || (std::has_single_bit(type.length) && type.length <= 16));
}

} // namespace

void SourceWriter::write(std::string_view content) {
    text_.append(content.starts_with('#') ? 0 : 4 * depth_, ' ').append(content).append("\n");
}

void SourceWriter::open_unrolled(std::string_view counter, std::size_t count) {
    line("#pragma unroll");
    open("for (uint {0} = 0; {0} < {1}; ++{0})", counter, count);
}

void SourceWriter::close(std::string_view after) {
    --depth_;
    line("}}{}{}", after, depth_ == 0 ? "\n" : "");
}

void SourceWriter::include(std::string_view file, const Substitutions& substitutions) {
    once(kernel_file(file, substitutions));
}

void SourceWriter::once(const std::string& text) {
    if (included_.insert(text).second) {
        text_.append(text).append("\n");
    }
}

std::string field_type(ColumnType type) {
    std::string scalar = scalar_type(type.element);
    if (!type.is_vector()) {
        return scalar;
    }
    if (is_native_vector(type)) {
        return scalar + std::to_string(type.length);
    }
    return fmt::format("{}{}_x{}", scalar.starts_with("texeldb_") ? "" : "texeldb_", scalar,
                       type.length);
}

void declare_field_type(SourceWriter& out, ColumnType type) {
    if (type.is_vector() && !is_native_vector(type)) {
        out.once(fmt::format("typedef struct {{\n    {} s[{}];\n}} {};\n",
                             scalar_type(type.element), type.length, field_type(type)));
    }
}

std::string unsigned_type(std::size_t bytes) {
    static constexpr std::array names{"uchar", "ushort", "uint", "ulong", "uint4"};
    return names.at(static_cast<std::size_t>(std::countr_zero(bytes)));
}

std::string argument_type(Type type) {
    return is_float(type) || type == Type::uint64 || type == Type::string ? scalar_type(type)
                                                                          : "long";
}

std::string from_bits(Type type, const std::string& bits) {
    switch (type) {
    case Type::float16:
        return fmt::format("texeldb_f16_from_bits((ushort)({}))", bits);
    case Type::float32:
        return fmt::format("as_float((uint)({}))", bits);
    case Type::float64:
        return fmt::format("texeldb_f64_from_bits({})", bits);
    default:
        return fmt::format("({})({})", scalar_type(type), bits);
    }
}

std::string to_bits(Type type, const std::string& value) {
    if (type == Type::float32) {
        return fmt::format("as_uint({})", value);
    }
    return is_float(type) ? value + ".bits" : fmt::format("(ulong){}", value);
}

std::string real_name(Type real) { return real == Type::float32 ? "float" : "double"; }

std::string real_literal(double value, Type real) {
    if (real == Type::float32) {
        const auto narrow = static_cast<float>(value);
        return fmt::format("{:a}f", std::isinf(narrow) ? std::nextafter(narrow, 0.0F) : narrow);
    }
    return fmt::format("{:a}", std::isinf(value) ? std::nextafter(value, 0.0) : value);
}

Substitutions real_substitutions(Type real) {
    return {{"$REAL", real_name(real)},
            {"$KEY", unsigned_type(size_of(real))},
            {"$WORDS", std::to_string(size_of(real) / 4)}};
}

} // namespace texeldb::detail
