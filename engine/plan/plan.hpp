#pragma once

#include "plan/operators.hpp"
#include "table/grid/coordinates.hpp"

#include <texeldb/batch.hpp>

#include <variant>

namespace texeldb::detail {

/// A node's place in its plan. Nodes refer only to earlier ones.
using NodeId = std::size_t;

/// One of the batch's arrays.
struct Input {
    std::size_t number = 0;
};

/// The row of a table that answers its parameters, or null. Its value is the row's number.
struct Match {
    std::size_t table = 0;
    /// One for each parameter, but two uint64 for one of 128 bits: its high half and its low one.
    std::vector<NodeId> arguments{};
    bool by_row = false;
    /// Where the value sought lies beside the last argument, as `texeldb_asof` of
    /// kernels/accessors/asof.cl has it. Unless the match is directed, it is only 0 or 1.
    std::optional<NodeId> lean{};
    Direction direction = Direction::backward;
    bool exact = true;

    [[nodiscard]] bool is_directed() const { return direction != Direction::backward || !exact; }
};

/// A column of a matched row.
struct Cell {
    NodeId match = 0;
    std::size_t column = 0;
};

/// A point on a grid, or null if it is off it. It has no value of its own.
struct Sample {
    std::size_t table = 0;
    std::vector<NodeId> arguments{};
};

/// A channel at a sampled point, or its derivative along an axis.
struct Channel {
    NodeId sample = 0;
    std::size_t column = 0;
    std::optional<std::size_t> along{};
};

/// The coordinate that one of a grid's declared inverses gives.
struct Inversion {
    std::size_t table = 0;
    std::vector<NodeId> arguments{};
    std::size_t inverse = 0;
};

/// A number or a time as a float64 in the units of a grid's axis.
struct Coordinate {
    std::size_t table = 0;
    std::size_t axis = 0;
    NodeId argument = 0;

    /// Whether the axis takes that type only through such a node.
    static bool is_needed(const TableData& grid, std::size_t axis, Type given);
};

struct Constant {
    Datum value{};
};

/// A statement's `?`.
struct Placeholder {
    std::size_t number = 0;
};

/// The number of the row in hand, counted over all of a statement's batches.
struct Position {};

struct Compute {
    Operator op = Operator::cast;
    std::vector<NodeId> arguments{};
    std::size_t detail = 0;
    std::optional<std::size_t> check{}; ///< Its number, unless the operation cannot fail.
};

/// Drops the row unless the condition is true or has failed: later nodes are then not evaluated.
/// It has no value, and is null for a row that it or an earlier filter dropped.
struct Filter {
    NodeId condition = 0;
};

/// Counts the rows that reach a join, and those of them for which `match` is null.
struct Tally {
    NodeId match = 0;
    std::size_t join = 0;
};

struct Node {
    std::variant<Input, Match, Cell, Sample, Channel, Inversion, Coordinate, Constant, Placeholder,
                 Position, Compute, Filter, Tally>
        operation;
    ColumnType type;

    template <class Kind>
    [[nodiscard]] const Kind* as() const {
        return std::get_if<Kind>(&operation);
    }
    /// The nodes that it refers to, and the places where it does.
    [[nodiscard]] std::vector<NodeId> arguments() const;
    std::vector<NodeId*> references();
    /// Equal for nodes of one plan that compute the same.
    [[nodiscard]] std::string signature() const;
};

struct InputType {
    ColumnType type;
    bool nullable = false;
    std::size_t step = 1; ///< From one row's value to the next, on a device.
};

struct Output {
    /// For an output of a statement that is never null.
    static constexpr std::size_t no_mask = ~std::size_t{0};

    std::string name;
    NodeId node = 0;
    ColumnType type; ///< The node's, unless a bag's reduction widens it.
    std::size_t mask = 0;
    std::string unit{};
};

/// Reduces the outputs over bags of inputs, instead of giving a row for each input.
struct BagSink {
    /// A bag's ids are dealt to this many partial sums, a `run` at a time, and the partial sums are
    /// then added pairwise. The order, and so every bit, depends on the bag's length alone.
    static constexpr std::size_t lanes = 8;
    /// With four, the lanes of a GPU read a whole cache line of 32-bit ids in one request.
    static constexpr std::size_t run = 4;

    /// One launch cannot be cut short, so longer bags are left to the host.
    static constexpr std::size_t longest_on_device = std::size_t{1} << 20;

    /// What can be wrong with a bag: the checks of a plan that has any.
    enum Check : std::uint8_t { overflow, bad_offsets, too_long, check_count };

    Reduction reduction = Reduction::sum;
    std::optional<Type> offsets{}; ///< Their type, if the bags are ragged.
    std::optional<NodeId> weight{};
    bool can_overflow = false;
    /// Whether an id may be a float too large for a key. A sink knows no id by its number, so it is
    /// for a lookup of the ids to refuse those first.
    bool has_doubtful_ids = false;
};

/// Accumulates measures for each distinct combination of keys, instead of giving a row for each
/// input. Every measure is exact, so the order of the rows does not matter.
struct GroupSink {
    static constexpr std::size_t most_groups = std::size_t{1} << 24;

