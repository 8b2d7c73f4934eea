#include "run/statement/prepared.hpp"

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "codegen/fetches.hpp"
#include "codegen/report_layout.hpp"
#include "layout/texels.hpp"
#include "plan/nulls.hpp"
#include "run/statement/strings.hpp"

namespace texeldb::detail {
namespace {

sql::Request checked(sql::Request request) {
    if (request.input_name.empty()) {
        fail(ErrorKind::usage, "the input's name is empty");
    }
    for (const Field& field : request.input) {
        if (field.type.length == 0 || field.type.element > Type::uuid) {
            fail(ErrorKind::usage, "input column '{}' has no valid type", field.name);
        }
    }
    return request;
}

std::string describe_bytes(const Plan& plan, const std::vector<TableLayout>& layouts) {
    std::size_t total = 0;
    std::string lines;
    const auto add = [&](std::size_t bytes, const std::string& source) {
        total += bytes;
        lines += fmt::format("  {:>5} from {}\n", bytes, source);
    };
    std::size_t input_bytes = 0;
    for (const InputType& input : plan.inputs) {
        input_bytes += input.type.bytes();
    }
    if (input_bytes != 0) {
        add(input_bytes, "the input, and one more for each column with nulls");
    }
    for (const LookupCost& cost : lookup_costs(plan, layouts)) {
        const TableData& table = layouts[cost.table].data();
        std::vector<std::string> names;
        for (const std::size_t column : cost.columns) {
            names.push_back(sql::spelled(table.columns[column].name()));
        }
        add(cost.bytes, fmt::format("{}, for {}", sql::spelled(table.name),
                                    names.empty() ? "its row number" : join(names)));
    }
    return fmt::format("Bytes fetched per row, if it is kept and each search ends at once: {}\n{}",
                       total, lines);
}

std::string describe_groups(const Plan& plan) {
    const ReportLayout layout(plan);
    return fmt::format("Groups: {}, of {} bytes each\n",
                       layout.hashed ? "hashed" : fmt::format("at most {}", layout.numbered_rows),
                       layout.slot_bytes());
}

} // namespace

PreparedStatement::PreparedStatement(const Executor& executor, const sql::Request& request)
    : pack(executor.pack()),
      query(sql::plan_query(checked(request), pack.tables(), pack.dictionary())),
      note(executor.obstacle(query.planned.plan)) {}

const std::vector<std::uint32_t>& PreparedStatement::ordered_codes() const {
    return ordered_codes_.get([&] { return sql::codes_in_order(pack.dictionary()); });
}

std::string PreparedStatement::explain(const Executor& executor) const {
    Plan plan = query.planned.plan;
    settle_nulls(plan, pack.tables());

    const DeviceTables* const tables = executor.tables();
    const std::vector<TableLayout> layouts =
        tables != nullptr ? tables->layouts : Texels(pack.tables(), {}).layouts;
    const KernelTarget usual_gpu{StoragePlan{}.source(), true, 256, 32 << 10};
    const KernelTarget& target = tables != nullptr ? tables->launcher.target() : usual_gpu;

    return fmt::format(
        "{}\n{}{}\n{}:\n\n{}", sql::describe(query, pack.tables(), pack.dictionary()),
        describe_bytes(plan, layouts), plan.groups ? describe_groups(plan) : "",
        runs_on_device(executor) ? "The kernel, for input without nulls"
                                 : "It runs on the host. On a device, the kernel would be",
        (tables != nullptr ? tables->device->prelude() : kernel_file("prelude/opencl.cl")) +
            make_kernel(plan, layouts, target).text);
}

} // namespace texeldb::detail
