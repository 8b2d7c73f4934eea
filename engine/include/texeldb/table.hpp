#pragma once

#include <texeldb/column.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace texeldb {

namespace detail {
struct TableData;
}

enum class TableKind : std::uint8_t { rows, key, range, asof, grid };
/// Which of several rows with one key (and, as-of, one time) answers.
enum class Duplicates : std::uint8_t { refuse, first, last };
/// Which of several ranges that hold a value answers. Among equally narrow ones, the first, unless
/// `Duplicates` says the last.
enum class Overlap : std::uint8_t { refuse, first, last, narrowest };
enum class Method : std::uint8_t {
    nearest,
    linear,
    cubic,
    pchip,
    tetrahedral,
    previous,
    next,
    akima,
    makima,
    quintic,
};
constexpr bool takes_one_node(Method method) {
    return method == Method::nearest || method == Method::previous || method == Method::next;
}
/// What a coordinate beyond an axis gives.
enum class Edge : std::uint8_t { null, clamp, extrapolate, wrap };
/// Grids compute in the first two. The others are narrower ways to keep float32 values: as halves,
/// or as integers of 16 or 8 bits with a scale.
enum class Precision : std::uint8_t { f32, f64, f16, i16, u8 };
enum class Spacing : std::uint8_t { uniform, logarithmic, uneven };

TEXELDB_API std::string to_string(TableKind kind);
TEXELDB_API std::string to_string(Duplicates duplicates);
TEXELDB_API std::string to_string(Overlap overlap);
TEXELDB_API std::string to_string(Method method);
TEXELDB_API std::string to_string(Edge edge);
TEXELDB_API std::string to_string(Precision precision);
TEXELDB_API std::string to_string(Spacing spacing);

/// Each reverses `to_string`, and throws an error that lists the choices.
TEXELDB_API Duplicates parse_duplicates(std::string_view text);
TEXELDB_API Overlap parse_overlap(std::string_view text);
TEXELDB_API Method parse_method(std::string_view text);
TEXELDB_API Edge parse_edge(std::string_view text);
TEXELDB_API Precision parse_precision(std::string_view text);

/// Makes an axis answer dates and timestamps too: its numbers count units since the epoch.
struct TimeScale {
    Timestamp epoch{};
    double microseconds_per_unit = 1e6;
    /// Whether a date before 15 October 1582 is one of the Julian calendar, as in netCDF files.
    bool julian_before_1582 = false;
};

/// One of an array's dates or timestamps as a number on that scale.
TEXELDB_API double count_units(const TimeScale& scale, const ColumnView& times, std::size_t row);

/// A piecewise linear map that a coordinate passes through before it meets its axis,
/// such as the shaper of a colour table.
struct InputCurve {
    std::vector<double> from{}; ///< Strictly ascending, two or more.
    std::vector<double> to{};
    Edge edge = Edge::clamp; ///< Beyond `from`; not `wrap`.
};

struct Axis {
    std::string name{};
    /// Ascending or descending. On a grid's only axis, a node given twice is a step.
    /// In a family of curves: the breakpoints of all the curves, one for each row.
    std::vector<double> nodes{};
    std::string unit{};
    Edge edge = Edge::null;
    /// For `Edge::wrap`. Only a longitude may leave it at 0, which there means a full turn.
    double period = 0;
    bool log = false; ///< Interpolate in the logarithm of the coordinate.
    std::optional<TimeScale> time{};
    std::optional<InputCurve> input{};
    /// What the nodes were given in. With `f32`, a query that rounds to a node is on that node.
    Precision precision = Precision::f64;
    std::optional<Method> method{}; ///< If it is not the grid's.
};

/// An axis whose nodes are a column's numbers, dates or timestamps, with its name and unit.
TEXELDB_API Axis axis_from(const Column& nodes);

/// An axis that can be found from a channel that is monotone along it.
struct Inverse {
    std::string axis{};
    std::string channel{};
    friend bool operator==(const Inverse&, const Inverse&) = default;
};

/// How a table is addressed. Names are those of its columns.
struct TableDefinition {
    std::vector<std::string> key{};
    Duplicates duplicates = Duplicates::refuse;

    std::string low{}; ///< The bounds of a range table. A null bound is open-ended.
    std::string high{};
    bool half_open = false;
    Overlap overlap = Overlap::refuse;

    std::string asof{};
    /// In the as-of column's own unit: days, microseconds or nanoseconds for a time.
    std::optional<double> tolerance{};

    std::vector<Axis> axes{};
    Method method = Method::linear;
    Precision precision = Precision::f32;
    std::vector<std::string> log_channels{};
    std::vector<Inverse> inverses{};

    [[nodiscard]] Method method_of(std::size_t axis) const {
        return axes[axis].method.value_or(method);
    }
};

/// "linear", or where the axes differ, "month=nearest,lat=linear".
TEXELDB_API std::string describe_method(const TableDefinition& grid);

/// One of the values that make up a query.
struct Parameter {
    enum class Role : std::uint8_t { row, key, value, coordinate };

    /// "row", a key column, "value" or "address" for a range, the as-of column, or an axis.
    std::string name{};
    /// The table's own type for it. A query may use any type that compares with this one.
    Type type = Type::int64;
    Role role = Role::row;
};

