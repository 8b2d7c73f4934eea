#include "accessors/source.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace texeldb::detail {

void SourceWriter::declare(std::string statement) {
    if (!declared_.contains(statement)) {
        to_declare_.insert(std::move(statement));
    }
}

void SourceWriter::write(std::string_view content) {
    for (const std::string& statement : std::exchange(to_declare_, {})) {
        declared_.emplace(statement, depth_);
        write(statement);
    }
    text_.append(content.starts_with('#') ? 0 : 4 * depth_, ' ').append(content).append("\n");
}

void SourceWriter::block(std::string_view head, std::string_view statement) {
    open("{}", head);
    write(statement);
    close();
}

void SourceWriter::structure(std::string_view name, const std::vector<std::string>& members) {
    open("STRUCT({})", name);
    for (const std::string& member : members) {
        write(member + ";");
    }
    close(";");
}

void SourceWriter::open_unrolled(std::string_view counter, std::size_t count) {
    line("UNROLL");
    open("for (u32 {0} = 0; {0} < {1}; ++{0})", counter, count);
}

void SourceWriter::close(std::string_view after) {
    --depth_;
    std::erase_if(declared_, [&](const auto& entry) { return entry.second > depth_; });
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

std::string scalar_type(Type type) {
    static constexpr std::array names{"bool",  "i8",           "i16",         "i32", "i64",
                                      "u8",    "u16",          "u32",         "u64", "texeldb_f16",
                                      "float", "texeldb_f64",  "i32",         "i64", "u32",
                                      "i64",   "texeldb_u128", "texeldb_u128"};
    return names.at(static_cast<std::size_t>(type));
}

std::string unsigned_type(std::size_t bytes) {
    static constexpr std::array names{"u8", "u16", "u32", "u64", "u32x4"};
    return names.at(static_cast<std::size_t>(std::countr_zero(bytes)));
}

std::string argument_type(Type type) {
    return is_float(type) || is_128_bit(type) || type == Type::uint64 || type == Type::string
               ? scalar_type(type)
               : "i64";
}

std::string from_bits(Type type, const std::string& bits) {
    switch (type) {
    case Type::float16:
        return fmt::format("texeldb_f16_from_bits(u16({}))", bits);
    case Type::float32:
        return fmt::format("as_float(u32({}))", bits);
    case Type::float64:
        return fmt::format("texeldb_f64_from_bits(u64({}))", bits);
    case Type::boolean:
        return fmt::format("(({}) != 0)", bits);
    default:
        return fmt::format("{}({})", scalar_type(type), bits);
    }
}

std::string to_bits(Type type, const std::string& value) {
    if (type == Type::float32) {
        return fmt::format("as_u32({})", value);
    }
    return is_float(type) ? value + ".bits" : fmt::format("u64({})", value);
}

std::string u64_literal(std::uint64_t value) {
    return value >> 32 == 0 ? fmt::format("u64({:#x}u)", value)
                            : fmt::format("U64({:#x}u, {:#x}u)", value >> 32, value & 0xFFFFFFFF);
}

std::string real_name(Type real) { return real == Type::float32 ? "float" : "double"; }

// As bits, since shaders have no hexadecimal floats and no common way to write a double.
std::string real_literal(double value, Type real) {
    const auto finite = [](auto x) { return std::isinf(x) ? std::nextafter(x, 0.0F) : x; };
    if (real == Type::float32) {
        return fmt::format("as_float({:#x}u /* {} */)",
                           std::bit_cast<std::uint32_t>(finite(static_cast<float>(value))), value);
    }
    return fmt::format("as_double({} /* {} */)",
                       u64_literal(std::bit_cast<std::uint64_t>(finite(value))), value);
}

Substitutions real_substitutions(Type real) {
    return {{"$REAL", real_name(real)},
            {"$KEY", unsigned_type(size_of(real))},
            {"$WORDS", std::to_string(size_of(real) / 4)}};
}

} // namespace texeldb::detail
