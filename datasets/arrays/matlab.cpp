#include "arrays/matlab.hpp"

#include "text/decoder.hpp"

#include <bit>

namespace texeldb::datasets::matlab {
namespace {

std::string unsupported(std::string_view kind) {
    return fmt::format("it is a MATLAB {}, which cannot be read; save full arrays of numbers, "
                       "logicals or characters",
                       kind);
}

Column in_row_order(const Column& column, const Shape& shape) {
    return {column.name(), column.type(),
            SharedBytes::of(to_c_order(column.bytes(), shape, column.type().bytes())),
            column.dictionary()};
}

/// Rows of UTF-16, padded with spaces.
Column as_strings(const Column& characters, std::size_t rows) {
    Transcoder utf16(std::endian::native == std::endian::little ? "UTF-16LE" : "UTF-16BE");
    const Column units = convert(characters, Type::uint16).column;
    const std::string_view all(reinterpret_cast<const char*>(units.bytes().data()),
                               units.bytes().size());
    Names strings(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        strings[row] = utf16.to_utf8(all.substr(row * (all.size() / rows), all.size() / rows));
        strings[row].erase(strings[row].find_last_not_of(' ') + 1);
    }
    return {characters.name(), ColumnView(strings)};
}

} // namespace

bool is_internal(std::string_view path) {
    return path.starts_with("#refs#/") || path.starts_with("#subsystem#/");
}

void interpret(Variable& variable) {
    const std::string kind = variable.attributes.text("MATLAB_class");
    const Shape shape(variable.shape.rbegin(), variable.shape.rend());
    const bool is_plain = is_one_of(kind, {"double", "single", "logical", "char"}) ||
                          kind.starts_with("int") || kind.starts_with("uint");
    if (variable.attributes.has("MATLAB_empty")) { // It stores its extents in place of values.
        variable.shape = {};
        return;
    }
    if (!is_plain || variable.attributes.has("MATLAB_object_decode") || variable.has_fields ||
        (kind == "char" && shape.size() != 2)) {
        variable.refuse(Variable::Access::unsupported,
                        unsupported(variable.has_fields ? "complex array" : kind));
        variable.shape = {1};
        return;
    }
    variable.shape = kind == "char" ? Shape{shape[0]} : shape;
    if (shape.size() == 2) {
        std::erase(variable.shape, 1);
    }
    variable.dimensions = {};
    variable.holds_numbers = kind != "char" && kind != "logical";
    variable.load = [kind, shape, load = variable.load](Notes& notes) {
        const Column column = in_row_order(load(notes)[0], shape);
        if (kind == "char") {
            return std::vector{as_strings(column, shape[0])};
        }
        return std::vector{kind == "logical" ? convert(column, Type::boolean).column : column};
    };
}

std::optional<Variable> as_one_value(const std::string& group, const Attributes& attributes) {
    const std::string kind = attributes.text("MATLAB_class");
    if (kind.empty() || kind == "struct") {
        return std::nullopt;
    }
    Variable whole{.path = group};
    if (attributes.has("MATLAB_sparse")) {
        whole.refuse(Variable::Access::unknown, unsupported("sparse matrix"));
    } else {
        whole.refuse(Variable::Access::unsupported, unsupported(kind));
    }
    return whole;
}

} // namespace texeldb::datasets::matlab
