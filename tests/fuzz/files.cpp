#include "datasets/fixture.hpp"
#include "faults/exercise.hpp"
#include "fuzz/targets.hpp"

namespace texeldb::test::fuzz {
namespace {

const Pack& queried() {
    static const Pack pack({TableBuilder("rows").add({"v", std::vector{1}}).build(),
                            TableBuilder("series")
                                .add({"k", std::vector<std::string>{"a"}})
                                .add({"t", std::vector{Date{0}}})
                                .key({"k"})
                                .asof("t")
                                .build(),
                            TableBuilder("grid")
                                .axis({.name = "x", .nodes = {0, 1}})
                                .axis({.name = "y", .nodes = {0}, .time = TimeScale{}})
                                .add({"v", std::vector{1, 2}})
                                .build()});
    return pack;
}

void read_queries(const std::filesystem::path& file, std::string_view name, bool bags) {
    static const Database db(queried(), {.device = "host"});
    const OpenTable table = db.table(name);
    datasets::QueryReader reader(file, table.table(), {.bags = bags, .block_rows = 3});
    while (const auto block = reader.next()) {
        for (const auto* columns : {&block->cells, &block->typed_cells}) {
            for (const ColumnView& column : *columns) {
                (void)show(column);
            }
        }
        (void)(bags ? table.reduce(block->bags()) : table.lookup(block->queries));
    }
}

datasets::ReadOptions options_in(std::string_view line) {
    try {
        return flags(std::string(line));
    } catch (const std::logic_error& unknown) {
        throw Error(ErrorKind::usage, unknown.what());
    }
}

void read_as(const char* format, std::string_view input) {
    static const Scratch scratch;
    const std::string_view line = input.substr(0, input.find('\n'));
    const std::string_view content = input.substr(std::min(input.size(), line.size() + 1));
    if (content.find("\x89HDF") != std::string_view::npos || content.starts_with("CDF") ||
        content.starts_with("PK")) {
        throw Error(ErrorKind::data, "another library parses that");
    }
    const auto file = scratch.write(std::string("t.") + format, content);
    if (line.starts_with("queries ") || line.starts_with("bags ")) {
        read_queries(file, line.substr(line.find(' ') + 1), line.starts_with("bags "));
    } else {
        const Table table = datasets::read_table(file, options_in(line)).table;
        (void)show(table);
        exercise(Pack({table}));
    }
}

} // namespace

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long seeds take several lines.

Target csv_target() {
    using namespace std::string_literals;
    return {
        [](std::string_view input) { read_as("csv", input); },
        {"\n# title\nid,name,ok\n1,\"a, \"\"b\"\"\nc\",true\n007,NA,FALSE\n",
         "--key k --duplicates last\nsep=;\r\nk;v (kg);\r\na;1.234,5;\r\na;-2,5;\r\n",
         "--range lo,hi --overlap narrowest\nlo\thi\n10.0.0.0\t10.0.0.9\n0x0A000001\t\n",
         "--key k --asof t --tolerance 3\nk|t\na|31 Jan 2024\na|2024-02-01\nb|14.03.2024\n",
         "--asof t\nt,v\n2024-01-31T13:05:00.25+01:00,inf\n1/31/2024 1:05 PM,1.0D+03\n",
         "--axes x,y --edge x=wrap:4 --method cubic\nx  y  v\n0  0  1\n0  1  2\n1  0  3\n1  1  4\n",
         "--axes x --method pchip --log v --inverse x:v --precision f64\nx,v\ns,K\n0,1\n1,2\n3,9\n",
         "--matrix --edge extrapolate\nx\\y,1,2\n10,0.5,0.6\n20,0.7,\n",
         "--separator , --names a,b --type a=f32[2] --type b=int8 --missing - --skip 1\nskipped\n1 "
         "2,3\n4 5,-\n",
         "\n\xFF\xFE"
         "a\0,\0b\0\n\0"
         "1\0,\0\xE9\0\n\0"s,
         "--encoding windows-1252\nname\ncaf\xE9\n",
         "queries series\nt,k,note\n2024-01-31,a,x\n,b,y\n",
         "queries grid\n0.5,1970-01-01\n1,2024-01-31\n", "bags rows\n0 0 1\n0\n"}};
}

Target npy_target() {
    const std::string six = bytes_of<double>({1, 2, 3, 4, 5, 6});
    const std::string record = "[('id', '>i4'), ('', '|V2'), ('name', '<U1'), ('v', '<f2', (3,))]";
    return {[](std::string_view input) { read_as("npy", input); },
            {"\n" + npy("'<f8'", "(6,)", six), "--names a,b\n" + npy("'>i8'", "(3, 2)", six, true),
             "--axis x=0:1 --axis y=1:3\n" + npy("'<f8'", "(2, 3)", six),
             "--key id\n" + npy(record, "(1,)", std::string("\0\0\0\1--a\0\0\0abcdef", 16)),
             "\n" + npy("[('t', '<M8[ms]'), ('s', '|S7'), ('b', '|b1')]", "(1,)",
                        bytes_of<std::int64_t>({5, 0x41})),
             "queries rows\n" + npy("'<u2'", "(24,)", six),
             "queries grid\n" + npy("'<f8'", "(3, 2)", six),
             "bags rows\n" + npy("'<i4'", "(3, 4)", six)}};
}

Target cube_target() {
    const std::string curves = "0 0 0\n1 0.5 2e0\n";
    const std::string cube = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";
    return {[](std::string_view input) { read_as("cube", input); },
            {"\nTITLE \"t\"\n# note\nLUT_3D_SIZE 2\nDOMAIN_MIN 0 0 -1\nDOMAIN_MAX 1 2 3\n" + cube,
             "--edge extrapolate\n\xEF\xBB\xBFlut_1d_size 2\r\nDOMAIN_MAX 1 1 1\r\n" + curves,
             "--method tetrahedral\nLUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 4\nLUT_3D_SIZE 2\n"
             "LUT_3D_INPUT_RANGE 0 1\n" +
                 curves + cube}};
}

// NOLINTEND(bugprone-suspicious-missing-comma)

} // namespace texeldb::test::fuzz
