// A kernel that accumulates its rows in groups: first in a work-group's local memory, as far as
// they fit, and at the end in the report.

#include "codegen/answers.hpp"
#include "codegen/report_writer.hpp"

#include <algorithm>
#include <bit>

namespace texeldb::detail {
namespace {

/// A work-group's own slots, in words of 32 bits. Unlike in the report, a slot's row lies together.
struct LocalRows {
    std::size_t row_words = 0;
    std::size_t rows = 0;
    /// Neighbouring work-items use different copies, so that few wait for the same word.
    std::size_t copies = 1;
    std::size_t copy_words = 0;

    LocalRows(const ReportLayout& layout, const LaunchShape& shape)
        : row_words(2 * layout.row_words) {
        const std::size_t room = shape.accumulator_bytes / layout.slot_bytes();
        if (layout.hashed) {
            rows = std::bit_floor(room / 2);
        } else if (layout.numbered_rows <= room) {
            rows = layout.numbered_rows;
        }
        // Twice an odd number, which spreads the copies over the banks and keeps them aligned.
        copy_words = rows * row_words | 2;
        if (!layout.hashed) {
            const std::size_t most = std::min<std::size_t>(shape.group_size, 32);
            // Local memory comes out of the first-level cache, which lookups need more.
            constexpr std::size_t spare_words = 1024;
            copies = std::bit_floor(std::clamp<std::size_t>(spare_words / copy_words, 1, most));
        }
    }
};

class GroupSinkWriter {
public:
    GroupSinkWriter(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                    const LaunchShape& shape)
        : out_(out), answers_(answers), plan_(plan), sink_(*plan.groups), shape_(shape),
          layout_(plan), local_(layout_, shape), report_(out, plan) {}

    void write() {
        if (shape_.adds_longs || needs_long_atomics(plan_)) {
            out_.line("ENABLE_WIDE_ATOMICS");
        }
        out_.include("accessors/hash.cl");
        write_update("global", false);
        if (local_.rows != 0) {
            write_update("local", shape_.group_size == 1);
            write_merge();
        }
        write_kernel();
    }

private:
    [[nodiscard]] Type type_of(NodeId node) const { return plan_.nodes[node].type.element; }

    void write_maximum(std::string_view space, std::size_t measure, const std::string& key) {
        const std::size_t word = layout_.measures[measure].word;
        if (size_of(type_of(sink_.measures[measure].node)) == 8) {
            out_.line("atomic_max_u64((volatile {} u64*)(row + {} * step), {});",
                      space == "local" ? "LOCAL" : "GLOBAL", word, key);
        } else {
            out_.line("atomic_max(row + {} * step, {});", word, key);
        }
    }

    [[nodiscard]] std::string sum_call(std::string_view space, std::size_t measure) const {
        const ReportLayout::Measure& place = layout_.measures[measure];
        const NodeId node = sink_.measures[measure].node;
        const std::string value = fmt::format("answer.v{}", node);
        if (type_of(node) != Type::float64) {
            return fmt::format("texeldb_sum_{}_{}(row + {} * step, step, {})",
                               argument_type(type_of(node)), space, place.word,
                               to_bits(type_of(node), value));
        }
        return fmt::format(
            "texeldb_sum_double_{}(row + {} * step, step, {}, {}, {}.bits, report, {})", space,
            place.word, place.limbs, 32 * (ExactSum::unit_limb - place.first_limb), value,
            int{ReportLayout::sum_too_narrow});
    }

    /// The sum whose first value will do for a count, if no aggregate needs that to be exact.
    [[nodiscard]] std::optional<std::size_t> sum_standing_for(std::size_t count) const {
        std::optional<std::size_t> found;
        for (std::size_t m = 0; m < sink_.measures.size(); ++m) {
            const auto [kind, node, nullable] = sink_.measures[m];
            if (layout_.measures[m].word == layout_.measures[count].word &&
                sink_.needs_exact_count(m)) {
                return std::nullopt;
            }
            const bool same_rows = count == 0 ? !nullable : node == sink_.measures[count].node;
            found = kind == MeasureKind::sum && same_rows ? m : found;
        }
        return found;
    }

