#include "plain.hpp"

#include "column/values.hpp"

#include <numeric>

namespace texeldb::python {
namespace {

/// For a format of the buffer protocol. One with a prefix is unaligned or of another byte order.
std::optional<Type> type_of_format(std::string_view format, Py_ssize_t bytes) {
    constexpr std::array signed_types{Type::int8, Type::int16, Type::int32, Type::int64};
    constexpr std::array unsigned_types{Type::uint8, Type::uint16, Type::uint32, Type::uint64};
    constexpr std::array real_types{Type::float16, Type::float32, Type::float64};
    const auto is_one_of = [&](std::string_view letters) {
        return format.size() == 1 && letters.find(format) != std::string_view::npos;
    };
    const auto doublings =
        static_cast<std::size_t>(std::countr_zero(static_cast<std::size_t>(bytes)));
    if (is_one_of("efd")) {
        return real_types.at(doublings - 1);
    }
    if (is_one_of("bhilq")) {
        return signed_types.at(doublings);
    }
    return is_one_of("BHILQ") ? std::optional(unsigned_types.at(doublings)) : std::nullopt;
}

/// Not of a subclass, which may have a mask or labels.
bool is_ndarray(nb::handle value) {
    static nb::handle ndarray; // The GIL guards it, and could deadlock with the compiler's guard.
    if (!ndarray) {
        ndarray = nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
    }
    return value.type().is(ndarray);
}

nb::object first_value_of(const Column& column) {
    const Type type = column.type().element;
    if (column.is_null(0)) {
        return nb::none();
    }
    if (type == Type::string) {
        return lenient_text(column.text(0));
    }
    if (is_float(type)) {
        return nb::float_(column.number(0));
    }
    const std::uint64_t bits = detail::integer_at(column, 0);
    return type == Type::boolean ? nb::cast(bits != 0)
           : is_signed(type)     ? nb::cast(static_cast<std::int64_t>(bits))
                                 : nb::cast(bits);
}

} // namespace

PlainQueries::PlainQueries(const nb::tuple& arguments) : held_(arguments.size()) {
    queries_.columns.reserve(held_.size());
    for (std::size_t i = 0; i < held_.size() && are_plain(); ++i) {
        are_scalars_ = are_scalars_ && add_scalar(arguments[i], held_[i]);
        are_arrays_ = are_arrays_ && !are_scalars_ && add_array(arguments[i], held_[i]);
    }
}

PlainQueries::~PlainQueries() {
    for (Argument& argument : held_) {
        PyBuffer_Release(&argument.array);
    }
}

bool PlainQueries::add_scalar(nb::handle value, Argument& held) {
    if (PyFloat_CheckExact(value.ptr())) {
        held.real = PyFloat_AsDouble(value.ptr());
        queries_.columns.emplace_back(std::span(&held.real, 1));
        return true;
    }
    if (PyLong_CheckExact(value.ptr())) {
        queries_.columns.emplace_back(std::span(&held.whole, 1));
        return nb::try_cast(value, held.whole);
    }
    Py_ssize_t size = 0;
    const char* const text =
        PyUnicode_CheckExact(value.ptr()) ? PyUnicode_AsUTF8AndSize(value.ptr(), &size) : nullptr;
    if (text == nullptr) {
        PyErr_Clear();
        return false;
    }
    held.text = {text, static_cast<std::size_t>(size)};
    queries_.columns.emplace_back(std::span(&held.text, 1));
    return true;
}

bool PlainQueries::add_array(nb::handle value, Argument& held) {
    if (!is_ndarray(value) ||
        PyObject_GetBuffer(value.ptr(), &held.array, PyBUF_FORMAT | PyBUF_C_CONTIGUOUS) != 0) {
        PyErr_Clear();
        return false;
    }
    const std::optional<Type> type = type_of_format(held.array.format, held.array.itemsize);
    if (!type || held.array.ndim != 1 || held.array.shape[0] != held_[0].array.shape[0]) {
        return false;
    }
    queries_.columns.emplace_back(*type, held.array.buf,
                                  static_cast<std::size_t>(held.array.shape[0]));
    return true;
}

std::vector<DeviceColumn> plain_columns(const std::vector<std::string>& types,
                                        const std::vector<std::uintptr_t>& addresses,
                                        const std::vector<std::size_t>& shape) {
    const std::size_t rows =
        std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
    std::vector<DeviceColumn> columns;
    columns.reserve(types.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
        const ColumnType type = parse_type(types[i]);
        columns.push_back(
            {type, rows,
             cuda_buffer(handle_at<const void*>(addresses.at(i)), rows * type.bytes())});
    }
    return columns;
}

nb::object first_row_of(const Result& result) {
    if (!result.found(0)) {
        return nb::none();
    }
    nb::dict row;
    for (const Column& column : result.columns) {
        const nb::str name = lenient_text(column.name());
        if (column.type().is_vector() || is_time(column.type().element) ||
            is_128_bit(column.type().element) || row.contains(name)) {
            return nb::not_implemented();
        }
        row[name] = first_value_of(column);
    }
    return row;
}

} // namespace texeldb::python
