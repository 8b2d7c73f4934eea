#include "queries/source.hpp"
#include "tables/format.hpp"

namespace texeldb::datasets {

struct QueryReader::State {
    State(const fs::path& file, const Table& table, QueryOptions options)
        : input(at_place(display_name(file), [&] { return Input(file, Input::Passes::one); })),
          format(at_place(input.name(), [&] { return open_queries(input, options.read); })) {
        const auto open = format == Format::npy ? npy_queries : text_queries;
        source =
            at_place(input.name(), [&] { return open(input, wanted_by(table, options), options); });
    }

    Input input;
    Format format;
    std::unique_ptr<QuerySource> source;
    bool started = false;
};

QueryReader::QueryReader(const fs::path& file, const Table& table, const QueryOptions& options) {
    if (options.bags && !options.by_row && table.kind() != TableKind::rows &&
        table.kind() != TableKind::key) {
        fail(ErrorKind::usage, "a bag lists row numbers or keys, but '{}' is a table of kind {}",
             table.name(), to_string(table.kind()));
    }
    state_ = std::make_unique<State>(file, table, options);
}

QueryReader::~QueryReader() = default;
QueryReader::QueryReader(QueryReader&&) noexcept = default;
QueryReader& QueryReader::operator=(QueryReader&&) noexcept = default;

const Names& QueryReader::names() const { return state_->source->names; }

const Notes& QueryReader::notes() const { return state_->source->notes; }

std::string QueryReader::place(const QueryBlock& block, std::size_t query) const {
    return fmt::format("{}, {} {}", state_->input.name(),
                       state_->format == Format::npy ? "row" : "line", block.lines[query]);
}

std::optional<double> QueryReader::fraction_read() const { return state_->input.fraction_read(); }

std::optional<QueryBlock> QueryReader::next() {
    QueryBlock block = at_place(state_->input.name(), [&] { return state_->source->next(); });
    if (block.size() == 0 && state_->started) {
        return std::nullopt;
    }
    state_->started = true;
    return block;
}

} // namespace texeldb::datasets
