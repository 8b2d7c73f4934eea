// A kernel that accumulates its rows in groups: first in a work-group's local memory, as far as
// they fit, and at the end in the report.

#include "codegen/answers.hpp"
#include "codegen/report_writer.hpp"

#include <algorithm>
#include <bit>

namespace texeldb::detail {
namespace {

/// A work-group's own rows.
struct LocalRows {
    std::size_t rows = 0;
    /// Neighbouring work-items use different copies, so that few wait for the same word.
    std::size_t copies = 1;
    std::size_t copy_words = 0;

    LocalRows(const ReportLayout& layout, const LaunchShape& shape) {
        const std::size_t room = shape.accumulator_bytes / sizeof(std::uint32_t);
        if (layout.hashed) {
            rows = std::bit_floor(room / 2 / layout.row_words);
        } else if (layout.numbered_rows * layout.row_words <= room) {
            rows = layout.numbered_rows;
        }
        // Twice an odd number, which spreads the copies over the banks and keeps them aligned.
        copy_words = rows * layout.row_words | 2;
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
        if (needs_long_atomics(plan_)) {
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

    void write_maximum(std::string_view space, const ReportLayout::Measure& place,
                       const std::string& key) {
        if (place.words == 1) {
            out_.line("atomic_max(row + {}, {});", place.first_word, key);
        } else {
            out_.line("atomic_max_u64((volatile {} u64*)(row + {}), {});",
                      space == "local" ? "LOCAL" : "GLOBAL", place.first_word, key);
        }
    }

    void write_sum(std::string_view space, const ReportLayout::Measure& place, Type type,
                   const std::string& value) {
        if (type != Type::float64) {
            out_.line("texeldb_sum_{}_{}(row + {}, {});", argument_type(type), space,
                      place.first_word, to_bits(type, value));
            return;
        }
        out_.line("if (!texeldb_sum_double_{}(row + {}, {}, {}, {}.bits)) atomic_or(report, {});",
                  space, place.first_word, place.limbs,
                  32 * (ExactSum::unit_limb - place.first_limb), value,
                  int{ReportLayout::sum_too_narrow});
    }

    void write_update(const std::string& space, bool alone) {
        out_.include("batch/groups.cl", {{"$SPACE", space}, {"$ALONE", alone ? "1" : "0"}});
        out_.open("INLINE void texeldb_update_{0}(TEXELDB_WORDS_{0} row, texeldb_answer "
                  "answer, TEXELDB_WORDS_global report)",
                  space);
        for (std::size_t m = 0; m < sink_.measures.size(); ++m) {
            const auto [kind, node, nullable] = sink_.measures[m];
            const ReportLayout::Measure& place = layout_.measures[m];
            if (place.shared) {
                continue;
            }
            const std::string value = fmt::format("answer.v{}", node);
            out_.open("{}", nullable ? fmt::format("if (!{}_null)", value) : "");
            if (kind == MeasureKind::count) {
                out_.line("texeldb_add_{}(row + {}, 1);", space, place.first_word);
            } else if (kind == MeasureKind::sum) {
                write_sum(space, place, type_of(node), value);
            } else {
                write_maximum(space, place,
                              (kind == MeasureKind::min ? "~" : "") +
                                  order_key_of(type_of(node), value));
            }
            out_.close();
        }
        out_.close();
    }

    void write_merge() {
        out_.open("INLINE void texeldb_merge(TEXELDB_WORDS_global row, TEXELDB_WORDS_local own)");
        for (std::size_t m = 0; m < sink_.measures.size(); ++m) {
            const ReportLayout::Measure& place = layout_.measures[m];
            const MeasureKind kind = sink_.measures[m].kind;
            if (kind == MeasureKind::sum) {
                out_.line("if (own[{0}] != 0) atomic_or(row + {1}, own[{1}]);", place.first_word,
                          place.first_word);
                out_.line("for (u32 word = {}; word < {}; ++word) texeldb_add_on_global(row + "
                          "word, own[word]);",
                          place.first_word + 1, place.first_word + place.words);
            } else if (kind != MeasureKind::count) {
                write_maximum("global", place,
                              fmt::format("*(volatile LOCAL {}*)(own + {})",
                                          unsigned_type(4 * place.words), place.first_word));
            } else if (!place.shared) {
                out_.line("atomic_add(row + {0}, own[{0}]);", place.first_word);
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
        const bool is_local = local_.rows != 0;
        out_.line("texeldb_update_{}({} + group * {}, answer, report);",
                  is_local ? "local" : "global", is_local ? "own_copy" : "rows", layout_.row_words);
    }

    /// Opens a block in which `row` is the global row for `key`.
    void open_global_row() {
        out_.line("const u32 slot = texeldb_claim_global(rows, slots, {}, key, {}, {});",
                  layout_.row_words, layout_.key_words, hash_tries);
        out_.line("if (slot == ~0u) atomic_or(report, {});", int{ReportLayout::table_full});
        out_.open("else");
        out_.line("TEXELDB_WORDS_global row = rows + u64(slot) * {};", layout_.row_words);
    }

    void write_hashed_update() {
        constexpr std::size_t bits = ReportLayout::key_bits;
        out_.line("u32 key[{}];", layout_.key_words);
        for (std::size_t part = 0; part < sink_.keys.size(); ++part) {
            const ReportLayout::Key& place = layout_.keys[part];
            for (std::size_t word = 0; word < place.words; ++word) {
                out_.line("key[{}] = 1u << {} | ({} ? {}u : u32({} >> {}));",
                          place.first_word + word, bits, null_of(sink_.keys[part]),
                          word + 1 == place.words ? 1U << (bits - 1) : 0,
                          offset_of(sink_.keys[part]), bits * word);
            }
        }
        if (local_.rows != 0) {
            out_.line("const u32 own_slot = texeldb_claim_local(own_rows, {}, {}, key, {}, 4);",
                      local_.rows, layout_.row_words, layout_.key_words);
            out_.open("if (own_slot != ~0u)");
            out_.line("texeldb_update_local(own_rows + own_slot * {}, answer, report);",
                      layout_.row_words);
            out_.line("continue;");
            out_.close();
        }
        open_global_row();
        out_.line("texeldb_update_global(row, answer, report);");
        out_.close();
    }

    void write_clearing() {
        const std::size_t words = local_.copies * local_.copy_words;
        out_.line("LOCAL_VARIABLE u32 own_rows[{}] ALIGNED(8);", words);
        out_.line("TEXELDB_WORDS_local own_copy = own_rows + item % {} * {};", local_.copies,
                  local_.copy_words);
        out_.line("texeldb_clear_local(own_rows, {}, {});", words, shape_.group_size);
    }

    void write_merging() {
        out_.line("local_barrier();");
        out_.open("for (u32 i = item; i < {}; i += {})", local_.copies * local_.rows,
                  shape_.group_size);
        out_.line("TEXELDB_WORDS_local own = own_rows + i / {0} * {1} + i % {0} * {2};",
                  local_.rows, local_.copy_words, layout_.row_words);
        out_.open("if (own[{}] != 0)", layout_.count_word());
        if (layout_.hashed) {
            out_.line("u32 key[{}];", layout_.key_words);
            out_.line("UNROLL for (u32 word = 0; word < {}; ++word) key[word] = own[word];",
                      layout_.key_words);
            open_global_row();
            out_.line("texeldb_merge(row, own);");
            out_.close();
        } else {
            out_.line("texeldb_merge(rows + i % {} * {}, own);", local_.rows, layout_.row_words);
        }
        out_.close();
        out_.close();
    }

    void write_kernel() {
        answers_.open_kernel({});
        out_.line("const u32 item = local_id();");
        out_.line("TEXELDB_WORDS_global rows = report + {};", layout_.rows_word);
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
