#include "common/names.hpp"
#include "queries/parameter_parser.hpp"
#include "queries/text_rows.hpp"

namespace texeldb::datasets {
namespace {

/// Copies of cells, which stay where they are as more arrive.
class Arena {
public:
    std::string_view keep(std::string_view text) {
        if (text.size() > room_ || pages_.empty()) {
            room_ = std::max(text.size(), page_bytes);
            at_ = pages_.emplace_back(new char[room_]).get();
        }
        const std::string_view kept(at_, text.copy(at_, text.size()));
        at_ += text.size();
        room_ -= text.size();
        return kept;
    }

private:
    static constexpr std::size_t page_bytes = std::size_t{1} << 18;

    std::vector<std::unique_ptr<char[]>> pages_;
    char* at_ = nullptr;
    std::size_t room_ = 0;
};

/// Rows as they were written. They make one block, or several if their numbers need several types.
struct Rows {
    Arena arena;
    std::vector<std::vector<std::string_view>> columns;
    std::vector<std::uint64_t> lines;
};

/// What one block's views point at.
struct ParsedBlock {
    std::shared_ptr<const Rows> rows;
    std::vector<Column> values;
    std::deque<std::vector<std::string_view>> words;
    std::deque<std::vector<std::uint8_t>> masks;

    ColumnView keep(Column column) { return values.emplace_back(std::move(column)); }
};

/// The lists in a column of bags, back to back.
struct Lists {
    std::vector<std::string_view> words;
    std::vector<std::uint64_t> lines;
    std::vector<std::uint64_t> offsets{0};

    explicit Lists(Cells cells) {
        for (std::size_t i = 0; i < cells.texts.size(); ++i) {
            for (std::string_view rest = cells.texts[i]; !trimmed(rest).empty();) {
                words.push_back(take_word(rest));
            }
            lines.resize(words.size(), cells.lines[i]);
            offsets.push_back(words.size());
        }
    }
};

/// In lower case and in the singular.
Names words_of(std::string_view name) {
    std::string text = lower_case(name);
    std::ranges::replace_if(text, [](char c) { return c == '_' || c == '-'; }, ' ');
    Names words;
    for (std::string_view rest = text; !trimmed(rest).empty();) {
        const std::string_view word = take_word(rest);
        words.emplace_back(word.substr(0, word.size() - (word.ends_with('s') ? 1 : 0)));
    }
    return words;
}

/// Whether a cell above string keys is none of the table's, and reads as a name: "zip",
/// "airport_code". Among several parameters "dest" and "from" do too, since a header that was taken
/// for a query would let their columns cross.
bool reads_as_name(std::string_view cell, const WantedValue& key,
                   const std::vector<WantedValue>& all) {
    const bool several = all.size() > 1;
    std::string known = "id key code name query value " + key.table;
    for (const WantedValue& each : all) {
        known += ' ' + each.parameter.name;
    }
    const Names names = words_of(known + (several ? " from to source target src dst" : ""));
    const auto is_name = [&](const std::string& word) {
        return word.size() > 1 && std::ranges::any_of(names, [&](const std::string& name) {
                   return name == word || (several && word.size() > 3 && name.starts_with(word));
               });
    };
    const Names words = words_of(cell);
    return !words.empty() && key.strings->find(cell) == Dictionary::absent &&
           std::ranges::all_of(words, is_name);
}

/// A word in small letters, where the table's keys have none.
bool is_unlike_keys(std::string_view cell, const Dictionary& keys) {
    const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
    if (cell.size() < 4 || std::ranges::none_of(cell, is_small) ||
        std::ranges::any_of(cell, is_digit) || is_null_word(cell) ||
        keys.find(cell) != Dictionary::absent) {
        return false;
    }
    const std::size_t tried = std::min<std::size_t>(keys.size(), 100);
    std::size_t alike = 0;
    for (std::uint32_t code = 0; code < tried; ++code) {
        alike += std::ranges::any_of(keys[code], is_small) ? 1 : 0;
    }
    return alike == 0;
}

Expectations expectations(const std::vector<WantedValue>& wanted, const QueryOptions& options) {
    Expectations expected{.names = options.read.names, .is_queries = true};
    for (const WantedValue& each : wanted) {
        expected.names.push_back(each.parameter.name);
        expected.names.emplace_back(split_unit(each.parameter.name).stem);
        if (!options.by_position) {
            expected.parameters.push_back(each.parameter.name);
        }
        expected.text_columns.push_back(each.parameter.type == Type::string);
    }
    expected.names_text_column = [&wanted](std::size_t column, std::string_view cell) {
        return reads_as_name(cell, wanted[column], wanted);
    };
    expected.is_unlike_keys = [&wanted](std::size_t column, std::string_view cell) {
        return is_unlike_keys(cell, *wanted[column].strings);
    };
    if (options.bags) {
        expected.names.insert(expected.names.end(), {"ids", "weights"});
    }
    expected.spaces_separate = !options.bags && expected.text_columns != std::vector{true};
    return expected;
}

class TextQueries final : public QuerySource {
public:
    TextQueries(Input& input, std::vector<WantedValue> wanted, const QueryOptions& options)
        : wanted_(std::move(wanted)), options_(options),
          file_(input, options.read, expectations(wanted_, options)), text_rows_(file_) {
        const Heading& heading = file_.heading();
        names = options.read.names.empty() ? heading.names : options.read.names;
        names.resize(heading.width != 0 ? heading.width : wanted_.size());
        take_notes();
        const Names written = names;
        match_ = match_file(names, heading.units, wanted_, options);
        note_doubtful_header(written);
        for (std::size_t i = 0; i < wanted_.size(); ++i) {
            parsers_.emplace_back(wanted_[i], names[match_.parameters[i]], options.read,
                                  file_.separator());
        }
        if (match_.weights) {
            const WantedValue weight{{"weights", Type::float64, Parameter::Role::coordinate}};
            parsers_.emplace_back(weight, names[*match_.weights], options.read, file_.separator());
        }
        preview();
        note_padded_keys();
    }