/// An immutable table. Copies share it, across threads too.
class TEXELDB_API Table {
public:
    explicit Table(std::shared_ptr<const detail::TableData> data) : data_(std::move(data)) {}

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] TableKind kind() const;
    [[nodiscard]] const TableDefinition& definition() const;
    /// For a grid, its nodes.
    [[nodiscard]] std::size_t rows() const;
    /// In input order. A grid has its channels, last axis varying fastest, after any key columns.
    [[nodiscard]] const std::vector<Column>& columns() const;
    [[nodiscard]] const Column& column(std::string_view name) const;

    /// What a query gives, in order.
    [[nodiscard]] std::vector<Parameter> parameters() const;
    /// The columns that a lookup gives unless told otherwise: all but the key.
    [[nodiscard]] std::vector<std::string> value_names() const;

    /// `f16`, `i16` or `u8` if a column of floats is kept that narrowly.
    [[nodiscard]] std::optional<Precision> kept_as(std::string_view column) const;

    [[nodiscard]] Spacing spacing(std::size_t axis) const;
    /// What a kernel subtracts from a coordinate; 0 unless float32 cannot resolve the axis.
    [[nodiscard]] double origin(std::size_t axis) const;

    /// What building changed, such as values rounded to float32. Not kept in a pack.
    [[nodiscard]] const std::vector<std::string>& notes() const;

    [[nodiscard]] const std::shared_ptr<const detail::TableData>& data() const { return data_; }

private:
    std::shared_ptr<const detail::TableData> data_;
};

/// Makes a table from arrays in memory. Calls may come in any order; `build` checks them all.
///
///     Table t = TableBuilder("airports").add({"iata", codes}).add({"lat",
///     lats}).key({"iata"}).build();
class TEXELDB_API TableBuilder {
public:
    explicit TableBuilder(std::string name);

    TableBuilder& add(Column column);

    TableBuilder& key(std::vector<std::string> columns);
    TableBuilder& duplicates(Duplicates rule);
    TableBuilder& range(std::string low, std::string high);
    /// Makes a range table of a string column of networks, such as 10.0.0.0/8, in which the longest
    /// prefix wins. It gains the columns COLUMN_first and COLUMN_last.
    TableBuilder& cidr(std::string column);
    TableBuilder& half_open(bool on = true);
    TableBuilder& overlap(Overlap rule);
    TableBuilder& asof(std::string column);
    TableBuilder& tolerance(double oldest);

    /// Adds an axis to a grid whose columns are channels, last axis varying fastest.
    /// A null or NaN value is missing.
    TableBuilder& axis(Axis axis);
    /// Makes a grid from one row per node, in any order: these columns become its axes.
    /// With a key and one axis it is a family of curves.
    TableBuilder& axes(std::vector<std::string> columns);
    /// With those, a node that no row gives is a missing value instead of an error.
    TableBuilder& sparse(bool on = true);
    TableBuilder& method(Method method);
    /// For one axis, whatever the grid's is.
    TableBuilder& method(std::string axis, Method method);
    /// Pins the type of a grid's values. Otherwise it is the narrowest that rounds nothing:
    /// float64 for float64 channels, and for integers or nodes that float32 cannot hold.
    /// `f16`, `i16` and `u8` also narrow the float values of other tables, but for `exempt`
    /// columns.
    TableBuilder& precision(Precision precision, std::vector<std::string> exempt = {});
    /// Says that a channel's values are `offset` + `scale` times integers of 16 or 8 bits. If that
    /// holds exactly for every channel, and no precision is pinned, the grid keeps those integers.
    TableBuilder& scaled(std::string channel, Precision width, double scale, double offset);
    /// Says that the float64 channels were written as decimals, so that float32 will do if every
    /// value reads back from it as it was written.
    TableBuilder& from_text(bool on = true);
    /// Sets the edge of the named axis (of its input curve, if it has one), or of every axis
    /// where the name is empty. Later calls win.
    TableBuilder& edge(std::string axis, Edge edge, double period = 0);
    /// Interpolates in the logarithm of this axis or channel.
    TableBuilder& log(std::string axis_or_channel);
    TableBuilder& inverse(Inverse inverse);

    /// Says how errors name a row, such as "line 12"; by default "row 10", counting from 0.
    TableBuilder& name_rows(std::function<std::string(std::size_t row)> namer);

    [[nodiscard]] Table build() const;

private:
    struct EdgeRule {
        std::string axis;
        Edge edge;
        double period;
    };

    struct ScaleHint {
        std::string channel;
        Precision width;
        double scale;
        double offset;
    };

    void apply_methods(detail::TableData& table) const;
    void apply_scales(detail::TableData& table) const;
    void apply_edges(detail::TableData& table) const;
    void apply_logs(detail::TableData& table) const;
    void shape_grid(detail::TableData& table) const;

    std::string name_;
    std::vector<Column> columns_;
    TableDefinition definition_;
    std::optional<Precision> precision_;
    std::vector<std::string> exempt_;
    std::vector<ScaleHint> scales_;
    std::vector<std::pair<std::string, Method>> methods_;
    std::string networks_;
    bool from_text_ = false;
    bool sparse_ = false;
    std::vector<std::string> axis_columns_;
    std::vector<EdgeRule> edges_;
    std::vector<std::string> logs_;
    std::function<std::string(std::size_t)> row_namer_;
};

} // namespace texeldb
