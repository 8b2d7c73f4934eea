#include "run/group_finisher.hpp"

#include "base/embedded.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

using Aggregate = GroupSink::Aggregate;

/// More runs to a pass mean more searches, but fewer launches.
constexpr std::size_t merged_at_once = 4;

enum class Finish : std::uint8_t {
    count,
    signed_sum,
    unsigned_sum,
    real_sum,
    average,
    signed_extreme,
    unsigned_extreme,
    real_extreme
};

Finish finish_for(const Aggregate& aggregate) {
    const bool is_real = is_float(aggregate.type);
    const bool has_sign = !is_real && extremes_of(aggregate.type).first < 0;
    switch (aggregate.function) {
    case Aggregate::Function::count:
        return Finish::count;
    case Aggregate::Function::avg:
        return Finish::average;
    case Aggregate::Function::sum:
        return is_real ? Finish::real_sum : has_sign ? Finish::signed_sum : Finish::unsigned_sum;
    default:
        return is_real    ? Finish::real_extreme
               : has_sign ? Finish::signed_extreme
                          : Finish::unsigned_extreme;
    }
}

std::shared_ptr<const Kernel> build_finishing(const Launcher& launcher, const char* name) {
    const auto number = [](auto value) { return std::to_string(static_cast<int>(value)); };
    const Substitutions constants{{"$COUNT", number(Finish::count)},
                                  {"$SIGNED_SUM", number(Finish::signed_sum)},
                                  {"$UNSIGNED_SUM", number(Finish::unsigned_sum)},
                                  {"$AVERAGE", number(Finish::average)},
                                  {"$SIGNED_EXTREME", number(Finish::signed_extreme)},
                                  {"$REAL_EXTREME", number(Finish::real_extreme)},
                                  {"$SUM_OVERFLOWS", number(ReportLayout::sum_overflows)},
                                  {"$KEY_BITS", number(ReportLayout::key_bits)}};
    return launcher.build(
        kernel_file("batch/rounding.cl") + kernel_file("batch/totals.cl", constants), name);
}

Kernel::Argument narrow(auto number) { return static_cast<std::uint32_t>(number); }

} // namespace

/// Makes the columns of one report.
class GroupFinisher::Writer {
public:
    Writer(const GroupFinisher& kernels, const Plan& plan, const DeviceBatch& batch, Stream& stream,
           BufferPool& pool)
        : kernels_(kernels), plan_(plan), sink_(*plan.groups), layout_(plan), batch_(batch),
          stream_(stream), pool_(pool), rows_(layout_.hashed ? batch.slots : layout_.numbered_rows),
          absent_(borrow(rows_)) {}

    Draft write() {
        run(*kernels_.mark_absent_, {{},
                                     narrow(rows_),
                                     narrow(batch_.slots),
                                     batch_.report,
                                     word_of(0),
                                     narrow(layout_.absent_word()),
                                     absent_});
        Draft draft{{}, absent_, batch_.report, layout_};
        for (std::size_t part = 0; part < sink_.keys.size(); ++part) {
            draft.columns.push_back(key(part));
        }
        for (const Aggregate& each : sink_.aggregates) {
            draft.columns.push_back(aggregate(each));
        }
        return draft;
    }

private:
    DeviceColumn key(std::size_t part) {
        const GroupSink::Key& key = sink_.keys[part];
        const ReportLayout::Key& place = layout_.keys[part];
        std::size_t step = 1;
        for (const ReportLayout::Key& later : std::span(layout_.keys).subspan(part + 1)) {
            step *= later.values;
        }
        DeviceColumn column = room_for(plan_.nodes[key.node].type, key.nullable);
        run(*kernels_.write_keys_, {{},
                                    narrow(rows_),
                                    batch_.report,
                                    narrow(layout_.groups_word + place.first_word),
                                    narrow(place.words),
                                    narrow(layout_.hashed ? layout_.key_words : step),
                                    narrow(place.values),
                                    key.least,
                                    key.span,
                                    narrow(column.type.bytes()),
                                    column.values,
                                    column.nulls});
        return column;
    }

    DeviceColumn aggregate(const Aggregate& aggregate) {
        const GroupSink::Measure& measure = sink_.measures[aggregate.measure];
        const ReportLayout::Measure& place = layout_.measures[aggregate.measure];
        const Finish finish = finish_for(aggregate);
        DeviceColumn column = room_for(aggregate.type, finish != Finish::count && measure.nullable);
        run(*kernels_.write_aggregates_, {{},
                                          narrow(rows_),
                                          narrow(batch_.slots),
                                          absent_,
                                          batch_.report,
                                          word_of(aggregate.measure),
                                          word_of(aggregate.count),
                                          narrow(finish),
                                          narrow(place.limbs),
                                          narrow(ExactSum::unit_limb - place.first_limb),
                                          extreme_flip(measure.kind, aggregate.type),
                                          narrow(column.type.bytes()),
                                          column.values,
                                          column.nulls});
        return column;
    }

