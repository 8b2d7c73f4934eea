#include "accessors/fields.hpp"

#include <bit>

namespace texeldb::detail {
namespace {

/// Whether kernels get it as one of their language's own vectors.
bool is_native_vector(ColumnType type) {
    return type.element != Type::float16 && type.element != Type::float64 &&
           (type.length == 3 || (std::has_single_bit(type.length) && type.length <= 16));
}

/// The struct that holds a vector in an array `s`.
std::string array_type(ColumnType type) {
    static constexpr std::array names{"bool",   "char", "short", "int", "long",  "uchar",
                                      "ushort", "uint", "ulong", "f16", "float", "f64"};
    return fmt::format("texeldb_{}_x{}", names.at(static_cast<std::size_t>(type.element)),
                       type.length);
}

/// Each column has four reals, which take as many words as one has bytes.
std::string scale_word(const QuantityReader& head, Type real, const std::string& column) {
    return fmt::format("{} + {} * {}u", head("scales"), column, size_of(real));
}

std::string reader_name(const std::string& prefix, std::size_t column) {
    return fmt::format("{}_elements{}", prefix, column);
}

/// Writes the struct of a vector's elements, and a function that fills it from the raw field.
void write_vector_reader(SourceWriter& out, ColumnType type, const std::string& prefix,
                         std::size_t column) {
    const std::size_t bits = 8 * size_of(type.element);
    // A shader's narrowest integer has 32 bits, so the sign must be spread over those.
    const std::string element = is_signed(type.element) && bits < 32
                                    ? fmt::format("i32(u32(bits) << {0}) >> {0}", 32 - bits)
                                    : "bits";
    out.once(fmt::format("STRUCT({}) {{\n    {} s[{}];\n}};\n", array_type(type),
                         scalar_type(type.element), type.length));
    out.include("accessors/vector.cl",
                {{"$NAME", array_type(type)},
                 {"$READ", reader_name(prefix, column)},
                 {"$SOURCE", raw_field_type(type)},
                 {"$PART", vector_part(type, prefix, column, "source", "part")},
                 {"$LENGTH", std::to_string(type.length)},
                 {"$TEXELS", std::to_string(divide_up(type.bytes(), texel_bytes))},
                 {"$BITS", std::to_string(bits)},
                 {"$FROM_BITS", from_bits(type.element, element)}});
}

} // namespace

std::string field_type(ColumnType type) {
    if (!type.is_vector() || !is_native_vector(type)) {
        return type.is_vector() ? array_type(type) : scalar_type(type.element);
    }
    const std::string own = fmt::format("{}_vector({})", scalar_type(type.element), type.length);
    return type.length <= 4 ? own : fmt::format("LONG_VECTOR({}, {})", own, array_type(type));
}

std::string raw_field_type(ColumnType type) {
    const char* const vector = is_wide(type.bytes()) ? "u32" : "u32x4";
    return is_compound(type) ? vector : scalar_type(type.element);
}

std::string scaled_value(const QuantityReader& head, Type real, const std::string& column,
                         const std::string& code) {
    return fmt::format("texeldb_scaled_{}(db, {}, u32({}))", real_name(real),
                       scale_word(head, real, column), code);
}

std::string vector_part(ColumnType type, const std::string& prefix, std::size_t column,
                        const std::string& raw, const std::string& part) {
    return is_wide(type.bytes()) ? fmt::format("{}_part{}(db, {}, {})", prefix, column, raw, part)
                                 : raw;
}

/// For a function of kernels/accessors/scaled_vector.cl.
std::string FieldWriter::scaled_arguments(std::size_t column, const std::string& codes) const {
    return fmt::format("db, {}, {}, {}u",
                       scale_word(head_, Type::float32, fmt::format("{}u", column)), codes,
                       8 * size_of(table_.coding_of(column)->code_type()));
}

void FieldWriter::write_vector_code(std::size_t column) {
    const ColumnType type = table_.columns[column].type();
    const bool is_coded = columns_[column].is_coded;
    if (is_coded) {
        out_.include("accessors/scaled_vector.cl");
    }
    if (is_wide(type.bytes())) {
        out_.open("INLINE u32x4 {}_part{}(TEXELDB db, u32 first, u32 part)", prefix_, column);
        out_.line("return {};",
                  is_coded ? "texeldb_scaled_part(" + scaled_arguments(column, "first, part") + ")"
                           : "texeldb_texel(db, first + part)");
        out_.close();
    }
    if (!raw_vectors_) {
        write_vector_reader(out_, type, prefix_, column);
    }
}

void FieldWriter::write_helpers(std::size_t column) {
    if (columns_[column].is_coded) {
        out_.include("accessors/real.cl", real_substitutions(Type::float32));
        out_.include("accessors/scaled.cl", real_substitutions(Type::float32));
    }
    if (table_.columns[column].type().is_vector()) {
        write_vector_code(column);
    }
}

/// Of a vector, or of a value of 128 bits.
std::string FieldWriter::raw_field(RecordReader& reader, std::size_t column) const {
    const ColumnLayout& fields = columns_[column];
    if (is_wide(table_.columns[column].type().bytes())) {
        return reader.start(fields.value, fields.is_coded ? 32 : 128);
    }
    const std::string bits = reader.bits(fields.value);
    return fields.is_coded ? "texeldb_scaled_four(" + scaled_arguments(column, bits) + ")" : bits;
}

void FieldWriter::write_compound(const std::string& source, std::size_t column,
                                 const std::string& name) {
    const ColumnType type = table_.columns[column].type();
    const bool wide = is_wide(type.bytes());
    if (raw_vectors_) {
        out_.line("answer.{} = {}{};", name,
                  wide ? "" : "answer." + name + "_null ? texeldb_four_of(0u) : ", source);
        return;
    }
    if (!type.is_vector()) {
        out_.line("answer.{0} = texeldb_u128_from_bytes(answer.{0}_null ? texeldb_four_of(0u) "
                  ": {1});",
                  name, source);
        return;
    }
    out_.open("");
    out_.line("const {} parts = {}(db, {}, answer.{}_null);", array_type(type),
              reader_name(prefix_, column), source, name);
    if (!is_native_vector(type)) {
        out_.line("answer.{} = parts;", name);
    } else if (type.length > 4) {
        out_.line("answer.{} = TO_LONG_VECTOR({}, parts);", name, type.length);
    } else {
        for (std::size_t i = 0; i < type.length; ++i) {
            out_.line("answer.{}.{} = parts.s[{}];", name, "xyzw"[i], i);
        }
    }
    out_.close();
}

void FieldWriter::write_value(RecordReader& reader, std::size_t column, const std::string& name) {
    const ColumnLayout& fields = columns_[column];
    const ColumnType type = table_.columns[column].type();
    out_.line("answer.{}_null = !found OR ({} != 0);", name, reader.number(fields.null));
    if (is_compound(type)) {
        write_compound(raw_field(reader, column), column, name);
    } else if (fields.is_coded) {
        out_.line("answer.{0} = answer.{0}_null ? 0.0f : {1};", name,
                  scaled_value(head_, type.element, fmt::format("{}u", column),
                               reader.number(fields.value)));
    } else {
        const std::string bits =
            fmt::format("answer.{}_null ? 0 : {}", name, reader.number(fields.value));
        out_.line("answer.{} = {};", name, from_bits(type.element, bits));
    }
}

} // namespace texeldb::detail
