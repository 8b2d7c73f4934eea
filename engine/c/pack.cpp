#include "c/handles.hpp"

using namespace texeldb;
using namespace texeldb::detail;
using namespace texeldb::detail::c;

static_assert(static_cast<int>(TableKind::grid) == TEXELDB_TABLE_GRID);
static_assert(Dictionary::absent == TEXELDB_ABSENT);

TableFields::TableFields(const Table& table) : parameter_list(table.parameters()) {
    for (const Parameter& parameter : parameter_list) {
        parameters.push_back(field_of(parameter.name, parameter.type));
    }
    for (const Column& column : table.columns()) {
        columns.push_back(field_of(column.name(), column.type(), column.unit().c_str()));
        column_values.push_back(array_of(column));
    }
    for (const Axis& axis : table.definition().axes) {
        axes.push_back({axis.name.c_str(), axis.unit.c_str(), axis.nodes.data(), axis.nodes.size(),
                        table.origin(axes.size())});
    }
}

texeldb_pack::texeldb_pack(Pack opened) : Tagged(tag), pack(std::move(opened)) {
    tables.reserve(pack.tables().size());
    for (const Table& table : pack.tables()) {
        table_names.push_back(table.name().c_str());
        remember_codes(tables.emplace_back(table).column_values, pack, known_codes);
    }
}

texeldb_status texeldb_pack_open(const char* path, texeldb_pack** pack) {
    return create(__func__, pack, [&] {
        return std::make_unique<texeldb_pack>(Pack::open(path_of(path, "path")));
    });
}

texeldb_status texeldb_pack_from_bytes(const void* bytes, size_t size, texeldb_pack** pack) {
    return create(__func__, pack, [&] {
        require_pointer(bytes, "bytes");
        check_memory(bytes, size, Type::uint8, "bytes");
        return std::make_unique<texeldb_pack>(
            Pack::from_bytes({static_cast<const std::byte*>(bytes), size}));
    });
}

texeldb_status texeldb_pack_save(const texeldb_pack* pack, const char* path) {
    return guarded(__func__, [&] { object_of(pack, "pack").pack.save(path_of(path, "path")); });
}

void texeldb_pack_free(texeldb_pack* pack) { destroy(__func__, pack); }

texeldb_status texeldb_pack_inspect(const texeldb_pack* pack, texeldb_pack_info* info) {
    return guarded(__func__, [&] {
        const texeldb_pack& self = object_of(pack, "pack");
        const PackFile file = self.pack.file().value_or(PackFile());
        write_sized(info, {.struct_size = 0,
                           .table_names = self.table_names.data(),
                           .table_count = self.table_names.size(),
                           .string_count = self.pack.dictionary().size(),
                           .format_version = file.format_version,
                           .bytes = file.bytes,
                           .checksum = file.checksum});
    });
}

texeldb_status texeldb_table_inspect(const texeldb_pack* pack, const char* table,
                                     texeldb_table_info* info) {
    return guarded(__func__, [&] {
        const texeldb_pack& self = object_of(pack, "pack");
        const Table& found = self.pack.table(text_of(table, "table"));
        const TableFields& fields = self.tables.at(&found - self.pack.tables().data());
        write_sized(info, {.struct_size = 0,
                           .kind = static_cast<texeldb_table_kind>(found.kind()),
                           .rows = found.rows(),
                           .columns = fields.columns.data(),
                           .column_values = fields.column_values.data(),
                           .column_count = fields.columns.size(),
                           .parameters = fields.parameters.data(),
                           .parameter_count = fields.parameters.size(),
                           .axes = fields.axes.data(),
                           .axis_count = fields.axes.size()});
    });
}

texeldb_status texeldb_pack_encode(const texeldb_pack* pack, const char* const* strings,
                                   size_t count, uint32_t* codes) {
    return guarded(__func__, [&] {
        const texeldb_pack& self = object_of(pack, "pack");
        ArrayReader reader(self.pack);
        const auto texts = reader.read<ColumnView>(
            texeldb_host_array(TEXELDB_TEXT, static_cast<const void*>(strings), count), "strings");
        check_memory(codes, count, Type::uint32, "codes");
        const Column encoded = self.pack.encode(texts);
        const std::span<const std::uint32_t> found = encoded.values<std::uint32_t>();
        for (std::size_t row = 0; row < count; ++row) {
            codes[row] = texts.is_null(row) ? Dictionary::absent : found[row];
        }
        remember_encoded({codes, count}, self.pack);
    });
}

texeldb_status texeldb_pack_decode(const texeldb_pack* pack, uint32_t code, const char** text,
                                   size_t* length) {
    return guarded(__func__, [&] {
        cleared(text, "text");
        cleared(length, "length");
        const Dictionary& dictionary = object_of(pack, "pack").pack.dictionary();
        if (code >= dictionary.size()) {
            fail(ErrorKind::data, "{} is not a code of this pack, which has {} strings", code,
                 dictionary.size());
        }
        const std::string_view found = dictionary[code];
        *text = found.data(); // NOLINT(bugprone-suspicious-stringview-data-usage)
        *length = found.size();
    });
}