    void write_measure(std::string_view space, std::size_t m) {
        const auto [kind, node, nullable] = sink_.measures[m];
        const std::string if_given = nullable ? fmt::format("if (!answer.v{}_null)", node) : "";
        if (kind == MeasureKind::sum) {
            out_.line("bool first{} = false;", m);
            out_.block(if_given, fmt::format("first{} = {};", m, sum_call(space, m)));
        } else if (kind == MeasureKind::count) {
            const std::optional<std::size_t> sum = sum_standing_for(m);
            out_.block(sum ? fmt::format("if (first{})", *sum) : if_given,
                       fmt::format("texeldb_add_{}(row + {} * step, 1);", space,
                                   layout_.measures[m].word));
        } else {
            out_.open("{}", if_given);
            write_maximum(space, m,
                          (kind == MeasureKind::min ? "~" : "") +
                              order_key_of(type_of(node), fmt::format("answer.v{}", node)));
            out_.close();
        }
    }

    /// A row's words are `step` words of 32 bits apart.
    void write_update(const std::string& space, bool alone) {
        out_.include("batch/groups.cl",
                     {{"$SPACE", space},
                      {"$ALONE", alone ? "1" : "0"},
                      {"$PEEKS", space == "global" && shape_.peeks_at_keys ? "1" : "0"},
                      {"$ADDS_LONGS", space == "global" && shape_.adds_longs ? "1" : "0"}});
        out_.open("INLINE void texeldb_update_{0}(TEXELDB_WORDS_{0} row, u32 step, texeldb_answer "
                  "answer, TEXELDB_WORDS_global report)",
                  space);
        for (const bool counts : {false, true}) {
            for (std::size_t m = 0; m < sink_.measures.size(); ++m) {
                if ((sink_.measures[m].kind == MeasureKind::count) == counts &&
                    !layout_.measures[m].shared) {
                    write_measure(space, m);
                }
            }
        }
        out_.close();
    }

    void write_merge() {
        out_.open("INLINE void texeldb_merge(TEXELDB_WORDS_global row, u32 step, "
                  "TEXELDB_WORDS_local own)");
        for (std::size_t m = 0; m < sink_.measures.size(); ++m) {
            const ReportLayout::Measure& place = layout_.measures[m];
            const auto [kind, node, nullable] = sink_.measures[m];
            const std::size_t own = 2 * place.word;
            if (kind == MeasureKind::sum) {
                out_.line("if (own[{0}] != 0) atomic_or(row + {1} * step, own[{0}]);", own,
                          place.word);
                out_.open("for (u32 limb = 0; limb < {}; ++limb)", place.limbs);
                out_.line("const u64 bits = join_words(own[2 * limb + {}], own[2 * limb + {}]);",
                          own + 2, own + 3);
                out_.line("if (bits != 0) texeldb_add_to_limb_global(row + {} * step, step, limb, "
                          "i64(bits));",
                          place.word);
                out_.close();
            } else if (kind != MeasureKind::count) {
                write_maximum("global", m,
                              fmt::format("*(volatile LOCAL {}*)(own + {})",
                                          size_of(type_of(node)) == 8 ? "u64" : "u32", own));
            } else if (!place.shared) {
                out_.line("atomic_add(row + {} * step, own[{}]);", place.word, own);
            }
        }
        out_.close();
    }

    [[nodiscard]] static std::string offset_of(const GroupSink::Key& key) {
        return fmt::format("(u64(answer.v{}) - {:#x}ul)", key.node, key.least);
    }

    [[nodiscard]] static std::string null_of(const GroupSink::Key& key) {
        return key.nullable ? fmt::format("answer.v{}_null", key.node) : "false";
    }

    void write_numbered_update() {
        out_.line("u32 group = 0;");
        for (std::size_t part = 0; part < sink_.keys.size(); ++part) {
            const GroupSink::Key& key = sink_.keys[part];
            out_.line("group = group * {}u + ({} ? {}u : u32({}));", layout_.keys[part].values,
                      null_of(key), key.span + 1, offset_of(key));
        }
        // The bounds of a key may come from a first pass over arrays that the caller can change.
        out_.line("group = min(group, {}u);", layout_.numbered_rows - 1);
        if (local_.rows != 0) {
            out_.line("texeldb_update_local(own_copy + group * {}, 2, answer, report);",
                      local_.row_words);
        } else {
            out_.line("texeldb_update_global(rows + 2 * group, 2 * slots, answer, report);");
        }
    }

    /// Opens a block in which `slot` is the report's slot for `key`.
    void open_global_slot() {
        out_.line("const u32 slot = texeldb_claim_global(keys, slots, key, {}, {});",
                  layout_.key_words, hash_tries);
        out_.line("if (slot == ~0u) atomic_or(report, {});", int{ReportLayout::table_full});
        out_.open("else");
    }

