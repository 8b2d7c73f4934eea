#include "sql/script.hpp"

#include "datasets/fixture.hpp"

namespace texeldb::test {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

struct Replay {
    fs::path script;
    std::string place;
    std::optional<Storage> storage; ///< None for the host.
};

void PrintTo(const Replay& replay, std::ostream* out) {
    *out << replay.script.stem().string() << '_' << replay.place;
}

std::vector<Replay> all_replays() {
    const char* chosen = std::getenv("TEXELDB_SQL_SCRIPTS");
    const fs::directory_iterator folder(chosen != nullptr ? chosen : TEXELDB_BUILT_IN_SCRIPTS);
    std::vector<fs::path> scripts(begin(folder), end(folder));
    std::ranges::sort(scripts);
    std::vector<Replay> replays;
    for (const fs::path& script : scripts) {
        replays.push_back({script, "host", std::nullopt});
        replays.push_back({script, "buffer", Storage::buffer});
        if (std::ranges::count(read_script(script), "table", &Block::directive) != 0) {
            replays.push_back({script, "image", Storage::image});
            replays.push_back({script, "image_buffer", Storage::image_buffer});
        }
    }
    return replays;
}

std::string joined(std::span<const std::string> parts, const std::string& separator) {
    std::string text;
    for (const std::string& part : parts) {
        text += (&part == parts.data() ? "" : separator) + part;
    }
    return text;
}

/// Gathers the parts of a result into the lines that a script expects.
class Transcript {
public:
    explicit Transcript(const Statement& statement)
        : schema_(statement.result_schema()), values_(schema_.size()) {}

    void add(const QueryResult& result) {
        ASSERT_EQ(result.columns.size(), schema_.size());
        for (std::size_t i = 0; i < schema_.size(); ++i) {
            const Column& column = result.columns[i];
            EXPECT_EQ(column.name(), schema_[i].name);
            EXPECT_EQ(to_string(column.type()), to_string(schema_[i].type)) << column.name();
            for (std::size_t row = 0; row < column.size(); ++row) {
                values_[i].push_back(column.is_null(row) ? "NULL" : column.format(row));
            }
        }
        joins_ = result.joins;
    }

    [[nodiscard]] Lines lines() const {
        Lines lines;
        for (std::size_t i = 0; i < schema_.size(); ++i) {
            lines.push_back(schema_[i].name + " " + to_string(schema_[i].type) + ": " +
                            joined(values_[i], " | "));
        }
        for (const JoinCount& join : joins_) {
            lines.push_back("join " + join.name + ": " + std::to_string(join.rows) + " rows, " +
                            std::to_string(join.misses) + " missed");
        }
        return lines;
    }

private:
    Schema schema_;
    std::vector<Lines> values_;
    std::vector<JoinCount> joins_;
};

RunOptions run_options(const Block& block) {
    const auto is_join = [](const std::string& line) { return line.starts_with("join "); };
    RunOptions options{.count_misses = std::ranges::any_of(block.expected, is_join)};
    for (const std::string& word :
         std::span(block.words).subspan(block.directive == "error" ? 1 : 0)) {
        options.parameters.push_back(word == "NULL" ? Value() : Value(word));
    }
    return options;
}

class Script : public testing::TestWithParam<Replay> {
protected:
    void replay() {
        const std::vector<Block> blocks = read_script(GetParam().script);
        open(blocks);
        for (const Block& block : blocks) {
            const testing::ScopedTrace trace(GetParam().script.c_str(), block.line, block.body);
            if (block.directive == "input") {
                input_ = scratch_.write("input.csv", block.body);
                input_options_ = flags(joined(block.words, " "));
            } else if (block.directive == "query" || block.directive == "error") {
                check(block);
            } else {
                EXPECT_EQ(block.directive, "table");
            }
        }
    }

private:
    void open(const std::vector<Block>& blocks) {
        std::vector<Table> tables;
        for (const Block& block : blocks) {
            if (block.directive == "table") {
                tables.push_back(datasets::read_table(scratch_.write("table.csv", block.body),
                                                      flags("--table " + joined(block.words, " ")))
                                     .table);
            }
        }
        const std::optional<Storage> storage = GetParam().storage;
        db_.emplace(Pack(tables), Options{.storage = storage.value_or(Storage::automatic),
                                          .device = storage ? "" : "host",
                                          .log = [](std::string_view) {}});
        EXPECT_EQ(db_->device().kind != DeviceKind::host, storage.has_value()) << db_->describe();
    }

