#include "harness/report.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <ostream>

namespace texeldb::bench {
namespace {

using Json = nlohmann::ordered_json;

/// The hand-written kernel under the same storage, or else under the last one, `buffer`.
const Record* baseline_of(const Record& record, const WorkloadResults& results) {
    const Record* baseline = nullptr;
    for (const Record& other : results.records) {
        if (other.contender == "handwritten" && other.status == Status::checked) {
            baseline = &other;
            if (other.storage == record.chosen_storage) {
                break;
            }
        }
    }
    return baseline;
}

std::string storage_label(const Record& record) {
    const bool was_chosen =
        !record.chosen_storage.empty() && record.chosen_storage != record.storage;
    return was_chosen ? record.storage + ": " + record.chosen_storage : record.storage;
}

std::string format_line(const Record& record, const WorkloadResults& results) {
    const std::string who = fmt::format("  {:<12}{:<19}", record.contender, storage_label(record));
    if (record.status != Status::checked) {
        return fmt::format("{}{}{}: {}\n", who,
                           record.status == Status::skipped ? "skipped" : "FAILED",
                           record.tuning.empty() ? "" : " with " + record.tuning, record.reason);
    }
    const Record* baseline = baseline_of(record, results);
    const std::string ratio =
        baseline != nullptr ? fmt::format("{:.2f}x", record.per_second() / baseline->per_second())
                            : "";
    const std::string size = record.table_bytes != 0
                                 ? detail::format_bytes(static_cast<double>(record.table_bytes))
                                 : "";
    std::vector<std::string> remarks{record.image_format, record.tuning,
                                     record.contender == "openmp" ? record.device : ""};
    std::erase(remarks, "");
    std::string line =
        fmt::format("{}{:>10.4g}{:>7.1f}%{:>9}{:>10}  {}", who, record.per_second() / 1e9,
                    record.spread() * 100, ratio, size, detail::join(remarks));
    line.erase(line.find_last_not_of(' ') + 1);
    return line + '\n';
}

std::string format_heading(const Record& record) {
    return fmt::format(
        "{}: {} lookups in {} rows{}, checked {}\n", record.workload, record.lookups, record.rows,
        record.scale == 1 ? "" : fmt::format(" (scale {:.3g})", record.scale),
        record.tolerance == 0 ? "exactly" : fmt::format("to {} of float64", record.tolerance));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json to_json(const Record& record) {
    const bool checked = record.status == Status::checked;
    Json json;
    json["workload"] = record.workload;
    json["contender"] = record.contender;
    json["storage"] = text_or_null(record.storage);
    json["device"] = record.device;
    json["per_second"] = checked ? Json(record.per_second()) : Json();
    json["checked"] = checked;
    json["spread"] = checked ? Json(record.spread()) : Json();
    json["rounds"] = record.rates.size();
    json["seconds"] = record.seconds;
    json["lookups"] = record.lookups;
    json["rows"] = record.rows;
    json["scale"] = record.scale;
    json["tolerance"] = record.tolerance;
    const auto add_text = [&](const char* name, const std::string& text) {
        if (!text.empty()) {
            json[name] = text;
        }
    };
    if (checked && !record.rates.empty()) {
        json["slowest"] = record.rates.front();
        json["fastest"] = record.rates.back();
    }
    add_text("variant", record.variant);
    add_text("device_kind", record.device_kind);
    add_text("driver", record.driver);
    add_text("chosen_storage", record.chosen_storage);
    add_text("image_format", record.image_format);
    add_text("layout", record.layout);
    add_text("tuning", record.tuning);
    add_text("checksum", checked ? fmt::format("{:016x}", record.checksum) : "");
    add_text(record.status == Status::skipped ? "skipped" : "error", record.reason);
    if (record.table_bytes != 0) {
        json["table_bytes"] = record.table_bytes;
    }
    if (record.open_seconds) {
        json["open_seconds"] = *record.open_seconds;
    }
    if (record.encoded_per_second) {
        json["encoded_per_second"] = *record.encoded_per_second;
    }
    for (const auto& [name, figure] : record.figures) {
        json[name] = figure;
    }
    for (const std::string& warning : record.warnings) {
        json["warnings"].push_back(warning);
    }
    for (const Sample& sample : record.samples) {
        json["samples"].push_back({{"seconds", sample.seconds},
                                   {"per_second", sample.per_second},
                                   {"resident_bytes", sample.resident_bytes}});
    }
    return json;
}

std::string usual_table(const WorkloadResults& results) {
    std::string text = format_heading(results.records.front());
    text += fmt::format("  {:<12}{:<19}{:>10}{:>8}{:>9}{:>10}\n", "contender", "storage",
                        "billion/s", "spread", "to hand", "table");
    for (const Record& record : results.records) {
        text += format_line(record, results);
    }
    return text;
}

std::string own_table(const WorkloadResults& results) {
    std::string text = detail::join(results.lines, "\n  ") + '\n';
    for (const Record& record : results.records) {
        if (record.status != Status::checked) {
            text += fmt::format("  {}:{}", record.variant, format_line(record, results));
        }
        for (const std::string& warning : record.warnings) {
            text += fmt::format("  MISSED ({}): {}\n", record.variant, warning);
        }
    }
    return text;
}

} // namespace

std::string format_table(const WorkloadResults& results, double seconds) {
    if (results.records.empty()) {
        return {};
    }
    const Record& first = results.records.front();
    if (first.lookups == 0) {
        return fmt::format("\n{}: FAILED: {}\n", first.workload, first.reason);
    }
    std::string text = '\n' + (results.lines.empty() ? usual_table(results) : own_table(results));
    for (const std::string& note : results.notes) {
        text += "  " + note + '\n';
    }
    return text + fmt::format("  {:.1f} s in all, with set-up and checks.\n", seconds);
}

JsonArray::JsonArray(std::ostream& out) : out_(out) { out_ << '['; }

JsonArray::~JsonArray() { out_ << "\n]\n" << std::flush; }

void JsonArray::append(const WorkloadResults& results) {
    for (const Record& record : results.records) {
        // A driver's log need not be UTF-8.
        out_ << separator_ << to_json(record).dump(-1, ' ', false, Json::error_handler_t::replace);
        separator_ = ",\n";
    }
    out_.flush();
}

} // namespace texeldb::bench
