#include "languages/trial.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace texeldb::test {
namespace {

/// Integers are extended by their sign, as `u64(x)` extends them.
std::uint64_t bits_at(const Column& column, std::size_t row, std::size_t element = 0) {
    const Type type = column.type().element;
    std::uint64_t bits = 0;
    if (is_128_bit(type)) { // Its elements are its halves.
        for (const std::byte byte : column.bytes().subspan(16 * row + 8 * element, 8)) {
            bits = bits << 8 | std::to_integer<std::uint64_t>(byte);
        }
        return bits;
    }
    std::memcpy(&bits, &column.bytes()[row * column.type().bytes() + element * size_of(type)],
                size_of(type));
    const std::size_t unused = is_signed(type) || is_time(type) ? 64 - 8 * size_of(type) : 0;
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
}

double real_from(std::uint64_t bits, Type type) {
    return type == Type::float32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                 : std::bit_cast<double>(bits);
}

Column repeated(const Column& column) {
    std::vector<std::byte> bytes(Trial::items * column.type().bytes());
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] = column.bytes()[i % column.bytes().size()];
    }
    return {column.name(), column.type(), SharedBytes::of(std::move(bytes)), column.dictionary()};
}

/// What follows a field's name to give one of its elements.
std::string element_of(ColumnType type, std::size_t element) {
    if (!type.is_vector()) {
        return !is_128_bit(type.element) ? "" : element == 0 ? ".high" : ".low";
    }
    const bool is_bits = type.element == Type::float16 || type.element == Type::float64;
    if (!is_bits && type.length <= 4) {
        return {'.', "xyzw"[element]};
    }
    return !is_bits && (type.length == 8 || type.length == 16)
               ? fmt::format(".LONG_PART({0}, s{0:x})", element)
               : fmt::format(".s[{}]", element);
}

std::size_t elements_in(ColumnType type) { return is_128_bit(type.element) ? 2 : type.length; }

bool is_f64(const Table& grid) { return grid.definition().precision == Precision::f64; }

} // namespace

Trial::Trial(Pack pack) : pack_(std::move(pack)), host_(pack_, {.device = "host"}) {}

Result Trial::ask(const std::string& table, const std::vector<Column>& queries,
                  const LookupOptions& options) const {
    std::vector<Column> columns;
    std::ranges::transform(queries, std::back_inserter(columns), repeated);
    return host_.table(table).lookup(std::vector<ColumnView>(columns.begin(), columns.end()),
                                     options);
}

std::string Trial::arguments(const Table& table, const std::vector<Column>& queries) {
    std::string text = "db";
    for (const Column& query : queries) {
        const Type type = query.type().element;
        const char* form = "texeldb_i64({})";
        if (type == Type::float64) {
            form = table.kind() == TableKind::grid ? "AS_DOUBLE({})" : "texeldb_f64_from_bits({})";
        } else if (type == Type::float32) {
            form = "AS_FLOAT(texeldb_u32({}))";
        } else if (type == Type::string || type == Type::uint64) {
            form = type == Type::string ? "texeldb_u32({})" : "{}";
        }
        const auto get = [&](std::size_t after) {
            return fmt::format("GET({})", input_.size() / items + after);
        };
        text +=
            ", " + fmt::format(fmt::runtime(is_128_bit(type) ? "texeldb_u128_of({}, {})" : form),
                               get(0), get(1));
        for (std::size_t i = 0; i < items * elements_in(query.type()); ++i) {
            const std::size_t row = i % items % query.size();
            input_.push_back(type == Type::string ? pack_.dictionary().find(query.format(row))
                                                  : bits_at(query, row, i / items));
        }
    }
    return text;
}

void Trial::open(const std::string& type, const std::string& call) {
    call_ = call;
    code_ += fmt::format("{{\nconst {} r = {};\n", type, call);
}

void Trial::expect(const std::string& expression, Expected expected) {
    code_ += fmt::format("PUT({}, {});\n", expected_.size(), expression);
    expected.label = expression + " of " + call_;
    expected_.push_back(std::move(expected));
}

