// Three chained joins, a filter and a grouped sum: as one statement, and as a call for each step.

#include "base/fail.hpp"
#include "workloads/star_data.hpp"
#include "workloads/workloads.hpp"

#include <bit>
#include <cmath>

namespace texeldb::bench {
namespace {

/// A fraction of each sum. Every term is rounded to float32 twice.
constexpr double sum_tolerance = 2e-7;

constexpr const char* fused_sql = R"(
    SELECT p.category, sum(i.quantity * p.price * r.rate) AS revenue
    FROM input i
    JOIN products p ON p.id = i.product
    ASOF JOIN rates r ON r.currency = p.currency AND r.day <= i.day
    JOIN networks n ON i.address BETWEEN n.first AND n.last
    WHERE n.country <> '{}'
    GROUP BY p.category)";

/// A lookup that missed has left nulls.
constexpr const char* last_step_sql = R"(
    SELECT category, sum(quantity * price * rate) AS revenue
    FROM input
    WHERE rate IS NOT NULL AND country <> '{}'
    GROUP BY category)";

struct ResidentSales {
    explicit ResidentSales(const DeviceQueries& all)
        : product(all.columns[0]), day(all.columns[1]), address(all.columns[2]),
          quantity(all.columns[3]) {}

    DeviceColumn product;
    DeviceColumn day;
    DeviceColumn address;
    DeviceColumn quantity;
};

Statement prepare(const Database& database, const char* sql, const Schema& input) {
    return database.prepare(fmt::format(fmt::runtime(sql), StarData::excluded_country), input);
}

void require_no_note(const std::string& note) {
    if (!note.empty()) {
        detail::fail(ErrorKind::device, "it did not run as described: {}", note);
    }
}

using NamedSums = std::vector<std::pair<std::string, double>>;

/// Throws unless each category has one sum, the right one. Gives their checksum.
std::uint64_t check_sums(const NamedSums& found, Revenue wanted) {
    std::uint64_t checksum = 0;
    for (const auto& [category, sum] : found) {
        const auto right = wanted.extract(category);
        if (!right || !(std::abs(sum - right.mapped()) <= sum_tolerance * right.mapped())) {
            detail::fail(ErrorKind::data, "wrong answer: '{}' has {}, not {}", category, sum,
                         right ? fmt::format("{}", right.mapped()) : "no row");
        }
        checksum += mix(std::bit_cast<std::uint64_t>(sum));
    }
    if (!wanted.empty()) {
        detail::fail(ErrorKind::data, "wrong answer: '{}' has no row", wanted.begin()->first);
    }
    return checksum;
}

class StarLoop final : public Contender {
public:
    explicit StarLoop(const StarData::Loop& loop) : loop_(loop) {}

    std::uint64_t run() override {
        result_ = loop_.run();
        return loop_.sales;
    }
    void wait() override {}
    std::uint64_t verify() override {
        return check_sums({result_.begin(), result_.end()}, loop_.revenue);
    }

private:
    const StarData::Loop& loop_;
    Revenue result_;
};

/// Each pass ends with the sums in host memory.
class StarContender : public Contender {
public:
    explicit StarContender(const StarData& data) : data_(data) {}

    std::uint64_t run() final {
        result_ = compute();
        require_no_note(result_.note);
        return data_.sales[0].size();
    }
    void wait() final {}

    std::uint64_t verify() final {
        run();
        NamedSums found;
        for (std::size_t row = 0; row < result_.size(); ++row) {
            found.emplace_back(result_["category"].format(row), result_["revenue"].number(row));
        }
        return check_sums(found, data_.revenue);
    }

private:
    virtual QueryResult compute() = 0;

    const StarData& data_;
    QueryResult result_;
};

template <class Input>
class Fused final : public StarContender {
public:
    Fused(const Database& database, const StarData& data, Input sales)
        : StarContender(data), input_(std::move(sales)),
          statement_(prepare(database, fused_sql,
                             {{"product", Type::int64},
                              {"day", Type::date},
                              {"address", Type::uint32},
                              {"quantity", Type::int32}})) {}

private:
    QueryResult compute() override { return statement_.run(input_); }

    Input input_;
    Statement statement_;
};

/// The columns between the steps stay on the device, in buffers that every pass reuses.
class Unfused final : public StarContender {
public:
    Unfused(Database database, const StarData& data, ResidentSales sales)
        : StarContender(data), database_(std::move(database)), sales_(std::move(sales)),
          last_step_(prepare(database_, last_step_sql,
                             {{"quantity", Type::int32},
                              {"price", Type::float32},
                              {"rate", Type::float32},
                              {"category", Type::string},
                              {"country", Type::string}})) {}

private:
    QueryResult compute() override {
        look_up("products", sales_.product, {"price", "currency", "category"}, products_);
        look_up("rates", {products_["currency"], sales_.day}, {"rate"}, rates_);
        look_up("networks", sales_.address, {"country"}, networks_);
        return last_step_.run(DeviceQueries{sales_.quantity, products_["price"], rates_["rate"],
                                            products_["category"], networks_["country"]});
    }

    void look_up(const char* table, const DeviceQueries& queries, std::vector<std::string> columns,
                 DeviceResult& result) const {
        database_.table(table).lookup_into(result, queries, {.columns = std::move(columns)});
        require_no_note(result.note);
    }

    Database database_;
    ResidentSales sales_;
    Statement last_step_;
    DeviceResult products_;
    DeviceResult rates_;
    DeviceResult networks_;
};

} // namespace

WorkloadResults star(const Setup& setup) {
    const StarData data = draw_star(setup);
    const auto upload = [&](std::size_t index) {
        const Column& column = data.sales[index];
        return DeviceColumn{column.type(), column.size(), setup.session.upload(column.bytes())};
    };
    const DeviceQueries sales{upload(0), upload(1), upload(2), upload(3)};

    Record common = setup.blank_record();
    for (const Table& table : data.pack.tables()) {
        common.rows += table.rows();
    }
    common.lookups = data.sales[0].size();
    common.tolerance = sum_tolerance;
    Race race(setup, common);
    race.enter_texeldb(data.pack, "",
                       [&](const Database& database, Record&) -> std::unique_ptr<Contender> {
                           if (database.device().kind == DeviceKind::host) {
                               return std::make_unique<Fused<Queries>>(database, data, data.sales);
                           }
                           return std::make_unique<Fused<DeviceQueries>>(
                               database, data, setup.brought_to(database, sales));
                       });
    const Configuration& first = setup.settings.configurations[0];
    if (first.device != "host") { // The separate calls keep their answers on a device.
        race.enter_yardstick("unfused", [&](Record& record) {
            const Database database = setup.open(data.pack, first);
            record.storage = to_string(first.storage);
            record.chosen_storage = to_string(database.storage());
            return std::make_unique<Unfused>(database, data,
                                             ResidentSales(setup.brought_to(database, sales)));
        });
    }
    race.enter_openmp([&](Record& record) {
        record.lookups = data.loop.sales;
        return std::make_unique<StarLoop>(data.loop);
    });

    WorkloadResults results = race.run();
    const Record& fused = results.records.front();
    const auto unfused = std::ranges::find(results.records, "unfused", &Record::contender);
    if (unfused != results.records.end() && fused.contender == "texeldb" && results.passed() &&
        fused.status == Status::checked) {
        results.notes.push_back(fmt::format("One statement runs at {:.2f}x the separate calls.",
                                            fused.per_second() / unfused->per_second()));
    }
    return results;
}

} // namespace texeldb::bench
