#include "text/text_file.hpp"

#include "common/names.hpp"
#include "text/cells.hpp"

#include <set>

namespace texeldb::datasets {
namespace {

constexpr std::size_t longest_row = 4 * limits::string_bytes;
constexpr std::size_t tail_bytes = 4096;

std::uint64_t lines_to_skip(const std::string& option) {
    const Number count = parse_number(option.empty() ? "0" : option);
    if (!count.fits(Type::uint64)) {
        fail(ErrorKind::usage, "--skip needs a count of lines, not {}", excerpt(option));
    }
    return count.magnitude;
}

/// "x" above "1,5" and "2,25".
bool may_be_decimal_commas(const std::vector<SampleRow>& rows) {
    const auto is_one_number = [](const SampleRow& row) {
        return row.is_comment ||
               (!row.has_quotes && parse_number(join(row.cells, ","), DecimalMark::comma));
    };
    const auto is_split = [](const SampleRow& row) { return row.cells.size() == 2; };
    return !rows.empty() && (rows[0].cells.size() == 1 || is_one_number(rows[0])) &&
           std::all_of(rows.begin() + 1, rows.end(), is_one_number) &&
           std::ranges::any_of(rows, is_split);
}

} // namespace

TextFile::TextFile(Input& input, const ReadOptions& options, const Expectations& expected)
    : input_(input), encoding_option_(options.encoding), choices_(options),
      decoder_(input, options.encoding) {
    skip_lines(
        std::max(lines_to_skip(options.skip), input.sheet() ? input.sheet()->rows_above : 0));
    fill_sample();
    choose_dialect(options, expected);
    tokenizer_ = Tokenizer(dialect_);

    sample_ = start().rows(dialect_);
    heading_ = find_heading(sample_, dialect_.separator, options, expected);
    if (heading_.width > limits::columns) {
        fail(ErrorKind::data, "it has more than the limit of {} columns", limits::columns);
    }
    choose_names(options);
    if (heading_.width == 0) { // No cell holds anything, but each row may still be a null query.
        heading_.width = expected.text_columns.size();
    }

    // Empty rows just below the header stay, since they may be null queries.
    if (heading_.first_data > 0) {
        const SampleRow& above = sample_[heading_.first_data - 1];
        skip_lines(above.line - next_line_);
        if (heading_.header_line != 0) {
            split_next();
        } else {
            skip_lines(1);
        }
    }
    first_data_line_ = next_line_;
    screen_first_rows(options, expected);
}

/// Shows `visit` the rows that are in memory, until it returns false. True if they end the file.
template <class Visit>
bool TextFile::look_ahead(const Visit& visit) const {
    TextRecord record;
    std::uint64_t line = next_line_;
    for (std::string_view text = rest(); !text.empty(); line += record.lines) {
        if (tokenizer_.split(text, ended_, record) != Tokenizer::Split::record) {
            return false;
        }
        drop_trailing_cells(record);
        const std::string_view written = text.substr(0, record.bytes);
        text.remove_prefix(record.bytes);
        if (!visit(ScreenedRow{record, written, line, is_last(record, text)})) {
            return false;
        }
    }
    return ended_;
}

/// Leaves only data in the sample.
void TextFile::screen_first_rows(const ReadOptions& options, const Expectations& expected) {
    std::erase_if(sample_, [&](const SampleRow& row) {
        return row.line < first_data_line_ || row.is_comment || row.cells.size() < heading_.width ||
               row.used() > heading_.width;
    });
    if (heading_.width == 0) {
        return;
    }
    screen_.emplace(heading_, sample_, dialect_, options, expected.is_queries);
    if (heading_.header_line != 0) {
        screen_->require_no_stray_quote({record_, {}, line_});
    }
    screen_->end_preview(look_ahead([&](const ScreenedRow& row) {
        screen_->preview(row);
        return true;
    }));
    const std::uint64_t last_line = sample_.empty() ? 0 : sample_.back().line;
    std::set<std::uint64_t> other_lines;
    look_ahead([&](const ScreenedRow& row) {
        if (row.line <= last_line && !screen_->is_data(row, heading_.notes)) {
            other_lines.insert(row.line);
        }
        return row.line < last_line;
    });
    std::erase_if(sample_, [&](const SampleRow& row) { return other_lines.contains(row.line); });
}

void TextFile::choose_dialect(const ReadOptions& options, const Expectations& expected) {
    constexpr std::array<std::string_view, 2> quotings{"csv", "literal"};
    dialect_.quotes = options.quotes.empty() ||
                      detail::index_of_choice(options.quotes, quotings, "use of quotes") == 0;
    dialect_.comments = !choices_.keeps(RowKind::comments);
    dialect_.defused = options.defused;
    dialect_.is_sheet = input_.sheet().has_value();
    std::string_view text = rest();
    std::string_view first_line = take_line(text);
    const bool declared = take(first_line, "sep=") && !first_line.empty() &&
                          first_line.find_first_not_of(first_line[0]) == std::string_view::npos;
    if (declared) {
        dialect_.separator = first_line[0];
        skip_lines(1);
    }
    if (!options.separator.empty()) {
        dialect_.separator = parse_separator(options.separator);
    } else if (!declared) {
        dialect_.separator = guess_separator(start(), dialect_, expected.spaces_separate);
    }
    const std::vector<SampleRow> rows = start().rows(dialect_);
    dialect_.padded = is_padded(rows);
    if (options.separator.empty() && dialect_.separator == ',' && may_be_decimal_commas(rows)) {
        const auto decimal = Conventions::from(options).decimal;
        if (decimal == DecimalMark::comma) {
            dialect_.separator = Dialect::no_separator;
        } else if (!decimal && !rows[0].is_comment && rows[0].cells.size() == 1 &&
                   is_label(rows[0].cells[0]) && rows[1].line == rows[0].line + 1) {
            fail(ErrorKind::data,
                 "line {} names one column, but there are commas below it; give --decimal comma "
                 "if they are decimal marks, or --separator comma if the line is a title",
                 rows[0].line);
        }
    }
}

void TextFile::choose_names(const ReadOptions& options) {
    if (!options.names.empty() && !options.matrix) {
        if (heading_.width != 0 && options.names.size() != heading_.width) {
            fail(ErrorKind::data, "--names gives {} but the file has {}",
                 counted(options.names.size(), "name"), counted(heading_.width, "column"));
        }
        names_ = options.names;
        heading_.width = names_.size();
    } else {
        names_ = distinct_names(heading_.names.empty() ? Names(heading_.width) : heading_.names);
    }
}

std::string TextFile::describe() const {
    std::string text = heading_.width == 1
                           ? "one column of text"
                           : fmt::format("{}-separated text", separator_name(dialect_.separator));
    if (const auto& sheet = input_.sheet()) {
        text = fmt::format("sheet {}, cells {}", excerpt(sheet->name), sheet->cells);
    } else if (!decoder_.encoding().empty()) {
        text += " in " + decoder_.encoding();
    }
    if (heading_.header_line != 0) {
        return fmt::format("{}, header on line {}", text, heading_.header_line);
    }
    return text + (heading_.names.empty() ? ", no header" : ", names from its last comment");
}

bool TextFile::has_only_text_cells(std::size_t column) const {
    const auto& sheet = input_.sheet();
    return sheet && column < sheet->columns.size() &&
           sheet->columns[column].last_value_row < first_data_line_ &&
           sheet->columns[column].last_text_row >= first_data_line_;
}

void TextFile::require_clear_marks(std::size_t column) const {
    const auto& sheet = input_.sheet();
    if (!sheet || column >= sheet->columns.size()) {
        return;
    }
    const SheetColumn& cells = sheet->columns[column];
    // The header of a matrix is numbers too.
    if (cells.doubt_row >= (heading_.header_line != 0 ? heading_.header_line : first_data_line_)) {
        refuse_mark(cells.doubt_row, names_[column], cells.doubt);
    }
}

/// At least doubles what is held, so that a long row costs linear time.
void TextFile::fill() {
    text_.erase(0, at_);
    at_ = 0;
    if (text_.size() > longest_row) {
        fail(ErrorKind::data, "line {} goes on for more than {}; is a quote left open?", next_line_,
             detail::format_bytes(longest_row));
    }
    for (const std::size_t wanted = 2 * text_.size(); !ended_ && text_.size() <= wanted;) {
        ended_ = !decoder_.append_to(text_, next_line_);
    }
}

void TextFile::fill_sample() {
    const auto is_enough = [&] {
        std::size_t rows = 0;
        for (std::string_view text = rest(); !text.empty() && rows < 64;) {
            const std::string_view line = trimmed(take_line(text));
            rows += line.empty() || starts_comment(line) ? 0 : 1;
        }
        return rows == 64 || (rows > 1 && rest().size() > limits::string_bytes);
    };
    do {
        fill();
    } while (!ended_ && (rest().size() < (1U << 19) || !is_enough()));
}

void TextFile::skip_lines(std::uint64_t count) {
    while (count > 0 && !(ended_ && rest().empty())) {
        std::string_view text = rest();
        take_line(text);
        if (text.empty() && !ended_) {
            fill();
        } else {
            at_ = text_.size() - text.size();
            ++next_line_;
            --count;
        }
    }
}

void TextFile::rewind() {
    input_.seek(0);
    decoder_ = Decoder(input_, encoding_option_);
    text_.clear();
    at_ = 0;
    ended_ = false;
    next_line_ = 1;
    skip_lines(first_data_line_ - 1);
}

bool TextFile::split_next() {
    while (!ended_ || at_ != text_.size()) {
        const Tokenizer::Split outcome = tokenizer_.split(rest(), ended_, record_);
        if (outcome == Tokenizer::Split::record) {
            line_ = next_line_;
            next_line_ += record_.lines;
            at_ += record_.bytes;
            return true;
        }
        if (outcome == Tokenizer::Split::needs_more) {
            fill();
        } else if (dialect_.comments && starts_comment(trimmed(rest()))) {
            skip_lines(1);
        } else {
            fail(ErrorKind::data,
                 "line {}: a quote opens cell {} and is not closed at its end; inside quotes, "
                 "write a quote twice, or give --quotes literal if quotes are part of the text",
                 next_line_, std::max<std::size_t>(record_.cells.size(), 1));
        }
    }
    return false;
}

void TextFile::drop_trailing_cells(TextRecord& record) const {
    while (record.cells.size() > std::max<std::size_t>(heading_.width, 1) &&
           trimmed(record.cells.back()).empty()) {
        record.cells.pop_back();
    }
}

bool TextFile::is_tail(std::string_view text) const { return ended_ && text.size() < tail_bytes; }

/// Below the last row with numbers there may still be notes.
bool TextFile::is_last(const TextRecord& record, std::string_view below) const {
    if (!is_tail(below)) {
        return false;
    }
    const bool has_numbers = std::ranges::any_of(record.cells, is_amount);
    for (TextRecord next; !below.empty();) {
        const std::string_view line = take_line(below);
        tokenizer_.split(line, true, next);
        if (!line.empty() && !next.is_empty() && !(dialect_.comments && starts_comment(line)) &&
            (!has_numbers || std::ranges::any_of(next.cells, is_amount))) {
            return false;
        }
    }
    return true;
}

const TextRecord* TextFile::next() {
    while (true) {
        while (!ended_ && rest().size() < 2 * tail_bytes) {
            fill(); // To know the last row for what it is.
        }
        if (!split_next()) {
            return nullptr;
        }
        if (!screen_ || (!is_tail(rest()) && screen_->is_plainly_data(record_))) {
            return &record_;
        }
        drop_trailing_cells(record_);
        const std::string_view written(&text_[at_ - record_.bytes], record_.bytes);
        if (screen_->is_data({record_, written, line_, is_last(record_, rest())}, heading_.notes)) {
            return &record_;
        }
    }
}

} // namespace texeldb::datasets
