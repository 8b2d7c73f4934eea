// Packs whose checksum holds over nonsense. Each is refused, or is a sound pack in its own right.

#include "engine/sample_packs.hpp"
#include "faults/exercise.hpp"
#include "faults/specimens.hpp"

#include "pack/archive.hpp"
#include "pack/envelope.hpp"

#include <hdf5.h>
#include <nlohmann/json.hpp>

namespace texeldb::test {
namespace {

using Bytes = std::vector<std::byte>;
using Json = nlohmann::json;
using Entries = std::vector<detail::directory::Entry>;

Bytes bytes_of(std::string_view text) {
    const auto bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
}

/// A pack taken apart, to be changed and put together again.
struct Forgery {
    explicit Forgery(const Pack& pack) : arrays(arrays_of(pack)) {}

    [[nodiscard]] Json schema() const {
        const Bytes& text = arrays.at("schema").bytes;
        return Json::parse(std::string(reinterpret_cast<const char*>(text.data()), text.size()));
    }

    Forgery& set_schema(std::string_view text) {
        arrays.at("schema").bytes = bytes_of(text);
        return *this;
    }

    Forgery& set(const std::string& field, const Json& value) {
        Json changed = schema();
        changed[Json::json_pointer(field)] = value;
        return set_schema(changed.dump());
    }

    [[nodiscard]] detail::WrittenArchive archive() const {
        std::vector<detail::NamedArray> named;
        for (const auto& [path, array] : arrays) {
            named.push_back({path, array.type, array.bytes});
        }
        return detail::write_archive(named, detail::envelope::size);
    }

    /// `change` may edit the directory.
    [[nodiscard]] Bytes sealed(const std::function<void(Entries&)>& change = {}) const {
        auto [file, entries] = archive();
        if (change) {
            change(entries);
        }
        detail::directory::append(file, entries);
        detail::envelope::seal(file);
        return file;
    }

    [[nodiscard]] std::string error() const {
        return error_of([&] { return Pack::from_bytes(sealed()); });
    }

    std::map<std::string, Array> arrays;
};

class Nonsense : public testing::Test {
protected:
    void try_opening(const Bytes& file, const std::string& change) {
        std::optional<Pack> pack;
        try {
            pack = Pack::from_bytes(file);
        } catch (const Error& error) {
            ++refused_;
            EXPECT_THAT(error.what(), mentions("not a valid pack")) << change;
            return;
        }
        ++sound_;
        try {
            exercise(*pack);
        } catch (const std::exception& error) {
            ADD_FAILURE() << change << ": " << error.what();
        }
    }

