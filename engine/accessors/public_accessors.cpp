#include "accessors/public_accessors.hpp"

#include "accessors/fields.hpp"
#include "accessors/grid_accessors.hpp"
#include "accessors/macro_shield.hpp"
#include "accessors/record_reader.hpp"
#include "accessors/row_accessors.hpp"
#include "base/text.hpp"
#include "layout/texels.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

class PublicWriter {
public:
    PublicWriter(SourceWriter& out, const TableLayout& layout, const TableNames& names,
                 std::size_t number)
        : out_(out), layout_(layout), table_(layout.data()), names_(marked_as_users(names)),
          name_(names_.table), prefix_(fmt::format("texeldb_t{}", number)),
          real_(real_name(table_.real_type())) {}

    void write(bool fp64) {
        out_.line("// ---- {}: a {} table ----\n", name_.substr(1), to_string(table_.kind()));
        // In a portable header it is no constant, but source that calls its database `db` builds.
        out_.line("#define {}_ROWS {}\n", name_,
                  layout_.is_portable() ? names_.row_count + "(" + names_.db + ")"
                                        : fmt::format("{}u", table_.rows()));
        if (table_.kind() != TableKind::grid) {
            write_rows(fp64);
        } else if (fp64 || table_.definition.precision == Precision::f32) {
            write_grid();
        } else {
            write_refusals();
        }
        out_.block(fmt::format("INLINE u32 {}(TEXELDB db)", names_.row_count),
                   fmt::format("return {}_row_count(db);", prefix_));
    }

private:
    void write_function(const std::string& type, const std::string& name,
                        const std::string& parameters, const std::string& result) {
        out_.block(fmt::format("INLINE {} {}(TEXELDB db, {})", type, name, parameters),
                   "return " + result + ";");
    }

    void write_rows(bool fp64) {
        RowShape shape{name_ + "_row"};
        shape.seeks = table_.kind() == TableKind::asof &&
                      (fp64 || table_.searched_column().type() != Type::float64);
        for (std::size_t column = 0; column < table_.columns.size(); ++column) {
            shape.fields.emplace_back(column, names_.columns[column]);
        }
        write_row_accessors(out_, layout_, prefix_, shape);
        out_.open("INLINE {} {}_at(TEXELDB db, u64 row)", shape.type, name_);
        out_.line("const bool found = row < u64({}_row_count(db));", prefix_);
        out_.line("return {}_read(db, found ? u32(row) : 0u, found);", prefix_);
        out_.close();
        write_function(shape.type, name_ + "_at_unchecked", "u64 row",
                       prefix_ + "_read(db, u32(row), true)");
        if (table_.kind() != TableKind::rows) {
            const std::vector<std::string> parameters = find_parameters(table_);
            write_function(shape.type, name_ + "_find", join(parameters),
                           fmt::format("{}_find(db, {}, true{})", prefix_, names_of(parameters),
                                       table_.kind() == TableKind::key ? "" : ", false"));
        }
        for (std::size_t way = 0; shape.seeks && way < names_.directed.size(); ++way) {
            const std::vector<std::string> parameters = find_parameters(table_);
            write_function(shape.type, names_.directed[way], join(parameters) + ", bool exact",
                           fmt::format("{}_seek(db, {}, true, 0, {}, {}, exact)", prefix_,
                                       names_of(parameters), way != 1, way != 0));
        }
        for (const auto& [column, field] : shape.fields) {
            write_function(field_type(table_.columns[column].type()), name_ + "_" + field,
                           "u64 row", fmt::format("{}_at(db, row).{}", name_, field));
        }
    }

    /// A kernel that was written for other data cannot know that it should subtract an origin. So
    /// only the specialised header of an open database leaves that to its caller.
    [[nodiscard]] bool subtracts_origin(std::size_t axis) const {
        const bool may_have_one = table_.definition.precision == Precision::f32 &&
                                  !table_.definition.axes[axis].log &&
                                  !table_.definition.axes[axis].input;
        const bool is_inverted =
            std::ranges::count(table_.definition.inverses, table_.definition.axes[axis].name,
                               &Inverse::axis) != 0;
        return layout_.is_portable()
                   ? may_have_one && !is_inverted
                   : layout_.options.standalone && table_.lattice.axes[axis].origin != 0;
    }

