#include "core.hpp"

#include <nanobind/ndarray.h>

namespace texeldb::python {
namespace {

template <class T>
using Flat = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Strings = std::vector<std::string_view>;

/// Casting to `Flat` may not copy here, since the array that Python gave is what is kept alive.
template <class T>
std::span<const T> span_of(nb::handle array) {
    if (array.is_none()) {
        return {};
    }
    const auto flat = nb::cast<Flat<T>>(array, false);
    return {flat.data(), flat.size()};
}

/// The memory as a NumPy array that keeps `owner` alive.
template <class T>
nb::object numpy_view(std::span<const T> values, nb::handle owner) {
    static constexpr T nothing{};
    const T* first = values.empty() ? &nothing : values.data();
    return nb::ndarray<nb::numpy, T>(const_cast<T*>(first), {values.size()}, owner).cast();
}

template <class T>
std::span<const std::uint8_t> bytes_of(std::span<const T> values) {
    return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()};
}

Array of_values(const std::string& type_name, const nb::object& values, const nb::object& nulls,
                const nb::object& dictionary) {
    const ColumnType type = parse_type(type_name);
    const std::span bytes = span_of<std::uint8_t>(values);
    const ColumnView view(type, bytes.data(), bytes.size() / type.bytes(), nullptr,
                          nb::cast<const Dictionary*>(dictionary));
    return {view.with_nulls(span_of<std::uint8_t>(nulls)),
            nb::make_tuple(values, nulls, dictionary)};
}

Array of_strings(Strings strings, const nb::object& owner, const nb::object& nulls) {
    const auto kept = std::make_shared<const Strings>(std::move(strings));
    return {ColumnView(*kept).with_nulls(span_of<std::uint8_t>(nulls)),
            nb::make_tuple(owner, nulls), kept};
}

Array of_text(const nb::object& text, const Flat<std::int64_t>& starts,
              const Flat<std::int64_t>& ends, const nb::object& nulls) {
    const std::span bytes = span_of<std::uint8_t>(text);
    Strings strings;
    {
        const Released released;
        strings.reserve(starts.size());
        for (std::size_t row = 0; row < std::min(starts.size(), ends.size()); ++row) {
            const std::int64_t start = starts.data()[row];
            const std::int64_t end = ends.data()[row];
            if (start < 0 || end < start || end > std::ssize(bytes)) {
                throw Error(ErrorKind::data,
                            "string " + std::to_string(row) + " lies outside its array's text");
            }
            strings.emplace_back(reinterpret_cast<const char*>(bytes.data()) + start, end - start);
        }
    }
    return of_strings(std::move(strings), text, nulls);
}

/// Whatever is not a `str` counts as an empty one: the mask tells the nulls.
Array of_objects(const nb::tuple& objects, const nb::object& nulls) {
    Strings strings;
    strings.reserve(objects.size());
    for (const nb::handle object : objects) {
        Py_ssize_t size = 0;
        const char* text =
            PyUnicode_Check(object.ptr()) ? PyUnicode_AsUTF8AndSize(object.ptr(), &size) : "";
        if (text == nullptr) {
            throw nb::python_error();
        }
        strings.emplace_back(text, size);
    }
    return of_strings(std::move(strings), objects, nulls);
}

/// The same strings in a dictionary that holds no others, in order of first use.
Column recoded(const ColumnView& strings, const Dictionary& old) {
    const auto dictionary = std::make_shared<Dictionary>();
    std::vector<std::uint32_t> known(old.size() + 1, Dictionary::absent);
    std::vector<std::uint32_t> codes(strings.size());
    for (std::size_t row = 0; row < codes.size(); ++row) {
        if (!strings.is_null(row)) {
            const std::uint32_t code = static_cast<const std::uint32_t*>(strings.data())[row];
            std::uint32_t& new_code = known[std::min<std::size_t>(code, old.size())];
            new_code = new_code == Dictionary::absent ? dictionary->add(old[code]) : new_code;
            codes[row] = new_code;
        }
    }
    const std::uint8_t* nulls = strings.nulls();
    return Column("", Type::string, SharedBytes::of(std::move(codes)), dictionary)
        .with_nulls(std::vector(nulls, nulls + (nulls != nullptr ? strings.size() : 0)));
}

Column copy_of(const Array& array) {
    const ColumnView& view = array.view;
    const Dictionary* dictionary = view.dictionary();
    // A table of new codes pays unless the dictionary dwarfs the column.
    const bool by_table = dictionary != nullptr && dictionary->size() / 16 <= view.size();
    return by_table ? recoded(view, *dictionary) : Column("", view);
}

void bind_dictionary(nb::module_& module) {
    nb::class_<Dictionary>(module, "Dictionary")
        .def(nb::init<>())
        .def("__len__", &Dictionary::size)
        .def_prop_ro("text",
                     [](nb::pointer_and_handle<Dictionary> self) {
                         return numpy_view(bytes_of(std::span(self.p->text())), self.h);
                     })
        .def_prop_ro("ends",
                     [](nb::pointer_and_handle<Dictionary> self) {
                         return numpy_view(self.p->ends(), self.h);
                     })
        .def("tolist", [](const Dictionary& self) {
            nb::list strings;
            for (std::uint32_t code = 0; code < self.size(); ++code) {
                strings.append(lenient_text(self[code]));
            }
            return strings;
        });
}

/// A column's buffer is the bytes of its values.
int lend_values(PyObject* column, Py_buffer* view, int flags) {
    static std::byte nothing{};
    const std::span bytes = nb::inst_ptr<Column>(column)->bytes();
    return PyBuffer_FillInfo(view, column,
                             bytes.empty() ? &nothing : const_cast<std::byte*>(bytes.data()),
                             std::ssize(bytes), 0, flags);
}

void bind_column(nb::module_& module) {
    static const std::array slots{
        PyType_Slot{Py_bf_getbuffer, reinterpret_cast<void*>(lend_values)}, PyType_Slot{}};
    nb::class_<Column>(module, "Column", nb::type_slots(slots.data()))
        .def_prop_ro("name", [](const Column& self) { return lenient_text(self.name()); })
        .def_prop_ro("unit", &Column::unit)
        .def_prop_ro("type", [](const Column& self) { return to_string(self.type()); })
        .def_prop_ro("dictionary", &Column::dictionary)
        .def("is_masked_by",
             [](const Column& self, const Column& mask) {
                 const void* const nulls = self.nulls().data();
                 return !self.nulls().empty() && nulls == mask.bytes().data();
             })
        .def_prop_ro("nulls", [](nb::pointer_and_handle<Column> self) {
            const std::span nulls = self.p->nulls();
            const std::span truths(reinterpret_cast<const bool*>(nulls.data()), nulls.size());
            return nulls.empty() ? nb::none() : numpy_view(truths, self.h);
        });
}

} // namespace

