#include "arrays/catalogue.hpp"
#include "arrays/npy.hpp"
#include "common/archive.hpp"
#include "common/names.hpp"
#include "tables/readers.hpp"

namespace texeldb::datasets {
namespace {

std::vector<Column> read_elements(const ReadBytes& read, const NpyHeader& header,
                                  std::string_view encoding) {
    const std::size_t count = checked_count(header.shape, header.item_bytes);
    std::vector<std::byte> items = read_exactly(read, count * header.item_bytes);
    // Reading on to the end is also what makes gzip and zip compare their checksums.
    if (char more = 0; read(&more, 1) != 0) {
        fail(ErrorKind::data,
             "more bytes follow its {} elements; it is damaged, or several "
             "arrays were saved to it",
             describe_shape(header.shape));
    }
    if (header.fortran_order) {
        items = to_c_order(items, header.shape, header.item_bytes);
    }
    return decode_records(items, header.item_bytes, header.fields, encoding);
}

Variable describe(std::string path, const NpyHeader& header) {
    const bool holds_text = !header.fields.empty() && header.fields[0].type == Type::string;
    Variable variable{.path = std::move(path),
                      .shape = header.shape,
                      .has_fields = header.has_fields,
                      .holds_numbers = !header.has_fields && !holds_text && !header.is_pickle};
    if (!header.problem.empty()) {
        variable.refuse(Variable::Access::unsupported, header.problem);
    }
    return variable;
}

Variable describe_member(const Archive& archive, std::size_t member, const std::string& path,
                         const std::string& encoding) {
    Variable variable{.path = path};
    try {
        variable = describe(path, scan_npy_header(archive.open(member)));
    } catch (const Error& error) {
        variable.refuse(Variable::Access::unknown, error.what());
    }
    variable.load = [&archive, member, encoding](Notes&) {
        const ReadBytes read = archive.open(member);
        return read_elements(read, read_npy_header(read), encoding);
    };
    return variable;
}

} // namespace

Contents read_npy(Input& input, const ReadOptions& options) {
    const ReadBytes read = [&](char* out, std::size_t size) { return input.read(out, size); };
    const NpyHeader header = read_npy_header(read);
    const bool is_column = header.shape.size() == 1 && options.axis.empty();
    Variable array = describe(is_column ? "c0" : "value", header);
    array.load = [&](Notes&) { return read_elements(read, header, options.encoding); };
    Contents contents = read_catalogue({".npy", {array}}, options);
    contents.notes[0] = fmt::format(".npy of {}", describe_shape(header.shape));
    return contents;
}

Contents read_npz(const fs::path& file, const ReadOptions& options) {
    const Archive archive(file);
    const Names members = archive.members();
    Catalogue catalogue{.format = ".npz", .axes_by_length = true};
    for (std::size_t i = 0; i < members.size(); ++i) {
        if (!members[i].ends_with(".npy")) {
            continue;
        }
        const std::string path = members[i].substr(0, members[i].size() - 4);
        catalogue.variables.push_back(describe_member(archive, i, path, options.encoding));
    }
    if (catalogue.variables.empty()) {
        const bool is_sheet =
            contains(members, "xl/workbook.bin") || contains(members, "content.xml");
        fail(ErrorKind::data, "{}",
             is_sheet ? "it is a spreadsheet; save it as .xlsx or CSV"
                      : "it is a zip archive with no .npy in it; unzip it");
    }
    return read_catalogue(catalogue, options);
}

} // namespace texeldb::datasets