void Trial::expect_flag(const std::string& expression,
                        const std::function<bool(std::size_t)>& flag) {
    Words flags(items);
    for (std::size_t item = 0; item < items; ++item) {
        flags[item] = flag(item) ? 1 : 0;
    }
    expect(expression, {"", flags});
}

void Trial::expect_column(const std::string& expression, const Column& column, double tolerance) {
    const Type type = column.type().element;
    const char* form = is_float(type) ? "{}.bits" : "{}";
    if (type == Type::float32 || tolerance != 0) {
        form = type == Type::float32 ? "texeldb_as_u32({})" : "texeldb_as_u64({})";
    }
    for (std::size_t element = 0; element < elements_in(column.type()); ++element) {
        Expected expected{"", Words(items), tolerance != 0 ? type : Type::uint64};
        for (std::size_t item = 0; item < items; ++item) {
            expected.bits[item] = column.is_null(item) ? 0 : bits_at(column, item, element);
            if (tolerance != 0) {
                expected.tolerance = std::max(
                    expected.tolerance, tolerance * std::abs(real_from(expected.bits[item], type)));
            }
        }
        expect(fmt::format(fmt::runtime(form), expression + element_of(column.type(), element)),
               std::move(expected));
    }
}

/// One that needs a missing value is null on the host, and NaN in a kernel.
void Trial::expect_slope(const std::string& expression, const Column& value, const Column& slope,
                         double tolerance) {
    expect_column(expression, slope, tolerance);
    for (std::size_t item = 0; item < items; ++item) {
        if (slope.is_null(item) && !value.is_null(item)) {
            expected_.back().bits[item] = ~std::uint64_t{0};
        }
    }
}

void Trial::expect_row(const Result& result) {
    EXPECT_LT(result.miss_count(), items) << call_ << " finds nothing";
    expect_flag("r.found", [&](std::size_t item) { return result.found(item); });
    expect_column("r.row", *result.rows);
    for (const Column& column : result.columns) {
        expect_flag("r." + column.name() + "_null",
                    [&](std::size_t item) { return column.is_null(item); });
        expect_column("r." + column.name(), column);
    }
}

void Trial::read(const std::string& table) {
    const Table& rows = pack_.table(table);
    Longs numbers = counting(-1, std::min(rows.rows() + 2, items - 1));
    numbers.push_back(std::int64_t{1} << 32);
    const std::vector<Column> queries{{"row", numbers}};
    const Result result = ask(table, queries, {.row_numbers = true, .by_row = true});
    const std::string given = arguments(rows, queries);
    open(table + "_row", fmt::format("{}_at({})", table, given));
    expect_row(result);
    const Column& last = result.columns.back();
    expect_column(fmt::format("{}_{}({})", table, last.name(), given), last);
    expect_column(fmt::format("(r.found ? {}_at_unchecked(db, r.row).row : 0u)", table),
                  *result.rows);
    expect(table + "_row_count(db)", {"", Words(items, rows.rows())});
    expect(table + "_ROWS", {"", Words(items, rows.rows())});
    code_ += "}\n";
}

void Trial::find(const std::string& table, const std::vector<Column>& queries) {
    open(table + "_row", fmt::format("{}_find({})", table, arguments(pack_.table(table), queries)));
    expect_row(ask(table, queries, {.row_numbers = true}));
    code_ += "}\n";
}

void Trial::seek(const std::string& table, const std::vector<Column>& queries, bool exact) {
    const std::string given = arguments(pack_.table(table), queries);
    for (const Direction direction :
         {Direction::backward, Direction::forward, Direction::nearest}) {
        open(table + "_row",
             fmt::format("{}_find_{}({}, {})", table, to_string(direction), given, exact));
        expect_row(
            ask(table, queries, {.row_numbers = true, .direction = direction, .exact = exact}));
        code_ += "}\n";
    }
}