std::vector<ColumnView> views_of(const Arrays& arrays) {
    std::vector<ColumnView> views;
    for (const Array* array : arrays) {
        views.push_back(array->view);
    }
    return views;
}

std::size_t rows_of(const Arrays& arrays) {
    std::size_t rows = 0;
    for (const Array* array : arrays) {
        rows = std::max(rows, array->view.size());
    }
    return rows;
}

void bind_arrays(nb::module_& module) {
    using namespace nb::literals;
    bind_dictionary(module);
    bind_column(module);
    nb::class_<Array>(module, "Array")
        .def_static("of_values", of_values, "type"_a, "values"_a, "nulls"_a.none(),
                    "dictionary"_a.none())
        .def_static("of_text", of_text, "text"_a, "starts"_a, "ends"_a, "nulls"_a.none())
        .def_static("of_objects", of_objects, "objects"_a, "nulls"_a.none())
        .def_prop_ro("type", [](const Array& self) { return to_string(self.view.type()); })
        .def("__len__", [](const Array& self) { return self.view.size(); })
        .def("copy", copy_of, WithoutGil())
        .def(
            "converted",
            [](const Array& self, const std::string& type) {
                return convert(copy_of(self), parse_type(type).element).column;
            },
            WithoutGil());
}

} // namespace texeldb::python
