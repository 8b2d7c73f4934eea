#include "c/handles.hpp"

using namespace texeldb;
using namespace texeldb::detail::c;

namespace {

void tell(int32_t* place, bool keeps_kernels) {
    if (place != nullptr) {
        *place = keeps_kernels ? 1 : 0;
    }
}

} // namespace

texeldb_status texeldb_database_pack(const texeldb_database* database, texeldb_pack** pack) {
    return create(__func__, pack, [&] {
        return std::make_unique<texeldb_pack>(object_of(database, "database").database.pack());
    });
}

texeldb_status texeldb_update(const texeldb_database* database, const char* table,
                              const texeldb_pack* from, int32_t* keeps_kernels) {
    return guarded(__func__, [&] {
        const Database& open = object_of(database, "database").database;
        tell(keeps_kernels,
             open.update(object_of(from, "from").pack.table(text_of(table, "table"))));
    });
}

texeldb_status texeldb_update_columns(const texeldb_database* database, const char* table,
                                      const texeldb_array* columns, size_t array_count,
                                      int32_t* keeps_kernels) {
    return guarded(__func__, [&] {
        const Database& open = object_of(database, "database").database;
        const auto update = [&](const auto& arrays) {
            return open.update(text_of(table, "table"), arrays);
        };
        tell(keeps_kernels,
             ArrayReader(open.pack()).visit(columns, array_count, "columns", update));
    });
}
