// `texeldb header` and `texeldb texels`, and the CMake function that runs them.

#include "cli/shell.hpp"

#include <texeldb/accessors.hpp>

namespace texeldb::test {
namespace {

class Accessors : public Shell {
protected:
    void pack_fares(const std::string& rows) const {
        write("fares.csv", "name,fare\n" + rows);
        output_of("texeldb pack fares.texel fares.csv --key name --type fare=int32");
    }

    [[nodiscard]] Pack fares() const {
        const std::string bytes = read("fares.texel");
        return Pack::from_bytes(std::as_bytes(std::span(bytes)));
    }

    [[nodiscard]] std::string texels(bool portable) const {
        const std::vector<std::byte> bytes = texels_of(fares(), {portable});
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }
};

TEST_F(Accessors, AreWhatTheLibraryMakesAndNeedNoDevice) {
    pack_fares("Oslo,40\n");
    const std::string run_alone = "TEXELDB_DEVICE=nonesuch texeldb ";
    EXPECT_TRUE(output_of(run_alone + "header fares.texel --language opencl") ==
                header_of(fares()));
    EXPECT_TRUE(output_of(run_alone + "header fares.texel --portable") ==
                header_of(fares(), {.portable = true}));
    for (const bool portable : {false, true}) {
        output_of(run_alone + "texels fares.texel -o fares.bin" + (portable ? " --portable" : ""));
        EXPECT_TRUE(read("fares.bin") == texels(portable));
    }
}

TEST_F(Accessors, RefuseFlagsThatMakeNoSense) {
    pack_fares("Oslo,40\n");
    EXPECT_THAT(failure_of(2, "texeldb texels fares.texel"), mentions("-o FILE"));
    EXPECT_THAT(failure_of(2, "texeldb texels fares.texel -o fares.texel"), mentions("input"));
    EXPECT_THAT(failure_of(2, "texeldb header fares.texel --language metal"),
                mentions("metal", "hlsl"));
    EXPECT_THAT(failure_of(2, "texeldb header fares.texel --portable --storage image"),
                mentions("--portable", "--storage"));
}

TEST_F(Accessors, AreMadeAgainByCMakeWhenThePackChanges) {
    pack_fares("Oslo,40\n");
    write("app.c", "#if !__has_include(\"fares.cl\")\n#error\n#endif\nint app;\n");
    write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
        project(app LANGUAGES C)
        find_program(program texeldb REQUIRED)
        add_executable(TexelDB::cli IMPORTED)
        set_target_properties(TexelDB::cli PROPERTIES IMPORTED_LOCATION ${program})
        include(")" TEXELDB_CMAKE_FOLDER R"(/GenerateAccessors.cmake")
        add_library(app OBJECT app.c)
        texeldb_generate_accessors(app fares.texel LANGUAGE opencl PORTABLE
                                   HEADER made/fares.cl TEXELS fares.bin))");
    const std::string cmake = shell_quoted(TEXELDB_CMAKE);
    output_of(cmake + " -B build -G " + shell_quoted(TEXELDB_GENERATOR) + " && " + cmake +
              " --build build");
    EXPECT_TRUE(read("build/made/fares.cl") == header_of(fares(), {.portable = true}));

    pack_fares("Bergen,55\nOslo,42\n");
    output_of(cmake + " --build build");
    EXPECT_TRUE(read("build/fares.bin") == texels(true));
    EXPECT_EQ(output_of("find build/made -type f -newer fares.csv"), "");
}

} // namespace
} // namespace texeldb::test
