#include "workloads/star_data.hpp"

#include "harness/data.hpp"
#include "workloads/guide.hpp"
#include "workloads/perfect_hash.hpp"

#include <fmt/core.h>

#include <bit>

namespace texeldb::bench {
namespace {

constexpr std::size_t categories = 40;
constexpr std::size_t currencies = 32;
constexpr std::size_t countries = 200;
constexpr std::int32_t first_day = 9132; // A Monday, in January 1995.

/// Low numbers are the most common.
Array<std::uint32_t> popular(std::size_t count, std::size_t choices, Random random) {
    return generate(count, [&](std::size_t i) {
        const double u = random.unit(i);
        return static_cast<std::uint32_t>(u * u * static_cast<double>(choices));
    });
}

std::string category_name(std::uint32_t number) { return fmt::format("category {}", number); }
std::string currency_name(std::uint32_t number) { return fmt::format("C{:02}", number); }
std::string country_name(std::uint32_t number) {
    return {static_cast<char>('A' + number / 26), static_cast<char>('A' + number % 26)};
}

Column spelt(const char* name, std::span<const std::uint32_t> numbers,
             std::string (*spell)(std::uint32_t)) {
    std::vector<std::string> words(numbers.size());
    std::ranges::transform(numbers, words.begin(), spell);
    return {name, ColumnView(words)};
}

struct Products {
    explicit Products(std::size_t rows)
        : id(generate(rows, [](std::size_t row) { return random_keys.bits(row); })),
          price(generate(rows,
                         [](std::size_t row) {
                             const double u = random_values.unit(row);
                             return static_cast<float>(1 + 499 * u * u * u);
                         })),
          currency(popular(rows, currencies, Random(21))),
          category(popular(rows, categories, Random(22))) {}

    [[nodiscard]] Table table() const {
        return TableBuilder("products")
            .add(id.column("id", Type::int64))
            .add(price.column("price", Type::float32))
            .add(spelt("currency", currency, currency_name))
            .add(spelt("category", category, category_name))
            .key({"id"})
            .build();
    }

    Array<std::uint64_t> id;
    Array<float> price;
    Array<std::uint32_t> currency;
    Array<std::uint32_t> category;
};

/// Each currency is quoted on weekdays, but for its own holidays.
struct Rates {
    explicit Rates(std::size_t day_count) : days(day_count), calendar(currencies * days) {
        for (std::size_t cell = 0; cell < calendar.size(); ++cell) {
            const std::size_t since = cell % days;
            if (since == 0 || (since % 7 < 5 && Random(23).unit(cell) >= 0.03)) {
                currency.push_back(static_cast<std::uint32_t>(cell / days));
                day.push_back({first_day + static_cast<std::int32_t>(since)});
                rate.push_back(static_cast<float>(0.5 + Random(24).unit(cell)));
            }
            calendar[cell] = rate.back();
        }
    }

    [[nodiscard]] Table table() const {
        return TableBuilder("rates")
            .add(spelt("currency", currency, currency_name))
            .add({"day", day})
            .add({"rate", rate})
            .key({"currency"})
            .asof("day")
            .build();
    }

    std::size_t days;
    std::vector<float> calendar; ///< The rate that holds for each currency and day.
    std::vector<std::uint32_t> currency;
    std::vector<Date> day;
    std::vector<float> rate;
};

/// Blocks of IPv4 addresses. The last thirty-second of each belongs to no network.
struct Networks {
    explicit Networks(std::size_t rows)
        : first(generate(rows,
                         [room = (std::uint64_t{1} << 32) / rows](std::size_t row) {
                             return static_cast<std::uint32_t>(room * row +
                                                               Random(25).index(row, room / 2));
                         })),
          last(generate(
              rows, [&](std::size_t row) { return first[row] + span(row) - span(row) / 32 - 1; })),
          country(popular(rows, countries, Random(26))) {}

    [[nodiscard]] std::uint32_t span(std::size_t row) const {
        return (row + 1 < first.size() ? first[row + 1] : 0xFFFFFFFF) - first[row];
    }

    [[nodiscard]] Table table() const {
        return TableBuilder("networks")
            .add(first.column("first", Type::uint32))
            .add(last.column("last", Type::uint32))
            .add(spelt("country", country, country_name))
            .range("first", "last")
            .build();
    }

