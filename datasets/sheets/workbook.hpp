#pragma once

#include "common/archive.hpp"
#include "sheets/number_format.hpp"
#include "sheets/xml.hpp"

#include <map>

namespace texeldb::datasets::xlsx {

struct Sheet {
    std::string name{};
    std::string part{}; ///< Its path in the archive; empty for a chart, which has no cells.
};

/// An .xlsx file: its sheets, and the strings and formats that their cells refer to.
class Workbook {
public:
    explicit Workbook(const fs::path& file);

    /// By `--sheet`, or else the only one that is not empty.
    const Sheet& choose(const std::string& option);
    /// Streams a part of the archive. All parts together may unzip to `most_bytes`.
    void read(const std::string& part, const XmlEvents& events);

    /// Both take an index as a cell has it, and throw if there is no such entry.
    [[nodiscard]] std::string_view shared_string(std::string_view index) const;
    [[nodiscard]] NumberFormat format(std::string_view style) const;

    [[nodiscard]] DateSystem dates() const { return dates_; }
    /// Whether its writer asks for the formulas to be calculated when it is opened.
    [[nodiscard]] bool awaits_calculation() const { return awaits_calculation_; }
    /// Far more than a true workbook of this size unzips to.
    [[nodiscard]] std::uint64_t most_bytes() const { return most_bytes_; }

private:
    using PartsById = std::map<std::string, std::string, std::less<>>;

    void read_sheet_list(const PartsById& worksheets);
    void read_strings(const std::string& part);
    void read_styles(const std::string& part);
    bool has_cells(const Sheet& sheet);
    [[nodiscard]] const Sheet& find(const std::string& wanted) const;

    Archive archive_;
    std::uint64_t most_bytes_;
    std::uint64_t bytes_left_;
    std::vector<Sheet> sheets_;
    std::string strings_; ///< Back to back.
    std::vector<std::size_t> string_starts_{0};
    std::vector<NumberFormat> formats_;
    DateSystem dates_ = DateSystem::from_1900;
    bool awaits_calculation_ = false;
};

} // namespace texeldb::datasets::xlsx
