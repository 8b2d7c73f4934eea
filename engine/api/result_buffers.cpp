#include "api/result_buffers.hpp"

#include "api/resident.hpp"
#include "base/fail.hpp"
#include "pack/pack_data.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

constexpr std::size_t no_output = ~std::size_t{0};

/// The bytes that a buffer covers of its parent, or else of itself.
struct Extent {
    explicit Extent(cl_mem buffer)
        : whole(query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT)),
          begin(query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET)),
          end(begin + bytes_of(buffer)) {
        whole = whole != nullptr ? whole : buffer;
    }

    [[nodiscard]] bool overlaps(const Extent& other) const {
        return whole == other.whole && std::max(begin, other.begin) < std::min(end, other.end);
    }

    cl_mem whole;
    std::size_t begin;
    std::size_t end;
};

bool is_writable(cl_mem buffer) {
    return query<cl_mem_object_type>(clGetMemObjectInfo, buffer, CL_MEM_TYPE) ==
               CL_MEM_OBJECT_BUFFER &&
           (query<cl_mem_flags>(clGetMemObjectInfo, buffer, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) == 0;
}

template <class Array>
std::vector<cl_mem> first_buffers(const std::vector<Array>& arrays) {
    std::vector<cl_mem> buffers(arrays.size());
    std::ranges::transform(arrays, buffers.begin(), [](const Array& array) {
        return array.buffers.empty() ? nullptr : array.buffers[0].get();
    });
    return buffers;
}

} // namespace

Buffer& ResultBuffers::Place::buffer() const {
    return part == values ? column->values : column->nulls;
}

bool ResultBuffers::Place::holds_callers() const {
    return buffer() && buffer().get() != column->supplied.at(part).buffer.get();
}

std::string ResultBuffers::Place::label() const {
    if (part == values && !column->name.empty()) {
        return column->name;
    }
    return fmt::format("{}.{}", field.empty() ? fmt::format("columns[{}]", index) : field,
                       part == values ? "values" : "nulls");
}

ResultBuffers::ResultBuffers(const Engine& engine, const DeviceBatch& batch,
                             std::span<const Output> outputs, std::size_t mask_count,
                             std::size_t rows)
    : engine_(engine), device_(engine.loaded()->device), outputs_(outputs), rows_(rows),
      masks_(mask_count, {rows}), zeros_{rows}, in_use_{batch.offsets} {
    for (const Output& output : outputs) {
        values_.push_back({rows * output.type.bytes()});
    }
    for (const DeviceBatch::Input& input : batch.inputs) {
        in_use_.insert(in_use_.end(), {input.values, input.nulls});
    }
    std::erase(in_use_, nullptr);
}

ResultBuffers::ResultBuffers(const Engine& engine, const DeviceBatch& batch, const Plan& plan,
                             bool last_is_rows, DeviceResult& result)
    : ResultBuffers(engine, batch, plan.outputs, plan.masks.size(), batch.count) {
    const std::size_t count = outputs_.size() - (last_is_rows ? 1 : 0);
    DeviceColumn missing = result.missing;
    std::vector<DeviceColumn> columns = result.columns;
    DeviceColumn rows = result.rows.value_or(DeviceColumn{});
    places_.push_back({&missing, values, masks_.data(), "missing"});
    places_.push_back({&missing, nulls, &zeros_, "missing"});
    add_columns(columns, count);
    add_column(rows, last_is_rows ? count : no_output, "rows");
    choose();

    missing.type = Type::boolean;
    missing.size = rows_;
    missing.name = "missing";
    columns.resize(count);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        describe(i < count ? columns[i] : rows, i);
    }
    result.missing = std::move(missing);
    result.columns = std::move(columns);
    result.rows = last_is_rows ? std::optional(std::move(rows)) : std::nullopt;
}

ResultBuffers::ResultBuffers(const Engine& engine, const DeviceBatch& batch,
                             std::span<const Output> outputs, std::size_t mask_count,
                             std::size_t rows, DeviceQueryResult& result)
    : ResultBuffers(engine, batch, outputs, mask_count, rows) {
    std::vector<DeviceColumn> columns = result.columns;
    add_columns(columns, outputs.size());
    choose();

    columns.resize(outputs.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
        describe(columns[i], i);
    }
    result.columns = std::move(columns);
}

void ResultBuffers::add_column(DeviceColumn& column, std::size_t output, std::string_view field,
                               std::size_t index) {
    Array* its_values = nullptr;
    Array* its_mask = nullptr;
    if (output != no_output) {
        const std::size_t mask = outputs_[output].mask;
        its_values = &values_[output];
        its_mask = mask != Output::no_mask ? &masks_[mask] : &zeros_;
    }
    places_.push_back({&column, values, its_values, field, index});
    places_.push_back({&column, nulls, its_mask, field, index});
}

