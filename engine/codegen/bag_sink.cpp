// A kernel that reduces the answers of each bag.

#include "accessors/fields.hpp"
#include "base/text.hpp"
#include "codegen/answers.hpp"

#include <algorithm>
#include <array>

namespace texeldb::detail {
namespace {

/// How the values of one output are reduced, as expressions of the dialect.
class Reducer {
public:
    Reducer(const Plan& plan, const Output& output)
        : reduction_(plan.bags->reduction), source_(plan.nodes[output.node].type.element),
          result_(output.type.element) {
        if (const auto weight = plan.bags->weight) {
            weight_ = as_real(plan.nodes[*weight].type.element, fmt::format("answer.v{}", *weight));
        }
    }

    [[nodiscard]] std::size_t bytes() const {
        if (is_extreme()) {
            return 8;
        }
        return is_checked() ? 16 : size_of(result_);
    }

    [[nodiscard]] std::string type() const {
        if (is_real()) {
            return real_name(result_);
        }
        return is_checked() ? "texeldb_wide" : "u64";
    }

    [[nodiscard]] std::string start() const {
        const char* const zero = is_checked() ? "texeldb_widen(0, false)" : "0";
        return reduction_ == Reduction::min ? "~u64(0)" : zero;
    }

    /// `value` has the column's `field_type`.
    [[nodiscard]] std::string add(const std::string& sum, const std::string& value) const {
        if (weight_) {
            return fmt::format("fma({}, {}, {})", *weight_, as_real(source_, value), sum);
        }
        if (is_real()) {
            return merge(sum, as_real(source_, value));
        }
        const std::string bits = to_bits(source_, value);
        if (!is_extreme()) {
            return merge(sum, is_checked()
                                  ? fmt::format("texeldb_widen({}, {})", bits, is_signed(source_))
                                  : bits);
        }
        return merge(sum, is_float(source_)
                              ? fmt::format("texeldb_contender({}, {:#x}ul, {:#x}ul, {})", bits,
                                            top(), infinity(), reduction_ == Reduction::min)
                              : bits + " ^ " + u64_literal(order_flip(source_)));
    }

    [[nodiscard]] std::string merge(const std::string& a, const std::string& b) const {
        if (is_extreme()) {
            return fmt::format("{}({}, {})", to_string(reduction_), a, b);
        }
        return is_checked() ? fmt::format("texeldb_add_wide({}, {})", a, b) : a + " + " + b;
    }

    /// The result's bits.
    [[nodiscard]] std::string finish(const std::string& sum, const std::string& count) const {
        if (is_extreme()) {
            const std::uint64_t quiet_nan = infinity() | infinity() >> 1;
            return fmt::format(
                "{} == 0 ? 0 : {}", count,
                is_float(source_)
                    ? fmt::format("texeldb_winner({}, {:#x}ul, {:#x}ul)", sum, top(), quiet_nan)
                    : fmt::format("{} ^ {:#x}ul", sum, order_flip(source_)));
        }
        if (!is_real()) {
            return is_checked() ? fmt::format("texeldb_narrow({}, {}, report, bag - chunk_begin)",
                                              sum, is_signed(source_))
                                : sum;
        }
        const std::string mean =
            fmt::format("texeldb_divide_{0}({1}, to_{0}(max({2}, 1u)))", type(), sum, count);
        return fmt::format("as_{}(texeldb_canonical_{}({}))", unsigned_type(size_of(result_)),
                           type(), reduction_ == Reduction::mean ? mean : sum);
    }

    [[nodiscard]] bool is_real() const { return !is_extreme() && is_float(result_); }

private:
    [[nodiscard]] bool is_extreme() const {
        return reduction_ == Reduction::min || reduction_ == Reduction::max;
    }
    /// Narrower integers cannot overflow 64 bits in a bag that a device takes.
    [[nodiscard]] bool is_checked() const {
        return !is_extreme() && !is_real() && size_of(source_) == 8;
    }
    [[nodiscard]] std::uint64_t top() const {
        return std::uint64_t{1} << (8 * size_of(source_) - 1);
    }
    [[nodiscard]] std::uint64_t infinity() const {
        constexpr std::array<std::uint64_t, 3> infinities{0x7C00, 0x7F800000, 0x7FF0000000000000};
        return infinities.at(size_of(source_) / 4);
    }