    Buffer borrow(std::size_t bytes) {
        return pool_.borrow(kernels_.launcher_.device(), stream_, bytes);
    }

    DeviceColumn room_for(ColumnType type, bool nullable) {
        return {type, rows_, borrow(rows_ * type.bytes()), nullable ? borrow(rows_) : Buffer()};
    }

    /// Where a measure starts in the report, in words of 64 bits.
    [[nodiscard]] Kernel::Argument word_of(std::size_t measure) const {
        return narrow((layout_.groups_word + layout_.key_words * batch_.slots) / 2 +
                      layout_.measures[measure].word * batch_.slots);
    }

    void run(const Kernel& kernel, std::vector<Kernel::Argument> arguments) {
        const std::size_t group_size = std::min<std::size_t>(128, kernel.most_work_items());
        kernels_.launcher_.launch_items(kernel, rows_, group_size, layout_.row_words,
                                        std::move(arguments), stream_);
    }

    const GroupFinisher& kernels_;
    const Plan& plan_;
    const GroupSink& sink_;
    ReportLayout layout_;
    const DeviceBatch& batch_;
    Stream& stream_;
    BufferPool& pool_;
    std::size_t rows_;
    Buffer absent_;
};

GroupFinisher::GroupFinisher(const Launcher& launcher, const Compactor& compactor)
    : launcher_(launcher), compactor_(compactor),
      mark_absent_(build_finishing(launcher, "mark_absent")),
      write_keys_(build_finishing(launcher, "write_keys")),
      write_aggregates_(build_finishing(launcher, "write_aggregates")),
      merge_runs_(build_finishing(launcher, "merge_runs")) {}

bool GroupFinisher::can_finish(const Plan& plan) {
    return plan.groups && !plan.groups->keys.empty() &&
           std::ranges::none_of(plan.groups->aggregates, [](const Aggregate& aggregate) {
               return aggregate.type == Type::string || aggregate.type == Type::float16;
           });
}

bool GroupFinisher::is_worth_it(const Plan& plan, const ReportLayout& layout, std::size_t slots) {
    constexpr std::size_t few_bytes = 32 << 10;
    constexpr std::size_t few_slots = 1 << 12;
    return can_finish(plan) &&
           (layout.hashed ? slots >= few_slots : layout.bytes(layout.numbered_rows) > few_bytes);
}

GroupFinisher::Draft GroupFinisher::draft(const Plan& plan, const DeviceBatch& batch,
                                          Stream& stream, BufferPool& pool) const {
    return Writer(*this, plan, batch, stream, pool).write();
}

void GroupFinisher::sort(Compactor::Kept& kept, const Draft& draft, Stream& stream,
                         BufferPool& pool) const {
    const std::size_t group_size = std::min<std::size_t>(128, merge_runs_->most_work_items());
    Buffer merged = pool.borrow(launcher_.device(), stream, kept.count * sizeof(std::uint32_t));
    for (std::size_t run = 1; run < kept.count; run *= merged_at_once) {
        launcher_.launch_items(*merge_runs_, kept.count, group_size,
                               2 * merged_at_once * static_cast<std::size_t>(std::bit_width(run)),
                               {{},
                                narrow(kept.count),
                                narrow(run),
                                narrow(merged_at_once),
                                draft.report,
                                narrow(draft.layout.groups_word),
                                narrow(draft.layout.key_words),
                                kept.rows,
                                merged},
                               stream);
        std::swap(kept.rows, merged);
    }
}

ResidentTotals GroupFinisher::close_up(Draft draft, std::size_t absent_rows, Stream& stream,
                                       BufferPool& pool) const {
    const std::size_t rows = draft.columns[0].size;
    if (absent_rows >= rows) {
        return {};
    }
    if (rows - absent_rows > GroupSink::most_groups) {
        refuse_too_many_groups();
    }
    if (absent_rows == 0 && !draft.layout.hashed) {
        return {std::move(draft.columns), true};
    }
    Compactor::Kept kept = compactor_.list(stream, pool, draft.absent, rows);
    // Merging by searches suits a card. A CPU sorts many groups sooner in the host's way.
    constexpr std::size_t most_on_cpu = 1 << 14;
    const bool sorts =
        draft.layout.hashed && (launcher_.device().is_gpu() || kept.count <= most_on_cpu);
    if (sorts) {
        sort(kept, draft, stream, pool);
    }
    const auto take = [&](Buffer& buffer, std::size_t row_bytes) {
        if (buffer) {
            const Buffer whole = std::exchange(
                buffer, pool.borrow(launcher_.device(), stream, kept.count * row_bytes));
            compactor_.take(stream, kept, row_bytes, whole, buffer);
        }
    };
    for (DeviceColumn& column : draft.columns) {
        take(column.values, column.type.bytes());
        take(column.nulls, 1);
        column.size = kept.count;
    }
    const Event written = stream.record();
    std::ranges::for_each(draft.columns, [&](DeviceColumn& column) { column.written = written; });
    return {std::move(draft.columns), sorts || !draft.layout.hashed};
}

} // namespace texeldb::detail
