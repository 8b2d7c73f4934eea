#include "base/whole_floats.hpp"
#include "common/contents.hpp"
#include "common/names.hpp"
#include "queries/npy_rows.hpp"

#include <cmath>
#include <numeric>

namespace texeldb::datasets {
namespace {

using Role = Parameter::Role;

struct NpyBlock {
    std::vector<Column> columns;
    std::vector<std::uint64_t> rows;

    ColumnView keep(Column column) { return columns.emplace_back(std::move(column)); }
};

class NpyQueries final : public QuerySource {
public:
    NpyQueries(Input& input, std::vector<WantedValue> wanted, const QueryOptions& options)
        : rows_(input, options.read, options.bags), wanted_(std::move(wanted)), options_(options) {
        names = rows_.names();
        match_ = match_file(names, {}, wanted_, options);
    }

    QueryBlock next() override {
        const auto storage = std::make_shared<NpyBlock>();
        const std::vector<Column> columns =
            rows_.next(std::max<std::size_t>(options_.block_rows, 1));
        const std::size_t count = columns[0].size();
        storage->columns = columns;
        storage->rows.resize(count);
        std::iota(storage->rows.begin(), storage->rows.end(), done_);

        QueryBlock block{.lines = storage->rows, .storage = storage};
        block.cells.assign(columns.begin(), columns.end());
        block.typed_cells = block.cells;
        for (std::size_t i = 0; i < wanted_.size(); ++i) {
            const std::size_t column = match_.parameters[i];
            block.queries.columns.push_back(
                storage->keep(fitted(columns[column].with_name(names[column]), wanted_[i])));
        }
        if (options_.bags) {
            add_bags(block, columns, *storage);
        }
        done_ += count;
        return block;
    }

private:
    [[nodiscard]] Column fitted(const Column& given, const WantedValue& wanted) const {
        Column column = options_.bags ? flattened(given) : given;
        const Type type = column.type().element;
        const Type table = wanted.parameter.type;
        if (type == Type::string && is_128_bit(table)) {
            return counting_from(done_, [&] { return convert(column, table).column; });
        }
        const bool fits =
            is_time(type) ? is_time(table) || wanted.time
                          : !is_time(table) && (type == Type::string) == (table == Type::string);
        if (!fits || column.type().is_vector()) {
            fail(ErrorKind::data, "column '{}' holds {}, but '{}' needs {}", column.name(),
                 to_string(column.type()), wanted.parameter.name, to_string(table));
        }
        const Role role = wanted.parameter.role;
        return is_float(type) && (role == Role::row || role == Role::key || is_128_bit(table))
                   ? whole_numbers(column, given.type().length)
                   : column;
    }

    /// A 2-D array has one type, so keys beside coordinates come as floats.
    [[nodiscard]] Column whole_numbers(const Column& column, std::size_t per_row) const {
        const ColumnView view = column;
        const auto matches_nothing = [&](std::size_t i) {
            return view.is_null(i) || !std::isfinite(view.number(i));
        };
        std::vector<std::int64_t> values(view.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double value = matches_nothing(i) ? 0 : view.number(i);
            if (value != std::floor(value)) {
                fail(ErrorKind::data, "row {}, column '{}': {} is not an integer",
                     done_ + i / per_row, column.name(), view.format(i));
            }
            if (detail::is_blurred(view, i)) {
                fail(ErrorKind::data,
                     "row {}, column '{}' holds {}, and {}; save integers, in a record array",
                     done_ + i / per_row, column.name(), view.format(i),
                     detail::why_blurred(view.type().element));
            }
            values[i] = static_cast<std::int64_t>(value);
        }
        return with_nulls_where(Column(column.name(), std::move(values)), matches_nothing);
    }

    void add_bags(QueryBlock& block, const std::vector<Column>& columns, NpyBlock& storage) const {
        const std::size_t length = columns[match_.parameters[0]].type().length;
        std::vector<std::uint64_t> offsets(block.size() + 1);
        for (std::size_t i = 0; i < offsets.size(); ++i) {
            offsets[i] = i * length;
        }
        block.offsets = storage.keep(Column("offsets", std::move(offsets)));
        if (match_.weights) {
            block.weights = storage.keep(flattened(columns[*match_.weights]));
        }
    }

    NpyRows rows_;
    std::vector<WantedValue> wanted_;
    QueryOptions options_;
    Match match_;
    std::size_t done_ = 0;
};

} // namespace

std::unique_ptr<QuerySource> npy_queries(Input& input, std::vector<WantedValue> wanted,
                                         const QueryOptions& options) {
    return std::make_unique<NpyQueries>(input, std::move(wanted), options);
}

} // namespace texeldb::datasets