    /// A function of these parameters and then the coordinates. It returns `call`, in which `$X`
    /// stands for the coordinates as the knots have them.
    void write_function_of_point(const std::string& type, const std::string& name,
                                 std::vector<std::string> parameters, const std::string& call) {
        std::vector<std::string> narrow = parameters;
        std::vector<std::string> knots;
        for (std::size_t axis = 0; axis < names_.axes.size(); ++axis) {
            const std::string x = fmt::format("x{}", axis);
            narrow.push_back(real_ + " " + x);
            parameters.push_back(subtracts_origin(axis) ? "widest_real " + x : narrow.back());
            knots.push_back(subtracts_origin(axis)
                                ? fmt::format("to_float({} - {}_origin{}(db))", x, prefix_, axis)
                                : x);
        }
        const std::string result = replace_all(call, "$X", join(knots));
        write_function(type, name, join(parameters), result);
        if (narrow != parameters) {
            out_.line("#if FLOAT_OVERLOADS");
            write_function(type, name, join(narrow), result);
            out_.line("#endif");
        }
    }

    /// Two reals for each coordinate, whose sum is that coordinate before any origin is taken off.
    [[nodiscard]] std::string highs_and_lows() const {
        std::vector<std::string> pairs;
        for (std::size_t axis = 0; axis < names_.axes.size(); ++axis) {
            pairs.push_back(
                subtracts_origin(axis)
                    ? fmt::format("to_float(x{0}), to_float(x{0} - to_float(x{0}))", axis)
                    : fmt::format("{0}_origin{1}(db), x{1}", prefix_, axis));
        }
        return join(pairs);
    }

    /// "db, key0, key1".
    [[nodiscard]] std::string db_and_key() const {
        return table_.keys ? "db, " + names_of(key_parameters(table_)) : "db";
    }

    void write_grid() {
        GridShape shape{table_.value_columns(), std::vector<std::size_t>(names_.inverses.size())};
        std::iota(shape.inverses.begin(), shape.inverses.end(), 0);
        shape.for_users = true;
        for (std::size_t axis = 0; axis < names_.axes.size(); ++axis) {
            const double origin = subtracts_origin(axis) ? 0 : table_.lattice.axes[axis].origin;
            // Users may want a constant expression. An origin is always a float32.
            out_.line("#define {}_{}_ORIGIN ({:.9e}{})", name_, names_.axes[axis], origin,
                      real_ == "float" ? "f" : "");
        }
        write_grid_accessors(out_, layout_, prefix_, shape);
        const GridNames& own = names_.grid;
        const std::string position = position_type(table_);
        out_.line("#define {} {}", own.position, position);
        write_function_of_point(position, own.locate, {},
                                fmt::format("{}_position(db, $X, {})", prefix_, highs_and_lows()));
        write_function_of_point(
            position, own.locate_near, {position + " hint"},
            fmt::format("{}_position_near(db, $X, {}, hint)", prefix_, highs_and_lows()));
        write_samplers(name_ + "_row", name_ + "_interpolate", own.interpolate_at, false);
        write_samplers(name_ + "_gradient_row", name_ + "_gradient", own.gradient_at, true);
        if (!shape.inverses.empty()) {
            write_inverses();
        }
    }

    void write_samplers(const std::string& type, const std::string& by_point,
                        const std::string& by_position, bool with_gradient) {
        const std::string in_cell = prefix_ + (with_gradient ? "_gradient_in" : "_row_in");
        write_answer_in_cell(type, in_cell, with_gradient);
        std::vector<std::string> parameters = key_parameters(table_);
        write_function_of_point(
            type, by_point, parameters,
            fmt::format("{}(db, {}_locate({}, $X))", in_cell, prefix_, db_and_key()));
        parameters.push_back(position_type(table_) + " place");
        write_function(
            type, by_position, join(parameters),
            fmt::format("{}(db, {}_cell_at({}, place))", in_cell, prefix_, db_and_key()));
    }

