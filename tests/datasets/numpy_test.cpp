#include "datasets/fixture.hpp"

#include <zip.h>

#include <map>

namespace texeldb::test {
namespace {

using namespace std::string_literals;

class Npy : public Files {};

TEST_F(Npy, ArraysAreRowsUnlessTheyHaveAxes) {
    const std::string array = npy("'<i4'", "(2, 3)", six);
    EXPECT_EQ(read(array), "c0=int32:1|4 c1=int32:2|5 c2=int32:3|6");
    EXPECT_EQ(read(array, "--names v"), "v=int32[3]:1 2 3|4 5 6");
    EXPECT_EQ(read(array, "--names a,value,b --values value"), "value=int32:2|5");
    EXPECT_EQ(read(array, "--axes c0 --values c2"), "c0=1|4 c2=float32:3|6");
    EXPECT_EQ(read(array, "--axis y=1:0 --axis x=0:5 --missing 4"),
              "y=1|0 x=0|2.5|5 value=float32:1|2|3|nan|5|6");
    EXPECT_EQ(read(npy("'<i4'", "(6,)", six)), "c0=int32:1|2|3|4|5|6");
    EXPECT_EQ(read(npy("'<i4'", "(1, 3, 2)", six), "--axis y=0:0 --axis x=0:2 --names u,v"),
              "y=0 x=0|1|2 u=float32:1|3|5 v=float32:2|4|6");
    EXPECT_THAT(read(array, "--axis a=0:1,b=0:1,c=0:1"), fails_with("2 x 3", "--axis 2 times"));
}

TEST_F(Npy, FortranOrderAndBigEndian) {
    EXPECT_EQ(read(npy("'<i4'", "(2, 3)", six, true)), "c0=int32:1|2 c1=int32:3|4 c2=int32:5|6");
    EXPECT_EQ(read(npy("'|u1'", "(2, 2, 2)", "\0\1\2\3\4\5\6\7"s, true)),
              "axis0=0|1 axis1=0|1 axis2=0|1 value=float32:0|4|2|6|1|5|3|7");
    EXPECT_EQ(read(npy("'>i2'", "(2,)", "\1\2\xFF\xFE")), "c0=int16:258|-2");
}

TEST_F(Npy, Records) {
    const std::string descr = "[('s', '|S3'), ('', '|V1'), ('u', '<U2'), ('v', '<f4', (2,)), "
                              "('in', [('t', '<M8[ns]')])]";
    const std::string row = "ab\0?"s + bytes_of<char32_t>({U'€', 0}) + bytes_of({0.5F, 2.0F});
    EXPECT_EQ(read(npy(descr, "(2,)",
                       row + bytes_of<std::int64_t>({1500}) + row + bytes_of({INT64_MIN}))),
              "s=string:ab|ab u=string:€|€ v=float32[2]:0.5 2|0.5 2 "
              "in.t=timestamp_ns:1970-01-01T00:00:00.0000015Z|~");
}

TEST_F(Npy, NanosecondsAreKeptWhereThereAreAny) {
    EXPECT_EQ(read(npy("'<M8[ns]'", "(1,)", bytes_of<std::int64_t>({-1}))),
              "c0=timestamp_ns:1969-12-31T23:59:59.999999999Z");
    EXPECT_EQ(read(npy("'<M8[ns]'", "(2,)", bytes_of<std::int64_t>({1000, INT64_MIN}))),
              "c0=timestamp:1970-01-01T00:00:00.000001Z|~");
    EXPECT_EQ(read(npy("'<M8[W]'", "(1,)", bytes_of<std::int64_t>({1}))), "c0=date:1970-01-08");
}

TEST_F(Npy, BytesKeepInnerZerosAndHaveNoGuessedEncoding) {
    EXPECT_EQ(read(npy("'|S4'", "(2,)", "a\0b\0a\0c\0"s), "--key c0"), "c0=string:a\0b|a\0c"s);
    const std::string polish = npy("'|S1'", "(2,)", "a\xB3");
    EXPECT_THAT(read(polish), fails_with("element 1", "--encoding"));
    EXPECT_EQ(read(polish, "--encoding windows-1250"), "c0=string:a|ł");
    EXPECT_EQ(read(npy("[('\xE9\\u200b', '|u1')]", "(1,)", "\1")), "é\xE2\x80\x8B=uint8:1");
}

TEST_F(Npy, RefusesPicklesAndFalseSizes) {
    EXPECT_THAT(read(npy("'|O'", "(1,)", "x")), fails_with("pickled"));
    EXPECT_THAT(read(npy("[('a', '|O')]", "(1,)", "x")), fails_with("pickled"));
    EXPECT_THAT(read(npy("'<c8'", "(3,)", six)), fails_with("'<c8'", "not supported"));
    EXPECT_THAT(read(npy("'<f8'", "(900000000,)", six)), fails_with("cut short"));
    EXPECT_THAT(read(npy("'<f8'", "(4294967296, 4294967296)", six)), fails_with("limits"));
    EXPECT_THAT(read(npy("'<i4'", "(5,)", six)), fails_with("more bytes"));
    const std::string whole = npy("[('a', '<i4', (2,))]", "(3,)", six);
    for (std::size_t size = 0; size < whole.size(); ++size) {
        EXPECT_THAT(read(whole.substr(0, size), "", "t.npy"), fails_with("t.npy")) << size;
    }
}

class Npz : public Files {
protected:
    std::string read_members(const std::map<std::string, std::string>& members,
                             const std::string& options = "") const {
        zip_t* zip = zip_open((scratch / "t.npz").c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
        for (const auto& [name, bytes] : members) {
            zip_file_add(zip, (name + ".npy").c_str(),
                         zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
        }
        zip_close(zip);
        return read_path(scratch / "t.npz", options);
    }

    const std::string two = npy("'<f8'", "(2,)", bytes_of({0.5, 1.5}));
    const std::string three = npy("'<i4'", "(3,)", six.substr(0, 12));
    const std::string wide = npy("'<i4'", "(2, 3)", six);
};

TEST_F(Npz, AxesAreFoundByLengthWhereThatIsSure) {
    EXPECT_EQ(read_members({{"a", three}, {"b", two}, {"v", wide}}),
              "b=0.5|1.5 a=1|2|3 v=float32:1|2|3|4|5|6");
    const std::map<std::string, std::string> square{
        {"x", two}, {"y", two}, {"v", npy("'<i4'", "(2, 2)", six.substr(0, 16))}};
    EXPECT_THAT(read_members(square), fails_with("x (2)", "y (2)", "--axes"));
    EXPECT_EQ(read_members(square, "--axes y,x"), "y=0.5|1.5 x=0.5|1.5 v=float32:1|2|3|4");
    EXPECT_THAT(read_members({{"a", three}, {"b", two}, {"v", wide}}, "--axes a,b"),
                fails_with("do not fit", "2 x 3"));
}

TEST_F(Npz, ArraysOfOneLengthAreColumns) {
    EXPECT_EQ(read_members({{"t", two}, {"v", wide}}), "t=float64:0.5|1.5 v=int32[3]:1 2 3|4 5 6");
    EXPECT_EQ(read_members({{"x", two}, {"y", two}}, "--axes x"), "x=0.5|1.5 y=float64:0.5|1.5");
    EXPECT_EQ(read_members({{"k", three}, {"v", three}, {"z", two}}, "--key k"),
              "k=int32:1|2|3 v=int32:1|2|3");
    EXPECT_THAT(read_members({{"a", three}, {"b", two}}), fails_with("a (3)", "--dataset"));
    EXPECT_EQ(read_members({{"a", three}, {"b", two}}, "--dataset b"), "b=float64:0.5|1.5");
}

TEST_F(Npz, AMemberThatNobodyWantsDoesNotMatter) {
    const std::string pickle = npy("'|O'", "()", "x");
    EXPECT_EQ(read_members({{"meta", pickle}, {"v", two}}), "v=float64:0.5|1.5");
    EXPECT_THAT(datasets::read_table(scratch / "t.npz").notes, Contains(mentions("left out meta")));
    EXPECT_EQ(read_members({{"tags", npy("'|O'", "(2,)", "x")}, {"v", two}}), "v=float64:0.5|1.5");
    EXPECT_EQ(read_members({{"junk", "?"}, {"v", two}}, "--values v"), "v=float64:0.5|1.5");
    EXPECT_THAT(read_members({{"junk", "?"}, {"v", two}}), fails_with("'junk'", "--values"));
    EXPECT_THAT(read_members({{"meta", pickle}, {"v", two}}, "--values meta"),
                fails_with("pickled"));
    EXPECT_THAT(read_members({{"z", npy("'<c8'", "(2, 2)", "")}, {"v", two}}), fails_with("'<c8'"));
    EXPECT_THAT(read_members({{"a", three}, {"b", npy("'<m8[s]'", "(2,)", "")}, {"v", wide}}),
                fails_with("'b'", "not supported"));
}

TEST_F(Npz, AChangedByteIsCaught) {
    read_members({{"a", two}});
    std::string bytes = contents_of(scratch / "t.npz");
    bytes[bytes.find("PK\1\2") - 4] ^= 1;
    EXPECT_THAT(read(bytes), fails_with("'a'"));
}

class BinaryResults : public Files {
protected:
    /// A column written a block at a time, as it reads back from both formats.
    std::string round_trip(const std::vector<Column>& blocks) const {
        for (const char* name : {"r.npy", "r.h5"}) {
            datasets::ResultWriter writer(scratch / name, {"v"});
            for (const Column& block : blocks) {
                writer.write(std::vector<ColumnView>{block});
            }
            writer.finish();
        }
        EXPECT_EQ(read_path(scratch / "r.h5"), read_path(scratch / "r.npy"));
        return read_path(scratch / "r.npy");
    }
};

TEST_F(BinaryResults, NothingIsRounded) {
    const Column large("v", std::vector{INT64_MAX});
    EXPECT_EQ(round_trip({large, {"v", std::vector{UINT64_MAX}}}),
              "v=uint64:9223372036854775807|18446744073709551615");
    EXPECT_EQ(round_trip({large, {"v", std::vector{2.0}}}), "v=int64:9223372036854775807|2");
    EXPECT_EQ(round_trip({large, {"v", std::vector{0.5}}}), "v=string:9223372036854775807|0.5");
    EXPECT_EQ(round_trip({{"v", std::vector{Date{1}}},
                          Column("v", std::vector<TimestampNs>{{1}, {2}})
                              .with_nulls(std::vector<std::uint8_t>{0, 1})}),
              "v=timestamp_ns:1970-01-02T00:00:00Z|1970-01-01T00:00:00.000000001Z|~");
}

TEST_F(Npy, QueriesKeepTheirNanosecondsAndTheirKeys) {
    const auto first_block = [&](const Table& table, const std::string& queries) {
        datasets::QueryReader reader(scratch.write("q.npy", queries), table);
        return show(reader.next()->queries.columns[0]);
    };
    const Table series = TableBuilder("s").add({"t", std::vector{Date{0}}}).asof("t").build();
    EXPECT_EQ(first_block(series, npy("'<M8[ns]'", "(1,)", bytes_of<std::int64_t>({-1}))),
              "timestamp_ns:1969-12-31T23:59:59.999999999Z");
    const Table keys = TableBuilder("k").add({"id", std::vector{1}}).key({"id"}).build();
    EXPECT_EQ(first_block(keys, npy("'<f8'", "(1,)", bytes_of({0x1p53 - 1}))),
              "int64:9007199254740991");
    EXPECT_THAT(
        error_of([&] { return first_block(keys, npy("'<f8'", "(1,)", bytes_of({0x1p60}))); }),
        mentions("row 0", "2^53"));
}

} // namespace
} // namespace texeldb::test
