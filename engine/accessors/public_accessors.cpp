#include "accessors/public_accessors.hpp"

#include "accessors/grid_accessors.hpp"
#include "accessors/macro_shield.hpp"
#include "accessors/record_reader.hpp"
#include "accessors/row_accessors.hpp"
#include "base/text.hpp"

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
        out_.line("#define {}_ROWS {}u\n", name_, table_.rows());
        if (table_.kind() != TableKind::grid) {
            write_rows();
        } else if (fp64 || table_.definition.precision == Precision::f32) {
            write_grid();
        } else {
            write_refusals();
        }
    }

private:
    void write_function(const std::string& type, const std::string& name,
                        const std::string& parameters, const std::string& result) {
        out_.block(fmt::format("INLINE {} {}(TEXELDB db, {})", type, name, parameters),
                   "return " + result + ";");
    }

    void write_rows() {
        RowShape shape{name_ + "_row"};
        for (std::size_t column = 0; column < table_.columns.size(); ++column) {
            shape.fields.emplace_back(column, names_.columns[column]);
        }
        write_row_accessors(out_, layout_, prefix_, shape);
        write_function(shape.type, name_ + "_at", "u64 row",
                       fmt::format("{0}_read(db, row < {1}_ROWS ? u32(row) : 0, row < {1}_ROWS)",
                                   prefix_, name_));
        write_function(shape.type, name_ + "_at_unchecked", "u64 row",
                       prefix_ + "_read(db, u32(row), true)");
        if (table_.kind() != TableKind::rows) {
            const std::vector<std::string> parameters = find_parameters(table_);
            write_function(shape.type, name_ + "_find", join(parameters),
                           fmt::format("{}_find(db, {}, true{})", prefix_, names_of(parameters),
                                       table_.kind() == TableKind::key ? "" : ", false"));
        }
        for (const auto& [column, field] : shape.fields) {
            write_function(field_type(table_.columns[column].type()), name_ + "_" + field,
                           "u64 row", fmt::format("{}_at(db, row).{}", name_, field));
        }
    }

    void write_grid() {
        GridShape shape{table_.value_columns(), std::vector<std::size_t>(names_.inverses.size())};
        std::iota(shape.inverses.begin(), shape.inverses.end(), 0);
        for (std::size_t axis = 0; axis < names_.axes.size(); ++axis) {
            const double origin = table_.lattice.axes[axis].origin;
            // Users may want a constant expression. An origin is always a float32.
            out_.line("#define {}_{}_ORIGIN ({:.9e}{})", name_, names_.axes[axis], origin,
                      real_ == "float" ? "f" : "");
        }
        write_grid_accessors(out_, layout_, prefix_, shape);
        write_sampler(name_ + "_row", name_ + "_interpolate", false);
        write_sampler(name_ + "_gradient_row", name_ + "_gradient", true);
        if (!shape.inverses.empty()) {
            write_inverses();
        }
    }

    void write_sampler(const std::string& type, const std::string& function, bool with_gradient) {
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

        const std::vector<std::string> parameters = grid_parameters(table_);
        out_.open("INLINE {} {}(TEXELDB db, {})", type, function, join(parameters));
        out_.line("const {0}_sample taken = {0}_sample_at(db, {1});", prefix_,
                  names_of(parameters));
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
        out_.structure(name_ + "_inverse", {"bool found", real_ + " value"});
        const std::vector<std::string> parameters = grid_parameters(table_);
        for (std::size_t inverse = 0; inverse < names_.inverses.size(); ++inverse) {
            out_.open("INLINE {}_inverse {}(TEXELDB db, {})", name_, names_.inverses[inverse],
                      join(parameters));
            out_.line("const {} x = {}_inverse{}_at(db, {});", real_, prefix_, inverse,
                      names_of(parameters));
            out_.line("const bool found = !texeldb_is_nan_{}(x);", real_);
            out_.line("const {}_inverse answer = {{found, found ? x : 0}};", name_);
            out_.line("return answer;");
            out_.close();
        }
    }

    /// Only a kernel that uses the table fails to build, and the compiler's error says why. A field
    /// or a variable that happens to have an accessor's name is not touched.
    void write_refusals() {
        const std::string why =
            fmt::format("texeldb_table_{}_is_float64_but_this_device_has_no_fp64", name_.substr(1));
        out_.line("typedef struct {0} {1}_row, {1}_gradient_row, {1}_inverse;", why, name_);
        std::vector<std::string> functions = names_.inverses;
        functions.insert(functions.end(), {name_ + "_interpolate", name_ + "_gradient"});
        for (const std::string& function : functions) {
            out_.line("#define {}(db, {}) ({})", function, names_of(grid_parameters(table_)), why);
        }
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

void write_public_accessors(SourceWriter& out, const TableLayout& layout, const TableNames& names,
                            std::size_t number, bool fp64) {
    PublicWriter(out, layout, names, number).write(fp64);
}

} // namespace texeldb::detail
