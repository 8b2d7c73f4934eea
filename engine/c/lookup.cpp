#include "c/call.hpp"

using namespace texeldb;
using namespace texeldb::detail;
using namespace texeldb::detail::c;

namespace {

/// Calls `action(table, queries, options)` with a caller's arguments in their C++ form.
template <class Action>
auto with_queries(const texeldb_database* database, const char* table, const texeldb_array* queries,
                  std::size_t count, const Call& call, const Action& action) {
    const Database& open = object_of(database, "database").database;
    const OpenTable found = open.table(text_of(table, "table"));
    return ArrayReader(open.pack()).visit(queries, count, "queries", [&](const auto& arrays) {
        return action(found, arrays, call.lookup_options());
    });
}

/// The same for bags.
template <class Action>
auto with_bags(const texeldb_database* database, const char* table, const texeldb_bags* sized,
               const Call& call, const Action& action) {
    const Database& open = object_of(database, "database").database;
    const OpenTable found = open.table(text_of(table, "table"));
    const texeldb_bags given = read_sized(&required(sized, "bags"), "bags");
    ArrayReader reader(open.pack());
    const auto with_ids = [&]<class Array>(const BasicQueries<Array>& ids) {
        const auto read = [&](const texeldb_array* array, std::string_view name) {
            return array != nullptr ? std::optional(reader.read<Array>(*array, name))
                                    : std::nullopt;
        };
        const BasicBags<Array> bags{ids, given.length, read(given.offsets, "bags->offsets"),
                                    read(given.weights, "bags->weights")};
        return action(found, bags, call.bag_options(given.reduction));
    };
    return reader.visit(given.ids, given.array_count, "bags->ids", with_ids);
}

} // namespace

texeldb_status texeldb_lookup(const texeldb_database* database, const char* table,
                              const texeldb_array* queries, size_t array_count,
                              const texeldb_call_options* options, texeldb_result** result) {
    return create(__func__, result, [&] {
        const Call call(options, Call::Kind::lookup);
        const auto answer = [&](const OpenTable& open, const auto& asked, const auto& how) {
            if (std::optional<DeviceResult> answers = call.buffers()) {
                open.lookup_into(*answers, asked, how);
                return std::make_unique<texeldb_result>(database->database, std::move(*answers));
            }
            return std::make_unique<texeldb_result>(database->database, open.lookup(asked, how));
        };
        return with_queries(database, table, queries, array_count, call, answer);
    });
}

texeldb_status texeldb_lookup_into(const texeldb_database* database, const char* table,
                                   const texeldb_array* queries, size_t array_count,
                                   const texeldb_call_options* options,
                                   const texeldb_outputs* outputs) {
    return guarded(__func__, [&] {
        with_queries(database, table, queries, array_count,
                     Call(options, Call::Kind::lookup).onto_host(),
                     [&](const OpenTable& open, const auto& asked, const auto& how) {
                         open.lookup_into(view_of(outputs), asked, how);
                     });
    });
}

texeldb_status texeldb_reduce(const texeldb_database* database, const char* table,
                              const texeldb_bags* bags, const texeldb_call_options* options,
                              texeldb_result** result) {
    return create(__func__, result, [&] {
        const Call call(options, Call::Kind::bags);
        const auto answer = [&](const OpenTable& open, const auto& asked, const auto& how) {
            if (std::optional<DeviceResult> answers = call.buffers()) {
                open.reduce_into(*answers, asked, how);
                return std::make_unique<texeldb_result>(database->database, std::move(*answers));
            }
            return std::make_unique<texeldb_result>(database->database, open.reduce(asked, how));
        };
        return with_bags(database, table, bags, call, answer);
    });
}

texeldb_status texeldb_reduce_into(const texeldb_database* database, const char* table,
                                   const texeldb_bags* bags, const texeldb_call_options* options,
                                   const texeldb_outputs* outputs) {
    return guarded(__func__, [&] {
        with_bags(database, table, bags, Call(options, Call::Kind::bags).onto_host(),
                  [&](const OpenTable& open, const auto& asked, const auto& how) {
                      open.reduce_into(view_of(outputs), asked, how);
                  });
    });
}
