#include "faults/rig.hpp"

#include "device/opencl/events.hpp"

namespace texeldb::test {
namespace {

constexpr std::int64_t item_count = 300;

std::int64_t id_of(std::int64_t item) { return item * item * 977; }

/// Three chunks' worth, a few of them absent.
const Longs& ids() {
    static const Longs all = [] {
        Longs made = counting(0, 150);
        std::ranges::transform(made, made.begin(), [](auto i) { return id_of(i * 7 % 320); });
        return made;
    }();
    return all;
}

const Longs present{id_of(3), id_of(299), id_of(0)};
const Longs offsets{0, 1, 1, 40, 70, 100, 150};
const Floats xs{0, 0.25F, 1.5F, 2, 9};

Table items() {
    Longs id = counting(0, item_count);
    const Longs stock = counting(1000, item_count);
    const Floats price(stock.begin(), stock.end());
    std::ranges::transform(id, id.begin(), id_of);
    return TableBuilder("items")
        .add({"id", id})
        .add({"stock", stock})
        .add({"price", price})
        .key({"id"})
        .build();
}

Answers look_up(const Database& db) { return answers_of(db.table("items").lookup(ids())); }

Answers look_up_pinned(const Database& db) {
    const auto memory = db.allocate_pinned(ids().size() * sizeof(std::int64_t));
    const std::span pinned(reinterpret_cast<std::int64_t*>(memory.get()), ids().size());
    std::ranges::copy(ids(), pinned.begin());
    return answers_of(db.table("items").lookup(pinned));
}

Answers look_up_async(const Database& db) {
    return answers_of(db.table("items").lookup_async(ids()).get());
}

Answers interpolate(const Database& db) { return answers_of(db.table("map").lookup({xs, xs})); }

Answers sum_bags(const Database& db) {
    return answers_of(db.table("items").reduce(Bags{.ids = ids(), .offsets = offsets}));
}

Answers look_up_resident(const Database& db) {
    return answers_of(db.download(db.table("items").lookup(db.upload(ids()))));
}

Answers look_up_resident_strictly(const Database& db) {
    return answers_of(db.download(db.table("items").lookup(db.upload(present), {.strict = true})));
}

/// Doubles are not the key's type, so they go by way of the host.
Answers convert_resident(const Database& db) {
    const DeviceColumn keys = db.upload(Doubles(present.begin(), present.end()));
    return answers_of(db.download(db.table("items").lookup(keys)));
}

Answers sum_resident_bags(const Database& db) {
    const DeviceBags bags{.ids = db.upload(ids()), .offsets = db.upload(offsets)};
    return answers_of(db.download(db.table("items").reduce(bags)));
}

Answers run_own_kernel(const Database& db) {
    const auto program = Handle<cl_program>::adopt(db.build(R"(
        #include "texeldb.cl"
        __kernel void run(TEXELDB db, __global long* ids) {
            ids[get_global_id(0)] = items_find(db, ids[get_global_id(0)]).stock;
        })"));
    namespace opencl = detail::opencl;
    const auto kernel =
        opencl::create<opencl::cl::Kernel>("make a kernel", clCreateKernel, program.get(), "run");
    const DeviceColumn column = db.upload(present);
    db.bind(kernel(), 0);
    opencl::set_argument(kernel(), 1, column.values.get());
    const std::size_t items = present.size();
    opencl::cl::Event done;
    opencl::check(clEnqueueNDRangeKernel(db.queue(), kernel(), 1, nullptr, &items, nullptr, 0,
                                         nullptr, &done()),
                  "launch a kernel");
    opencl::await(done());
    return {texts(db.download(column))};
}

Answers rows_of(const QueryResult& result) {
    Answers answers;
    std::ranges::transform(result.columns, std::back_inserter(answers), texts);
    for (const JoinCount& join : result.joins) {
        answers.push_back({std::to_string(join.rows), std::to_string(join.misses)});
    }
    return answers;
}

Statement prepare(const Database& db, const std::string& select, const std::string& rest) {
    return db.prepare(select + " FROM input i JOIN items t ON t.id = i.id " + rest,
                      {{"id", Type::int64}});
}

Statement filter(const Database& db) {
    return prepare(db, "SELECT t.price, t.stock + 1", "WHERE t.stock % 3 = 0");
}

Answers filter_in_sql(const Database& db) {
    return rows_of(filter(db).run(ids(), {.count_misses = true}));
}

Answers group_in_sql(const Database& db) {
    return rows_of(
        prepare(db, "SELECT t.stock % 4, sum(t.price), count(*)", "GROUP BY 1").run(ids()));
}

/// Its keys have no known span, so its groups are hashed.
Answers group_sparsely_in_sql(const Database& db) {
    return rows_of(prepare(db, "SELECT i.id, max(t.price)", "GROUP BY 1").run(ids()));
}

Answers count_a_range_in_sql(const Database& db) {
    return rows_of(db.prepare("SELECT sum(i * ?) FROM range(150)").run({.parameters = {"3"}}));
}

Answers filter_resident_in_sql(const Database& db) {
    DeviceQueryResult result;
    filter(db).run_into(result, db.upload(ids()));
    result.wait();
    return {texts(db.download(result.columns[0])), texts(db.download(result.columns[1]))};
}

} // namespace

const Pack& shop() {
    static const Pack pack({items(), TableBuilder("map")
                                         .axis({.name = "x", .nodes = {0, 1, 2}})
                                         .axis({.name = "y", .nodes = {0, 2}})
                                         .add({"v", Floats{1, 2, 4, 8, 16, 32}})
                                         .build()});
    return pack;
}

const std::vector<Use>& uses() {
    static const std::vector<Use> all{{"lookup", look_up},
                                      {"pinned", look_up_pinned},
                                      {"async", look_up_async},
                                      {"grid", interpolate},
                                      {"bags", sum_bags},
                                      {"resident", look_up_resident},
                                      {"resident_strict", look_up_resident_strictly},
                                      {"resident_converted", convert_resident},
                                      {"resident_bags", sum_resident_bags},
                                      {"own_kernel", run_own_kernel},
                                      {"sql_filter", filter_in_sql},
                                      {"sql_groups", group_in_sql},
                                      {"sql_sparse_groups", group_sparsely_in_sql},
                                      {"sql_range", count_a_range_in_sql},
                                      {"sql_resident", filter_resident_in_sql}};
    return all;
}

const Use& use_named(std::string_view name) {
    return uses().at(std::ranges::find(uses(), name, &Use::name) - uses().begin());
}

Answers answers_of(const Result& result) {
    Answers answers{texts(result.missing)};
    std::ranges::transform(result.columns, std::back_inserter(answers), texts);
    return answers;
}

Options quiet_options(Storage storage) {
    return {.storage = storage, .tuning = {.chunk_queries = 64}, .log = [](std::string_view) {}};
}

void Layered::TearDown() {
    layer::heal();
    layer::wear({});
    EXPECT_EQ(layer::take_stalls(), 0);
    EXPECT_THAT(layer::references(), testing::IsEmpty());
}

} // namespace texeldb::test
