#pragma once

#include "support/support.hpp"

#include <texeldb/datasets.hpp>

#include <algorithm>
#include <sstream>

namespace texeldb::test {

using datasets::LoadedTable;
using testing::Contains;
using testing::ElementsAre;

/// Options from flags with spaces between, such as "--key id --half-open".
inline datasets::ReadOptions flags(const std::string& line) {
    datasets::ReadOptions options;
    std::istringstream words(line);
    for (std::string flag, value; words >> flag;) {
        const auto all = datasets::options();
        const auto option = std::ranges::find(all, flag.substr(2), &datasets::Option::name);
        if (option == all.end()) {
            throw std::logic_error("no flag " + flag);
        }
        if (option->takes_value()) {
            words >> value;
        }
        option->set(options, value);
    }
    return options;
}

/// "int64:1|2|~", where ~ is a null.
inline std::string show(const ColumnView& column) {
    std::string text = to_string(column.type()) + ":";
    for (std::size_t row = 0; row < column.size(); ++row) {
        text += (row == 0 ? "" : "|") + (column.is_null(row) ? "~" : column.format(row));
    }
    return text;
}

/// "x=float64:0|1 y=float32:5|6": the axes, then the columns.
inline std::string show(const Table& table) {
    std::string text;
    for (const Axis& axis : table.definition().axes) {
        text += " " + axis.name + "=" + show(axis.nodes).substr(sizeof "float64");
    }
    for (const Column& column : table.columns()) {
        text += " " + column.name() + "=" + show(column);
    }
    return text.substr(1);
}

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

inline const std::string six = bytes_of<std::int32_t>({1, 2, 3, 4, 5, 6});

/// A .npy file from the parts of its header, as Python writes them.
inline std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                       bool fortran = false) {
    const std::string header = "{'descr': " + descr +
                               ", 'fortran_order': " + (fortran ? "True" : "False") +
                               ", 'shape': " + shape + ", }\n";
    return std::string("\x93NUMPY\1\0", 8) + bytes_of({static_cast<std::uint16_t>(header.size())}) +
           header + data;
}

class Files : public testing::Test {
protected:
    LoadedTable load(std::string_view content, const std::string& options = "",
                     const std::string& name = "t.csv") const {
        return datasets::read_table(scratch.write(name, content), flags(options));
    }

    /// The table in a file, or else the error.
    static std::string read_path(const std::filesystem::path& file,
                                 const std::string& options = "") {
        try {
            return show(datasets::read_table(file, flags(options)).table);
        } catch (const Error& error) {
            return std::string("error: ") + error.what();
        }
    }

    std::string read(std::string_view content, const std::string& options = "",
                     const std::string& name = "t.csv") const {
        return read_path(scratch.write(name, content), options);
    }

    Scratch scratch;
};

template <class... Parts>
auto fails_with(const Parts&... parts) {
    return mentions("error: ", parts...);
}

} // namespace texeldb::test
