#include "tables/option_values.hpp"

#include "common/names.hpp"
#include "text/numbers.hpp"
#include "text/times.hpp"

#include <cmath>

namespace texeldb::datasets {
namespace {

struct Age {
    double count = 0;
    std::optional<double> unit{}; ///< In microseconds.
};

Age parse_age(std::string_view text) {
    const std::size_t split = text.find_last_of("0123456789.") + 1;
    const Number count = parse_number(text.substr(0, split));
    const Age age{count.value, time_unit(trimmed(text.substr(split)))};
    if (!count || count.value < 0 || (split != text.size() && !age.unit)) {
        fail(ErrorKind::usage,
             "--tolerance needs a number from 0 up, or a duration in w, d, h, min, s, ms, us or ns "
             "such as 30d, not {}",
             excerpt(text));
    }
    return age;
}

void require(bool holds, std::string_view message) {
    if (!holds) {
        fail(ErrorKind::usage, "{}", message);
    }
}

template <class Parse>
void check_word(const std::string& option, Parse parse) {
    if (!option.empty()) {
        parse(option);
    }
}

} // namespace

EdgeOption parse_edge_option(const std::string& text) {
    const Assignment parts =
        contains(text, '=') ? parse_assignment(text, "--edge [AXIS=]RULE") : Assignment{"", text};
    const std::size_t colon = parts.value.find(':');
    EdgeOption option{parts.name, parse_edge(parts.value.substr(0, colon))};
    if (colon != std::string::npos) {
        option.period = require_number(parts.value.substr(colon + 1), "--edge wrap:PERIOD");
        if (option.edge != Edge::wrap || option.period <= 0) {
            fail(ErrorKind::usage, "--edge {}: only wrap takes a period, which is above 0", text);
        }
    }
    return option;
}

std::vector<MethodOption> parse_method_option(const std::string& text) {
    std::vector<MethodOption> methods;
    for (const std::string& item : text.empty() ? Names() : split_items(text)) {
        const auto [axis, word] = contains(item, '=')
                                      ? parse_assignment(item, "--method AXIS=METHOD")
                                      : Assignment{"", item};
        const std::string name(trimmed(axis));
        if (std::ranges::count(methods, name, &MethodOption::axis) != 0) {
            fail(ErrorKind::usage,
                 "--method {} gives {} two methods; write AXIS=METHOD for each axis that differs",
                 text, name.empty() ? "the grid" : "'" + name + "'");
        }
        methods.push_back({name, parse_method(trimmed(word))});
    }
    return methods;
}

Inverse parse_inverse(const std::string& text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos) {
        fail(ErrorKind::usage, "{} does not fit --inverse AXIS:CHANNEL", excerpt(text));
    }
    return {text.substr(0, colon), text.substr(colon + 1)};
}

double tolerance_for(const Column& times, const std::string& option) {
    const Age age = parse_age(option);
    const Type type = times.type().element;
    if (age.unit && !is_time(type)) {
        fail(ErrorKind::usage, "--tolerance {}: '{}' holds {}, so give a plain number", option,
             times.name(), to_string(type));
    }
    if (!age.unit && is_timestamp(type) && age.count != 0) {
        fail(ErrorKind::usage,
             "--tolerance {0}: '{1}' holds timestamps, so give a unit, as in {0}s", option,
             times.name());
    }
    if (!age.unit) {
        return age.count;
    }
    const double nanoseconds = std::round(age.count * std::round(*age.unit * 1000));
    return nanoseconds / static_cast<double>(tick_nanoseconds(type));
}

Names addressing_columns(const ReadOptions& options) {
    Names names = options.key;
    names.insert(names.end(), options.range.begin(), options.range.end());
    names.insert(names.end(), options.cidr.empty() ? 0 : 1, options.cidr);
    names.insert(names.end(), options.asof.empty() ? 0 : 1, options.asof);
    names.insert(names.end(), options.axes.begin(), options.axes.end());
    return names;
}

void check_options(const ReadOptions& options) {
    const bool has_range = !options.range.empty();
    const bool has_asof = !options.asof.empty();
    const std::array kinds{has_range,
                           !options.cidr.empty(),
                           has_asof,
                           !options.axes.empty(),
                           !options.axis.empty(),
                           options.matrix};
    require(std::ranges::count(kinds, true) <= 1,
            "give at most one of --range, --cidr, --asof, --axes, --axis and --matrix");
    require(!has_range || options.range.size() == 2, "--range needs two columns: LO,HI");
    require(has_range || (!options.half_open && options.overlap.empty()),
            "--half-open and --overlap need --range");
    require(!options.sparse || !options.axes.empty(), "--sparse needs --axes");
    require(has_asof || options.tolerance.empty(), "--tolerance needs --asof");
    require(has_asof || !options.key.empty() || !options.cidr.empty() ||
                options.overlap == "narrowest" || options.duplicates.empty(),
            "--duplicates needs --key, --cidr or --asof");
    check_word(options.tolerance, parse_age);
    check_word(options.duplicates, parse_duplicates);
    check_word(options.overlap, parse_overlap);
    check_word(options.method, parse_method_option);
    check_word(options.precision, parse_precision);
    std::ranges::for_each(options.edge, parse_edge_option);
    std::ranges::for_each(options.inverse, parse_inverse);
    for (const std::string& text : options.type) {
        const std::string type = parse_assignment(text, "--type COL=TYPE").value;
        (void)parse_type(type == "hex" ? "int64" : type);
    }
}

} // namespace texeldb::datasets