    [[nodiscard]] std::string as_real(Type type, const std::string& value) const {
        const char* converter = type == Type::float16 ? "texeldb_f16_to_float" : "";
        converter = type == Type::float64 ? "texeldb_f64_to_double" : converter;
        return fmt::format("to_{}({}({}))", real_name(result_), converter, value);
    }

    Reduction reduction_;
    Type source_;
    Type result_;
    std::optional<std::string> weight_;
};

/// The outputs that one reading of a bag's ids reduces: as many as keep the sums in registers.
/// A wide vector has passes to itself, one for each of its texels.
struct Pass {
    std::vector<std::size_t> outputs;
    std::size_t bytes = 0;
    std::size_t parts = 1;
};

class BagWriter {
public:
    BagWriter(SourceWriter& out, AnswerWriter& answers, const Plan& plan, const LaunchShape& shape)
        : out_(out), answers_(answers), plan_(plan), shape_(shape),
          shares_ids_(shape.lanes > 1 && !shape.splits_rows) {
        for (std::size_t number = 0; number < plan.outputs.size(); ++number) {
            reducers_.emplace_back(plan, plan.outputs[number]);
            const std::size_t bytes = elements(number) * reducers_.back().bytes() + 8;
            const std::size_t parts = divide_up(source_type(number).bytes(), texel_bytes);
            if (passes_.empty() || parts > 1 || passes_.back().parts > 1 ||
                passes_.back().bytes + bytes > 80) {
                passes_.push_back({{}, 0, parts});
            }
            passes_.back().outputs.push_back(number);
            passes_.back().bytes += bytes;
        }
    }

    void write() {
        for (std::size_t number = 0; number < plan_.outputs.size(); ++number) {
            if (reducers_[number].is_real()) {
                out_.include("accessors/real.cl",
                             real_substitutions(plan_.outputs[number].type.element));
            }
        }
        for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
            write_sums(pass);
            write_add(pass);
        }
        open_kernel();
        for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
            if (shape_.splits_rows) {
                out_.open("for (u32 part = lane; part < {}; part += {})", passes_[pass].parts,
                          shape_.lanes);
                write_sums_in_turn(pass);
            } else {
                out_.open("for (u32 part = 0; part < {}; ++part)", passes_[pass].parts);
                write_sums_together(pass);
            }
            write_results(pass);
            out_.close();
        }
        out_.close();
    }

private:
    [[nodiscard]] ColumnType source_type(std::size_t output) const {
        return plan_.nodes[plan_.outputs[output].node].type;
    }
    /// How many of an output's elements one pass takes.
    [[nodiscard]] std::size_t elements(std::size_t output) const {
        return std::min<std::size_t>(source_type(output).length,
                                     texel_bytes / size_of(source_type(output).element));
    }

    template <class Action>
    void for_each_sum(std::size_t pass, const Action& action) const {
        for (const std::size_t output : passes_[pass].outputs) {
            for (std::size_t element = 0; element < elements(output); ++element) {
                action(reducers_[output], fmt::format("s{}_{}", output, element), output, element);
            }
        }
    }

    void write_sums(std::size_t pass) {
        std::vector<std::string> counts{"rows"};
        for (const std::size_t output : passes_[pass].outputs) {
            counts.push_back(fmt::format("count{}", output));
        }
        std::vector<std::string> members;
        for_each_sum(pass, [&](const Reducer& sum, const std::string& name, auto...) {
            members.push_back(sum.type() + " " + name);
        });
        members.push_back("u32 " + join(counts));
        out_.structure(fmt::format("texeldb_sums{}", pass), members);

        out_.open("INLINE texeldb_sums{0} texeldb_start{0}(void)", pass);
        out_.line("texeldb_sums{} sums;", pass);
        for_each_sum(pass, [&](const Reducer& sum, const std::string& name, auto...) {
            out_.line("sums.{} = {};", name, sum.start());
        });
        out_.line("sums.{} = 0;", join(counts, " = sums."));
        out_.line("return sums;");
        out_.close();

        out_.open("INLINE texeldb_sums{0} texeldb_merge{0}(texeldb_sums{0} a, texeldb_sums{0} b)",
                  pass);
        for_each_sum(pass, [&](const Reducer& sum, const std::string& name, auto...) {
            out_.line("a.{} = {};", name, sum.merge("a." + name, "b." + name));
        });
        std::ranges::for_each(counts,
                              [&](const std::string& name) { out_.line("a.{0} += b.{0};", name); });
        out_.line("return a;");
        out_.close();
    }

