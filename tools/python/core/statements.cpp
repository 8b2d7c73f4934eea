#include "core.hpp"

#include <texeldb/datasets.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/tuple.h>

namespace texeldb::python {
namespace {

/// A name, a type, and whether the statement may choose another type.
using Fields = std::vector<std::tuple<std::string, std::string, bool>>;

Statement prepare(const Database& database, const std::string& sql, const Fields& fields,
                  const std::string& input_name) {
    Schema schema;
    for (const auto& [name, type, untyped] : fields) {
        schema.push_back({.name = name, .type = parse_type(type), .untyped = untyped});
    }
    return database.prepare(sql, schema, input_name);
}

nb::list describe(const Schema& schema) {
    nb::list fields;
    for (const Field& field : schema) {
        fields.append(nb::make_tuple(field.name, to_string(field.type)));
    }
    return fields;
}

std::vector<std::optional<std::size_t>> sources_of(const Statement& statement) {
    std::vector<std::optional<std::size_t>> sources;
    for (std::size_t column = 0; column < statement.result_schema().size(); ++column) {
        sources.push_back(statement.source_of(column));
    }
    return sources;
}

/// The statement for a file's own types, all the file's batches, and the reader's notes.
nb::tuple read_input(const std::filesystem::path& file, const Database& database,
                     const std::string& sql, const std::string& input_name) {
    std::vector<std::vector<Column>> batches;
    Watch watch;
    const datasets::BatchReader finished = watch.run([&] {
        datasets::BatchReader reader(
            file, database, sql,
            {.progress = [&](std::string_view, double) { watch.throw_if_stopped(); },
             .input_name = input_name});
        while (std::optional<std::vector<Column>> batch = reader.next()) {
            watch.throw_if_stopped();
            batches.push_back(std::move(*batch));
        }
        return reader;
    });
    return nb::make_tuple(Statement(finished.statement()), std::move(batches),
                          lenient_texts(finished.notes()));
}

void init_options(RunOptions* self, const Arrays& parameters, bool count_misses, bool strict,
                  const std::vector<std::uintptr_t>& wait_for, const CudaOptions& cuda) {
    RunOptions options{.count_misses = count_misses,
                       .wait_for = events_at(wait_for),
                       .strict = strict,
                       .cuda = cuda};
    std::ranges::transform(views_of(parameters), std::back_inserter(options.parameters), to_value);
    new (self) RunOptions(std::move(options));
}

nb::list describe(const std::vector<JoinCount>& joins) {
    nb::list counts;
    for (const JoinCount& join : joins) {
        counts.append(nb::make_tuple(join.name, join.rows, join.misses));
    }
    return counts;
}

QueryResult run(const Statement& statement, const Arrays& input, const RunOptions& options,
                nb::handle observer) {
    return watched(input, options, observer, [&](const auto& rows, const RunOptions& with) {
        return statement.run(rows, with);
    });
}

nb::tuple run_into(const Statement& statement, const ResultView& out, const CallArrays& input,
                   const RunOptions& options, nb::handle observer) {
    const WrittenRows written =
        watched(input, options, observer, [&](const auto& rows, const RunOptions& with) {
            return statement.run_into(out, rows, with);
        });
    return nb::make_tuple(written.rows, written.note, describe(written.joins));
}

nb::tuple run_resident(const Statement& statement, const DeviceResult& reused,
                       const CallArrays& input, const RunOptions& options, nb::handle observer) {
    const DeviceQueryResult written =
        watched(input, options, observer, [&](const auto& rows, const RunOptions& with) {
            DeviceQueryResult result{.columns = reused.columns, .done = reused.done};
            statement.run_into(result, rows, with);
            return result;
        });
    return nb::make_tuple(
        DeviceResult{.columns = written.columns, .note = written.note, .done = written.done},
        describe(written.joins));
}

/// A stream with the watch that it reports to.
class WatchedStream {
public:
    WatchedStream(const Statement& statement, RunOptions options)
        : stream_(statement.stream(reporting(std::move(options)))) {}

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
    RunOptions reporting(RunOptions options) {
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
        .def_prop_ro("combines_rows", &Statement::combines_rows)
        .def_prop_ro("aggregates", &Statement::aggregates)
        .def_prop_ro("drops_rows", &Statement::drops_rows)
        .def_prop_ro("sources", sources_of)
        .def("reads", &Statement::reads)
        .def("computes_with", &Statement::computes_with)
        .def("with_row_ids", &Statement::with_row_ids, WithoutGil())
        .def("explain", &Statement::explain, WithoutGil())
        .def("run", run, "input"_a, "options"_a, "observer"_a.none())
        .def("run_into", run_into, "out"_a, "input"_a, "options"_a, "observer"_a.none())
        .def("run_resident", run_resident, "reused"_a, "input"_a, "options"_a, "observer"_a.none());
    module.def("read_input", read_input);
    nb::class_<WatchedStream>(module, "Stream")
        .def(nb::init<const Statement&, RunOptions>(), WithoutGil())
        .def("add", &WatchedStream::add)
        .def("add_resident", &WatchedStream::add_resident)
        .def("next", &WatchedStream::next)
        .def("finish", &WatchedStream::finish);
}

} // namespace texeldb::python
