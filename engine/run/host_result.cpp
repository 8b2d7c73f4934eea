#include "run/host_result.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <cstring>

namespace texeldb::detail {
namespace {

/// A statement's rows are not known ahead, so it may be given room for more.
void check_output(const OutputView& view, const Plan& plan, const Output& output,
                  std::size_t rows) {
    const bool flat = view.type == ColumnType(output.type.element);
    const bool as_codes = output.type == Type::string && view.type == Type::uint32;
    const std::size_t needed = flat ? rows * output.type.length : rows;
    if ((!flat && view.type != output.type && !as_codes) || view.size < needed ||
        (view.size > needed && !plan.statement)) {
        fail(ErrorKind::data, "result column '{}' needs {} rows of {}, but was given {} of {}",
             output.name, rows, to_string(output.type), view.size, to_string(view.type));
    }
    if (output.mask != (plan.statement ? Output::no_mask : 0) && view.nulls == nullptr &&
        rows != 0) {
        fail(ErrorKind::data, "result column '{}' can be null{}, so it needs a null mask",
             output.name, plan.statement ? "" : " where a query is found");
    }
}

/// Some bytes of the result, and which of the plan's arrays they are to hold.
struct Written {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    std::size_t content = 0;

    friend auto operator<=>(const Written&, const Written&) = default;

    [[nodiscard]] bool meets(const void* memory, std::size_t bytes) const {
        const auto other = reinterpret_cast<std::uintptr_t>(memory);
        return other != 0 && std::max(begin, other) < std::min(end, other + bytes);
    }
};

/// Answers that were written over queries not yet read would make wrong ones of those. Nor may one
/// array of answers be written over another, unless both are the same mask.
void refuse_overlaps(std::vector<Written> written, std::span<const Array> read) {
    std::erase_if(written,
                  [](const Written& part) { return part.begin == 0 || part.begin == part.end; });
    for (std::size_t i = 0; i < read.size() && read[i].resident == nullptr; ++i) {
        const ColumnView& query = read[i].view;
        const std::size_t width = query.holds_text() ? sizeof(char*) : query.type().bytes();
        if (std::ranges::any_of(written, [&](const Written& part) {
                return part.meets(query.data(), query.size() * width) ||
                       part.meets(query.nulls(), query.size());
            })) {
            fail(ErrorKind::usage, "the result shares memory with query column {}", i + 1);
        }
    }
    std::ranges::sort(written);
    const auto clash = [](const Written& one, const Written& next) {
        return one != next && one.end > next.begin;
    };
    if (std::ranges::adjacent_find(written, clash) != written.end()) {
        fail(ErrorKind::usage, "one array of the result shares memory with another");
    }
}

std::vector<OutputView> views_for(const ResultView& result, const Plan& plan, std::size_t rows) {
    std::vector<OutputView> views = result.columns;
    if (plan.ends_with_rows) {
        views.emplace_back(Type::uint32, result.rows.data(), result.rows.size());
    }
    if (plan.statement && views.size() != plan.outputs.size()) {
        fail(ErrorKind::data, "the result needs {} columns, but has {}", plan.outputs.size(),
             views.size());
    }
    if (!plan.statement && (views.size() != plan.outputs.size() || result.missing.size() != rows)) {
        fail(ErrorKind::data,
             "the result needs {} columns and {} bytes for `missing`, but has {} and {}",
             plan.outputs.size() - (plan.ends_with_rows ? 1 : 0), rows, result.columns.size(),
             result.missing.size());
    }
    return views;
}

} // namespace

Result result_of(const Plan& plan, std::span<const SharedBytes> arrays,
                 const std::shared_ptr<const Dictionary>& dictionary) {
    Result result;
    for (const Output& output : plan.outputs) {
        const Column column(output.name, output.type, arrays[result.columns.size()],
                            output.type == Type::string ? dictionary : nullptr);
        const SharedBytes nulls =
            output.mask != Output::no_mask ? arrays[plan.mask_array(output.mask)] : SharedBytes{};
        result.columns.push_back(column.with_nulls(nulls).with_unit(output.unit));
    }
    if (!plan.statement) {
        result.missing = Column("missing", Type::boolean, arrays[plan.mask_array(0)]);
    }
    if (plan.ends_with_rows) {
        result.rows = result.columns.back();
        result.columns.pop_back();
    }
    return result;
}

std::vector<std::byte*> places_in(const ResultView& result, const Plan& plan, std::size_t rows,
                                  std::span<const Array> read) {
    const std::vector<OutputView> views = views_for(result, plan, rows);
    std::vector<std::byte*> places(plan.outputs.size() + plan.masks.size());
    std::vector<Written> written;
    const auto offer = [&](void* memory, std::size_t row_bytes, std::size_t array) {
        const auto begin = reinterpret_cast<std::uintptr_t>(memory);
        written.push_back({begin, begin + rows * row_bytes, array});
        if (array < places.size() && places[array] == nullptr) {
            places[array] = static_cast<std::byte*>(memory);
        }
    };
    if (!plan.statement) {
        offer(result.missing.data(), 1, plan.mask_array(0));
    }
    for (std::size_t i = 0; i < views.size(); ++i) {
        const Output& output = plan.outputs[i];
        check_output(views[i], plan, output, rows);
        offer(views[i].values, output.type.bytes(), i);
        offer(views[i].nulls, 1,
              output.mask != Output::no_mask ? plan.mask_array(output.mask) : output.mask);
    }
    refuse_overlaps(std::move(written), read);
    return places;
}

void fill_other_masks(const ResultView& result, const Plan& plan, std::size_t rows,
                      std::span<std::byte* const> places) {
    for (std::size_t i = 0; i < result.columns.size() && rows != 0; ++i) {
        void* const nulls = result.columns[i].nulls;
        const std::size_t mask = plan.outputs[i].mask;
        if (nulls != nullptr && mask == Output::no_mask) {
            std::memset(nulls, 0, rows);
        } else if (nulls != nullptr && nulls != places[plan.mask_array(mask)]) {
            std::memcpy(nulls, places[plan.mask_array(mask)], rows);
        }
    }
}

} // namespace texeldb::detail