    void write_add(std::size_t pass) {
        out_.open("INLINE void texeldb_add{0}(TEXELDB db, texeldb_sums{0}* sums, "
                  "texeldb_answer answer, u32 part)",
                  pass);
        out_.line("UNFUSED");
        out_.line("sums->rows += !answer.v{}_null;", plan_.masks[0]);
        const auto weight = plan_.bags->weight;
        for (const std::size_t output : passes_[pass].outputs) {
            const NodeId node = plan_.outputs[output].node;
            out_.line("const bool skip{} = answer.v{}_null{};", output, node,
                      weight ? fmt::format(" | answer.v{}_null", *weight) : "");
            out_.line("sums->count{0} += !skip{0};", output);
            if (passes_[pass].parts > 1) {
                out_.line("const u32x4 texel = {};",
                          part_of(plan_.nodes[node], fmt::format("answer.v{}", node), "part"));
            }
        }
        for_each_sum(pass, [&](const Reducer& sum, const std::string& name, std::size_t output,
                               std::size_t element) {
            const ColumnType type = source_type(output);
            std::string value = fmt::format("answer.v{}", plan_.outputs[output].node);
            if (type.is_vector()) {
                value =
                    from_bits(type.element, fmt::format("texeldb_unpack({}, {}, {})",
                                                        passes_[pass].parts > 1 ? "texel" : value,
                                                        element, 8 * size_of(type.element)));
            }
            out_.line("sums->{0} = skip{1} ? sums->{0} : {2};", name, output,
                      sum.add("sums->" + name, value));
        });
        out_.close();
    }

