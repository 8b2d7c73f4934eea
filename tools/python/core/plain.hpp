#pragma once

#include "core.hpp"

/// Python's own values and NumPy's arrays, where the engine can take or give them as they are.
namespace texeldb::python {

/// The arguments of a lookup. It needs the GIL, and the tuple must outlive it.
class PlainQueries {
public:
    explicit PlainQueries(const nb::tuple& arguments);
    ~PlainQueries();
    PlainQueries(const PlainQueries&) = delete;
    PlainQueries& operator=(const PlainQueries&) = delete;

    /// Whether each is a float, an int or a str.
    [[nodiscard]] bool are_scalars() const { return are_scalars_; }
    /// Or else each is a flat, contiguous array of numbers, and all are equally long.
    [[nodiscard]] bool are_plain() const { return are_scalars_ || are_arrays_; }
    [[nodiscard]] const Queries& queries() const { return queries_; }

private:
    struct Argument {
        double real = 0;
        std::int64_t whole = 0;
        std::string_view text{};
        Py_buffer array{};
    };

    bool add_scalar(nb::handle value, Argument& held);
    bool add_array(nb::handle value, Argument& held);

    std::vector<Argument> held_;
    Queries queries_;
    bool are_scalars_ = true;
    bool are_arrays_ = true;
};

/// Contiguous arrays on a CUDA card. Nothing keeps them alive, so their library must reuse their
/// memory only in the order of the call's stream.
std::vector<DeviceColumn> plain_columns(const std::vector<std::string>& types,
                                        const std::vector<std::uintptr_t>& addresses,
                                        const std::vector<std::size_t>& shape);

/// The first row as a dict, or None if its query had no answer. NotImplemented if a column holds
/// times or vectors, or shares its name.
nb::object first_row_of(const Result& result);

} // namespace texeldb::python
