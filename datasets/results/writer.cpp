#include "common/names.hpp"
#include "results/sink.hpp"

#include <cerrno>
#include <cstdio>

namespace texeldb::datasets {
namespace {

enum class ResultFormat : std::uint8_t { csv, tsv, npy, hdf5 };

ResultFormat choose_format(const fs::path& file, const std::string& option) {
    constexpr detail::EnumWords<ResultFormat, 4> formats{"format", {"csv", "tsv", "npy", "hdf5"}};
    if (!option.empty()) {
        return formats.parse(option);
    }
    const std::string suffix = lower_case(file.extension().string());
    if (is_one_of(suffix, {"", ".csv", ".txt"})) {
        return ResultFormat::csv;
    }
    if (is_one_of(suffix, {".tsv", ".tab"})) {
        return ResultFormat::tsv;
    }
    if (is_one_of(suffix, {".h5", ".hdf5", ".hdf"})) {
        return ResultFormat::hdf5;
    }
    if (suffix != ".npy") {
        fail(ErrorKind::usage,
             "cannot tell the format of {}; end its name in .csv, .tsv, .npy or .h5",
             file.string());
    }
    return ResultFormat::npy;
}

} // namespace

Destination::Destination(const fs::path& target) : target_(target) {
    // By a name such as /dev/stdout, replacing the file would lose what the shell appends to.
    if (target == "-" || detail::os::is_standard_output(target)) {
        return;
    }
    std::error_code ignored;
    if (!fs::is_other(target, ignored)) {
        replacement_.emplace(target);
    }
    file_.open(replacement_ ? replacement_->temporary() : target, std::ios::binary);
    if (!file_) {
        fail_to_write();
    }
}

void Destination::fail_to_write() const {
    fail(ErrorKind::file, "cannot write {}: {}",
         target_ == "-" ? "to standard output" : target_.string(),
         std::generic_category().message(errno));
}

void Destination::write(std::string_view bytes) {
    const bool written = file_.is_open()
                             ? (file_ << bytes).good()
                             : std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() &&
                                   std::fflush(stdout) == 0;
    if (!written) {
        fail_to_write();
    }
}

void Destination::commit() {
    if (file_.is_open()) {
        file_.close();
    }
    if (!file_) {
        fail_to_write();
    }
    if (replacement_) {
        replacement_->commit();
    }
}

struct ResultWriter::State {
    std::unique_ptr<Sink> sink; ///< Null once finished.
    std::size_t columns = 0;
    bool is_text = false;

    [[nodiscard]] Sink& open_sink() const {
        if (!sink) {
            fail(ErrorKind::usage, "the result writer has finished");
        }
        return *sink;
    }
};

ResultWriter::ResultWriter(const fs::path& file, Names names, const WriteOptions& options)
    : state_(std::make_unique<State>()) {
    const ResultFormat format = choose_format(file, options.format);
    if (names.empty()) {
        fail(ErrorKind::usage, "results need at least one column");
    }
    if (options.defuse_formulas && options.raw_text) {
        fail(ErrorKind::usage, "give --defuse-formulas or --raw-text, not both");
    }
    names = distinct_names(std::move(names));
    state_->columns = names.size();
    state_->is_text = format == ResultFormat::csv || format == ResultFormat::tsv;
    if (state_->is_text) {
        state_->sink = text_sink(file, names, format == ResultFormat::csv ? ',' : '\t', options);
    } else if (file == "-") {
        fail(ErrorKind::usage, ".npy and HDF5 go to a file, not to standard output");
    } else {
        state_->sink = format == ResultFormat::npy ? npy_sink(file, names) : hdf5_sink(file, names);
    }
}

ResultWriter::~ResultWriter() = default;
ResultWriter::ResultWriter(ResultWriter&&) noexcept = default;
ResultWriter& ResultWriter::operator=(ResultWriter&&) noexcept = default;

bool ResultWriter::is_text() const { return state_->is_text; }

void ResultWriter::write(std::span<const ColumnView> columns) {
    const auto is_as_long = [&](const ColumnView& each) {
        return each.size() == columns[0].size();
    };
    if (columns.size() != state_->columns || !std::ranges::all_of(columns, is_as_long)) {
        fail(ErrorKind::usage, "each block of results needs {}, all of one length",
             counted(state_->columns, "column"));
    }
    // No array format has a type for addresses or UUIDs, so there they are text too.
    std::vector<ColumnView> written(columns.begin(), columns.end());
    std::vector<Column> texts;
    for (ColumnView& column : written) {
        if (!state_->is_text && is_128_bit(column.type().element)) {
            column = texts.emplace_back(convert(Column("", column), Type::string).column);
        }
    }
    state_->open_sink().write(written);
}

Notes ResultWriter::finish() {
    Notes notes = state_->open_sink().finish();
    state_->sink.reset();
    return notes;
}

} // namespace texeldb::datasets
