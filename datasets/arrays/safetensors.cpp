#include "arrays/catalogue.hpp"
#include "arrays/npy.hpp"
#include "common/names.hpp"
#include "tables/readers.hpp"

#include <nlohmann/json.hpp>

#include <bit>
#include <set>

namespace texeldb::datasets {
namespace safetensors {
namespace {

using Json = nlohmann::json;

constexpr std::size_t length_bytes = 8;
constexpr std::uint64_t most_header_bytes = std::uint64_t{16} << 20;
constexpr std::size_t most_tensors = 10'000;

/// BF16 is read as its bits, and then widened.
std::optional<Type> stored_type(std::string_view dtype) {
    constexpr auto types =
        std::to_array<std::pair<std::string_view, Type>>({{"BOOL", Type::boolean},
                                                          {"U8", Type::uint8},
                                                          {"I8", Type::int8},
                                                          {"U16", Type::uint16},
                                                          {"I16", Type::int16},
                                                          {"U32", Type::uint32},
                                                          {"I32", Type::int32},
                                                          {"U64", Type::uint64},
                                                          {"I64", Type::int64},
                                                          {"F16", Type::float16},
                                                          {"BF16", Type::uint16},
                                                          {"F32", Type::float32},
                                                          {"F64", Type::float64}});
    for (const auto& [name, type] : types) {
        if (name == dtype) {
            return type;
        }
    }
    return std::nullopt;
}

struct Tensor {
    std::string name;
    std::string dtype;
    Shape shape;
    std::uint64_t begin; ///< From the end of the header.
    std::uint64_t end;
};

/// JSON lets a name repeat, and then two programs may read different tensors from one file.
Json parse_header(std::span<const std::byte> text) {
    std::array<std::set<std::string>, 3> names; // By depth.
    const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
        using enum Json::parse_event_t;
        if ((event == object_start && depth > 1) || (event == array_start && depth != 2)) {
            fail(ErrorKind::data, "its header is damaged: it is not a list of tensors");
        }
        if (event == object_start) {
            names.at(depth + 1).clear();
        } else if (event == key && !names.at(depth).insert(parsed.get<std::string>()).second) {
            fail(ErrorKind::data, "its header has {} twice", excerpt(parsed.get<std::string>()));
        }
        if (names[1].size() > most_tensors) {
            fail(ErrorKind::data, "it has more than the limit of {} tensors", most_tensors);
        }
        return true;
    };
    const auto* first = reinterpret_cast<const char*>(text.data());
    Json header = Json::parse(first, first + text.size(), check, false);
    if (!header.is_object()) {
        fail(ErrorKind::data, "its header is damaged: it is not a JSON object");
    }
    return header;
}

Shape sizes_in(const Json& entry, const char* field) {
    const auto list = entry.find(field);
    const auto is_size = [](const Json& item) { return item.is_number_unsigned(); };
    if (list == entry.end() || !list->is_array() || list->size() > 64 ||
        !std::all_of(list->begin(), list->end(), is_size)) {
        fail(ErrorKind::data, "its {} is not a short list of sizes", field);
    }
    return list->get<Shape>();
}

Tensor tensor_in(const std::string& name, const Json& entry) {
    const Shape offsets = sizes_in(entry, "data_offsets");
    const auto dtype = entry.find("dtype");
    if (offsets.size() != 2 || offsets[0] > offsets[1] || dtype == entry.end() ||
        !dtype->is_string()) {
        fail(ErrorKind::data, "it needs a dtype, and data_offsets with a start and an end");
    }
    Tensor tensor{name, dtype->get<std::string>(), sizes_in(entry, "shape"), offsets[0],
                  offsets[1]};
    if (const auto type = stored_type(tensor.dtype)) {
        auto bytes = static_cast<double>(size_of(*type)); // It cannot wrap round.
        for (const std::size_t extent : tensor.shape) {
            bytes *= static_cast<double>(extent);
        }
        if (bytes != static_cast<double>(tensor.end - tensor.begin)) {
            fail(ErrorKind::data, "it has {} bytes, which do not fit {} of {}",
                 tensor.end - tensor.begin, describe_shape(tensor.shape), tensor.dtype);
        }
    }
    return tensor;
}

/// The format has every byte belong to exactly one tensor.
void require_tiling(std::vector<Tensor> tensors, std::uint64_t data_bytes) {
    std::ranges::sort(tensors, {}, [](const Tensor& t) { return std::pair(t.begin, t.end); });
    std::uint64_t end = 0;
    for (const Tensor& tensor : tensors) {
        if (tensor.begin != end) {
            fail(ErrorKind::data, "its header is damaged: tensor {} {}", excerpt(tensor.name),
                 tensor.begin < end ? "overlaps another" : "follows a gap");
        }
        end = tensor.end;
    }
    if (end != data_bytes) {
        fail(ErrorKind::data,
             "it is damaged or cut short: its tensors take {} bytes, and it has {}", end,
             data_bytes);
    }
}

/// A bfloat16 is the upper half of a float32.
Column widened(const Column& halves) {
    const auto* bits = reinterpret_cast<const std::uint16_t*>(halves.bytes().data());
    std::vector<std::uint32_t> words(halves.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
        words[i] = std::uint32_t{bits[i]} << 16;
    }
    return {halves.name(), Type::float32, SharedBytes::of(std::move(words))};
}

class Reader {
public:
    explicit Reader(Input& input) : input_(input), read_(std::bind_front(&Input::read, &input)) {}