    struct Key {
        NodeId node = 0;
        std::uint64_t least = 0; ///< Its values lie from this to `span` above it.
        std::uint64_t span = 0;
        bool nullable = true;
    };

    struct Measure {
        enum class Kind : std::uint8_t { count, sum, min, max };

        Kind kind = Kind::count;
        NodeId node = 0;
        bool nullable = true;
    };

    /// What is made of the measures once all the rows are in.
    struct Aggregate {
        enum class Function : std::uint8_t { count, sum, avg, min, max };

        Function function = Function::count;
        Type type = Type::int64;
        std::size_t measure = 0;
        std::size_t count = 0; ///< The measure that counts its values.
    };

    std::vector<Key> keys{};
    std::vector<Measure> measures{}; ///< The first counts the rows.
    std::vector<Aggregate> aggregates{};
    /// Whether a kernel's float64 sums have room for every exponent, or only for usual ones.
    bool wide_sums = false;
    /// A kernel numbers its groups by their keys if they then take no more than this.
    std::size_t most_numbered_bytes = std::size_t{4} << 20;

    /// Of any other count, it matters only whether it is 0.
    [[nodiscard]] bool needs_exact_count(std::size_t measure) const;
};

/// What a statement's plan has beyond a lookup's.
struct StatementParts {
    NodeId kept = 0; ///< The last filter.
    std::size_t placeholders = 0;
    /// Ascending `order_key`s, for nodes to search. They are data to a kernel, not source.
    std::vector<std::shared_ptr<const std::vector<std::uint64_t>>> lists{};
};

/// What a plan tells of its rows, besides their answers.
struct Reporting {
    std::size_t checks = 0; ///< Ways in which a row can fail.
    std::size_t joins = 0;  ///< `Tally` nodes.
    bool counts_misses = false;
    /// Whether a join's miss is a failure too, which is numbered after the checks.
    bool refuses_misses = false;

    [[nodiscard]] bool tallies() const { return joins != 0 && (counts_misses || refuses_misses); }
};

/// What a batch computes: a graph of typed, nullable expressions, and the arrays it fills.
struct Plan {
    std::vector<InputType> inputs{};
    std::vector<Node> nodes{};
    std::vector<Output> outputs{};
    /// The nodes whose nulls are written. Outputs that are null together share one.
    /// The first says which queries have no answer, or which rows a statement dropped if it can.
    std::vector<NodeId> masks{};
    std::optional<BagSink> bags{};
    std::optional<GroupSink> groups{};
    std::optional<StatementParts> statement{};
    Reporting reporting{};
    bool ends_with_rows = false; ///< Whether the last output is a result's `rows`.

    NodeId add(Node node) {
        nodes.push_back(std::move(node));
        return nodes.size() - 1;
    }
    NodeId add_input(InputType input);
    /// The output is null exactly where `null_with` is.
    void add_output(std::string name, NodeId node, ColumnType type, NodeId null_with);

    /// The arrays that a batch fills are the outputs and then the masks. These give the bytes of a
    /// row in each, and the place of a mask among them.
    [[nodiscard]] std::vector<std::size_t> row_bytes() const;
    [[nodiscard]] std::size_t mask_array(std::size_t mask) const { return outputs.size() + mask; }
    /// Whether a run has a `Report` to give.
    [[nodiscard]] bool reports() const {
        return groups || reporting.checks != 0 || reporting.tallies();
    }
    [[nodiscard]] bool masks_dropped_rows() const {
        return statement && !masks.empty() && masks[0] == statement->kept;
    }
    /// The table of a `Match`, `Sample` or `Inversion`.
    [[nodiscard]] std::size_t table_of(NodeId node) const;
    /// For each axis of the grid that a `Sample` or `Inversion` with these arguments reads.
    [[nodiscard]] std::vector<CoordinateForm>
    coordinate_forms(const TableData& grid, std::span<const NodeId> arguments) const;
    /// The nodes whose values the sink takes.
    [[nodiscard]] std::vector<NodeId> results() const;
    /// Those whose faults are errors in a row that is kept: the filters, then the results.
    [[nodiscard]] std::vector<NodeId> fault_sources() const;
    /// For each node, whether an output, a mask, a filter or the sink depends on it.
    [[nodiscard]] std::vector<bool> live_nodes() const;
    /// The plan for some of the outputs, with the first mask and theirs.
    [[nodiscard]] Plan with_outputs(std::size_t begin, std::size_t end) const;
    /// Equal for plans that compute the same from the same pack.
    [[nodiscard]] std::string signature() const;
    [[nodiscard]] bool uses(Operator op) const;
    /// Whether it does arithmetic in float64, as opposed to moving and comparing it.
    [[nodiscard]] bool needs_fp64() const;
    /// The same for floats of any width.
    [[nodiscard]] bool rounds_floats() const;
    /// Of a `Compute` node.
    [[nodiscard]] Operation operation_of(const Node& node) const;
};

/// The usual helper for `std::visit`.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace texeldb::detail
