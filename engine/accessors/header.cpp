#include "accessors/header.hpp"

#include "accessors/macro_shield.hpp"
#include "accessors/public_accessors.hpp"
#include "base/hash.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// Codes and values are part of what a kernel was written against, even where offsets agree.
std::uint64_t hash_contents(const TableData& table, std::uint64_t hash) {
    for (const Column& column : table.columns) {
        hash = hash_bytes(std::as_bytes(column.nulls()), hash_bytes(column.bytes(), hash));
        hash = column.dictionary() ? hash_text(column.dictionary()->text(), hash) : hash;
    }
    for (const Axis& axis : table.definition.axes) {
        hash = hash_bytes(std::as_bytes(std::span(axis.nodes)), hash);
    }
    return hash;
}

} // namespace

Header make_header(const std::vector<TableLayout>& layouts, const std::string& storage_source,
                   bool fp64, std::string_view prelude) {
    std::vector<Table> tables;
    std::ranges::transform(layouts, std::back_inserter(tables), &TableLayout::table);
    const std::vector<TableNames> names = name_tables(tables);

    SourceWriter out;
    out.include(prelude);
    out.include("accessors/common.cl");
    out.once(storage_source);
    std::uint64_t hash = 0;
    for (std::size_t table = 0; table < layouts.size(); ++table) {
        write_public_accessors(out, layouts[table], names[table], table, fp64);
        hash = hash_contents(layouts[table].data(), hash);
    }
    std::string marker = fmt::format("{}{:016x}", marker_prefix, hash_text(out.text(), hash));
    out.line("// Tells bind() which header this is. When linking several units, define");
    out.line("// TEXELDB_NO_MARKER in all but one.");
    out.line("#ifndef TEXELDB_NO_MARKER\nKERNEL void {}(GLOBAL i32* unused) {{}}\n#endif\n",
             marker);
    return {"// texeldb.cl: generated accessors. They fit one open database; do not edit them.\n\n"
            "#ifndef TEXELDB_CL\n#define TEXELDB_CL\n\n" +
                shielded_from_macros(with_reserved_words(out.text(), kernel_file(prelude)), names) +
                "#endif\n",
            std::move(marker)};
}

} // namespace texeldb::detail
