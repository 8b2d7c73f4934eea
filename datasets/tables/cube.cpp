#include "common/names.hpp"
#include "tables/readers.hpp"
#include "text/decoder.hpp"
#include "text/numbers.hpp"
#include "text/tokenizer.hpp"

#include <cmath>

namespace texeldb::datasets {
namespace {

using Triple = std::array<double, 3>;

constexpr std::size_t longest_curve = 1U << 20;
constexpr std::size_t longest_side = 256;

/// The curves or the cube of a file.
struct CubeStage {
    std::size_t size = 0;
    std::optional<Triple> least{};
    std::optional<Triple> most{};

    [[nodiscard]] std::vector<double> nodes(std::size_t channel) const {
        const double first = least.value_or(Triple{0, 0, 0}).at(channel);
        const double last = most.value_or(Triple{1, 1, 1}).at(channel);
        if (first >= last) {
            fail(ErrorKind::data, "its domain runs from {} to {}, but must ascend", first, last);
        }
        return even_nodes(first, last, size);
    }
};

struct CubeFile {
    CubeStage curves;
    CubeStage cube;
    CubeStage domain; ///< Adobe's keywords, which belong to whichever stage comes first.
    std::vector<Triple> rows;
    Notes notes{"colour table"};

    [[nodiscard]] std::size_t expected_rows() const {
        return curves.size + cube.size * cube.size * cube.size;
    }
};

Triple take_numbers(std::string_view text, std::size_t count) {
    const std::string_view line = text;
    Triple numbers{};
    bool valid = true;
    for (std::size_t i = 0; i < count; ++i) {
        const Number number = parse_number(take_word(text));
        valid = valid && number && !contains(line, ',') && std::isfinite(number.value);
        numbers.at(i) = number.value;
    }
    if (!valid || !trimmed(text).empty()) {
        fail(ErrorKind::data, "expected {}, not {}", counted(count, "number"),
             excerpt(trimmed(line)));
    }
    return numbers;
}

void set_size(CubeStage& stage, std::string_view text, std::size_t largest) {
    const double size = take_numbers(text, 1)[0];
    if (stage.size != 0 || size < 2 || size > static_cast<double>(largest) ||
        size != std::floor(size)) {
        fail(ErrorKind::data, "the size must be given once, and be from 2 to {}", largest);
    }
    stage.size = static_cast<std::size_t>(size);
}

void set_bound(std::optional<Triple>& bound, const Triple& value) {
    if (bound && *bound != value) {
        fail(ErrorKind::data, "the domain is given twice, and the two differ");
    }
    bound = value;
}

void read_keyword(CubeFile& file, std::string_view word, std::string_view rest) {
    const std::string keyword = lower_case(word);
    if (keyword == "lut_1d_size") {
        set_size(file.curves, rest, longest_curve);
    } else if (keyword == "lut_3d_size") {
        set_size(file.cube, rest, longest_side);
    } else if (keyword == "domain_min" || keyword == "domain_max") {
        set_bound(keyword == "domain_min" ? file.domain.least : file.domain.most,
                  take_numbers(rest, 3));
    } else if (keyword == "lut_1d_input_range" || keyword == "lut_3d_input_range") {
        CubeStage& stage = keyword == "lut_1d_input_range" ? file.curves : file.cube;
        const Triple range = take_numbers(rest, 2);
        set_bound(stage.least, {range[0], range[0], range[0]});
        set_bound(stage.most, {range[1], range[1], range[1]});
    } else if (keyword == "lut_in_video_range" || keyword == "lut_out_video_range") {
        fail(ErrorKind::data,
             "{} asks for a conversion to or from video levels, which some programs make and "
             "others do not; remove the line to use the numbers as they stand",
             word);
    } else if (keyword != "title") {
        fail(ErrorKind::data, "{} is not a keyword of .cube files", excerpt(word));
    }
}

void read_line(CubeFile& file, std::string_view line) {
    line = trimmed(line.substr(0, line.find('#')));
    if (line.empty()) {
        return;
    }
    std::string_view rest = line;
    const std::string_view word = take_word(rest);
    if (is_letter(line[0]) && !parse_number(word)) {
        read_keyword(file, word, rest);
    } else if (file.expected_rows() == 0) {
        fail(ErrorKind::data, "LUT_1D_SIZE or LUT_3D_SIZE must come before the numbers");
    } else if (file.rows.size() == file.expected_rows()) {
        fail(ErrorKind::data, "its size calls for {}, but there are more",
             counted(file.expected_rows(), "row"));
    } else {
        file.rows.push_back(take_numbers(line, 3));
    }
}

CubeFile parse(std::string_view text) {
    CubeFile file;
    for (std::size_t line = 1; !text.empty(); ++line) {
        try {
            read_line(file, take_line(text));
        } catch (const Error& error) {
            fail(error.kind(), "line {}: {}", line, error.what());
        }
    }
    if (file.expected_rows() == 0) {
        fail(ErrorKind::data, "it has neither LUT_1D_SIZE nor LUT_3D_SIZE");
    }
    if (file.rows.size() != file.expected_rows()) {
        fail(ErrorKind::data, "it has {} of numbers where its size calls for {}; is it cut short?",
             counted(file.rows.size(), "row"), file.expected_rows());
    }
    CubeStage& first = file.curves.size != 0 ? file.curves : file.cube;
    if (file.domain.least) {
        set_bound(first.least, *file.domain.least);
    }
    if (file.domain.most) {
        set_bound(first.most, *file.domain.most);
    }
    return file;
}

Axis make_axis(const CubeFile& file, std::size_t channel) {
    Axis axis{.name = std::string(1, "rgb"[channel]), .nodes = {0, 1}, .edge = Edge::extrapolate};
    if (file.cube.size != 0) {
        axis.nodes = file.cube.nodes(channel);
        axis.edge = Edge::clamp;
    }
    if (file.curves.size != 0) {
        axis.input = InputCurve{.from = file.curves.nodes(channel)};
        for (const Triple& row : std::span(file.rows).first(file.curves.size)) {
            axis.input->to.push_back(row.at(channel));
        }
    }
    return axis;
}

/// Red varies fastest in the file, and slowest in a grid over r, g, b.
/// Curves alone stand in front of the identity.
std::vector<double> make_channel(const CubeFile& file, std::size_t channel) {
    const std::size_t side = std::max<std::size_t>(file.cube.size, 2);
    std::vector<double> values(side * side * side);
    for (std::size_t node = 0; node < values.size(); ++node) {
        const std::array rgb{node / (side * side), node / side % side, node % side};
        const std::size_t row = file.curves.size + rgb[0] + side * (rgb[1] + side * rgb[2]);
        values[node] =
            file.cube.size != 0 ? file.rows[row].at(channel) : static_cast<double>(rgb.at(channel));
    }
    return values;
}

} // namespace

Contents read_cube(Input& input, const ReadOptions& options) {
    std::string text;
    for (Decoder decoder(input, options.encoding); decoder.append_to(text);) {
        if (text.size() > (std::size_t{2} << 30)) {
            fail(ErrorKind::data, "it is larger than any colour table can be");
        }
    }
    const CubeFile file = parse(text);
    if (file.cube.size == 0 && !is_one_of(options.method, {"", "linear"})) {
        fail(ErrorKind::usage, "a 1-D .cube is always linear; leave out --method");
    }
    Contents contents{.decimals_are_text = true, .notes = file.notes, .options = options};
    if (file.curves.size != 0) {
        contents.notes[0] +=
            fmt::format(", a curve of {} points for each channel", file.curves.size);
    }
    if (file.cube.size != 0) {
        contents.notes[0] += fmt::format(", a cube of side {}", file.cube.size);
    }
    for (std::size_t channel = 0; channel < 3; ++channel) {
        contents.axes.push_back(make_axis(file, channel));
        contents.columns.emplace_back("out_" + contents.axes.back().name,
                                      make_channel(file, channel));
    }
    return contents;
}

} // namespace texeldb::datasets
