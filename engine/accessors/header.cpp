#include "accessors/header.hpp"

#include "accessors/languages.hpp"
#include "accessors/macro_shield.hpp"
#include "accessors/public_accessors.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "layout/texels.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

std::string guarded(const std::string& guard, const std::string& text) {
    return fmt::format("#ifndef {0}\n#define {0}\n\n{1}#endif\n\n", guard, text);
}

/// Only the very same text is skipped, so headers that disagree do not compile together.
std::string read_once(const std::string& text) {
    return guarded(fmt::format("TEXELDB_READ_{:016X}", hash_text(text)), text);
}

std::string accessors_of(const std::vector<TableLayout>& layouts, const LanguageTexts& language,
                         const std::string& prefix, bool fp64) {
    std::vector<Table> tables;
    std::ranges::transform(layouts, std::back_inserter(tables), &TableLayout::table);
    const std::vector<TableNames> names = name_tables(tables, language.reserved, prefix);

    // What the headers of all packs have in common.
    const std::string prelude = join(language.prelude, "\n");
    std::string shared;
    for (const std::string& part : language.prelude) {
        shared += read_once(with_reserved_words(part, prelude));
    }
    shared += read_once(with_reserved_words(kernel_file("accessors/common.cl"), prelude));

    SourceWriter out;
    out.line("BEGIN_ACCESSORS\n");
    out.once(language.storage);
    write_pack_accessors(out, layouts);
    for (std::size_t table = 0; table < layouts.size(); ++table) {
        write_public_accessors(out, layouts[table], names[table], table, fp64);
    }
    out.line("END_ACCESSORS\n");

    const std::string text =
        shared + with_prefix(with_reserved_words(out.text(), prelude), prefix, shared);
    return language.opening + (language.pushes_macros ? shielded_from_macros(text, names) : text);
}

} // namespace

Header make_header(const std::vector<TableLayout>& layouts, const std::string& storage_source,
                   bool fp64) {
    LanguageTexts opencl = texts_of(Language::opencl);
    opencl.storage = storage_source;
    std::string text = accessors_of(layouts, opencl, "", fp64);
    std::uint64_t hash = 0;
    for (const TableLayout& layout : layouts) {
        // Codes and values are part of what a specialised kernel was written against.
        hash = layout.is_portable() ? hash : hash_contents(layout.data(), hash);
    }
    std::string marker = fmt::format("{}{:016x}", marker_prefix, hash_text(text, hash));
    text += fmt::format(
        "\n// Tells bind() which header this is. When linking several units, define\n"
        "// TEXELDB_NO_MARKER in all but one.\n"
        "#ifndef TEXELDB_NO_MARKER\n__kernel void {}(__global int* texeldb_unused) {{}}\n#endif\n",
        marker);
    return {
        "// texeldb.cl: generated accessors. They fit one open database; do not edit them.\n\n" +
            guarded("TEXELDB_CL", text),
        std::move(marker)};
}

std::string make_standalone_header(const std::vector<TableLayout>& layouts, Language language,
                                   const std::string& prefix) {
    return "// Generated accessors for the bytes of `texeldb texels`; do not edit them.\n\n" +
           read_once(accessors_of(layouts, texts_of(language), prefix, true));
}

} // namespace texeldb::detail
