#pragma once

#include "support/support.hpp"

#include <texeldb/pack.hpp>
#include <texeldb/texeldb.h>

#include <CL/cl.h>

#include <array>

namespace texeldb::test {

#define ASSERT_OK(call) ASSERT_EQ(call, TEXELDB_OK) << texeldb_last_error()

/// "ok", or the status's name and the message.
inline std::string outcome(texeldb_status status) {
    return texeldb_status_name(status) +
           (status == TEXELDB_OK ? "" : " " + std::string(texeldb_last_error()));
}

/// Frees a handle, and converts both to it and to the place where a function puts it.
template <class Object, void (*Free)(Object*)>
class Owned {
public:
    Owned() = default;
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { reset(); }

    operator Object*() const { return object_; }
    void reset() { Free(std::exchange(object_, nullptr)); }
    Object** out() {
        reset();
        return &object_;
    }

private:
    Object* object_ = nullptr;
};

using CPack = Owned<texeldb_pack, texeldb_pack_free>;
using CDatabase = Owned<texeldb_database, texeldb_database_free>;
using CResult = Owned<texeldb_result, texeldb_result_free>;

template <class Struct>
Struct sized() {
    Struct zeroed{};
    zeroed.struct_size = sizeof zeroed;
    return zeroed;
}

template <class Range>
texeldb_array view(texeldb_type type, const Range& values) {
    return texeldb_host_array(type, static_cast<const void*>(std::data(values)), std::size(values));
}

inline texeldb_result_info inspect(const texeldb_result* result) {
    auto info = sized<texeldb_result_info>();
    EXPECT_EQ(outcome(texeldb_result_inspect(result, &info)), "ok");
    return info;
}

/// A result from either place, as "name=a,b name=c,d".
inline std::string printed(const texeldb_result* result) {
    CResult host;
    EXPECT_EQ(outcome(texeldb_result_download(result, host.out())), "ok");
    const texeldb_result_info info = inspect(host);
    std::string all;
    for (const char* name : std::span(info.column_names, info.column_count)) {
        all += (all.empty() ? "" : " ") + std::string(name) + "=";
        for (std::size_t row = 0; row < info.rows; ++row) {
            std::array<char, 64> text{};
            EXPECT_EQ(outcome(texeldb_result_format(host, name, row, text.data(), text.size())),
                      "ok");
            all += (row == 0 ? "" : ",") + std::string(text.data());
        }
    }
    return all;
}

/// Calls `function` once for each of its pointers, with that one NULL and the rest as given.
template <class... Parameters>
void expect_nulls_refused(texeldb_status (*function)(Parameters...),
                          std::type_identity_t<Parameters>... arguments) {
    const auto try_without = [&](auto& argument) {
        if constexpr (std::is_pointer_v<std::remove_reference_t<decltype(argument)>>) {
            if (const auto given = std::exchange(argument, nullptr)) {
                EXPECT_THAT(outcome(function(arguments...)), mentions("usage texeldb_", "NULL"));
                argument = given;
            }
        }
    };
    (try_without(arguments), ...);
}

/// A key table and a curve, open on the usual device.
class CApi : public testing::Test {
protected:
    void SetUp() override {
        using Strings = std::vector<std::string>;
        bytes = Pack({TableBuilder("airports")
                          .add({"iata", Strings{"OSL", "SFO", "LHR"}})
                          .add(Column("city", Strings{"Oslo", "San Francisco", ""})
                                   .with_nulls(std::vector<std::uint8_t>{0, 0, 1}))
                          .add(Column("elevation", std::vector<float>{208, 4, 25}).with_unit("m"))
                          .key({"iata"})
                          .build(),
                      TableBuilder("drag")
                          .axis({.name = "speed", .nodes = {0, 2, 4}})
                          .add({"force", std::vector<float>{0, 4, 16}})
                          .inverse({"speed", "force"})
                          .build()})
                    .to_bytes();
        ASSERT_OK(texeldb_pack_from_bytes(bytes.data(), bytes.size(), pack.out()));
        auto quiet = sized<texeldb_options>();
        quiet.log = [](const char*, void*) {};
        ASSERT_OK(texeldb_database_open(pack, &quiet, db.out()));
    }

    void TearDown() override {
        for (texeldb_array& array : uploads) {
            texeldb_upload_free(&array);
        }
    }

    texeldb_array upload(texeldb_array array) {
        EXPECT_EQ(outcome(texeldb_upload(db, &array, &array)), "ok");
        return uploads.emplace_back(array);
    }

    /// Leaves the answers in `result`, and gives them printed, or else the error.
    std::string lookup(const char* table, const texeldb_array& queries) {
        const texeldb_status status =
            texeldb_lookup(db, table, &queries, 1, &options, result.out());
        return status == TEXELDB_OK ? printed(result) : outcome(status);
    }

    std::vector<std::byte> bytes;
    CPack pack;
    CDatabase db;
    CResult result;
    texeldb_call_options options = sized<texeldb_call_options>();
    std::vector<texeldb_array> uploads;

    const std::array<const char*, 4> code_list{"SFO", "XXX", nullptr, "LHR"};
    const texeldb_array codes = view(TEXELDB_TEXT, code_list);
    const std::array<float, 2> speed_list{1, 3};
    const texeldb_array speeds = view(TEXELDB_FLOAT32, speed_list);
};

} // namespace texeldb::test
