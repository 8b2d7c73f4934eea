#pragma once

#include "host/schedule.hpp"
#include "plan/bindings.hpp"
#include "plan/report.hpp"

namespace texeldb::detail {

/// The values of a plan's nodes for some rows, computed one node after another in tight loops. A
/// filter closes up the rows that it keeps, so later nodes see no others.
class Block {
public:
    struct Rows {
        Arguments inputs;
        std::size_t first = 0; ///< Within the inputs.
        std::size_t size = 0;
        std::uint64_t position = 0;
    };

    Block(const Schedule& schedule, const Bindings* bindings, std::size_t capacity);

    [[nodiscard]] std::size_t capacity() const { return capacity_; }
    /// Has the node's next values written where they are wanted, if that saves a copy.
    void aim(NodeId node, std::byte* values);
    /// Adds the joins' tallies and the first fault to the report.
    void evaluate(const Rows& rows, Report& report);

    /// The rows that were kept. A null's value is 0, unless it is an input's.
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] ColumnView operator[](NodeId node) const;
    /// These put each row where it was before any was dropped. The dropped are null.
    void copy_values(NodeId node, std::byte* to) const;
    void copy_nulls(NodeId node, std::span<std::uint8_t> to) const;

private:
    struct Column {
        Room room;
        const std::byte* values = nullptr;   ///< In the room, or an input's own.
        const std::uint8_t* nulls = nullptr; ///< The same; null if there are none.
        std::vector<std::uint16_t> faults;   ///< As `Datum::fault`; empty if there are none.
    };

    // block.cpp: what every node shares.
    [[nodiscard]] std::size_t origin(std::size_t row) const {
        return size_ == rows_.size ? row : origins_[row];
    }
    Arguments arguments_of(NodeId id);
    Room open(NodeId id);
    void close(NodeId id);
    void inherit_faults(NodeId id);
    void keep(NodeId filter, std::span<const std::uint32_t> kept);
    void report_first_fault();

    // block_nodes.cpp: each kind of node.
    [[nodiscard]] std::uint32_t* places_of(NodeId match) const;
    [[nodiscard]] Datum datum(NodeId node, std::size_t row) const;
    [[nodiscard]] Datum look_beyond(const Operation& operation, NodeId argument,
                                    std::size_t row) const;
    void rank(NodeId id, const ColumnView& codes);
    void halve(NodeId id, const ColumnView& wholes, std::size_t half);
    template <class Answer>
    void fill_one_by_one(NodeId id, const Answer& answer);
    void close_reals(NodeId id);
    void evaluate(NodeId id, const Input& input);
    void evaluate(NodeId id, const Match& match);
    void evaluate(NodeId id, const Cell& cell);
    void evaluate(NodeId id, const Sample& sample);
    void evaluate(NodeId id, const Channel& channel);
    void evaluate(NodeId id, const Inversion& inversion);
    void evaluate(NodeId id, const Coordinate& coordinate);
    void evaluate(NodeId id, const Constant& constant);
    void evaluate(NodeId id, const Placeholder& placeholder);
    void evaluate(NodeId id, const Position& position);
    void evaluate(NodeId id, const Compute& compute);
    void evaluate(NodeId id, const Filter& filter);
    void evaluate(NodeId id, const Tally& tally);

    const Schedule& schedule_;
    const Plan& plan_;
    const Bindings* bindings_;
    std::size_t capacity_;
    std::shared_ptr<std::byte> memory_;
    std::vector<Column> columns_;

    Rows rows_;
    Report* report_ = nullptr;
    std::size_t size_ = 0;
    std::vector<std::uint32_t> origins_; ///< Of the rows, once some have been dropped.
    std::vector<std::uint32_t> kept_;
    std::vector<ColumnView> arguments_;
    std::vector<HostGrid::Wanted> wanted_;
    std::vector<std::uint64_t> scratch_;
};

} // namespace texeldb::detail
