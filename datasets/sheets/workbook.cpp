#include "sheets/workbook.hpp"

#include "common/names.hpp"

namespace texeldb::datasets::xlsx {
namespace {

/// Sheets zip to about a tenth of their size, and a zip bomb to a thousandth.
std::uint64_t unzip_limit(const fs::path& file) {
    std::error_code ignored;
    const std::uint64_t stored = std::min<std::uint64_t>(fs::file_size(file, ignored), 1U << 30);
    return std::min((std::uint64_t{64} << 20) + 200 * stored, std::uint64_t{4} << 30);
}

/// A target is relative to the workbook's folder, unless it starts with a slash.
std::string part_at(std::string_view target) {
    return (fs::path("/xl") / target).lexically_normal().generic_string().substr(1);
}

} // namespace

Workbook::Workbook(const fs::path& file)
    : archive_(file), most_bytes_(unzip_limit(file)), bytes_left_(most_bytes_) {
    PartsById worksheets;
    std::string strings;
    std::string styles;
    const auto open = [&](const Tag& tag) {
        const std::string_view type = tag["Type"];
        if (type.ends_with("/sharedStrings")) {
            strings = part_at(tag["Target"]);
        } else if (type.ends_with("/styles")) {
            styles = part_at(tag["Target"]);
        } else if (!type.empty()) {
            worksheets.emplace(tag["Id"],
                               type.ends_with("/worksheet") ? part_at(tag["Target"]) : "");
        }
    };
    read("xl/_rels/workbook.xml.rels", {.open = open});
    read_sheet_list(worksheets);
    if (!strings.empty() && archive_.find(strings)) { // Some writers list it, and have none.
        read_strings(strings);
    }
    if (!styles.empty()) {
        read_styles(styles);
    }
}

void Workbook::read(const std::string& part, const XmlEvents& events) {
    const std::optional<std::size_t> member = archive_.find(part);
    if (!member) {
        fail(ErrorKind::data, "the workbook is damaged: it has no {}", excerpt(part));
    }
    const auto require_room = [&](std::uint64_t bytes) {
        if (bytes > bytes_left_) {
            fail(ErrorKind::data,
                 "it unzips to more than {}, the limit for a workbook of this size; if it is "
                 "genuine, save the sheet as CSV",
                 detail::format_bytes(static_cast<double>(most_bytes_)));
        }
    };
    at_place(part, [&] { require_room(archive_.size(*member)); });
    const ReadBytes unzip = at_place(part, [&] { return archive_.open(*member); });
    const auto read_within_limit = [&](char* out, std::size_t size) {
        const std::size_t count = unzip(out, size);
        require_room(count); // The archive may have understated the size.
        bytes_left_ -= count;
        return count;
    };
    if (std::ranges::count(sheets_, part, &Sheet::part) != 0) {
        parse_xml(read_within_limit, events); // Its name tells the user more than its path.
    } else {
        at_place(part, [&] { parse_xml(read_within_limit, events); });
    }
}

void Workbook::read_sheet_list(const PartsById& worksheets) {
    const auto open = [&](const Tag& tag) {
        if (tag.name == "sheet" && tag.parent == "sheets") {
            const auto part = worksheets.find(tag["id"]);
            if (part == worksheets.end()) {
                fail(ErrorKind::data, "it is damaged: sheet {} is missing", excerpt(tag["name"]));
            }
            if (sheets_.size() == limits::tables) {
                fail(ErrorKind::data, "it has more than the limit of {} sheets", limits::tables);
            }
            sheets_.push_back({unescaped(tag["name"]), part->second});
        } else if (tag.name == "fileVersion" && tag["appName"] == "Calc") {
            dates_ = DateSystem::from_1899;
        } else if (tag.name == "workbookPr" && tag.is_set("date1904")) {
            dates_ = DateSystem::from_1904;
        } else if (tag.name == "calcPr") {
            awaits_calculation_ = tag.is_set("fullCalcOnLoad");
        }
    };
    read("xl/workbook.xml", {.open = open});
}

void Workbook::read_strings(const std::string& part) {
    const auto close = [&](std::string_view name, std::string_view parent, std::string_view text) {
        if (is_string_part(name, parent)) {
            strings_ += unescaped(text);
        } else if (name == "si") {
            string_starts_.push_back(strings_.size());
        }
    };
    read(part, {.close = close});
}

void Workbook::read_styles(const std::string& part) {
    std::map<std::size_t, NumberFormat> custom;
    std::vector<std::size_t> ids;
    const auto open = [&](const Tag& tag) {
        const std::size_t id = number_in<std::size_t>(tag["numFmtId"]).value_or(0);
        if (tag.name == "numFmt" && tag.parent == "numFmts") {
            custom[id] = NumberFormat::parse(tag["formatCode"]);
        } else if (tag.name == "xf" && tag.parent == "cellXfs") {
            ids.push_back(id);
        }
    };
    read(part, {.open = open});
    for (const std::size_t id : ids) {
        formats_.push_back(custom.contains(id) ? custom[id] : NumberFormat::built_in(id));
    }
}

std::string_view Workbook::shared_string(std::string_view index) const {
    const auto at = number_in<std::size_t>(index);
    if (!at || *at >= string_starts_.size() - 1) {
        fail(ErrorKind::data, "it is damaged: there is no shared string {}", excerpt(index));
    }
    const std::size_t start = string_starts_[*at];
    return std::string_view(strings_).substr(start, string_starts_[*at + 1] - start);
}

NumberFormat Workbook::format(std::string_view style) const {
    const auto at = number_in<std::size_t>(style.empty() ? "0" : style);
    if (!at || *at >= std::max<std::size_t>(formats_.size(), 1)) {
        fail(ErrorKind::data, "it is damaged: there is no style {}", excerpt(style));
    }
    return formats_.empty() ? NumberFormat{} : formats_[*at];
}

bool Workbook::has_cells(const Sheet& sheet) {
    bool found = false;
    const auto close = [&](std::string_view name, std::string_view parent, std::string_view text) {
        const bool is_content = (name == "v" && parent == "c") || is_string_part(name, parent);
        found = found || (is_content && !text.empty()) || (name == "f" && parent == "c");
    };
    if (!sheet.part.empty()) {
        at_place("sheet " + excerpt(sheet.name),
                 [&] { read(sheet.part, {.close = close, .has_enough = [&] { return found; }}); });
    }
    return found;
}

/// A name comes before a position, since sheets are often called 2024 or 1.
const Sheet& Workbook::find(const std::string& wanted) const {
    Names names;
    for (const Sheet& sheet : sheets_) {
        if (folded(sheet.name) == folded(wanted)) {
            return sheet;
        }
        names.push_back(sheet.name);
    }
    const std::size_t position = number_in<std::size_t>(wanted).value_or(0);
    if (position == 0 || position > sheets_.size()) {
        fail(ErrorKind::data, "no sheet {}; {}", excerpt(wanted), detail::suggest(wanted, names));
    }
    return sheets_[position - 1];
}

const Sheet& Workbook::choose(const std::string& option) {
    if (!option.empty()) {
        const Sheet& sheet = find(option);
        if (sheet.part.empty()) {
            fail(ErrorKind::data, "sheet {} is a chart or the like, and has no cells",
                 excerpt(sheet.name));
        }
        return sheet;
    }
    const Sheet* chosen = nullptr;
    Names names;
    for (const Sheet& sheet : sheets_) {
        if (has_cells(sheet)) {
            chosen = &sheet;
            names.push_back(excerpt(sheet.name));
        }
    }
    if (chosen == nullptr) {
        fail(ErrorKind::data, "it is empty: no sheet has a cell with anything in it");
    }
    if (names.size() > 1) {
        fail(ErrorKind::data, "it holds several sheets: {}; pick one with --sheet", listed(names));
    }
    return *chosen;
}

} // namespace texeldb::datasets::xlsx