void Trial::expect_sample(const Table& grid, const std::string& call, bool gradient,
                          const Result& result) {
    const double tolerance = is_f64(grid) ? 1e-13 : 3e-6;
    EXPECT_LT(result.miss_count(), items) << call << " finds nothing";
    open(grid.name() + (gradient ? "_gradient_row" : "_row"), call);
    expect_flag("r.found", [&](std::size_t item) { return result.found(item); });
    for (const std::string& channel : grid.value_names()) {
        expect_flag("r." + channel + "_null",
                    [&](std::size_t item) { return result[channel].is_null(item); });
        expect_column("r." + channel, result[channel], tolerance);
        for (std::size_t axis = 0; gradient && axis < grid.definition().axes.size(); ++axis) {
            expect_slope(fmt::format("r.{}_gradient[{}]", channel, axis), result[channel],
                         result["d" + channel + "/d" + grid.definition().axes[axis].name],
                         10 * tolerance);
        }
    }
    code_ += "}\n";
}

void Trial::interpolate(const std::string& table, const std::vector<Column>& queries) {
    const Table& grid = pack_.table(table);
    const Result result = ask(table, queries, {.gradient = true});
    const std::string given = arguments(grid, queries);
    expect_sample(grid, fmt::format("{}_interpolate({})", table, given), false, result);
    expect_sample(grid, fmt::format("{}_gradient({})", table, given), true, result);
}

void Trial::interpolate_at(const std::string& table, const std::vector<Column>& queries) {
    const Table& grid = pack_.table(table);
    const Result result = ask(table, queries, {.gradient = true});
    const auto keys_end = queries.begin() + std::ssize(grid.definition().key);
    const std::string key = arguments(grid, {queries.begin(), keys_end});
    const std::string point = arguments(grid, {keys_end, queries.end()}).substr(2);
    const std::size_t first = input_.size();
    const std::string elsewhere = arguments(grid, {keys_end, queries.end()});
    std::reverse(input_.begin() + static_cast<std::ptrdiff_t>(first), input_.end());
    expect_sample(grid,
                  fmt::format("{0}_interpolate_at({1}, {0}_locate(db{2}))", table, key, point),
                  false, result);
    expect_sample(grid,
                  fmt::format("{0}_gradient_at({1}, {0}_locate_near(db, {0}_locate({2}){3}))",
                              table, key, elsewhere, point),
                  true, result);
}

void Trial::invert(const std::string& table, const Inverse& inverse,
                   const std::vector<Column>& queries) {
    const Table& grid = pack_.table(table);
    const Column found = ask(table, queries, {.inverse = inverse})[inverse.axis];
    open(table + "_inverse", fmt::format("{}_{}_from_{}({})", table, inverse.axis, inverse.channel,
                                         arguments(grid, queries)));
    expect_flag("r.found", [&](std::size_t item) { return !found.is_null(item); });
    expect_column("r.value", found, is_f64(grid) ? 1e-13 : 3e-6);
    code_ += "}\n";
}

void Trial::check(const Words& output) const {
    ASSERT_EQ(output.size(), output_size());
    for (std::size_t i = 0; i < expected_.size(); ++i) {
        const auto& [label, bits, real, tolerance] = expected_[i];
        for (std::size_t item = 0; item < items; ++item) {
            const std::uint64_t got = output[i * items + item];
            if (!is_float(real) && got != bits[item]) {
                ADD_FAILURE() << fmt::format("{}, item {}: {:#x} instead of {:#x}", label, item,
                                             got, bits[item]);
                break;
            }
            const double x = real_from(got, real);
            const bool both_nan = std::isnan(x) && std::isnan(real_from(bits[item], real));
            if (is_float(real) && !both_nan &&
                !(std::abs(x - real_from(bits[item], real)) <= tolerance)) {
                ADD_FAILURE() << fmt::format("{}, item {}: {} instead of {}", label, item, x,
                                             real_from(bits[item], real));
                break;
            }
        }
    }
}

} // namespace texeldb::test