    Array<std::uint32_t> first;
    Array<std::uint32_t> last;
    Array<std::uint32_t> country;
};

using CategorySums = std::array<double, categories>;
constexpr std::size_t sales_per_block = 1 << 14;

/// Calls `add(sale, sums)` for every sale on all cores, and gives the sums of each block of them.
template <class Add>
Array<CategorySums> sum_in_blocks(std::size_t sales, const Add& add) {
    return generate(divide_up(sales, sales_per_block), [&](std::size_t block) {
        CategorySums sums{};
        const std::size_t end = std::min(sales, (block + 1) * sales_per_block);
        for (std::size_t i = block * sales_per_block; i < end; ++i) {
            add(i, sums);
        }
        return sums;
    });
}

Revenue revenue_of(std::span<const CategorySums> blocks) {
    Revenue revenue;
    for (std::uint32_t category = 0; category < categories; ++category) {
        double total = 0;
        for (const CategorySums& sums : blocks) {
            total += sums[category];
        }
        if (total != 0) {
            revenue[category_name(category)] = total;
        }
    }
    return revenue;
}

/// The joins as one would write them by hand: a perfect hash, the calendar and a guide.
class PlainJoins {
public:
    PlainJoins(const Products& products, Rates rates, Networks networks)
        : products_(products.id,
                    generate(products.id.size(),
                             [&](std::size_t row) {
                                 return std::bit_cast<std::uint64_t>(
                                     Product{products.price[row],
                                             static_cast<std::uint16_t>(products.currency[row]),
                                             static_cast<std::uint16_t>(products.category[row])});
                             })),
          rates_(std::move(rates)), networks_(std::move(networks)), guide_(networks_.first) {}

    /// The day must lie in the calendar, and the address not before the first network.
    void add(std::uint64_t id, std::int32_t day, std::uint32_t address, std::int32_t quantity,
             CategorySums& sums) const {
        const auto product = std::bit_cast<Product>(products_.find(id));
        const std::uint32_t network = guide_.position(std::min(address, networks_.first.back()));
        if (product.price != 0 && address <= networks_.last[network] &&
            networks_.country[network] != 0) {
            sums[product.category] +=
                static_cast<float>(quantity) * product.price *
                rates_.calendar[product.currency * rates_.days + (day - first_day)];
        }
    }

private:
    /// All zeros for an absent id. No price is 0.
    struct Product {
        float price;
        std::uint16_t currency;
        std::uint16_t category;
    };

    PerfectHash products_;
    Rates rates_;
    Networks networks_;
    Guide<std::uint32_t> guide_;
};

} // namespace

StarData draw_star(const Setup& setup) {
    const Products products(setup.rows(500'000));
    const Rates rates(setup.rows(11'000));
    const Networks networks(setup.rows(600'000));

    const std::size_t count = setup.queries(sizeof(std::int64_t));
    const Array<std::uint64_t> product(count);
    const Array<std::int32_t> day(count);
    const Array<std::uint32_t> address(count);
    const Array<std::int32_t> quantity(count);
    // Writes sale i, and adds it to the sums if it counts.
    const auto draw = [&](std::size_t i, std::span<double> sums) {
        const std::uint32_t row = Random(31).index(i, products.id.size());
        const bool is_known = Random(32).index(i, 100) != 0;
        const std::uint32_t since = Random(33).index(i, rates.days);
        const std::uint32_t network = Random(34).index(i, networks.first.size());
        product[i] = is_known ? products.id[row] : random_keys.bits(products.id.size() + i);
        day[i] = first_day + static_cast<std::int32_t>(since);
        address[i] = networks.first[network] + Random(35).index(i, networks.span(network));
        quantity[i] = 1 + static_cast<std::int32_t>(Random(36).index(i, 10));
        if (is_known && address[i] <= networks.last[network] && networks.country[network] != 0) {
            sums[products.category[row]] +=
                quantity[i] * double{products.price[row]} *
                rates.calendar[products.currency[row] * rates.days + since];
        }
    };
    const auto blocks = sum_in_blocks(count, draw);

    const std::size_t looped = setup.on_cpu() ? count : std::min(count, most_host_lookups);
    const auto loop = [=, joins = PlainJoins(products, rates, networks)] {
        return revenue_of(sum_in_blocks(looped, [&](std::size_t i, CategorySums& sums) {
            joins.add(product[i], day[i], address[i], quantity[i], sums);
        }));
    };
    return {Pack({products.table(), rates.table(), networks.table()}),
            {product.column("product", Type::int64), day.column("day", Type::date),
             address.column("address", Type::uint32), quantity.column("quantity", Type::int32)},
            revenue_of(blocks),
            {looped, loop, revenue_of(blocks.first(divide_up(looped, sales_per_block)))}};
}

} // namespace texeldb::bench
