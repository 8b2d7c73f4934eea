#include "table/table_data.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// Keys first, so that their codes are dense.
std::vector<Column*> columns_to_recode(TableData& table, const Dictionary& target) {
    std::vector<Column*> columns;
    const auto take = [&](Column& column) {
        if (column.type() == Type::string && column.dictionary().get() != &target &&
            std::ranges::count(columns, &column) == 0) {
            columns.push_back(&column);
        }
    };
    for (const std::string& key : table.definition.key) {
        take(table.columns[table.column_index(key)]);
    }
    std::ranges::for_each(table.columns, take);
    return columns;
}

/// The codes of `old` that the columns use, in the order in which they first appear.
std::vector<std::uint32_t> codes_in_use(std::span<Column* const> columns, const Dictionary& old) {
    std::vector<std::uint32_t> used;
    std::vector<bool> seen(old.size());
    for (const Column* column : columns) {
        const auto codes = column->values<std::uint32_t>();
        for (std::size_t row = 0; row < codes.size(); ++row) {
            if (!column->is_null(row) && !seen[codes[row]]) {
                seen[codes[row]] = true;
                used.push_back(codes[row]);
            }
        }
    }
    return used;
}

/// Adds the strings in use to `target`, and returns the new code for each old one.
std::vector<std::uint32_t> adopt(const Dictionary& old, std::span<const std::uint32_t> used,
                                 Dictionary& target) {
    if (target.size() == 0 && used.size() == old.size() && std::ranges::is_sorted(used)) {
        target = old;
        return {used.begin(), used.end()};
    }
    constexpr std::size_t block = 1024;
    std::vector<std::uint32_t> new_code(old.size());
    std::vector<std::string_view> texts;
    for (; !used.empty(); used = used.subspan(texts.size())) {
        texts.resize(std::min(block, used.size()));
        std::ranges::transform(used.first(texts.size()), texts.begin(),
                               [&](std::uint32_t code) { return old[code]; });
        const std::vector<std::uint32_t> codes = target.add_all(texts);
        for (std::size_t i = 0; i < codes.size(); ++i) {
            new_code[used[i]] = codes[i];
        }
    }
    return new_code;
}

Column recoded(const Column& column, std::span<const std::uint32_t> new_code,
               const std::shared_ptr<Dictionary>& dictionary) {
    std::vector<std::uint32_t> codes(column.size());
    const auto old_codes = column.values<std::uint32_t>();
    for (std::size_t row = 0; row < codes.size(); ++row) {
        codes[row] = column.is_null(row) ? 0 : new_code[old_codes[row]];
    }
    return with_values(column, Type::string, SharedBytes::of(std::move(codes)), dictionary);
}

} // namespace

void recode_strings(TableData& table, const std::shared_ptr<Dictionary>& dictionary) {
    const std::vector<Column*> columns = columns_to_recode(table, *dictionary);
    for (auto first = columns.begin(); first != columns.end();) {
        const std::shared_ptr<const Dictionary> old = (*first)->dictionary();
        const auto has_another = [&](const Column* each) { return each->dictionary() != old; };
        const std::span sharing(first, std::find_if(first, columns.end(), has_another));
        const auto new_code = adopt(*old, codes_in_use(sharing, *old), *dictionary);
        for (Column* column : sharing) {
            *column = recoded(*column, new_code, dictionary);
        }
        first += std::ssize(sharing);
    }
}

} // namespace texeldb::detail