    void check(const Block& block) {
        ASSERT_FALSE(block.expected.empty());
        if (block.body.find("input") == std::string::npos) {
            expect(block, "whole", [&] { return without_input(block, false); });
            expect(block, "streamed", [&] { return without_input(block, true); });
            return;
        }
        expect(block, "in one batch", [&] { return in_batches(block, 1000); });
        expect(block, "in batches of two", [&] { return in_batches(block, 2); });
        if (db_->device().kind != DeviceKind::host) {
            expect(block, "resident", [&] { return resident(block); });
        }
    }

    template <class Run>
    static void expect(const Block& block, const char* way, const Run& run) {
        SCOPED_TRACE(way);
        try {
            const Lines actual = run();
            EXPECT_EQ(block.directive, "query") << joined(actual, "\n");
            if (block.directive == "query") {
                expect_lines(actual, block.expected);
            }
        } catch (const Error& error) {
            ASSERT_EQ(block.directive, "error") << error.what();
            expect_error(error, block);
        }
    }

    static void expect_lines(const Lines& actual, const Lines& expected) {
        ASSERT_EQ(actual.size(), expected.size()) << joined(actual, "\n");
        for (std::size_t i = 0; i < actual.size(); ++i) {
            EXPECT_TRUE(line_matches(actual[i], expected[i]))
                << "expected " << expected[i] << "\n but got " << actual[i];
        }
    }

    static void expect_error(const Error& error, const Block& block) {
        const std::string message = error.what();
        EXPECT_EQ(error.kind(), block.words.at(0) == "usage" ? ErrorKind::usage : ErrorKind::data)
            << message;
        // The statement is quoted between the cause and the hint, and would match too easily.
        const std::string cause = message.substr(0, message.find('\n')) +
                                  message.substr(std::min(message.find("\nhint"), message.size()));
        for (const std::string& phrase : block.expected) {
            if (phrase.starts_with("^ ")) {
                EXPECT_THAT(text_at_caret(message), testing::StartsWith(phrase.substr(2)))
                    << message;
            } else {
                EXPECT_THAT(cause, testing::HasSubstr(phrase));
            }
        }
    }

    Lines without_input(const Block& block, bool streamed) const {
        const Statement statement = db_->prepare(block.body);
        Transcript transcript(statement);
        if (!streamed) {
            transcript.add(statement.run(run_options(block)));
            return transcript.lines();
        }
        QueryStream stream = statement.stream(run_options(block));
        while (const auto rows = stream.next()) {
            transcript.add(*rows);
        }
        transcript.add(stream.finish());
        return transcript.lines();
    }

    datasets::BatchReader reader_for(const Block& block, std::size_t rows) const {
        return {input_, *db_, block.body, {.read = input_options_, .batch_rows = rows}};
    }

    Lines in_batches(const Block& block, std::size_t rows) const {
        datasets::BatchReader reader = reader_for(block, rows);
        Transcript transcript(reader.statement());
        QueryStream stream = reader.statement().stream(run_options(block));
        while (const auto batch = reader.next()) {
            transcript.add(stream.add(*batch));
        }
        transcript.add(stream.finish());
        return transcript.lines();
    }

    /// Strings that the pack lacks lose their text on the device, so they stay on the host.
    Lines resident(const Block& block) const {
        datasets::BatchReader reader = reader_for(block, 1000);
        const auto batch = reader.next();
        if (!batch || std::ranges::any_of(*batch, [&](auto& each) { return is_foreign(each); })) {
            return in_batches(block, 1);
        }
        DeviceQueries input;
        for (const Column& column : *batch) {
            input.columns.push_back(db_->upload(column));
        }
        Transcript transcript(reader.statement());
        transcript.add(reader.statement().run(input, run_options(block)));
        return transcript.lines();
    }

    bool is_foreign(const Column& column) const {
        for (std::size_t row = 0; column.type() == Type::string && row < column.size(); ++row) {
            if (!column.is_null(row) &&
                db_->pack().dictionary().find(column.text(row)) == Dictionary::absent) {
                return true;
            }
        }
        return false;
    }

    Scratch scratch_;
    std::optional<Database> db_;
    fs::path input_;
    datasets::ReadOptions input_options_;
};

TEST_P(Script, GivesWhatItExpects) { replay(); }

INSTANTIATE_TEST_SUITE_P(, Script, testing::ValuesIn(all_replays()),
                         testing::PrintToStringParamName());

} // namespace
} // namespace texeldb::test