void ResultBuffers::add_columns(std::vector<DeviceColumn>& columns, std::size_t count) {
    columns.resize(std::max(columns.size(), count));
    for (std::size_t i = 0; i < columns.size(); ++i) {
        add_column(columns[i], i < count ? i : no_output, {}, i);
    }
}

/// The caller's come first, so that none of them is handed to another column.
void ResultBuffers::choose() {
    for (const Place& place : places_) {
        if (place.holds_callers()) {
            claim(place);
        }
    }
    for (const Place& place : std::exchange(places_, {})) {
        if (!place.holds_callers() && place.array != nullptr) {
            supply(place);
        }
    }
}

void ResultBuffers::claim(const Place& place) {
    const auto refuse = [&](std::string_view cause) {
        fail(ErrorKind::data, "the buffer `{}` {}", place.label(), cause);
    };
    if (place.array == nullptr) {
        refuse("would not be written, since the result has no such column");
    }
    Array& array = *place.array;
    cl_mem buffer = place.buffer().get();
    place.column->supplied.at(place.part) = {};
    if (std::ranges::count(array.buffers, buffer, &Buffer::get) != 0) {
        return;
    }
    if (!belongs_to(device_, buffer)) {
        refuse("belongs to another OpenCL context");
    }
    if (!is_writable(buffer)) {
        refuse("is read-only, or an image");
    }
    const Extent extent(buffer);
    if (std::ranges::any_of(in_use_, [&](cl_mem used) { return extent.overlaps(Extent(used)); })) {
        refuse("has another use in this call");
    }
    if (bytes_of(buffer) < array.bytes) {
        refuse(fmt::format("is too small for {}: that takes {} bytes, and it has {}",
                           purpose_of(array), array.bytes, bytes_of(buffer)));
    }
    array.buffers.emplace_back(buffer);
    array.is_callers = true;
    in_use_.push_back(buffer);
}

void ResultBuffers::supply(const Place& place) {
    Array& array = *place.array;
    SuppliedBuffer& supplied = place.column->supplied.at(place.part);
    if (&array == &zeros_) {
        supplied = {};
        place.buffer() = {};
        return;
    }
    if (array.buffers.empty()) {
        cl_mem old = supplied.is_engines ? place.buffer().get() : nullptr;
        const bool will_do = old != nullptr && belongs_to(device_, old) &&
                             bytes_of(old) >= array.bytes && std::ranges::count(in_use_, old) == 0;
        array.buffers.push_back(will_do ? Buffer(old) : device_.make_buffer(array.bytes));
        in_use_.push_back(array.buffers[0].get());
    }
    supplied = {array.buffers[0], !array.is_callers};
    place.buffer() = supplied.buffer;
}

void ResultBuffers::describe(DeviceColumn& column, std::size_t output) const {
    column.name = outputs_[output].name;
    column.type = outputs_[output].type;
    column.size = rows_;
    column.dictionary = column.type == Type::string ? engine_.pack().data()->dictionary : nullptr;
}

std::string ResultBuffers::purpose_of(const Array& array) const {
    for (std::size_t i = 0; i < values_.size(); ++i) {
        if (&values_[i] == &array) {
            return fmt::format("'{}', {} rows of {}", outputs_[i].name, rows_,
                               to_string(outputs_[i].type));
        }
    }
    return fmt::format("a mask of {} rows", rows_);
}

std::vector<cl_mem> ResultBuffers::outputs() const { return first_buffers(values_); }
std::vector<cl_mem> ResultBuffers::masks() const { return first_buffers(masks_); }

void ResultBuffers::finish(DeviceResult& result, cl_command_queue queue, Event written) const {
    result.missing.written = result.done = fill_other_masks(queue, std::move(written));
    for (DeviceColumn& column : result.columns) {
        column.written = result.done;
    }
    if (result.rows) {
        result.rows->written = result.done;
    }
}

void ResultBuffers::finish(DeviceQueryResult& result, cl_command_queue queue, Event written) const {
    result.done = fill_other_masks(queue, std::move(written));
    for (DeviceColumn& column : result.columns) {
        column.written = result.done;
    }
}

Event ResultBuffers::fill_other_masks(cl_command_queue queue, Event written) const {
    if (rows_ == 0) {
        return written;
    }
    Event last = written;
    for (const Array& mask : masks_) {
        for (std::size_t i = 1; i < mask.buffers.size(); ++i) {
            last = enqueue("copy a mask", std::array{last.get()}, clEnqueueCopyBuffer, queue,
                           mask.buffers[0].get(), mask.buffers[i].get(), std::size_t{0},
                           std::size_t{0}, rows_);
        }
    }
    const cl_uchar zero = 0;
    for (const Buffer& mask : zeros_.buffers) {
        last = enqueue("clear a mask", std::array{last.get()}, clEnqueueFillBuffer, queue,
                       mask.get(), &zero, sizeof zero, std::size_t{0}, rows_);
    }
    if (last.get() != written.get()) {
        flush(queue);
    }
    return last;
}

} // namespace texeldb::detail