    void open_kernel() {
        const auto offsets = plan_.bags->offsets;
        std::vector<std::string> parameters{offsets ? "u64 ids" : "u64 each"};
        if (offsets) {
            parameters.push_back(
                fmt::format("GLOBAL const {}* RESTRICT offsets", field_type(*offsets)));
        }
        answers_.open_kernel(parameters);
        if (shares_ids_) {
            out_.open("LOCAL_VARIABLE union");
            for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
                out_.line("texeldb_sums{0} pass{0}[{1}];", pass, shape_.group_size);
            }
            out_.close(" shared;");
        }
        out_.line("const u32 lane = u32(local_id()) % {};", shape_.lanes);
        out_.line("const u32 number = u32(global_id() / {});", shape_.lanes);
        out_.line("const u64 bag = first + min(number, count - 1);");
        if (!offsets) {
            out_.line("const u64 ids = (first + count) * each;");
            out_.line("const u64 begin = bag * each;");
            out_.line("const u32 size = number < count ? u32(each) : 0;");
            return;
        }
        out_.line("const u64 begin = u64(offsets[bag]);");
        out_.line("const u64 end = u64(offsets[bag + 1]);");
        out_.line("const bool in_order = begin <= end && end <= ids;");
        out_.line("const bool fits = in_order && end - begin <= {};", shape_.longest_bag);
        out_.line("if (!fits) texeldb_report(report, in_order ? {} : {}, bag - chunk_begin);",
                  static_cast<int>(BagSink::too_long), static_cast<int>(BagSink::bad_offsets));
        out_.line("const u32 size = fits && number < count ? u32(end - begin) : 0;");
    }

    /// Adds the runs of ids from `first` on, `step` apart, to `sum`.
    void write_runs(std::size_t pass, std::string_view first, std::size_t step,
                    std::string_view sum) {
        out_.open("for (u32 run = {}; run * {} < size; run += {})", first, BagSink::run, step);
        for (std::size_t i = 0; i < BagSink::run; ++i) {
            answers_.look_ahead(fmt::format("begin + run * {} + {}", BagSink::run, i), "ids - 1");
            answers_.declare(i,
                             fmt::format("begin + min(run * {} + {}, size - 1)", BagSink::run, i));
        }
        for (std::size_t i = 0; i < BagSink::run; ++i) {
            out_.line("if (run * {} + {} < size) texeldb_add{}(db, &{}, answer{}, part);",
                      BagSink::run, i, pass, sum, i);
        }
        out_.close();
    }

    /// Like `write_sums_in_turn`, it opens a block in which `total` is to be written.
    void write_sums_together(std::size_t pass) {
        const std::size_t per_lane = BagSink::lanes / shape_.lanes;
        out_.line("texeldb_sums{} sums[{}];", pass, BagSink::lanes);
        out_.line("UNROLL for (u32 i = 0; i < {}; ++i) sums[i] = texeldb_start{}();", per_lane,
                  pass);
        write_runs(pass, "lane", shape_.lanes, fmt::format("sums[run % {}]", per_lane));
        if (shares_ids_) {
            out_.line("shared.pass{}[local_id()] = sums[0];", pass);
            out_.line("local_barrier();");
        }
        out_.open("if (lane == 0 && number < count)");
        if (shares_ids_) {
            out_.line(
                "UNROLL for (u32 i = 0; i < {}; ++i) sums[i] = shared.pass{}[local_id() + i];",
                BagSink::lanes, pass);
        }
        for (std::size_t width = BagSink::lanes / 2; width > 0; width /= 2) {
            out_.line("UNROLL for (u32 i = 0; i < {}; ++i)", width);
            out_.line("    sums[i] = texeldb_merge{}(sums[2 * i], sums[2 * i + 1]);", pass);
        }
        out_.line("const texeldb_sums{} total = sums[0];", pass);
    }

    /// One partial sum after another, each merged as soon as its partner is there. Keeping all of
    /// them would take an array, which a GPU cannot index in registers.
    void write_sums_in_turn(std::size_t pass) {
        static_assert(BagSink::lanes == 8);
        std::string first = "0";
        std::size_t step = BagSink::lanes;
        for (const char* const level : {"total", "four", "two"}) {
            step /= 2;
            out_.line("texeldb_sums{0} {1} = texeldb_start{0}();", pass, level);
            // A short bag leaves the later sums empty, and merging those would change nothing.
            out_.open(
                "for (u32 of_{0} = {1}; of_{0} <= {1} + {2} && of_{0} * {3} < size; of_{0} += {2})",
                level, first, step, BagSink::run);
            first = fmt::format("of_{}", level);
        }
        out_.line("texeldb_sums{0} one = texeldb_start{0}();", pass);
        write_runs(pass, first, BagSink::lanes, "one");
        for (const auto& [whole, half] :
             {std::pair{"two", "one"}, {"four", "two"}, {"total", "four"}}) {
            out_.line("{0} = texeldb_merge{1}({0}, {2});", whole, pass, half);
            out_.close();
        }
        out_.open("if (number < count)");
    }

    [[nodiscard]] std::string result_of(std::size_t output, std::size_t element) const {
        return fmt::format("{}({})", unsigned_type(size_of(plan_.outputs[output].type.element)),
                           reducers_[output].finish(fmt::format("total.s{}_{}", output, element),
                                                    fmt::format("total.count{}", output)));
    }

    void write_result(std::size_t output) {
        const ColumnType type = plan_.outputs[output].type;
        if (size_of(type.element) == 4 && elements(output) == 4 && type.length % 4 == 0) {
            out_.line(
                "texeldb_put_u32x4((GLOBAL u32x4*)out{} + bag * {} + part, u32x4({}, {}, {}, {}));",
                output, type.length / 4, result_of(output, 0), result_of(output, 1),
                result_of(output, 2), result_of(output, 3));
            return;
        }
        for (std::size_t element = 0; element < elements(output); ++element) {
            const std::string place = fmt::format("part * {} + {}", elements(output), element);
            out_.line("if ({0} < {1}) out{2}[bag * {1} + {0}] = {3};", place, type.length, output,
                      result_of(output, element));
        }
    }

    void write_results(std::size_t pass) {
        for (const std::size_t output : passes_[pass].outputs) {
            write_result(output);
        }
        out_.open("if (part == 0)");
        out_.line("mask0[bag] = {};",
                  plan_.bags->reduction == Reduction::sum ? "0" : "total.rows == 0");
        for (const std::size_t output : passes_[pass].outputs) {
            if (const std::size_t mask = plan_.outputs[output].mask; mask != 0) {
                out_.line("mask{}[bag] = total.count{} == 0;", mask, output);
            }
        }
        out_.close();
        out_.close();
        if (shares_ids_ && (pass + 1 < passes_.size() || passes_[pass].parts > 1)) {
            out_.line("local_barrier();");
        }
    }

    SourceWriter& out_;
    AnswerWriter& answers_;
    const Plan& plan_;
    const LaunchShape& shape_;
    bool shares_ids_; ///< Whether each of a bag's work-items makes one of its partial sums.
    std::vector<Reducer> reducers_;
    std::vector<Pass> passes_;
};

} // namespace

void write_bag_sink(SourceWriter& out, AnswerWriter& answers, const Plan& plan,
                    const LaunchShape& shape) {
    BagWriter(out, answers, plan, shape).write();
}

} // namespace texeldb::detail
