// Lookups and bags, and the places that their answers go.

#include "plain.hpp"

#include <nanobind/stl/pair.h>

namespace texeldb::python {
namespace {

using namespace nb::literals;
using Names = std::vector<std::string>;
using Addresses = std::vector<std::uintptr_t>;

struct LookupCall {
    OpenTable table;
    LookupOptions options;

    [[nodiscard]] Result answer(const Queries& queries, const LookupOptions& with) const {
        return table.lookup(queries, with);
    }
    auto answer_into(auto& out, const auto& queries, const LookupOptions& with) const {
        return table.lookup_into(out, queries, with);
    }
};

/// Its arrays are the ids, then the offsets if `length` is 0, and then any weights.
struct BagCall {
    OpenTable table;
    BagOptions options;
    std::size_t length;
    bool weighted;

    [[nodiscard]] Result answer(const Queries& arrays, const BagOptions& with) const {
        return table.reduce(bags_of(arrays.columns), with);
    }
    auto answer_into(auto& out, const auto& arrays, const BagOptions& with) const {
        return table.reduce_into(out, bags_of(arrays.columns), with);
    }

    template <class Each>
    [[nodiscard]] BasicBags<Each> bags_of(std::vector<Each> arrays) const {
        const auto last_if = [&](bool given) {
            std::optional<Each> last;
            if (given) {
                last = arrays.at(arrays.size() - 1);
                arrays.pop_back();
            }
            return last;
        };
        const std::optional<Each> weights = last_if(weighted);
        const std::optional<Each> offsets = last_if(length == 0);
        return {std::move(arrays), length, offsets, weights};
    }
};

void init_lookup(LookupCall* self, const Database& database, const std::string& table,
                 const std::optional<Names>& columns, bool row_numbers, bool by_row, bool gradient,
                 const std::optional<std::pair<std::string, std::string>>& inverse,
                 const std::string& direction, bool exact, bool strict, const Addresses& wait_for,
                 const CudaOptions& cuda) {
    new (self)
        LookupCall{database.table(table),
                   {.columns = columns.value_or(Names{}),
                    .values = !columns || !columns->empty(),
                    .row_numbers = row_numbers,
                    .by_row = by_row,
                    .gradient = gradient,
                    .inverse = inverse ? std::optional(Inverse{inverse->first, inverse->second})
                                       : std::nullopt,
                    .strict = strict,
                    .wait_for = events_at(wait_for),
                    .cuda = cuda,
                    .direction = parse_direction(direction),
                    .exact = exact}};
}

void init_bags(BagCall* self, const Database& database, const std::string& table,
               const std::string& reduction, const Names& columns, bool by_row, bool weighted,
               std::size_t length, bool strict, const Addresses& wait_for,
               const CudaOptions& cuda) {
    new (self) BagCall{database.table(table),
                       {.reduction = parse_reduction(reduction),
                        .columns = columns,
                        .by_row = by_row,
                        .strict = strict,
                        .wait_for = events_at(wait_for),
                        .cuda = cuda},
                       length,
                       weighted};
}

template <class Call>
Result answer(const Call& call, const Arrays& arrays, nb::handle observer) {
    Watch watch;
    auto options = call.options;
    options.progress = watch.progress();
    return watch.run([&] { return call.answer(views_of(arrays), options); }, rows_of(arrays),
                     observer);
}

template <class Call>
std::string answer_into(const Call& call, const ResultView& out, const CallArrays& arrays,
                        nb::handle observer) {
    return watched(arrays, call.options, observer, [&](const auto& queries, const auto& options) {
        return call.answer_into(out, queries, options);
    });
}

template <class Call>
DeviceResult answer_resident(const Call& call, const DeviceResult& reused, const CallArrays& arrays,
                             nb::handle observer) {
    return watched(arrays, call.options, observer, [&](const auto& queries, const auto& options) {
        DeviceResult result = reused;
        call.answer_into(result, queries, options);
        return result;
    });
}

nb::object answer_plain(const LookupCall& call, const nb::tuple& arguments) {
    const PlainQueries given(arguments);
    if (!given.are_plain()) {
        return nb::not_implemented();
    }
    Watch watch;
    const LookupOptions options{.progress = watch.progress()};
    return nb::cast(watch.run([&] { return call.answer(given.queries(), options); },
                              given.queries().columns.at(0).size()));
}

nb::object answer_one(const LookupCall& call, const nb::tuple& arguments) {
    const PlainQueries given(arguments);
    if (!given.are_scalars()) {
        return nb::not_implemented();
    }
    return first_row_of(Watch().run([&] { return call.answer(given.queries(), call.options); }, 1));
}

DeviceResult answer_columns(const LookupCall& call, std::vector<DeviceColumn> columns,
                            const DeviceResult* reused) {
    DeviceResult result = reused != nullptr ? *reused : DeviceResult();
    const Released released;
    call.table.lookup_into(result, DeviceQueries(std::move(columns)), call.options);
    return result;
}

DeviceResult answer_on_card(const LookupCall& call, const Names& types, const Addresses& addresses,
                            const std::vector<std::size_t>& shape, const DeviceResult* reused) {
    return answer_columns(call, plain_columns(types, addresses, shape), reused);
}

template <class Call>
nb::class_<Call> bind_call(nb::module_& module, const char* name) {
    return nb::class_<Call>(module, name)
        .def("answer", answer<Call>, "arrays"_a, "observer"_a.none())
        .def("answer_into", answer_into<Call>, "out"_a, "arrays"_a, "observer"_a.none())
        .def("answer_resident", answer_resident<Call>, "reused"_a, "arrays"_a, "observer"_a.none());
}

/// Python has checked that the arrays are writable, and keeps their memory alive.
template <class T>
std::span<T> writable(const Array* array) {
    if (array == nullptr) {
        return {};
    }
    return {static_cast<T*>(const_cast<void*>(array->view.data())), array->view.size()};
}

void init_view(ResultView* self, const Arrays& columns, const Array* missing, const Array* rows) {
    ResultView view{.missing = writable<std::uint8_t>(missing),
                    .rows = writable<std::uint32_t>(rows)};
    for (const ColumnView& column : views_of(columns)) {
        view.columns.emplace_back(column.type(), const_cast<void*>(column.data()), column.size(),
                                  const_cast<std::uint8_t*>(column.nulls()));
    }
    new (self) ResultView(std::move(view));
}

void wait_for(const Addresses& events) {
    for (cl_event event : events_at(events)) {
        DeviceResult{.done = event}.wait();
    }
}

/// OpenCL's handle, or the address on a CUDA card.
std::uintptr_t handle_of(const Buffer& buffer) {
    return address_of(buffer.get() != nullptr ? buffer.get() : cuda_address(buffer));
}

std::optional<DeviceColumn> mask_of(const DeviceColumn& column) {
    const DeviceColumn mask{Type::boolean, column.size, column.nulls, {}, {}, {}, column.written};
    return column.nulls ? std::optional(mask) : std::nullopt;
}

DeviceResult result_into(std::vector<DeviceColumn> columns, DeviceColumn missing) {
    return {.columns = std::move(columns), .missing = std::move(missing), .fixed_columns = true};
}

void bind_results(nb::module_& module) {
    constexpr auto copy = nb::rv_policy::copy;
    nb::class_<Result>(module, "Result")
        .def_ro("columns", &Result::columns, copy)
        .def_ro("missing", &Result::missing, copy)
        .def_ro("rows", &Result::rows, copy)
        .def_ro("note", &Result::note);
    nb::class_<ResultView>(module, "ResultView")
        .def("__init__", init_view, "columns"_a, "missing"_a.none(), "rows"_a.none());
    nb::class_<DeviceColumn>(module, "DeviceColumn")
        .def("__init__",
             [](DeviceColumn* self, const std::string& type, std::size_t rows,
                std::uintptr_t values, std::uintptr_t nulls) {
                 new (self) DeviceColumn{parse_type(type), rows, handle_at<cl_mem>(values),
                                         handle_at<cl_mem>(nulls)};
             })
        .def_ro("name", &DeviceColumn::name)
        .def_ro("rows", &DeviceColumn::size)
        .def_prop_ro("type", [](const DeviceColumn& self) { return to_string(self.type); })
        .def_prop_ro("is_vector", [](const DeviceColumn& self) { return self.type.is_vector(); })
        .def_prop_ro("values", [](const DeviceColumn& self) { return handle_of(self.values); })
        .def_prop_ro("nulls", [](const DeviceColumn& self) { return handle_of(self.nulls); })
        .def_prop_ro("mask", mask_of);
    nb::class_<DeviceResult>(module, "DeviceResult")
        .def(nb::init<>())
        .def_static("into", result_into)
        .def("wait", &DeviceResult::wait, WithoutGil())
        .def_ro("columns", &DeviceResult::columns, copy)
        .def_ro("missing", &DeviceResult::missing, copy)
        .def_ro("rows", &DeviceResult::rows, copy)
        .def_ro("note", &DeviceResult::note)
        .def_prop_ro("size",
                     [](const DeviceResult& self) {
                         return self.columns.empty() ? self.size() : self.columns[0].size;
                     })
        .def_prop_ro("done", [](const DeviceResult& self) { return address_of(self.done.get()); });
    module.def("wait_for", wait_for, WithoutGil());
}

} // namespace

void bind_calls(nb::module_& module) {
    bind_results(module);
    bind_call<LookupCall>(module, "LookupCall")
        .def("__init__", init_lookup, "database"_a, "table"_a, "columns"_a.none(), "row_numbers"_a,
             "by_row"_a, "gradient"_a, "inverse"_a.none(), "direction"_a, "exact"_a, "strict"_a,
             "wait_for"_a, "cuda"_a)
        .def("answer_plain", answer_plain)
        .def("answer_one", answer_one)
        .def("answer_columns", answer_columns, "columns"_a, "reused"_a.none())
        .def("answer_on_card", answer_on_card, "types"_a, "addresses"_a, "shape"_a,
             "reused"_a.none());
    bind_call<BagCall>(module, "BagCall").def("__init__", init_bags);
}

} // namespace texeldb::python
