#include "faults/specimens.hpp"

#include "engine/sample_packs.hpp"

#include "pack/directory.hpp"

namespace texeldb::test {

std::vector<Pack> small_packs() {
    std::vector<Pack> packs{Pack({TableBuilder("t")
                                      .add({"code", Strings{"a", "b", "c"}})
                                      .add(Column("n", Longs{5, 6, 7}).with_nulls(Mask{0, 1, 0}))
                                      .add({"flag", std::vector{true, false, true}})
                                      .key({"code"})
                                      .build()}),
                            Pack({TableBuilder("curves")
                                      .add({"id", Longs{5, 5, 9000, 9000}})
                                      .add({"x", Doubles{0, 1, 0, 2}})
                                      .add({"v", Doubles{1, 2, 3, 4}})
                                      .key({"id"})
                                      .axes({"x"})
                                      .method(Method::cubic)
                                      .build()})};
    const Pack others = one_of_each_kind();
    for (const Table& table : std::span(others.tables()).subspan(1)) {
        packs.emplace_back(std::vector{table});
    }
    for (const Table& table : tables_of_version_2()) {
        packs.emplace_back(std::vector{table});
    }
    return packs;
}

std::map<std::string, Array> arrays_of(const Pack& pack) {
    const auto file = std::make_shared<std::vector<std::byte>>(pack.to_bytes());
    const auto archive = detail::directory::open({{file, file->data()}, file->size()});
    std::map<std::string, Array> arrays;
    detail::read_contents([&](const std::string& path, ColumnType type) {
        SharedBytes read = archive(path, type);
        const auto* const first = static_cast<const std::byte*>(read.data.get());
        arrays[path] = {type, {first, first + read.size}};
        return read;
    });
    return arrays;
}

} // namespace texeldb::test
