#pragma once

#include "oracle/grid.hpp"
#include "oracle/rows.hpp"
#include "plan/batch.hpp"

#include <map>
#include <mutex>

namespace texeldb::detail::oracle {

/// The oracle's own structures for one table, made when they are first needed.
class Finder {
public:
    explicit Finder(Table table) : table_(std::move(table)) {}

    [[nodiscard]] const TableData& table() const { return *table_.data(); }
    void prepare();

    std::optional<PlainKeys> keys;
    std::optional<PlainIntervals> intervals;
    std::optional<PlainGrid> grid;

private:
    Table table_;
    std::once_flag prepared_;
};

/// The values of every live node of a plan for a few thousand inputs, one node after another.
class Block {
public:
    /// What the blocks of a batch share.
    struct Shared {
        std::span<const std::unique_ptr<Finder>> finders;
        const Plan& plan;
        std::vector<bool> live;
        const Bindings* bindings;
    };

    Block(const Shared& shared, ChunkInputs inputs, std::uint64_t position, std::size_t size);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::span<const ColumnView> values() const { return values_; }
    /// As `Datum::fault`.
    [[nodiscard]] std::uint16_t fault(NodeId node, std::size_t i) const {
        return faults_[node].empty() ? 0 : faults_[node][i];
    }

private:
    using Arguments = std::span<const NodeId>;

    /// Calls `answer(i, where its value goes)`, which says whether there is one, for the rows that
    /// no filter has dropped.
    template <class Answer>
    ColumnView fill(ColumnType type, const Answer& answer) {
        const std::size_t width = type.bytes();
        std::vector<std::byte> values(size_ * width);
        std::vector<std::uint8_t> nulls(size_);
        for (std::size_t i = 0; i < size_; ++i) {
            nulls[i] = !last_filter_.is_null(i) && answer(i, &values[i * width]) ? 0 : 1;
        }
        const ColumnView view(type, values.data(), size_, nulls.data());
        memory_.emplace_back(std::move(values), std::move(nulls));
        return view;
    }

    // block_lookups.cpp
    template <class Answer>
    ColumnView fill_reals(ColumnType type, const Answer& answer);
    [[nodiscard]] Finder& prepared(std::size_t table) const;
    [[nodiscard]] bool any_null(Arguments arguments, std::size_t i) const;
    [[nodiscard]] std::uint64_t ordered_like(Type type, NodeId node, std::size_t i) const;
    [[nodiscard]] std::uint32_t find_key(const Finder& finder, Arguments arguments,
                                         std::size_t i) const;
    [[nodiscard]] std::uint32_t find_row(const Match& match, const Finder& finder,
                                         std::size_t i) const;
    [[nodiscard]] std::vector<PlainGrid::Cell> locate(const Finder& finder,
                                                      Arguments arguments) const;
    ColumnView evaluate(const Match& match, ColumnType type);
    ColumnView evaluate(const Cell& cell, ColumnType type);
    ColumnView evaluate(const Sample& sample, ColumnType type);
    ColumnView evaluate(const Channel& channel, ColumnType type);
    ColumnView evaluate(const Inversion& inversion, ColumnType type);

    // block.cpp
    template <class Answer>
    ColumnView fill_data(ColumnType type, const Answer& answer);
    void inherit_faults(const Node& node);
    [[nodiscard]] Datum datum(NodeId node, std::size_t i) const;
    [[nodiscard]] Datum look_beyond(const Operation& operation, NodeId argument,
                                    std::size_t i) const;
    ColumnView evaluate(const Input& input, ColumnType type);
    ColumnView evaluate(const Coordinate& coordinate, ColumnType type);
    ColumnView evaluate(const Constant& constant, ColumnType type);
    ColumnView evaluate(const Placeholder& placeholder, ColumnType type);
    ColumnView evaluate(const Position& position, ColumnType type);
    ColumnView evaluate(const Compute& compute, ColumnType type);
    ColumnView evaluate(const Filter& filter, ColumnType type);
    ColumnView evaluate(const Tally& tally, ColumnType type);

    std::span<const std::unique_ptr<Finder>> finders_;
    const Plan& plan_;
    const Bindings* bindings_;
    ChunkInputs inputs_;
    std::uint64_t position_;
    std::size_t size_;
    ColumnView last_filter_;
    std::vector<ColumnView> values_;
    std::vector<std::vector<std::uint16_t>> faults_; ///< Empty for a node that has met none.
    std::vector<std::pair<std::vector<std::byte>, std::vector<std::uint8_t>>> memory_;
    std::map<NodeId, std::vector<PlainGrid::Cell>> cells_;
};

} // namespace texeldb::detail::oracle
