#include "core.hpp"

#include <nanobind/stl/tuple.h>

namespace texeldb::python {
namespace {

/// A name, a type, and whether the statement may choose another type.
using Fields = std::vector<std::tuple<std::string, std::string, bool>>;

Statement prepare(const Database& database, const std::string& sql, const Fields& fields) {
    Schema schema;
    for (const auto& [name, type, untyped] : fields) {
        schema.push_back({.name = name, .type = parse_type(type), .untyped = untyped});
    }
    return database.prepare(sql, schema);
}

nb::list describe(const Schema& schema) {
    nb::list fields;
    for (const Field& field : schema) {
        fields.append(nb::make_tuple(field.name, to_string(field.type)));
    }
    return fields;
}

template <class T>
T first_of(const ColumnView& column) {
    return *static_cast<const T*>(column.data());
}

Value value_of(const ColumnView& one) {
    if (one.size() != 1 || one.type().is_vector()) {
        throw Error(ErrorKind::usage, "a parameter is a single value");
    }
    if (one.is_null(0)) {
        return {};
    }
    switch (one.type().element) {
    case Type::boolean:
        return one.number(0) != 0;
    case Type::int64:
        return first_of<std::int64_t>(one);
    case Type::uint64:
        return first_of<std::uint64_t>(one);
    case Type::date:
        return first_of<Date>(one);
    case Type::timestamp:
        return first_of<Timestamp>(one);
    case Type::string:
        return std::string(one.text(0));
    default:
        return is_integer(one.type().element) ? Value(static_cast<std::int64_t>(one.number(0)))
                                              : Value(one.number(0));
    }
}

void init_options(RunOptions* self, const Arrays& parameters, bool count_misses,
                  const std::vector<std::uintptr_t>& wait_for) {
    RunOptions options{.count_misses = count_misses, .wait_for = events_at(wait_for)};
    std::ranges::transform(views_of(parameters), std::back_inserter(options.parameters), value_of);
    new (self) RunOptions(std::move(options));
}

nb::list describe(const std::vector<JoinCount>& joins) {
    nb::list counts;
    for (const JoinCount& join : joins) {
        counts.append(nb::make_tuple(join.name, join.rows, join.misses));
    }
    return counts;
}

QueryResult run(const Statement& statement, const Arrays& input, RunOptions options,
                nb::handle observer) {
    Watch watch;
    options.progress = watch.progress();
    if (!statement.takes_input()) {
        return watch.run([&] { return statement.run(options); }, Watch::unknown, observer);
    }
    return watch.run([&] { return statement.run(views_of(input), options); }, rows_of(input),
                     observer);
}

nb::tuple run_resident(const Statement& statement, const std::vector<DeviceColumn>& input,
                       const RunOptions& options, const DeviceResult& reused) {
    DeviceQueryResult rows{.columns = reused.columns, .done = reused.done};
    {
        const Released released;
        statement.run_into(rows, input, options);
    }
    return nb::make_tuple(
        DeviceResult{.columns = rows.columns, .note = rows.note, .done = rows.done},
        describe(rows.joins));
}

/// A stream with the watch that it reports to.
class WatchedStream {
public:
    WatchedStream(const Statement& statement, RunOptions options)
        : stream_(statement.stream(watched(std::move(options)))) {}

    QueryResult add(const Arrays& input) {
        return watch_.run([&] { return stream_.add(views_of(input)); }, rows_of(input));
    }
    QueryResult add_resident(const std::vector<DeviceColumn>& input) {
        return watch_.run([&] { return stream_.add(input); });
    }
    std::optional<QueryResult> next() {
        return watch_.run([&] { return stream_.next(); });
    }
    QueryResult finish() {
        return watch_.run([&] { return stream_.finish(); });
    }

private:
    RunOptions watched(RunOptions options) {
        options.progress = watch_.progress();
        return options;
    }

    Watch watch_;
    QueryStream stream_;
};

} // namespace

void bind_statements(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<RunOptions>(module, "RunOptions").def("__init__", init_options);
    nb::class_<QueryResult>(module, "QueryResult")
        .def_ro("columns", &QueryResult::columns, nb::rv_policy::copy)
        .def_ro("note", &QueryResult::note)
        .def_prop_ro("joins", [](const QueryResult& self) { return describe(self.joins); });
    nb::class_<Statement>(module, "Statement")
        .def_static("prepare", prepare, WithoutGil())
        .def_prop_ro("input", [](const Statement& self) { return describe(self.input_schema()); })
        .def_prop_ro("result", [](const Statement& self) { return describe(self.result_schema()); })
        .def_prop_ro("takes_input", &Statement::takes_input)
        .def_prop_ro("aggregates", &Statement::aggregates)
        .def("reads", &Statement::reads)
        .def("explain", &Statement::explain, WithoutGil())
        .def("run", run, "input"_a, "options"_a, "observer"_a.none())
        .def("run_resident", run_resident);
    nb::class_<WatchedStream>(module, "Stream")
        .def(nb::init<const Statement&, RunOptions>(), WithoutGil())
        .def("add", &WatchedStream::add)
        .def("add_resident", &WatchedStream::add_resident)
        .def("next", &WatchedStream::next)
        .def("finish", &WatchedStream::finish);
}

} // namespace texeldb::python
