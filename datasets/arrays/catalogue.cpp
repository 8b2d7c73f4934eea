#include "arrays/catalogue.hpp"

#include "arrays/cf.hpp"
#include "arrays/selection.hpp"
#include "common/names.hpp"
#include "text/numbers.hpp"

namespace texeldb::datasets {
namespace {

std::vector<Column> load(const Variable& variable, Notes& notes) {
    variable.require_readable();
    std::vector<Column> columns =
        at_place(fmt::format("array '{}'", variable.path), [&] { return variable.load(notes); });
    if (!variable.has_fields) {
        columns[0] = columns[0].with_name(variable.name());
    }
    for (Column& column : columns) {
        column = in_microseconds_if_whole(column);
    }
    return columns;
}

std::vector<Column> load_values(const Variable& variable, Contents& contents) {
    std::vector<Column> columns = load(variable, contents.notes);
    if (!variable.has_fields) {
        columns[0] = cf::decode_for(contents, {columns[0], variable.attributes});
    }
    return columns;
}

void add_columns(const std::vector<Column>& columns, const Variable& source, Contents& contents,
                 cf::AttributesByColumn& attributes) {
    static const Attributes none;
    for (const Column& column : columns) {
        contents.columns.push_back(column);
        attributes[column.name()] = source.has_fields ? &none : &source.attributes;
    }
}

/// A column for each position along the last dimension.
std::vector<Column> split_last(const Column& values, std::size_t count, const std::string& stem) {
    if (count > limits::columns) {
        fail(ErrorKind::data, "'{}' would make {} columns, and the limit is {}", values.name(),
             count, limits::columns);
    }
    std::vector<Column> columns;
    columns.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        columns.push_back(strided(values, i, count).with_name(fmt::format("{}{}", stem, i)));
    }
    return columns;
}

void read_rows(const Variables& data, Contents& contents, cf::AttributesByColumn& attributes) {
    for (const Variable* variable : data) {
        std::vector<Column> columns = load_values(*variable, contents);
        if (variable->shape.size() == 2) {
            const bool bare = data.size() == 1 && contents.options.names.size() != 1;
            columns = bare ? split_last(columns[0], variable->shape[1], "c")
                           : std::vector{as_vectors(columns[0], variable->shape[1])};
        }
        add_columns(columns, *variable, contents, attributes);
    }
    contents.columns = fold_null_columns(contents.columns);
}

Axis even_axis(const std::string& option, std::size_t count) {
    constexpr std::string_view form = "--axis NAME=FIRST:LAST";
    const Assignment axis = parse_assignment(option, form);
    const std::size_t colon = axis.value.find(':');
    if (colon == std::string::npos) {
        fail(ErrorKind::usage, "{} does not fit {}", excerpt(option), form);
    }
    return {axis.name, even_nodes(require_number(axis.value.substr(0, colon), form),
                                  require_number(axis.value.substr(colon + 1), form), count)};
}

Axis read_axis(const Variable& data, std::size_t index, const Variable* nodes, Notes& notes) {
    const std::size_t count = data.shape[index];
    if (nodes == nullptr || !nodes->holds_numbers) {
        const bool named = index < data.dimensions.size() && !data.dimensions[index].name.empty();
        const std::string name = named ? data.dimensions[index].name : fmt::format("axis{}", index);
        notes.push_back(fmt::format("'{}' has no coordinates in the file, so it counts from 0; "
                                    "--axis NAME=FIRST:LAST for each dimension gives some",
                                    name));
        return {name, even_nodes(0, static_cast<double>(count) - 1, count)};
    }
    if (nodes->shape != Shape{count}) {
        fail(ErrorKind::data, "axis '{}' is {}, but dimension {} of '{}' has {}", nodes->path,
             describe_shape(nodes->shape), index, data.path, counted(count, "node"));
    }
    Axis axis = cf::decode_axis({load(*nodes, notes)[0], nodes->attributes}, notes);
    if (index < data.dimensions.size()) {
        axis.edge = data.dimensions[index].edge.value_or(axis.edge);
    }
    return axis;
}

void read_grid(const Selection& selection, Contents& contents, cf::AttributesByColumn& attributes) {
    const Variable& first = *selection.data[0];
    const Names& even = contents.options.axis;
    const std::size_t rank = first.shape.size();
    const std::size_t axes = even.empty() ? selection.coordinates.size() : even.size();
    if (axes != rank && axes + 1 != rank) {
        fail(ErrorKind::data, "'{}' is {}, so it needs --axis {} times, not {}", first.path,
             describe_shape(first.shape), rank, axes);
    }
    if (axes > limits::axes) {
        fail(ErrorKind::data, "'{}' is {}, but a grid has at most {} axes", first.path,
             describe_shape(first.shape), limits::axes);
    }
    for (const Variable* variable : selection.data) {
        std::vector<Column> channels = load_values(*variable, contents);
        if (axes < rank) {
            const std::string stem = selection.data.size() == 1 ? "c" : variable->name() + "_";
            channels = split_last(channels[0], first.shape.back(), stem);
        }
        add_columns(channels, *variable, contents, attributes);
    }
    for (std::size_t i = 0; i < axes; ++i) {
        contents.axes.push_back(even.empty()
                                    ? read_axis(first, i, selection.coordinates[i], contents.notes)
                                    : even_axis(even[i], first.shape[i]));
    }
}

} // namespace

void Variable::refuse(Access how, std::string why) {
    access = how;
    problem = std::move(why);
    if (shape.empty()) { // Single values go unmentioned, and this must not.
        shape = {1};
    }
}

void Variable::require_readable() const {
    if (!problem.empty()) {
        fail(ErrorKind::data, "array '{}': {}", path, problem);
    }
}

void add_attribute(Attributes& attributes, const std::string& name, const Column& value) {
    if (value.type() != Type::string) {
        attributes.numbers[name] = value;
        return;
    }
    Names texts;
    for (std::size_t i = 0; i < value.size(); ++i) {
        texts.emplace_back(trimmed(value.text(i)));
    }
    attributes.texts[name] = join(texts, " ");
}

void mark_as_flags(Attributes& attributes) { attributes.texts.emplace("flag_meanings", ""); }

Contents read_catalogue(const Catalogue& catalogue, const ReadOptions& options) {
    Contents contents{.options = options};
    const Selection selection = select_variables(catalogue, contents.options, contents.notes);
    Names paths;
    std::ranges::transform(selection.data, std::back_inserter(paths), &Variable::path);
    contents.notes.insert(contents.notes.begin(),
                          fmt::format("{}: read {}", catalogue.format, listed(paths)));
    cf::AttributesByColumn attributes;
    if (selection.is_grid) {
        read_grid(selection, contents, attributes);
    } else if (options.axis.empty()) {
        read_rows(selection.data, contents, attributes);
    } else {
        fail(ErrorKind::usage, "--axis is for a plain array, and this is a table of rows");
    }
    cf::interpret_columns(contents, attributes, !options.values.empty());
    return contents;
}

} // namespace texeldb::datasets