    void expect_both_outcomes() const {
        EXPECT_GT(refused_, 0);
        EXPECT_GT(sound_, 0);
        RecordProperty("refused", refused_);
        RecordProperty("sound", sound_);
    }

private:
    int refused_ = 0;
    int sound_ = 0;
};

void list_fields(const Json& json, const std::string& path, Strings& fields) {
    fields.push_back(path);
    if (json.is_structured()) {
        for (const auto& [name, value] : json.items()) {
            list_fields(value, path + "/" + name, fields);
        }
    }
}

TEST_F(Nonsense, InEveryFieldOfTheSchema) {
    const Json values = Json::parse(R"([null, true, -1, 0, 3, 4294967296, 1e300, "", "x", "v", "lo",
                                        "wrap", "f64", "string", [], ["id", "id"], {}])");
    for (const Pack& pack : small_packs()) {
        const Forgery original(pack);
        Strings fields;
        list_fields(original.schema(), "", fields);
        for (const std::string& field : fields) {
            for (const Json& value : values) {
                try_opening(Forgery(original).set(field, value).sealed(),
                            pack.tables()[0].name() + field + " = " + value.dump());
            }
        }
    }
    expect_both_outcomes();
}

TEST_F(Nonsense, InEveryArray) {
    const std::map<std::string, std::function<void(Array&)>> changes{
        {"emptied", [](Array& a) { a.bytes.clear(); }},
        {"a row longer", [](Array& a) { a.bytes.resize(a.bytes.size() + a.type.bytes()); }},
        {"one row", [](Array& a) { a.bytes.resize(a.type.bytes()); }},
        {"zeros", [](Array& a) { std::ranges::fill(a.bytes, std::byte{0}); }},
        {"ones", [](Array& a) { std::ranges::fill(a.bytes, std::byte{0xFF}); }},
        {"huge", [](Array& a) { std::ranges::fill(a.bytes, std::byte{0x7F}); }},
        {"reversed", [](Array& a) { std::ranges::reverse(a.bytes); }},
        {"retyped", [](Array& a) { a.type = Type::int8; }}};
    for (const Pack& pack : small_packs()) {
        const Forgery original(pack);
        for (const auto& [path, array] : original.arrays) {
            for (const auto& [name, change] : changes) {
                Forgery forgery = original;
                change(forgery.arrays.at(path));
                try_opening(forgery.sealed(), path + " " + name);
            }
            Forgery forgery = original;
            forgery.arrays.erase(path);
            EXPECT_THAT(forgery.error(), mentions("directory lacks " + path));
        }
    }
    expect_both_outcomes();
}

TEST_F(Nonsense, InEveryByteThatTheChecksumCovers) {
    constexpr std::size_t first_covered = 32;
    const Forgery forgery(small_packs()[0]);
    for (const std::uint32_t version : {1, 2}) {
        Bytes file = version == 1 ? forgery.archive().file : forgery.sealed();
        for (std::size_t at = first_covered; at < file.size(); ++at) {
            file[at] = ~file[at];
            detail::envelope::seal(file, version);
            try_opening(file, "byte " + std::to_string(at));
            file[at] = ~file[at];
        }
    }
    expect_both_outcomes();
}

TEST_F(Nonsense, InEveryLengthOfAFileThatWasCutAndSealed) {
    const Bytes whole = small_packs()[0].to_bytes();
    for (std::size_t size = detail::envelope::size; size < whole.size(); ++size) {
        Bytes file(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(size));
        detail::envelope::seal(file);
        ASSERT_THAT(error_of([&] { return Pack::from_bytes(file); }), mentions("not a valid pack"));
    }
}

TEST_F(Nonsense, InTheDirectoryIsRefused) {
    const Forgery forgery(
        Pack({TableBuilder("t").add({"a", Longs{1, 2}}).add({"b", Longs{3, 4}}).build()}));
    const auto error_with = [&](const auto& change) {
        const auto in_b = [&](Entries& all) { change(all.back(), all); };
        return error_of([&] { return Pack::from_bytes(forgery.sealed(in_b)); });
    };
    const auto moved = [&](std::uint64_t offset, std::uint64_t bytes) {
        return error_with([&](auto& b, Entries&) { b.offset += offset, b.bytes += bytes; });
    };
    constexpr std::uint64_t half = std::uint64_t{1} << 63;
    EXPECT_EQ(moved(0, 0), "(no error)");
    EXPECT_THAT(
        (Strings{moved(1 << 20, 0), moved(0, 1 << 20), moved(half, half), moved(0, ~0ULL << 8)}),
        testing::Each(mentions("does not lie within the file")));
    EXPECT_THAT(moved(1, ~0ULL << 3), mentions("not aligned"));
    EXPECT_THAT(moved(0, ~0ULL), mentions("columns/b is not an array of int64"));
    EXPECT_THAT(moved(0, ~0ULL << 3), mentions("'b'", "1", "2"));
    EXPECT_THAT(error_with([](auto& b, Entries&) { b.offset = 8; }), mentions("overlaps"));
    EXPECT_THAT(error_with([](auto& b, Entries& all) { b.offset = all.rbegin()[1].offset + 8; }),
                mentions("overlaps"));
    EXPECT_THAT(error_with([](auto& b, Entries&) { b.type = "float64"; }),
                mentions("not an array of"));
    EXPECT_THAT(error_with([](auto& b, Entries&) { b.path = "schema"; }), mentions("twice"));
    EXPECT_THAT(error_with([](auto&, Entries& all) { all.pop_back(); }),
                mentions("lacks", "columns/b"));
}

TEST_F(Nonsense, InAStoredIndexOnlyCostsTime) {
    const Pack pack({one_of_each_kind().table("keys")});
    for (const int slots : {0, 1, 2, 1000000000}) {
        const Pack opened =
            Pack::from_bytes(Forgery(pack).set("/tables/0/index/slots", slots).sealed());
        EXPECT_EQ(opened.to_bytes(), pack.to_bytes()) << slots;
    }
}

TEST_F(Nonsense, IsNamed) {
    const Forgery table(small_packs()[0]);
    const Forgery curves(small_packs()[1]);
    const auto with_byte = [&](const std::string& path, std::size_t at, int value) {
        Forgery forgery = table;
        forgery.arrays.at(path).bytes.at(at) = static_cast<std::byte>(value);
        return forgery.error();
    };
    EXPECT_THAT(with_byte("tables/t/columns/code", 4, 3),
                mentions("row 1", "no valid string code"));
    EXPECT_THAT(with_byte("tables/t/columns/code", 4, 0), mentions("the same key"));
    EXPECT_THAT(with_byte("tables/t/columns/flag", 2, 2), mentions("row 2", "no valid boolean"));
    EXPECT_THAT(with_byte("tables/t/columns/n", 8, 1), mentions("row 1", "'n'", "null"));
    EXPECT_THAT(with_byte("tables/t/nulls/n", 1, 2), mentions("row 1", "'n'", "null"));
    EXPECT_THAT(with_byte("dictionary/ends", 8, 9), mentions("string 1", "misplaced"));
    EXPECT_THAT(Forgery(table).set("/tables", nullptr).error(), mentions("'tables' is not a list"));
    EXPECT_THAT(Forgery(table).set("/tables/0/precision", "f64").error(), mentions("no axes"));
    EXPECT_THAT(Forgery(curves).set("/tables/0/index/slots", 1e300).error(), mentions("'slots'"));
    EXPECT_THAT(Forgery(curves).set("/tables/0/axes/0/period", 5).error(), mentions("not wrap"));
}

TEST_F(Nonsense, CannotMakeTheSchemaOverflowTheStack) {
    constexpr std::size_t depth = 200000;
    const std::string nested = std::string(depth, '[') + std::string(depth, ']');
    EXPECT_THAT(Forgery(Pack()).set_schema(R"({"tables": )" + nested + "}").error(),
                mentions("its schema is wrong"));
}

TEST_F(Nonsense, CannotMakeASmallFileTakeMuchMemory) {
    const Pack pack({TableBuilder("t").add({"v", Doubles(10000)}).build()});
    Forgery forgery(pack);
    const Json column = forgery.schema()["tables"][0]["columns"][0];
    EXPECT_THAT(forgery.set("/tables/0/columns", Json(100, column)).error(),
                mentions("tables/t/columns/v shares its bytes"));
    EXPECT_THAT(forgery.set("/tables/0/columns", Json(4097, column)).error(),
                mentions("'columns' is not a list of at most 4096"));
}

/// The error from a pack whose column `replace` has made anew, perhaps out of another pack.
std::string error_with_column(const std::function<void(hid_t, const char*, const char*)>& replace) {
    const char* const column = "tables/t/columns/v";
    const Scratch scratch;
    const Pack pack({TableBuilder("t").add({"v", Longs{1, 2}}).build()});
    pack.save(scratch / "edited");
    pack.save(scratch / "other");
    const hid_t file = H5Fopen((scratch / "edited").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
    H5Ldelete(file, column, H5P_DEFAULT);
    replace(file, column, (scratch / "other").c_str());
    H5Fclose(file);
    Bytes bytes = bytes_of(contents_of(scratch / "edited"));
    detail::envelope::seal(bytes, 1); // Only then does HDF5 read it.
    return error_of([&] { return Pack::from_bytes(bytes); });
}

/// The same for a dataset of that many rows, which `arrange` sets up and nobody writes.
std::string error_with_dataset(hsize_t rows,
                               const std::function<void(hid_t, hid_t, const char*)>& arrange) {
    return error_with_column([&](hid_t file, const char* column, const char* other) {
        const hid_t space = H5Screate_simple(1, &rows, nullptr);
        const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
        arrange(creation, space, other);
        H5Dclose(
            H5Dcreate2(file, column, H5T_STD_I64LE, space, H5P_DEFAULT, creation, H5P_DEFAULT));
        H5Pclose(creation);
        H5Sclose(space);
    });
}

TEST_F(Nonsense, CannotPointAtAnotherFileOrPastItsOwnEnd) {
    EXPECT_THAT(error_with_column([](hid_t file, const char* column, const char* other) {
                    H5Lcreate_external(other, column, file, column, H5P_DEFAULT, H5P_DEFAULT);
                }),
                mentions("could not find tables/t/columns/v"));
    const Strings errors{
        error_with_dataset(2, [](hid_t creation, hid_t,
                                 const char* other) { H5Pset_external(creation, other, 0, 16); }),
        error_with_dataset(2,
                           [](hid_t creation, hid_t space, const char* other) {
                               H5Pset_virtual(creation, space, other, "tables/t/columns/v", space);
                           }),
        error_with_dataset(2, [](hid_t creation, hid_t, const char*) {
            const hsize_t chunk = 2;
            H5Pset_chunk(creation, 1, &chunk);
            H5Pset_filter(creation, 32001, H5Z_FLAG_OPTIONAL, 0, nullptr);
        })};
    EXPECT_THAT(errors, testing::Each(mentions("not stored in one plain piece")));
    EXPECT_THAT(error_with_dataset(hsize_t{1} << 40, [](hid_t, hid_t, const char*) {}),
                mentions("does not lie within the file"));
}

} // namespace
} // namespace texeldb::test

/// HDF5 1.10 leaks memory of its own as it refuses a forged structure.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5\n"; }