    Catalogue catalogue() {
        Catalogue found{.format = ".safetensors"};
        for (const Tensor& tensor : read_tensors()) {
            Variable variable{.path = tensor.name, .shape = tensor.shape};
            variable.load = [this, tensor](Notes& notes) { return load(tensor, notes); };
            if (!stored_type(tensor.dtype)) {
                variable.refuse(Variable::Access::unsupported,
                                fmt::format("its type {} is not supported; save integers, or "
                                            "floats of 16 to 64 bits",
                                            excerpt(tensor.dtype)));
            }
            found.variables.push_back(std::move(variable));
        }
        return found;
    }

private:
    std::vector<Tensor> read_tensors() {
        std::uint64_t length = 0;
        const std::vector<std::byte> prefix = read_exactly(read_, length_bytes);
        for (std::size_t i = 0; i < length_bytes; ++i) {
            length |= std::to_integer<std::uint64_t>(prefix[i]) << (8 * i);
        }
        if (length > most_header_bytes) {
            fail(ErrorKind::data, "its header is damaged: it claims {} bytes, and the limit is {}",
                 length, detail::format_bytes(most_header_bytes));
        }
        const Json header = parse_header(read_exactly(read_, length));
        data_start_ = length_bytes + length;
        std::vector<Tensor> tensors;
        for (const auto& item : header.items()) {
            if (item.key() != "__metadata__") {
                tensors.push_back(at_place("tensor " + excerpt(item.key()),
                                           [&] { return tensor_in(item.key(), item.value()); }));
            }
        }
        std::error_code ignored;
        require_tiling(tensors, fs::file_size(input_.path(), ignored) - data_start_);
        return tensors;
    }

    std::vector<Column> load(const Tensor& tensor, Notes& notes) {
        const Type type = stored_type(tensor.dtype).value();
        const bool is_bfloat = tensor.dtype == "BF16";
        const RecordField field{.type = type,
                                .bytes = size_of(type),
                                .swapped = std::endian::native == std::endian::big};
        const std::size_t count = checked_count(tensor.shape, field.bytes * (is_bfloat ? 2 : 1));
        input_.seek(data_start_ + tensor.begin);
        std::vector<Column> columns =
            decode_records(read_exactly(read_, count * field.bytes), field.bytes, {field}, "");
        if (is_bfloat) {
            notes.push_back(fmt::format("widened '{}' from BF16 to float32", tensor.name));
            columns[0] = widened(columns[0]);
        }
        return columns;
    }

    Input& input_;
    ReadBytes read_;
    std::uint64_t data_start_ = 0;
};

} // namespace
} // namespace safetensors

/// Axes are never found by their length: beside a model's weights, a 1-D tensor is a bias.
Contents read_safetensors(Input& input, const ReadOptions& options) {
    safetensors::Reader reader(input);
    return read_catalogue(reader.catalogue(), options);
}

} // namespace texeldb::datasets
