#include "c/call.hpp"

using namespace texeldb;
using namespace texeldb::detail;
using namespace texeldb::detail::c;

namespace {

std::vector<texeldb_field> fields_of(const Schema& schema) {
    std::vector<texeldb_field> fields;
    for (const Field& field : schema) {
        fields.push_back(field_of(field.name, field.type));
    }
    return fields;
}

Schema schema_of(std::span<const texeldb_field> fields) {
    Schema schema;
    for (const texeldb_field& field : fields) {
        const std::string place = fmt::format("input[{}]", schema.size());
        schema.push_back({std::string(text_of(field.name, place + ".name")),
                          column_type(field.type, field.vector_length, place)});
    }
    return schema;
}

std::unique_ptr<texeldb_result> result_of(const Pack& pack, QueryResult rows) {
    return std::make_unique<texeldb_result>(
        pack, Result{.columns = std::move(rows.columns), .note = std::move(rows.note)},
        std::move(rows.joins));
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): texeldb.h names these.

struct texeldb_statement : Tagged {
    static constexpr char tag[] = "texeldb_statement";
    texeldb_statement(Database owner, std::string_view sql, const Schema& schema,
                      const std::string& input_name = "input")
        : Tagged(tag), database(std::move(owner)),
          statement(database.prepare(sql, schema, input_name)),
          input(fields_of(statement.input_schema())),
          columns(fields_of(statement.result_schema())) {
        for (const ColumnType wanted : statement.parameter_types()) {
            parameters.push_back({"", type_code(wanted.element), wanted.length, ""});
        }
    }

    Database database;
    Statement statement;
    std::vector<texeldb_field> input;
    std::vector<texeldb_field> columns;
    std::vector<texeldb_field> parameters;
    KeptTexts explanations;
};

struct texeldb_stream : Tagged {
    static constexpr char tag[] = "texeldb_stream";
    texeldb_stream(Pack source, QueryStream started)
        : Tagged(tag), pack(std::move(source)), stream(std::move(started)) {}

    Pack pack;
    QueryStream stream;
};

// NOLINTEND(readability-identifier-naming)

texeldb_status texeldb_prepare(const texeldb_database* database, const char* sql,
                               const texeldb_field* input, size_t field_count,
                               texeldb_statement** statement) {
    return create(__func__, statement, [&] {
        return std::make_unique<texeldb_statement>(object_of(database, "database").database,
                                                   text_of(sql, "sql"),
                                                   schema_of(list_of(input, field_count, "input")));
    });
}

texeldb_status texeldb_prepare_named(const texeldb_database* database, const char* sql,
                                     const char* input_name, const texeldb_field* input,
                                     size_t field_count, texeldb_statement** statement) {
    return create(__func__, statement, [&] {
        return std::make_unique<texeldb_statement>(object_of(database, "database").database,
                                                   text_of(sql, "sql"),
                                                   schema_of(list_of(input, field_count, "input")),
                                                   std::string(text_of(input_name, "input_name")));
    });
}

void texeldb_statement_free(texeldb_statement* statement) { destroy(__func__, statement); }

texeldb_status texeldb_statement_inspect(const texeldb_statement* statement,
                                         texeldb_statement_info* info) {
    return guarded(__func__, [&] {
        const texeldb_statement& self = object_of(statement, "statement");
        write_sized(info, {.struct_size = 0,
                           .input = self.input.data(),
                           .input_count = self.input.size(),
                           .columns = self.columns.data(),
                           .column_count = self.columns.size(),
                           .parameters = self.parameters.data(),
                           .parameter_count = self.parameters.size(),
                           .takes_input = self.statement.takes_input(),
                           .aggregates = self.statement.aggregates()});
    });
}

texeldb_status texeldb_statement_explain(const texeldb_statement* statement, const char** text) {
    return guarded(__func__, [&] {
        cleared(text, "text");
        const texeldb_statement& self = object_of(statement, "statement");
        *text = self.explanations.keep(self.statement.explain());
    });
}

texeldb_status texeldb_statement_run(const texeldb_statement* statement, const texeldb_array* input,
                                     size_t array_count, const texeldb_call_options* options,
                                     texeldb_result** result) {
    return create(__func__, result, [&] {
        const texeldb_statement& self = object_of(statement, "statement");
        const Pack pack = self.database.pack();
        const Call call(options, Call::Kind::statement);
        const auto run = [&]<class Array>(const BasicQueries<Array>& arrays) {
            const std::optional<DeviceResult> given = call.buffers();
            if (!given && std::is_same_v<Array, ColumnView>) {
                return result_of(pack, self.statement.run(arrays, call.run_options(pack)));
            }
            const DeviceResult start = given.value_or(DeviceResult());
            DeviceQueryResult rows{
                .columns = start.columns, .done = start.done, .fixed_columns = start.fixed_columns};
            self.statement.run_into(rows, arrays, call.run_options(pack));
            return std::make_unique<texeldb_result>(
                self.database,
                DeviceResult{.columns = rows.columns, .note = rows.note, .done = rows.done},
                rows.joins);
        };
        return ArrayReader(pack).visit(input, array_count, "input", run);
    });
}

texeldb_status texeldb_statement_run_into(const texeldb_statement* statement,
                                          const texeldb_array* input, size_t array_count,
                                          const texeldb_call_options* options,
                                          const texeldb_outputs* outputs,
                                          texeldb_result** written) {
    return create(__func__, written, [&] {
        const texeldb_statement& self = object_of(statement, "statement");
        const Pack pack = self.database.pack();
        const RunOptions how = Call(options, Call::Kind::statement).onto_host().run_options(pack);
        const WrittenRows done =
            ArrayReader(pack).visit(input, array_count, "input", [&](const auto& arrays) {
                return self.statement.run_into(view_of(outputs), arrays, how);
            });
        auto result = result_of(pack, {.joins = done.joins, .note = done.note});
        result->rows = done.rows;
        return result;
    });
}

texeldb_status texeldb_stream_open(const texeldb_statement* statement,
                                   const texeldb_call_options* options, texeldb_stream** stream) {
    return create(__func__, stream, [&] {
        const texeldb_statement& self = object_of(statement, "statement");
        const Pack pack = self.database.pack();
        const RunOptions how = Call(options, Call::Kind::statement).onto_host().run_options(pack);
        return std::make_unique<texeldb_stream>(pack, self.statement.stream(how));
    });
}

texeldb_status texeldb_stream_add(texeldb_stream* stream, const texeldb_array* input,
                                  size_t array_count, texeldb_result** result) {
    return create(__func__, result, [&] {
        texeldb_stream& self = object_of(stream, "stream");
        return ArrayReader(self.pack).visit(input, array_count, "input", [&](const auto& arrays) {
            return result_of(self.pack, self.stream.add(arrays));
        });
    });
}

texeldb_status texeldb_stream_next(texeldb_stream* stream, texeldb_result** result) {
    return create(__func__, result, [&] {
        std::optional<QueryResult> rows = object_of(stream, "stream").stream.next();
        return rows ? result_of(stream->pack, std::move(*rows)) : nullptr;
    });
}

texeldb_status texeldb_stream_finish(texeldb_stream* stream, texeldb_result** result) {
    return create(__func__, result, [&] {
        texeldb_stream& self = object_of(stream, "stream");
        return result_of(self.pack, self.stream.finish());
    });
}

void texeldb_stream_free(texeldb_stream* stream) { destroy(__func__, stream); }
