// A kernel that writes one row of answers for each query.

#include "accessors/fields.hpp"
#include "codegen/answers.hpp"
#include "codegen/report_writer.hpp"

#include <algorithm>
#include <bit>

namespace texeldb::detail {
namespace {

/// Stores elements of the texel `bits` from element `first` of the row on, as far as the row goes.
void write_elements(SourceWriter& out, std::size_t output, ColumnType type, const std::string& bits,
                    const std::string& first) {
    out.line("texeldb_put_elements_u{0}(out{1} + index * {2}, {2}, {3}, {4});",
             8 * size_of(type.element), output, type.length, first, bits);
}

/// Stores a value of 1 to 16 bytes in an array of such values.
void write_put(SourceWriter& out, const std::string& array, const std::string& index,
               std::size_t bytes, const std::string& value) {
    out.line("texeldb_put_{0}((GLOBAL {0}*){1} + {2}, {3});", unsigned_type(bytes), array, index,
             value);
}

void write_narrow(SourceWriter& out, std::size_t number, const Output& output) {
    const std::string array = fmt::format("out{}", number);
    const std::string value = fmt::format("answer.v{}", output.node);
    const std::size_t bytes = output.type.bytes();
    if (!is_compound(output.type)) {
        write_put(out, array, "index", bytes, to_bits(output.type.element, value));
    } else if (bytes == texel_bytes) {
        write_put(out, array, "index", bytes, value);
    } else if (std::has_single_bit(bytes)) {
        write_put(out, array, "index", bytes,
                  fmt::format("texeldb_unpack({}, 0, {})", value, 8 * bytes));
    } else {
        write_elements(out, number, output.type, value, "0");
    }
}

/// The lanes of a query take its texels in turn, so that they read and write whole cache lines.
void write_wide(SourceWriter& out, const Plan& plan, std::size_t number, std::size_t lanes) {
    const Output& output = plan.outputs[number];
    const std::size_t texels = divide_up(output.type.bytes(), texel_bytes);
    out.open("for (u32 part = lane; part < {}; part += {})", texels, lanes);
    out.line("const u32x4 stored = {};",
             part_of(plan.nodes[output.node], fmt::format("answer.v{}", output.node), "part"));
    out.line("const u32x4 bits = answer.v{}_null ? texeldb_four_of(0) : stored;", output.node);
    if (output.type.bytes() % texel_bytes == 0) {
        write_put(out, fmt::format("out{}", number), fmt::format("index * {} + part", texels),
                  texel_bytes, "bits");
    } else {
        write_elements(out, number, output.type, "bits",
                       fmt::format("part * {}", texel_bytes / size_of(output.type.element)));
    }
    out.close();
}

void write_stores(SourceWriter& out, const Plan& plan, std::size_t lanes) {
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
        if (is_wide(plan.outputs[i].type.bytes())) {
            write_wide(out, plan, i, lanes);
        }
    }
    out.open("if (lane == 0)");
    ReportWriter(out, plan).write_row();
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
        if (!is_wide(plan.outputs[i].type.bytes())) {
            write_narrow(out, i, plan.outputs[i]);
        }
    }
    for (std::size_t i = 0; i < plan.masks.size(); ++i) {
        write_put(out, fmt::format("mask{}", i), "index", 1,
                  fmt::format("answer.v{}_null", plan.masks[i]));
    }
    out.close();
}

/// For the input `index`.
void write_answer(SourceWriter& out, AnswerWriter& answers, const Plan& plan) {
    answers.declare(0, "index");
    out.line("const texeldb_answer answer = answer0;");
    write_stores(out, plan, 1);
}

/// Few, since a core stalls once some twenty prefetches are under way.
constexpr std::size_t block_rows = 8;

/// The rows from `block` up to `limit`. Prefetches would keep their loop from being vectorised, so
/// they have one of their own.
void write_block(SourceWriter& out, AnswerWriter& answers, const Plan& plan, std::string_view limit,
                 std::optional<std::string_view> last_input) {
    out.open("for (u64 index = block; index < {}; ++index)", limit);
    answers.look_ahead("index", last_input);
    out.close();
    out.line("VECTORISE_BY_{}", block_rows);
    out.open("for (u64 index = block; index < {}; ++index)", limit);
    write_answer(out, answers, plan);
    out.close();
}

void write_blocks(SourceWriter& out, AnswerWriter& answers, const Plan& plan) {
    out.line("u64 block = begin;");
    // Watching for the end is much of the work of reading an array, so whole blocks go first.
    if (std::ranges::none_of(plan.nodes, &Node::as<Sample>)) {
        out.open("for (; block + {0} <= end && block + {1} <= first + count; block += {0})",
                 block_rows, block_rows + LookAheadStage::reach);
        write_block(out, answers, plan, fmt::format("block + {}", block_rows), std::nullopt);
        out.close();
    }
    out.open("for (; block < end; block += {})", block_rows);
    write_block(out, answers, plan, fmt::format("min(block + {}, end)", block_rows),
                AnswerWriter::last_of_batch);
    out.close();
}

/// For a CPU.
void write_loop(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                const LaunchShape& shape) {
    out.line("const u32 lane = 0;");
    out.line("const u64 begin = first + group_id() * {};", shape.queries_per_item);
    out.line("const u64 end = min(begin + {}, first + count);", shape.queries_per_item);
    if (shape.vectorised) {
        write_blocks(out, answers, plan);
        return;
    }
    out.open("for (u64 index = begin; index < end; ++index)");
    answers.look_ahead("index");
    write_answer(out, answers, plan);
    out.close();
}

/// Neighbouring work-items take neighbouring queries.
void write_side_by_side(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                        const LaunchShape& shape) {
    const std::size_t stride = shape.group_size / shape.lanes;
    out.line("const u32 lane = u32(local_id()) % {};", shape.lanes);
    out.line("const u32 start = u32(group_id()) * {} + u32(local_id()) / {};",
             stride * shape.queries_per_item, shape.lanes);
    // Work-items past the end repeat the last query, so that every fetch is in flight before the
    // first branch, and all of them reach any barrier.
    for (std::size_t query = 0; query < shape.queries_per_item; ++query) {
        answers.look_ahead(fmt::format("first + start + {}", query * stride));
        answers.declare(query, fmt::format("first + min(start + {}, count - 1)", query * stride));
    }
    for (std::size_t query = 0; query < shape.queries_per_item; ++query) {
        out.open("if (start + {} < count)", query * stride);
        out.line("const u64 index = first + start + {};", query * stride);
        out.line("const texeldb_answer answer = answer{};", query);
        write_stores(out, plan, shape.lanes);
        out.close();
    }
}

} // namespace

void write_row_sink(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                    const LaunchShape& shape) {
    answers.open_kernel({});
    ReportWriter(out, plan).write_start();
    (shape.loops ? write_loop : write_side_by_side)(out, answers, plan, shape);
    ReportWriter(out, plan).write_end();
    out.close();
}

} // namespace texeldb::detail