    QueryBlock next() override {
        if (!rows_ || served_ == rows_->lines.size()) {
            rows_.reset();
            rows_ = read_rows();
            served_ = 0;
            take_notes();
        }
        const auto storage = std::make_shared<ParsedBlock>();
        storage->rows = rows_;
        QueryBlock block{.storage = storage};
        count_ = rows_->lines.size() - served_;
        if (options_.bags) {
            parse_bags(block, *storage);
        } else {
            parse_queries(block, *storage);
        }
        for (std::size_t column = 0; column < names.size(); ++column) {
            block.cells.emplace_back(cells(column).texts);
        }
        block.typed_cells = block.cells;
        for (std::size_t i = 0; i < wanted_.size() && !options_.bags; ++i) {
            block.typed_cells[match_.parameters[i]] = block.queries.columns[i];
        }
        block.lines = cells(0).lines;
        served_ += count_;
        return block;
    }

private:
    [[nodiscard]] std::size_t column_of(std::size_t parser) const {
        return parser < wanted_.size() ? match_.parameters[parser] : *match_.weights;
    }

    /// The file has more as its rows are read.
    void take_notes() {
        const Notes& all = file_.heading().notes;
        for (; notes_taken_ < all.size(); ++notes_taken_) {
            notes.push_back(all[notes_taken_]);
        }
    }

    /// A first query that is misspelt looks like a header.
    void note_doubtful_header(const Names& written) {
        const std::uint64_t line = file_.heading().header_line;
        const auto is_named = [&](const WantedValue& each) {
            return find_name(written, split_unit(each.parameter.name).stem).has_value();
        };
        if (line != 0 && !options_.read.header && !options_.bags && names.size() == 1 &&
            std::ranges::none_of(wanted_, is_named)) {
            notes.push_back(
                fmt::format("line {} ({}) is taken as the header", line, excerpt(written[0])));
        }
    }

    void note_padded_keys() {
        for (std::size_t i = 0; i < wanted_.size() && !options_.bags; ++i) {
            const auto misses_by_spaces = [&](const SampleRow& row) {
                const std::string& cell = row.cells[column_of(i)];
                const auto& strings = wanted_[i].strings;
                return strings && strings->find(cell) == Dictionary::absent &&
                       strings->find(trimmed(cell)) != Dictionary::absent;
            };
            const auto row = std::ranges::find_if(file_.sample(), misses_by_spaces);
            if (row != file_.sample().end()) {
                notes.push_back(fmt::format("line {}: the spaces in {} are part of the key",
                                            row->line, excerpt(row->cells[column_of(i)])));
            }
        }
    }

