#include "accessors/names.hpp"

#include "table/table_data.hpp"

#include <algorithm>
#include <regex>
#include <set>

namespace texeldb::detail {

bool is_reserved_word(const std::string& name) {
    static const std::regex words(
        "auto|break|case|const|continue|default|do|else|enum|extern|for|goto|if|inline|register|"
        "restrict|return|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|"
        "while|asm|typeof|true|false|global|local|constant|private|generic|kernel|read_only|"
        "write_only|read_write|uniform|pipe|complex|imaginary|vec_step|linux|unix|i386|"
        "(bool|u?char|u?short|u?int|u?long|half|float|double|quad)(2|3|4|8|16)?|"
        "(image[123]d[a-z_]*|sampler|event|size|ptrdiff|u?intptr|queue|clk_event|ndrange|reserve_"
        "id)_t|"
        "NULL|NAN|INFINITY|MAXFLOAT|HUGE_VALF?|MAX_WORK_DIM|CHAR_BIT|"
        "(S?CHAR|UCHAR|U?SHRT|U?INT|U?LONG|U?INTPTR|SIZE|PTRDIFF)_(MIN|MAX)|"
        "(FLT|DBL|HALF)_(DIG|MANT_DIG|RADIX|EPSILON|(MIN|MAX)(_10_EXP|_EXP)?)|"
        "M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_2|PI_4|1_PI|2_PI|2_SQRTPI|SQRT2|SQRT1_2)(_[FH])?|"
        "(texeldb|TEXELDB).*|(CLK?|FP|POCL|LLVM|CLANG|IMG|ATOMIC)_[A-Z].*|"
        "cl(es)?_(khr|ext|nv|amd|intel|arm|clang|APPLE|mem)_.*");
    return std::regex_match(name, words);
}

bool is_built_in_function(const std::string& name) {
    static const std::regex functions(
        "a?(cos|sin|tan)(h|pi)?|atan2(pi)?|cbrt|ceil|copysign|erfc?|exp(2|10|m1)?|fabs|fdim|floor|"
        "fma|fmax|fmin|fmod|fract|frexp|hypot|ilogb|ldexp|[lt]gamma|log(2|10|1p|b)?|mad|m(ax|in)"
        "mag|"
        "modf|nan|nextafter|pow[nr]?|remainder|remquo|rint|rootn|round|r?sqrt|sincos|trunc|abs|"
        "r?hadd|clamp|c[lt]z|max|min|rotate|upsample|popcount|m(ad|ul)24|degrees|radians|mix|"
        "(smooth)?step|sign|signbit|cross|dot|distance|length|normalize|any|all|(bit)?select|"
        "is((not)?equal|(less|greater)(equal)?|lessgreater|finite|inf|nan|normal|(un)?ordered)|"
        "v(load|store)(2|3|4|8|16)?|shuffle2?|barrier|prefetch|printf|"
        "(native|half)_(cos|divide|exp(2|10)?|log(2|10)?|powr|recip|r?sqrt|sin|tan)|"
        "atom(ic)?_(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor|init|load|store|u?int|u?long|"
        "half|float|double|(exchange|fetch|flag|compare|work_item|load|store|size|ptrdiff|u?intptr)"
        ".*)|"
        "(as|convert)_(u?char|u?short|u?int|u?long|half|float|double|size|ptrdiff).*|"
        "(get|to)_(work|global|local|private|num|group|image|enqueued|sub|max|fence|pipe|kernel|"
        "default).*|"
        "(read|write|reserve|commit)_(image|mem_fence|pipe|read|write).*|v(load|store)a?_half.*|"
        "(async_)?(work|sub)_group_.*|wait_group_events|mem_fence|memory_(order|scope).*|"
        "fast_(distance|length|normalize)|(mul|mad)_hi|(add|sub|mad)_sat|abs_diff|lgamma_r|"
        "bit_reverse|bitfield_.*|dot_(acc|4x8).*|ndrange_[123]D|kernel_(exec|enqueue.*)|"
        "(enqueue|retain|release)_(kernel|marker|event)|(intel|amd|arm)_.*");
    return std::regex_match(name, functions);
}

namespace {

using Names = std::vector<std::string>;

/// Each run of other characters becomes one underscore.
std::string spelled(const std::string& name, const std::string& prefix) {
    std::string identifier;
    bool gap = false;
    for (const char c : name.substr(0, 200)) {
        const bool fits =
            (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
        if (fits) {
            identifier.append(gap && !identifier.empty() ? "_" : "").push_back(c);
        }
        gap = !fits;
    }
    if (identifier.empty()) {
        return prefix;
    }
    return identifier[0] == '_' || identifier[0] <= '9' ? prefix + "_" + identifier : identifier;
}

class Namer {
public:
    Names name_tables(const Names& names) {
        return name_all(names, "t", [&](const std::string& table) {
            Names made;
            for (const char* suffix : {"row", "at", "at_unchecked", "find", "interpolate",
                                       "gradient", "gradient_row", "inverse", "ROWS"}) {
                made.push_back(table + "_" + suffix);
            }
            return claim(made, {});
        });
    }

    Names name_axes(const std::string& table, const Names& names) {
        return name_all(names, "a", [&](const std::string& axis) {
            return claim({table + "_" + axis + "_ORIGIN"}, {});
        });
    }

    Names name_columns(const std::string& table, const Names& names) {
        fields_ = {"found", "row"};
        return name_all(names, "c", [&](const std::string& column) {
            return claim({table + "_" + column}, {column, column + "_null", column + "_gradient"});
        });
    }

    Names name_functions(const Names& names) {
        return name_all(names, "f",
                        [&](const std::string& function) { return claim({function}, {}); });
    }

private:
    /// Names that need no change get first pick.
    template <class Claim>
    static Names name_all(const Names& names, const std::string& prefix, const Claim& try_claim) {
        Names chosen(names.size());
        for (std::size_t i = 0; i < names.size(); ++i) {
            chosen[i] =
                spelled(names[i], prefix) == names[i] && try_claim(names[i]) ? names[i] : "";
        }
        for (std::size_t i = 0; i < names.size(); ++i) {
            const std::string plain = spelled(names[i], prefix);
            const Names first_tries{plain, plain + "_"};
            for (std::size_t attempt = 0; chosen[i].empty(); ++attempt) {
                const std::string name =
                    attempt < first_tries.size()
                        ? first_tries[attempt]
                        : prefix + (attempt > 2 ? std::to_string(attempt - 1) : "") + "_" + plain;
                chosen[i] = try_claim(name) ? name : "";
            }
        }
        return chosen;
    }

    bool claim(const Names& globals, const Names& fields) {
        const auto is_taken = [&](const std::string& name) {
            return globals_.contains(name) || is_reserved_word(name) || is_built_in_function(name);
        };
        const auto is_taken_field = [&](const std::string& name) {
            const bool is_macro = name.ends_with("_ROWS") || name.ends_with("_ORIGIN");
            return fields_.contains(name) || is_reserved_word(name) ||
                   (is_macro && globals_.contains(name));
        };
        if (std::ranges::any_of(globals, is_taken) || std::ranges::any_of(fields, is_taken_field)) {
            return false;
        }
        globals_.insert(globals.begin(), globals.end());
        fields_.insert(fields.begin(), fields.end());
        return true;
    }

    std::set<std::string> globals_;
    std::set<std::string> fields_;
};

} // namespace

std::vector<TableNames> name_tables(const std::vector<Table>& tables) {
    Names given(tables.size());
    std::ranges::transform(tables, given.begin(), &Table::name);
    Namer namer;
    std::vector<TableNames> all;
    for (const std::string& table : namer.name_tables(given)) {
        all.push_back(
            {table, {}, namer.name_axes(table, tables[all.size()].data()->axis_names()), {}});
    }
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const TableData& table = *tables[i].data();
        TableNames& names = all[i];
        names.columns = namer.name_columns(names.table, table.column_names());
        for (const Inverse& inverse : table.definition.inverses) {
            names.inverses.push_back(names.table + "_" +
                                     names.axes[table.axis_index(inverse.axis)] + "_from_" +
                                     names.columns[table.column_index(inverse.channel)]);
        }
        names.inverses = namer.name_functions(names.inverses);
    }
    return all;
}

} // namespace texeldb::detail