    void write_answer_in_cell(const std::string& type, const std::string& function,
                              bool with_gradient) {
        const std::size_t axes = with_gradient ? names_.axes.size() : 0;
        std::vector<std::string> members{"bool found"};
        for (const std::size_t column : table_.value_columns()) {
            const std::string& field = names_.columns[column];
            members.insert(members.end(), {real_ + " " + field, "bool " + field + "_null"});
            if (with_gradient) {
                members.push_back(fmt::format("{} {}_gradient[{}]", real_, field, axes));
            }
        }
        out_.structure(type, members);

        out_.open("INLINE {} {}(TEXELDB db, {}_cell cell)", type, function, prefix_);
        out_.line("const {0}_sample taken = {0}_sample_cell(db, cell);", prefix_);
        out_.line("{} answer;", type);
        out_.line("answer.found = taken.found;");
        for (const std::size_t column : table_.value_columns()) {
            const std::string& field = names_.columns[column];
            out_.line("answer.{}_null = !taken.found OR texeldb_is_nan_{}(taken.c{}.value);", field,
                      real_, column);
            out_.line("answer.{0} = answer.{0}_null ? 0 : taken.c{1}.value;", field, column);
            for (std::size_t axis = 0; axis < axes; ++axis) {
                out_.line("answer.{0}_gradient[{1}] = answer.{0}_null ? 0 : "
                          "texeldb_canonical_{2}(taken.c{3}.gradient[{1}]);",
                          field, axis, real_, column);
            }
        }
        out_.line("return answer;");
        out_.close();
    }

    void write_inverses() {
        const std::string type = name_ + "_inverse";
        out_.structure(type, {"bool found", real_ + " value"});
        out_.open("INLINE {} {}_inverse_of({} x)", type, prefix_, real_);
        out_.line("const bool found = !texeldb_is_nan_{}(x);", real_);
        out_.line("const {} answer = {{found, found ? x : 0}};", type);
        out_.line("return answer;");
        out_.close();
        for (std::size_t inverse = 0; inverse < names_.inverses.size(); ++inverse) {
            write_function_of_point(type, names_.inverses[inverse], key_parameters(table_),
                                    fmt::format("{0}_inverse_of({0}_inverse{1}_at({2}, $X))",
                                                prefix_, inverse, db_and_key()));
        }
    }

    /// Only a kernel that uses the table fails to build, and the compiler's error says why. A field
    /// or a variable that happens to have an accessor's name is not touched.
    void write_refusals() {
        const std::string why =
            fmt::format("texeldb_table_{}_is_float64_but_this_device_has_no_fp64", name_.substr(1));
        out_.line("typedef struct {0} {1}_row, {1}_gradient_row, {1}_inverse, {2};", why, name_,
                  names_.grid.position);
        std::vector<std::string> functions = names_.inverses;
        functions.insert(functions.end(), {name_ + "_interpolate", name_ + "_gradient"});
        for (const std::string& function : functions) {
            out_.line("#define {}(db, {}) ({})", function, names_of(grid_parameters(table_)), why);
        }
        const GridNames& own = names_.grid;
        const std::string point = names_of(coordinate_parameters(table_));
        out_.line("#define {}(db, {}) ({})", own.locate, point, why);
        out_.line("#define {}(db, hint, {}) ({})", own.locate_near, point, why);
        for (const std::string& function : {own.interpolate_at, own.gradient_at}) {
            out_.line("#define {}({}, place) ({})", function, db_and_key(), why);
        }
        write_row_count(out_, QuantityReader(out_, layout_), prefix_);
    }

    SourceWriter& out_;
    const TableLayout& layout_;
    const TableData& table_;
    TableNames names_;
    const std::string& name_;
    std::string prefix_;
    std::string real_;
};

} // namespace

void write_pack_accessors(SourceWriter& out, const std::vector<TableLayout>& layouts) {
    const auto [x, y, z, w] = stamp_of(layouts);
    out.line("// Whether the texels are some that this header can read.");
    out.open("INLINE bool texeldb_matches(TEXELDB db)");
    out.line("const u32x4 stamp = texeldb_texel(db, {}u);", Texels::stamp_texel);
    out.line(
        "return stamp.x == {:#x}u && stamp.y == {:#x}u && stamp.z == {:#x}u && stamp.w == {:#x}u;",
        x, y, z, w);
    out.close();
    if (strings_in(layouts) != nullptr) {
        out.include("accessors/strings.cl", {{"$TEXEL", std::to_string(Texels::strings_texel)}});
    }
}

void write_public_accessors(SourceWriter& out, const TableLayout& layout, const TableNames& names,
                            std::size_t number, bool fp64) {
    PublicWriter(out, layout, names, number).write(fp64);
}

} // namespace texeldb::detail