    void write_hashed_update() {
        constexpr std::size_t bits = ReportLayout::key_bits;
        out_.line("u32 key[{}];", layout_.key_words);
        for (std::size_t part = 0; part < sink_.keys.size(); ++part) {
            const ReportLayout::Key& place = layout_.keys[part];
            for (std::size_t word = 0; word < place.words; ++word) {
                out_.line("key[{}] = 1u << {} | ({} ? {}u : u32({} >> {}));",
                          place.first_word + word, bits, null_of(sink_.keys[part]),
                          word == 0 ? 1U << (bits - 1) : 0, offset_of(sink_.keys[part]),
                          bits * (place.words - 1 - word));
            }
        }
        if (local_.rows != 0) {
            out_.line("const u32 own_slot = texeldb_claim_local(own_keys, {}, key, {}, 4);",
                      local_.rows, layout_.key_words);
            out_.open("if (own_slot != ~0u)");
            out_.line("texeldb_update_local(own_rows + own_slot * {}, 2, answer, report);",
                      local_.row_words);
            out_.line("continue;");
            out_.close();
        }
        open_global_slot();
        out_.line("texeldb_update_global(rows + 2 * slot, 2 * slots, answer, report);");
        out_.close();
    }

    void write_clearing() {
        const std::size_t keys_word = local_.copies * local_.copy_words;
        const std::size_t words = keys_word + local_.rows * layout_.key_words;
        out_.line("LOCAL_VARIABLE u32 own_rows[{}] ALIGNED(8);", words);
        out_.line("TEXELDB_WORDS_local own_keys = own_rows + {};", keys_word);
        out_.line("TEXELDB_WORDS_local own_copy = own_rows + item % {} * {};", local_.copies,
                  local_.copy_words);
        out_.line("texeldb_clear_local(own_rows, {}, {});", words, shape_.group_size);
    }

    void write_merging() {
        out_.line("local_barrier();");
        out_.open("for (u32 i = item; i < {}; i += {})", local_.copies * local_.rows,
                  shape_.group_size);
        out_.line("TEXELDB_WORDS_local own = own_rows + i / {0} * {1} + i % {0} * {2};",
                  local_.rows, local_.copy_words, local_.row_words);
        out_.open("if (own[0] != 0)");
        if (layout_.hashed) {
            out_.line("u32 key[{}];", layout_.key_words);
            out_.line("UNROLL for (u32 word = 0; word < {0}; ++word) key[word] = own_keys[i * {0} "
                      "+ word];",
                      layout_.key_words);
            open_global_slot();
            out_.line("texeldb_merge(rows + 2 * slot, 2 * slots, own);");
            out_.close();
        } else {
            out_.line("texeldb_merge(rows + 2 * (i % {}), 2 * slots, own);", local_.rows);
        }
        out_.close();
        out_.close();
    }

    void write_kernel() {
        answers_.open_kernel({});
        out_.line("const u32 item = local_id();");
        out_.line("TEXELDB_WORDS_global keys = report + {};", layout_.groups_word);
        if (layout_.hashed) {
            out_.line("TEXELDB_WORDS_global rows = keys + slots * {};", layout_.key_words);
        } else { // The work-group's own copy, if there are several.
            out_.line("TEXELDB_WORDS_global rows = keys + u32(group_id()) % (slots / {0}u) * {1}u;",
                      layout_.numbered_rows, 2 * layout_.numbered_rows);
        }
        report_.write_start();
        if (local_.rows != 0) {
            write_clearing();
        }
        out_.line("const u32 share = ((count - 1) / u32(global_size()) + 1) * {};",
                  shape_.group_size);
        out_.line("const u32 start = u32(group_id()) * share;");
        out_.open("for (u32 next = start + item; next < min(start + share, count); next += {})",
                  shape_.group_size);
        out_.line("const u64 index = first + next;");
        answers_.look_ahead("index");
        answers_.declare(0, "index");
        out_.line("const texeldb_answer answer = answer0;");
        report_.write_row();
        out_.line("if (answer.v{}_null || answer.fault != 0) continue;", plan_.statement->kept);
        layout_.hashed ? write_hashed_update() : write_numbered_update();
        out_.close();
        if (local_.rows != 0) {
            write_merging();
        }
        report_.write_end();
        out_.close();
    }

    SourceWriter& out_;
    AnswerWriter& answers_;
    const Plan& plan_;
    const GroupSink& sink_;
    const LaunchShape& shape_;
    ReportLayout layout_;
    LocalRows local_;
    ReportWriter report_;
};

} // namespace

void write_group_sink(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                      const LaunchShape& shape) {
    GroupSinkWriter(out, answers, plan, shape).write();
}

} // namespace texeldb::detail
