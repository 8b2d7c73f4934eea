#include "batches/source.hpp"
#include "common/contents.hpp"
#include "common/names.hpp"
#include "queries/npy_rows.hpp"

namespace texeldb::datasets {
namespace {

class NpyBatches final : public BatchSource {
public:
    NpyBatches(Input& input, const BatchOptions& options)
        : rows_(input, options.read, false), names_(distinct_names(rows_.names())),
          types_(types_given(names_, options.read)),
          batch_rows_(std::max<std::size_t>(options.batch_rows, 1)) {
        input.begin_last_pass();
        const std::vector<Column> stored = rows_.next(0);
        for (std::size_t column = 0; column < stored.size(); ++column) {
            schema_.push_back({names_[column], typed(stored, column).type()});
        }
    }

    [[nodiscard]] Schema schema() const override { return schema_; }

    ColumnBatch next(const Positions& columns) override {
        const std::vector<Column> stored = rows_.next(batch_rows_);
        ColumnBatch batch{.rows = stored[0].size()};
        for (const std::size_t column : columns) {
            batch.columns.push_back(counting_from(done_, [&] { return typed(stored, column); }));
        }
        done_ += batch.rows;
        return batch;
    }

private:
    [[nodiscard]] Column typed(const std::vector<Column>& stored, std::size_t index) const {
        Column column = stored[index].with_name(names_[index]);
        if (types_[index].empty()) {
            return column;
        }
        const Type type = parse_type(types_[index]).element;
        return type == Type::string ? as_text(column) : convert(column, type).column;
    }

    NpyRows rows_;
    Names names_;
    Names types_;
    std::size_t batch_rows_;
    Schema schema_;
    std::size_t done_ = 0;
};

} // namespace

std::unique_ptr<BatchSource> npy_batches(Input& input, const BatchOptions& options) {
    return std::make_unique<NpyBatches>(input, options);
}

} // namespace texeldb::datasets
