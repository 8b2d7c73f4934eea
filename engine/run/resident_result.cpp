#include "run/resident_result.hpp"

#include "base/fail.hpp"

#include <algorithm>

namespace texeldb::detail {

Buffer& ResidentResult::Place::buffer() const {
    return part == values ? column->values : column->nulls;
}

bool ResidentResult::Place::holds_callers() const {
    return buffer() && buffer() != column->supplied.at(part).buffer;
}

std::string ResidentResult::Place::label() const {
    if (part == values && !column->name.empty()) {
        return column->name;
    }
    return fmt::format("{}.{}", field.empty() ? fmt::format("columns[{}]", index) : field,
                       part == values ? "values" : "nulls");
}

ResidentResult::ResidentResult(DeviceResult& result, const Device& device, const Allocate& allocate,
                               const Plan& plan, std::size_t rows, std::span<const Array> read,
                               const std::shared_ptr<const Dictionary>& dictionary)
    : result_(result), device_(device), plan_(plan), rows_(rows), zeros_{rows} {
    for (const std::size_t width : plan.row_bytes()) {
        contents_.push_back({rows * width, width});
    }
    for (const Array& array : read) {
        if (array.resident != nullptr) {
            in_use_.insert(in_use_.end(), {array.resident->values, array.resident->nulls});
        }
    }
    std::erase(in_use_, Buffer());

    DeviceResult made = result;
    const std::vector<Place> places = places_of(made);
    // The caller's come first, so that none of them is handed to another column.
    for (const Place& place : places | std::views::filter(&Place::holds_callers)) {
        claim(place);
    }
    for (const Place& place : places) {
        if (!place.holds_callers() && place.content != nullptr) {
            supply(place, allocate);
        }
    }

    const auto describe = [&](DeviceColumn& column, const std::string& name, ColumnType type) {
        column.name = name;
        column.type = type;
        column.size = rows;
        column.strides.clear();
        column.dictionary = type == Type::string ? dictionary : nullptr;
    };
    describe(made.missing, "missing", Type::boolean);
    made.columns.resize(plan.outputs.size() - (plan.ends_with_rows ? 1 : 0));
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
        describe(i < made.columns.size() ? made.columns[i] : *made.rows, plan.outputs[i].name,
                 plan.outputs[i].type);
    }
    made.rows = plan.ends_with_rows ? made.rows : std::nullopt;
    result = std::move(made);
}

std::vector<ResidentResult::Place> ResidentResult::places_of(DeviceResult& result) {
    const std::size_t count = plan_.outputs.size() - (plan_.ends_with_rows ? 1 : 0);
    if (result.fixed_columns && result.columns.size() != count) {
        fail(ErrorKind::data, "the call has {} buffers, but its result has {} columns",
             result.columns.size(), count);
    }
    std::vector<Place> places;
    const auto add = [&](DeviceColumn& column, bool is_given, std::size_t output,
                         std::string_view field) {
        const std::size_t mask = is_given ? plan_.outputs[output].mask : 0;
        Content* const its_mask = !is_given                 ? nullptr
                                  : mask == Output::no_mask ? &zeros_
                                                            : &contents_[plan_.mask_array(mask)];
        places.push_back({&column, values, is_given ? &contents_[output] : nullptr, field, output});
        places.push_back({&column, nulls, its_mask, field, output});
    };
    if (!plan_.statement) {
        places.push_back({&result.missing, values, &contents_[plan_.mask_array(0)], "missing"});
        places.push_back({&result.missing, nulls, &zeros_, "missing"});
    }
    result.columns.resize(std::max(result.columns.size(), count));
    for (std::size_t i = 0; i < result.columns.size(); ++i) {
        add(result.columns[i], i < count, i, {});
    }
    if (result.rows || plan_.ends_with_rows) {
        add(result.rows ? *result.rows : result.rows.emplace(), plan_.ends_with_rows, count,
            "rows");
    }
    return places;
}

void ResidentResult::claim(const Place& place) {
    const auto refuse = [&](std::string_view cause) {
        fail(ErrorKind::data, "the buffer `{}` {}", place.label(), cause);
    };
    if (place.content == nullptr) {
        refuse("would not be written, since the result has no such column");
    }
    Content& content = *place.content;
    const Buffer& buffer = place.buffer();
    place.column->supplied.at(place.part) = {};
    if (std::ranges::count(content.buffers, buffer) != 0) {
        return;
    }
    if (!device_.owns(buffer)) {
        refuse(device_.why_foreign(buffer));
    }
    if (!is_aligned(buffer, content.row_bytes)) {
        refuse("is not aligned to the size of its rows, or to 16 bytes");
    }
    if (!buffer->is_writable()) {
        refuse("is read-only, or an image");
    }
    const DeviceMemory::Extent extent = buffer->extent();
    if (std::ranges::any_of(in_use_,
                            [&](const Buffer& used) { return extent.overlaps(used->extent()); })) {
        refuse("has another use in this call");
    }
    if (buffer->bytes() < content.bytes) {
        refuse(fmt::format("is too small for {}: that takes {} bytes, and it has {}",
                           purpose_of(content), content.bytes, buffer->bytes()));
    }
    content.buffers.push_back(buffer);
    content.is_callers = true;
    in_use_.push_back(buffer);
}

void ResidentResult::supply(const Place& place, const Allocate& allocate) {
    Content& content = *place.content;
    SuppliedBuffer& supplied = place.column->supplied.at(place.part);
    if (&content == &zeros_) {
        supplied = {};
        place.buffer() = {};
        return;
    }
    if (content.buffers.empty()) {
        const Buffer& old = place.buffer();
        const bool will_do = old && supplied.is_engines && device_.owns(old) &&
                             old->bytes() >= content.bytes && std::ranges::count(in_use_, old) == 0;
        content.buffers.push_back(will_do ? old : allocate(content.bytes));
        in_use_.push_back(content.buffers[0]);
    }
    supplied = {content.buffers[0], !content.is_callers};
    place.buffer() = supplied.buffer;
}

std::string ResidentResult::purpose_of(const Content& content) const {
    for (std::size_t i = 0; i < plan_.outputs.size(); ++i) {
        if (&contents_[i] == &content) {
            return fmt::format("'{}', {} rows of {}", plan_.outputs[i].name, rows_,
                               to_string(plan_.outputs[i].type));
        }
    }
    return fmt::format("a mask of {} rows", rows_);
}

std::vector<Buffer> ResidentResult::buffers() const {
    std::vector<Buffer> first(contents_.size());
    std::ranges::transform(contents_, first.begin(), [](const Content& content) {
        return content.buffers.empty() ? Buffer() : content.buffers[0];
    });
    return first;
}

void ResidentResult::finish(Stream& stream) const {
    for (const Content& content : contents_) {
        for (const Buffer& other : content.buffers | std::views::drop(1)) {
            stream.copy(content.buffers[0], other, 0, content.bytes);
        }
    }
    for (const Buffer& mask : zeros_.buffers) {
        stream.fill(mask, 0, rows_, 0);
    }
    result_.missing.written = result_.done = stream.record();
    for (DeviceColumn& column : result_.columns) {
        column.written = result_.done;
    }
    if (result_.rows) {
        result_.rows->written = result_.done;
    }
}

} // namespace texeldb::detail
