#include "c/call.hpp"

using namespace texeldb;
using namespace texeldb::detail;
using namespace texeldb::detail::c;

namespace {

OpenTable table_of(const texeldb_database* database, const char* table) {
    return object_of(database, "database").database.table(text_of(table, "table"));
}

/// Queries of the same types, but none. Answering them tells what columns a result has.
Queries none_like(const DeviceQueries& queries) {
    Queries none;
    for (const DeviceColumn& column : queries.columns) {
        none.columns.emplace_back(column.type, nullptr, 0);
    }
    return none;
}

template <class CallOptions>
CallOptions at_once(CallOptions options) {
    options.wait_for.clear();
    options.progress = {};
    return options;
}

DeviceResult lookup_on_device(const OpenTable& table, const DeviceQueries& queries,
                              const Call& call) {
    const LookupOptions options = call.lookup_options();
    DeviceResult answers = call.buffers(
        [&] { return table.lookup(none_like(queries), at_once(options)).columns.size(); });
    table.lookup_into(answers, queries, options);
    return answers;
}

DeviceResult reduce_on_device(const OpenTable& table, const DeviceBags& bags,
                              const BagOptions& options, const Call& call) {
    DeviceResult answers = call.buffers([&] {
        return table.reduce(Bags{.ids = none_like(bags.ids), .length = 1}, at_once(options))
            .columns.size();
    });
    table.reduce_into(answers, bags, options);
    return answers;
}

std::unique_ptr<texeldb_result> result_of(const Database& database, DeviceResult answers) {
    return std::make_unique<texeldb_result>(texeldb_result::Resident{database, std::move(answers)});
}

template <class Arrays>
BasicBags<typename Arrays::Array> read_bags(Arrays& read, const texeldb_bags& given,
                                            const Pack& pack) {
    BasicBags<typename Arrays::Array> bags{
        .ids = read_all(read, {given.ids, given.array_count}, pack, "bags->ids"),
        .length = given.length};
    if (given.offsets != nullptr) {
        bags.offsets = read(*given.offsets, "bags->offsets");
    }
    if (given.weights != nullptr) {
        bags.weights = read(*given.weights, "bags->weights");
    }
    return bags;
}

OutputView view_of(const texeldb_output& output, std::string_view name) {
    if (output.type == TEXELDB_TEXT) {
        fail(ErrorKind::usage, "`{}` is text, but answers are TEXELDB_STRING codes", name);
    }
    const ColumnType type = column_type(output.type, output.vector_length, name);
    check_memory(output.values, output.rows, type, name);
    return {type, output.values, output.rows, output.nulls};
}

ResultView view_of(const texeldb_outputs& outputs) {
    ResultView view;
    for (const texeldb_output& output :
         list_of(outputs.columns, outputs.column_count, "outputs->columns")) {
        view.columns.push_back(
            view_of(output, fmt::format("outputs->columns[{}]", view.columns.size())));
    }
    check_memory(outputs.missing, outputs.rows, Type::boolean, "outputs->missing");
    view.missing = {outputs.missing, outputs.rows};
    if (outputs.row_numbers != nullptr) {
        check_memory(outputs.row_numbers, outputs.rows, Type::uint32, "outputs->row_numbers");
        view.rows = {outputs.row_numbers, outputs.rows};
    }
    return view;
}

} // namespace

texeldb_status texeldb_lookup(const texeldb_database* database, const char* table,
                              const texeldb_array* queries, size_t array_count,
                              const texeldb_call_options* options, texeldb_result** result) {
    return create(__func__, result, [&] {
        const OpenTable open = table_of(database, table);
        const auto arrays = list_of(queries, array_count, "queries");
        const Call call(options, Call::Kind::lookup, any_resident(arrays));
        const Pack& pack = database->database.pack();
        if (any_resident(arrays)) {
            ResidentArrays read;
            return result_of(database->database,
                             lookup_on_device(open, read_all(read, arrays, pack, "queries"), call));
        }
        HostArrays read;
        return std::make_unique<texeldb_result>(
            pack, open.lookup(read_all(read, arrays, pack, "queries"), call.lookup_options()));
    });
}

texeldb_status texeldb_lookup_into(const texeldb_database* database, const char* table,
                                   const texeldb_array* queries, size_t array_count,
                                   const texeldb_call_options* options,
                                   const texeldb_outputs* outputs) {
    return guarded(__func__, [&] {
        const OpenTable open = table_of(database, table);
        const auto arrays = list_of(queries, array_count, "queries");
        require_pointer(outputs, "outputs");
        HostArrays read;
        const ResultView answers = view_of(read_sized(outputs, "outputs"));
        const Queries asked = read_all(read, arrays, database->database.pack(), "queries");
        open.lookup_into(answers, asked, Call(options, Call::Kind::lookup, false).lookup_options());
    });
}

texeldb_status texeldb_reduce(const texeldb_database* database, const char* table,
                              const texeldb_bags* bags, const texeldb_call_options* options,
                              texeldb_result** result) {
    return create(__func__, result, [&] {
        const OpenTable open = table_of(database, table);
        require_pointer(bags, "bags");
        const texeldb_bags given = read_sized(bags, "bags");
        const bool resident = any_resident(list_of(given.ids, given.array_count, "bags->ids"));
        const Call call(options, Call::Kind::bags, resident);
        const BagOptions bag_options = call.bag_options(given.reduction);
        const Pack& pack = database->database.pack();
        if (resident) {
            ResidentArrays read;
            return result_of(
                database->database,
                reduce_on_device(open, read_bags(read, given, pack), bag_options, call));
        }
        HostArrays read;
        return std::make_unique<texeldb_result>(
            pack, open.reduce(read_bags(read, given, pack), bag_options));
    });
}
