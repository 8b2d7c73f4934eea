#include "c/handles.hpp"

using namespace texeldb;
using namespace texeldb::detail;
using namespace texeldb::detail::c;

struct texeldb_builder : Tagged { // NOLINT(readability-identifier-naming)
    static constexpr char tag[] = "texeldb_builder";
    explicit texeldb_builder(std::string table) : Tagged(tag), builder(std::move(table)) {}

    TableBuilder builder;
};

namespace {

/// A call that fails changes nothing, so each `change` reads all its arguments first.
template <class Change>
texeldb_status change_builder(const char* function, texeldb_builder* builder,
                              const Change& change) {
    return guarded(function, [&] { change(object_of(builder, "builder").builder); });
}

std::string name_from(const char* text, std::string_view argument) {
    return std::string(text_of(text, argument));
}

Column copied_column(const char* name, const texeldb_array* array, const char* unit) {
    if (required(array, "the array").type == TEXELDB_STRING) {
        fail(ErrorKind::usage,
             "the array holds codes of some pack; give its strings as TEXELDB_TEXT");
    }
    ArrayReader reader{Pack()};
    return Column(name_from(name, "name"), reader.read<ColumnView>(*array, "the array"))
        .with_unit(or_empty(unit));
}

} // namespace

texeldb_status texeldb_builder_new(const char* table, texeldb_builder** builder) {
    return create(__func__, builder,
                  [&] { return std::make_unique<texeldb_builder>(name_from(table, "table")); });
}

void texeldb_builder_free(texeldb_builder* builder) { destroy(__func__, builder); }

texeldb_status texeldb_builder_add(texeldb_builder* builder, const char* name,
                                   const texeldb_array* values, const char* unit) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.add(copied_column(name, values, unit));
    });
}

texeldb_status texeldb_builder_axis(texeldb_builder* builder, const char* name,
                                    const texeldb_array* nodes, const char* unit) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.axis(axis_from(copied_column(name, nodes, unit)));
    });
}

texeldb_status texeldb_builder_axes(texeldb_builder* builder, const char* const* columns,
                                    size_t count) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.axes(texts_of(columns, count, "columns"));
    });
}

texeldb_status texeldb_builder_sparse(texeldb_builder* builder) {
    return change_builder(__func__, builder, [](TableBuilder& table) { table.sparse(); });
}

texeldb_status texeldb_builder_key(texeldb_builder* builder, const char* const* columns,
                                   size_t count, const char* duplicates) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        const Duplicates rule = parse_duplicates(duplicates != nullptr ? duplicates : "refuse");
        table.key(texts_of(columns, count, "columns")).duplicates(rule);
    });
}

texeldb_status texeldb_builder_range(texeldb_builder* builder, const char* low, const char* high,
                                     int32_t half_open, const char* overlap) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        const Overlap rule = parse_overlap(overlap != nullptr ? overlap : "refuse");
        table.range(name_from(low, "low"), name_from(high, "high"))
            .half_open(half_open != 0)
            .overlap(rule);
    });
}

texeldb_status texeldb_builder_cidr(texeldb_builder* builder, const char* column) {
    return change_builder(__func__, builder,
                          [&](TableBuilder& table) { table.cidr(name_from(column, "column")); });
}

texeldb_status texeldb_builder_asof(texeldb_builder* builder, const char* column,
                                    const double* tolerance) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.asof(name_from(column, "column"));
        if (tolerance != nullptr) {
            table.tolerance(*tolerance);
        }
    });
}

texeldb_status texeldb_builder_method(texeldb_builder* builder, const char* method) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.method(parse_method(text_of(method, "method")));
    });
}

texeldb_status texeldb_builder_axis_method(texeldb_builder* builder, const char* axis,
                                           const char* method) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.method(name_from(axis, "axis"), parse_method(text_of(method, "method")));
    });
}

texeldb_status texeldb_builder_precision(texeldb_builder* builder, const char* precision) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.precision(parse_precision(text_of(precision, "precision")));
    });
}

texeldb_status texeldb_builder_edge(texeldb_builder* builder, const char* axis, const char* edge,
                                    double period) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.edge(or_empty(axis), parse_edge(text_of(edge, "edge")), period);
    });
}

texeldb_status texeldb_builder_log(texeldb_builder* builder, const char* name) {
    return change_builder(__func__, builder,
                          [&](TableBuilder& table) { table.log(name_from(name, "name")); });
}

texeldb_status texeldb_builder_inverse(texeldb_builder* builder, const char* axis,
                                       const char* channel) {
    return change_builder(__func__, builder, [&](TableBuilder& table) {
        table.inverse({name_from(axis, "axis"), name_from(channel, "channel")});
    });
}

texeldb_status texeldb_builder_build(const texeldb_builder* builder, const texeldb_pack* others,
                                     texeldb_pack** pack) {
    return create(__func__, pack, [&] {
        const Pack earlier = others != nullptr ? object_of(others, "others").pack : Pack();
        return std::make_unique<texeldb_pack>(
            earlier.with({object_of(builder, "builder").builder.build()}));
    });
}