    void preview() {
        for (std::size_t i = 0; i < parsers_.size(); ++i) {
            if (i == wanted_.size() || wanted_[i].parameter.type != Type::string) {
                file_.require_clear_marks(column_of(i));
            }
        }
        Witness all;
        for (const SampleRow& row : file_.sample()) {
            for (std::size_t i = 0; i < parsers_.size(); ++i) {
                std::string_view cell = row.cells[column_of(i)];
                do {
                    parsers_[i].preview(options_.bags ? take_word(cell) : cell, row.line, all);
                } while (options_.bags && !cell.empty());
            }
        }
        for (ParameterParser& parser : parsers_) {
            parser.decide(all);
        }
    }

    std::shared_ptr<const Rows> read_rows() {
        auto rows = std::make_shared<Rows>();
        rows->columns.resize(names.size());
        text_rows_.read_block(options_.block_rows, [&](RowCells cells, std::uint64_t line) {
            for (std::size_t column = 0; column < names.size(); ++column) {
                rows->columns[column].push_back(rows->arena.keep(cells[column]));
            }
            rows->lines.push_back(line);
        });
        return rows;
    }

    [[nodiscard]] Cells cells(std::size_t column) const {
        return {std::span(rows_->columns[column]).subspan(served_, count_),
                std::span(rows_->lines).subspan(served_, count_)};
    }

    ColumnView parse(std::size_t parser, Cells given, ParsedBlock& storage) {
        if (parser == wanted_.size() || wanted_[parser].parameter.type != Type::string) {
            return storage.keep(parsers_[parser].parse(given));
        }
        std::vector<std::uint8_t>& nulls = storage.masks.emplace_back(given.texts.size());
        for (std::size_t i = 0; i < nulls.size(); ++i) {
            nulls[i] = parsers_[parser].is_missing(given.texts[i]) ? 1 : 0;
        }
        const ColumnView strings(given.texts);
        return contains(nulls, 1) ? strings.with_nulls(nulls) : strings;
    }

    /// From the last parameter, which is the only one that can end a block early.
    void parse_queries(QueryBlock& block, ParsedBlock& storage) {
        block.queries.columns.resize(wanted_.size());
        for (std::size_t i = wanted_.size(); i-- > 0;) {
            block.queries.columns[i] = parse(i, cells(column_of(i)), storage);
            count_ = block.queries.columns[i].size();
        }
    }

    void parse_bags(QueryBlock& block, ParsedBlock& storage) {
        std::vector<std::uint64_t> offsets;
        for (std::size_t i = 0; i < parsers_.size(); ++i) {
            Lists lists(cells(column_of(i)));
            offsets = i == 0 ? lists.offsets : offsets;
            require_same_lengths(offsets, lists.offsets, column_of(i));
            const Cells words{storage.words.emplace_back(std::move(lists.words)), lists.lines};
            if (i < wanted_.size()) {
                block.queries.columns.push_back(parse(i, words, storage));
            } else {
                block.weights = parse(i, words, storage);
            }
        }
        block.offsets = storage.keep(Column("offsets", std::move(offsets)));
    }

    void require_same_lengths(const std::vector<std::uint64_t>& ids,
                              const std::vector<std::uint64_t>& others, std::size_t column) const {
        const auto end =
            static_cast<std::size_t>(std::ranges::mismatch(ids, others).in1 - ids.begin());
        if (end != ids.size()) {
            fail(ErrorKind::data, "line {}: '{}' lists {} but '{}' lists {}",
                 cells(0).lines[end - 1], names[column_of(0)],
                 counted(ids[end] - ids[end - 1], "value"), names[column],
                 others[end] - others[end - 1]);
        }
    }

    std::vector<WantedValue> wanted_;
    QueryOptions options_;
    TextFile file_;
    TextRows text_rows_;
    Match match_;
    std::vector<ParameterParser> parsers_; ///< One for each parameter, then one for weights.

    std::shared_ptr<const Rows> rows_;
    std::size_t notes_taken_ = 0;
    std::size_t served_ = 0;
    std::size_t count_ = 0; ///< Rows in the block that is being made.
};

} // namespace

std::unique_ptr<QuerySource> text_queries(Input& input, std::vector<WantedValue> wanted,
                                          const QueryOptions& options) {
    return std::make_unique<TextQueries>(input, std::move(wanted), options);
}

} // namespace texeldb::datasets
