#include "c/call.hpp"

#include <array>

namespace texeldb::detail::c {
namespace {

static_assert(static_cast<int>(Reduction::max) == TEXELDB_MAX);

struct KindRules {
    std::string_view name;
    std::uint32_t flags;
};

constexpr std::array<KindRules, 3> kinds{{
    {"a lookup", TEXELDB_STRICT | TEXELDB_BY_ROW | TEXELDB_ROW_NUMBERS | TEXELDB_NO_VALUES |
                     TEXELDB_GRADIENT | TEXELDB_FORWARD | TEXELDB_NEAREST | TEXELDB_NO_EXACT},
    {"bags", TEXELDB_STRICT | TEXELDB_BY_ROW},
    {"a statement", TEXELDB_STRICT | TEXELDB_COUNT_MISSES},
}};

void refuse_if(bool misplaced, std::string_view field, std::string_view call) {
    if (misplaced) {
        fail(ErrorKind::usage, "`options->{}` does not apply to {}", field, call);
    }
}

template <class Opaque>
std::span<Opaque* const> objects_of(Opaque* const* items, std::size_t count,
                                    std::string_view name) {
    check_list(static_cast<const void*>(items), count, name);
    for (std::size_t i = 0; i < count; ++i) {
        require_pointer(items[i], fmt::format("{}[{}]", name, i));
    }
    return {items, count};
}

} // namespace

Call::Call(const texeldb_call_options* options, Kind kind)
    : given_(read_sized(options, "options")) {
    const KindRules& rules = kinds.at(static_cast<std::size_t>(kind));
    const std::uint32_t misplaced_flags = given_.flags & ~rules.flags;
    if (misplaced_flags != 0) {
        fail(ErrorKind::usage, "`options->flags` has {}, which does not apply to {}",
             misplaced_flags, rules.name);
    }
    const bool inverse = given_.inverse_axis != nullptr || given_.inverse_channel != nullptr;
    refuse_if(inverse && kind != Kind::lookup, "inverse_axis", rules.name);
    refuse_if(given_.column_count > 0 && kind == Kind::statement, "columns", rules.name);
    refuse_if(given_.parameter_count > 0 && kind != Kind::statement, "parameters", rules.name);
}

const Call& Call::onto_host() const {
    refuse_if(given_.recycle != nullptr, "recycle", "a result on the host");
    refuse_if(given_.buffer_count > 0, "buffers", "a result on the host");
    return *this;
}

LookupOptions Call::lookup_options() const {
    LookupOptions options{.columns = columns(),
                          .values = !has(TEXELDB_NO_VALUES),
                          .row_numbers = has(TEXELDB_ROW_NUMBERS),
                          .by_row = has(TEXELDB_BY_ROW),
                          .gradient = has(TEXELDB_GRADIENT),
                          .strict = has(TEXELDB_STRICT),
                          .wait_for = waits(),
                          .progress = progress(),
                          .cuda = {given_.cuda_stream},
                          .direction = has(TEXELDB_FORWARD)   ? Direction::forward
                                       : has(TEXELDB_NEAREST) ? Direction::nearest
                                                              : Direction::backward,
                          .exact = !has(TEXELDB_NO_EXACT)};
    if (has(TEXELDB_FORWARD) && has(TEXELDB_NEAREST)) {
        fail(ErrorKind::usage, "`options->flags` has both TEXELDB_FORWARD and TEXELDB_NEAREST");
    }
    if (given_.inverse_axis != nullptr || given_.inverse_channel != nullptr) {
        options.inverse =
            Inverse{std::string(text_of(given_.inverse_axis, "options->inverse_axis")),
                    std::string(text_of(given_.inverse_channel, "options->inverse_channel"))};
    }
    return options;
}

BagOptions Call::bag_options(texeldb_reduction reduction) const {
    return {.reduction = enum_of(reduction, Reduction::max, "bags->reduction"),
            .columns = columns(),
            .by_row = has(TEXELDB_BY_ROW),
            .strict = has(TEXELDB_STRICT),
            .wait_for = waits(),
            .progress = progress(),
            .cuda = {given_.cuda_stream}};
}

RunOptions Call::run_options(const Pack& pack) const {
    RunOptions options{.count_misses = has(TEXELDB_COUNT_MISSES),
                       .wait_for = waits(),
                       .progress = progress(),
                       .strict = has(TEXELDB_STRICT),
                       .cuda = {given_.cuda_stream}};
    ArrayReader reader(pack);
    for (const texeldb_array& parameter :
         list_of(given_.parameters, given_.parameter_count, "options->parameters")) {
        const std::string name = fmt::format("options->parameters[{}]", options.parameters.size());
        const auto cell = reader.read<ColumnView>(parameter, name);
        if (cell.type() == Type::string && !cell.holds_text()) {
            fail(ErrorKind::usage, "`{}` is a code; give a string as TEXELDB_TEXT", name);
        }
        options.parameters.push_back(at_place("`" + name + "`", [&] { return to_value(cell); }));
    }
    return options;
}

std::vector<Buffer> Call::own_buffers() const {
    if (given_.cuda_buffers == nullptr) {
        const auto handles = objects_of(given_.buffers, given_.buffer_count, "options->buffers");
        return {handles.begin(), handles.end()};
    }
    constexpr std::string_view name = "options->cuda_buffers";
    std::vector<Buffer> buffers;
    for (const texeldb_array& array : list_of(given_.cuda_buffers, given_.buffer_count, name)) {
        const ColumnType type = column_type(array.type, array.vector_length, name);
        check_memory(array.values, array.rows, type, name);
        buffers.push_back(cuda_buffer(array.values, array.rows * type.bytes()));
    }
    return buffers;
}

std::optional<DeviceResult> Call::buffers() const {
    const std::vector<Buffer> own = own_buffers();
    if (own.empty() && given_.recycle == nullptr) {
        return std::nullopt;
    }
    DeviceResult start;
    if (given_.recycle != nullptr) {
        const texeldb_result& earlier = object_of(given_.recycle, "options->recycle");
        if (!earlier.resident) {
            fail(ErrorKind::usage, "`options->recycle` is on the host, so it has no buffers");
        }
        start = earlier.resident->answers;
    }
    start.fixed_columns = !own.empty();
    start.columns.resize(own.empty() ? start.columns.size() : own.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
        DeviceColumn& column = start.columns[i];
        column.values = own[i];
        column.supplied[0] = {};
        column.name = fmt::format("options->buffers[{}]", i); // Errors call the buffer that.
    }
    return start;
}

std::vector<std::string> Call::columns() const {
    return texts_of(given_.columns, given_.column_count, "options->columns");
}

std::vector<cl_event> Call::waits() const {
    const auto events = objects_of(given_.wait_for, given_.wait_count, "options->wait_for");
    return {events.begin(), events.end()};
}

Progress Call::progress() const {
    if (given_.progress == nullptr) {
        return {};
    }
    return [tell = given_.progress, user = given_.user](std::size_t done, std::size_t total) {
        return tell(done, total, user) == 0;
    };
}

} // namespace texeldb::detail::c
