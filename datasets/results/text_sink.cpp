#include "base/parallel.hpp"
#include "results/sink.hpp"
#include "text/numbers.hpp"

namespace texeldb::datasets {
namespace {

/// These take text that is not empty.
using FormulaTest = bool (*)(std::string_view text);

/// After a sign, it takes a call, a link to a program or a reference to a sheet to do harm.
bool would_run(std::string_view text) {
    const bool is_signed = text[0] == '+' || text[0] == '-';
    return text[0] == '=' || text[0] == '@' ||
           (is_signed && text.find_first_of("(|!") != std::string_view::npos);
}

bool starts_like_formula(std::string_view text) {
    return would_run(text) ||
           (contains(std::string_view("+-\t\r"), text[0]) && !parse_number(text));
}

FormulaTest formula_test(const WriteOptions& options) {
    if (options.raw_text) {
        return [](std::string_view) { return false; };
    }
    return options.defuse_formulas ? starts_like_formula : would_run;
}

class TextSink final : public Sink {
public:
    TextSink(const fs::path& file, const Names& names, char separator, const WriteOptions& options)
        : output_(file), separator_(separator), is_formula_(formula_test(options)) {
        for (const char c : {separator, '"', '\n', '\r'}) {
            special_.at(static_cast<unsigned char>(c)) = true;
        }
        for (const std::string& name : names) {
            append_text(header_, name, header_.empty());
            header_ += separator;
        }
        header_.back() = '\n';
    }

    void write(std::span<const ColumnView> columns) override {
        constexpr std::size_t piece_rows = 4096;
        write_header();
        const std::size_t rows = columns[0].size();
        pieces_.resize(4 * detail::core_count());
        for (std::size_t first = 0; first < rows; first += piece_rows * pieces_.size()) {
            const std::size_t count = std::min(rows - first, piece_rows * pieces_.size());
            detail::parallel_blocks(count, piece_rows, [&](std::size_t begin, std::size_t end) {
                std::string text = std::move(pieces_[begin / piece_rows]);
                for (std::size_t row = begin; row < end; ++row) {
                    append_row(text, columns, first + row);
                }
                pieces_[begin / piece_rows] = std::move(text);
            });
            for (std::string& piece : pieces_) {
                output_.write(piece);
                piece.clear();
            }
        }
    }

    Notes finish() override {
        write_header();
        output_.commit();
        return {};
    }

private:
    /// Not before there are results, so that a run that fails at once prints nothing.
    void write_header() {
        output_.write(header_);
        header_.clear();
    }

    void append_row(std::string& out, std::span<const ColumnView> columns, std::size_t row) const {
        const std::size_t start = out.size();
        for (const ColumnView& column : columns) {
            if (column.type() == Type::string) {
                append_text(out, column.text(row), out.size() == start);
            } else {
                column.format_to(out, row);
            }
            if (out.size() == start && columns.size() == 1) {
                out += "\"\""; // Readers pass over a blank line.
            }
            out += separator_;
        }
        out.back() = '\n';
    }

    void append_text(std::string& out, std::string_view text, bool starts_line) const {
        if (text.empty()) {
            return;
        }
        const bool defuse = is_formula_(text);
        const auto is_special = [&](char c) { return special_[static_cast<unsigned char>(c)]; };
        const bool quote = std::ranges::any_of(text, is_special) || is_blank(text[0]) ||
                           (starts_line && text[0] == '#');
        if (!quote && !defuse) {
            out += text;
            return;
        }
        out += defuse ? "\"'" : "\"";
        for (const char c : text) {
            out.append(c == '"' ? 2 : 1, c);
        }
        out += '"';
    }

    Destination output_;
    char separator_;
    FormulaTest is_formula_;
    std::array<bool, 256> special_{};
    std::string header_;
    std::vector<std::string> pieces_;
};

} // namespace

std::unique_ptr<Sink> text_sink(const fs::path& file, const Names& names, char separator,
                                const WriteOptions& options) {
    return std::make_unique<TextSink>(file, names, separator, options);
}

} // namespace texeldb::datasets
