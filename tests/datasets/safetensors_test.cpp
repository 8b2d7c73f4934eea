#include "datasets/fixture.hpp"

namespace texeldb::test {
namespace {

class Safetensors : public Files {
protected:
    std::string read_tensors(const std::string& header, const std::string& data = six,
                             const std::string& options = "") const {
        return read(bytes_of<std::uint64_t>({header.size()}) + header + data, options, "t.bin");
    }

    static std::string tensor(const std::string& name, const std::string& shape,
                              const std::string& offsets, const std::string& dtype = "I32") {
        return '"' + name + R"(":{"dtype":")" + dtype + R"(","shape":[)" + shape +
               R"(],"data_offsets":[)" + offsets + "]}";
    }

    const std::filesystem::path model = TEXELDB_TEST_FILES "/model.safetensors";
};

TEST_F(Safetensors, AFileFromThePackageKeepsItsTypes) {
    EXPECT_EQ(read_path(model, "--values id,known"),
              "id=int64:7|-1|9007199254740993 known=bool:true|false|true");
    EXPECT_EQ(read_path(model, "--dataset norm"), "norm=float16:0.5|1.5");
    EXPECT_THAT(read_path(model, "--dataset embed"),
                fails_with("no array 'embed'", "embed.weight"));
}

TEST_F(Safetensors, BfloatIsWidenedExactlyAndNoTensorIsTakenForAnAxis) {
    const Table table = datasets::read_table(model, flags("--key id")).table;
    const auto weights = std::ranges::find(table.columns(), "embed.weight", &Column::name);
    ASSERT_NE(weights, table.columns().end());
    EXPECT_EQ(to_string(weights->type()), "float32[2]");
    EXPECT_EQ(
        std::string(reinterpret_cast<const char*>(weights->bytes().data()),
                    weights->bytes().size()),
        bytes_of<float>({1, -2.5, 3.140625, 0x1p100, 0, std::numeric_limits<float>::infinity()}));
    EXPECT_EQ(datasets::read_table(model).table.kind(), TableKind::rows);
}

TEST_F(Safetensors, ItIsKnownByItsContentAndTakesTheOptionsOfArrays) {
    std::string header = "{" + tensor("w", "2,3", "0,24") + "}";
    header.resize(0x280, ' '); // This length starts as a pickle does.
    EXPECT_EQ(read_tensors(header), "c0=int32:1|4 c1=int32:2|5 c2=int32:3|6");
    EXPECT_EQ(read_tensors(header, six, "--axis y=0:1,x=0:2"),
              "y=0|1 x=0|1|2 w=float32:1|2|3|4|5|6");
    EXPECT_THAT(read_tensors(header, six, "--sheet 1"), fails_with("--sheet", "safetensors"));
}

TEST_F(Safetensors, AnUnknownTypeMattersOnlyIfItIsWanted) {
    const std::string header =
        "{" + tensor("a", "2", "0,8") + "," + tensor("b", "16", "8,24", "F8_E4M3") + "}";
    EXPECT_EQ(read_tensors(header), "a=int32:1|2");
    EXPECT_THAT(read_tensors(header, six, "--dataset b"), fails_with("F8_E4M3", "not supported"));
}

TEST_F(Safetensors, AHeaderThatDoesNotFitItsDataIsRefused) {
    const std::string first = tensor("a", "3", "0,12") + ",";
    const std::vector<std::pair<std::string, std::string>> cases{
        {tensor("a", "7", "0,24"), "do not fit 7 of I32"},
        {tensor("a", "4611686018427387910", "0,24"), "do not fit"},
        {tensor("a", "7", "0,28"), "cut short"},
        {tensor("a", "5", "0,20"), "take 20 bytes, and it has 24"},
        {tensor("a", "-6", "0,24"), "shape is not"},
        {tensor("a", "6.0", "0,24"), "shape is not"},
        {tensor("a", "6", "24,0"), "a start and an end"},
        {tensor("a", "6", "0"), "a start and an end"},
        {first + tensor("b", "4", "8,24"), "'b' overlaps"},
        {first + tensor("b", "2", "16,24"), "'b' follows a gap"},
        {first + tensor("a", "3", "12,24"), "'a' twice"},
        {first, "not a JSON object"},
        {R"("a":1)", "data_offsets is not"},
        {R"("a":{"shape":)" + std::string(100'000, '['), "not a list of tensors"}};
    for (const auto& [entries, cause] : cases) {
        EXPECT_THAT(read_tensors("{" + entries + "}"), fails_with(cause)) << entries.substr(0, 99);
    }
    EXPECT_THAT(read(bytes_of<std::uint64_t>({1U << 31}) + "{}"), fails_with("claims 2147483648"));
    EXPECT_THAT(read(bytes_of<std::uint64_t>({99}) + "{}"), fails_with("cut short"));
    EXPECT_THAT(read(bytes_of<std::int64_t>({-1}) + "{}", "", "t.safetensors"),
                fails_with("damaged"));
}

} // namespace
} // namespace texeldb::test
