#include "accessors/header.hpp"

#include "accessors/macro_shield.hpp"
#include "accessors/public_accessors.hpp"
#include "base/hash.hpp"
#include "layout/texels.hpp"

#include <algorithm>

namespace texeldb::detail {

Header make_header(const std::vector<TableLayout>& layouts, const std::string& storage_source,
                   bool fp64, std::string_view prelude) {
    std::vector<Table> tables;
    std::ranges::transform(layouts, std::back_inserter(tables), &TableLayout::table);
    const std::vector<TableNames> names = name_tables(tables);

    SourceWriter out;
    out.include(prelude);
    out.include("accessors/common.cl");
    out.once(storage_source);
    write_pack_accessors(out, layouts);
    std::uint64_t hash = 0;
    for (std::size_t table = 0; table < layouts.size(); ++table) {
        write_public_accessors(out, layouts[table], names[table], table, fp64);
        // Codes and values are part of what a specialised kernel was written against.
        hash = layouts[table].is_portable() ? hash : hash_contents(layouts[table].data(), hash);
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
