#include "arrays/hdf5_types.hpp"

#include "text/decoder.hpp"

#include <bit>

namespace texeldb::datasets::hdf5 {
namespace {

std::string member_name(hid_t type, unsigned member) {
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, member),
                                                        H5free_memory);
    return name ? name.get() : "";
}

MemoryLayout single(Id type, ColumnType column,
                    RecordField::Coding coding = RecordField::Coding::plain) {
    const RecordField field{.type = column, .coding = coding, .bytes = H5Tget_size(type)};
    return {std::move(type), {field}};
}

std::optional<MemoryLayout> integer_layout(hid_t type) {
    const std::size_t bytes = H5Tget_size(type);
    if (bytes == 0 || bytes > 8) {
        return std::nullopt;
    }
    const char sign = H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
    const Type element = parse_type(fmt::format("{}{}", sign, 8 * std::bit_ceil(bytes))).element;
    return single(memory_type(element), element);
}

std::optional<MemoryLayout> float_layout(hid_t type) {
    const std::size_t bytes = H5Tget_size(type);
    const bool is_half = bytes == 2 && H5Tget_ebias(type) == 15;
    const Type element = is_half ? Type::float16 : bytes <= 4 ? Type::float32 : Type::float64;
    return bytes > 8 ? std::nullopt : std::optional(single(memory_type(element), element));
}

std::optional<MemoryLayout> enum_layout(hid_t type) {
    const Id base(H5Tget_super(type));
    auto layout = integer_layout(base);
    const bool is_boolean = H5Tget_nmembers(type) == 2 && H5Tget_size(type) == 1 &&
                            H5Tget_member_index(type, "TRUE") >= 0 &&
                            H5Tget_member_index(type, "FALSE") >= 0;
    return is_boolean ? single(memory_type(Type::boolean), Type::boolean) : std::move(layout);
}

MemoryLayout string_layout(hid_t type) {
    using Coding = RecordField::Coding;
    Id memory(H5Tcopy(type));
    const H5T_str_t padding = H5Tget_strpad(type);
    Coding coding = padding == H5T_STR_SPACEPAD ? Coding::spaced : Coding::padded;
    if (H5Tis_variable_str(type) > 0) {
        memory = Id(H5Tcopy(H5T_C_S1));
        check(H5Tset_size(memory, H5T_VARIABLE));
        check(H5Tset_cset(memory, H5Tget_cset(type)));
        coding = Coding::pointer;
    } else if (padding == H5T_STR_NULLTERM) {
        coding = Coding::terminated;
    }
    MemoryLayout layout = single(std::move(memory), Type::string, coding);
    layout.fields[0].encoding = H5Tget_cset(type) == H5T_CSET_UTF8 ? "UTF-8" : "";
    return layout;
}

std::optional<MemoryLayout> array_layout(hid_t type) {
    std::vector<hsize_t> extents(check(H5Tget_array_ndims(type)));
    check(H5Tget_array_dims2(type, extents.data()));
    const Id base(H5Tget_super(type));
    const H5T_class_t kind = H5Tget_class(base);
    const auto element =
        kind == H5T_INTEGER || kind == H5T_FLOAT ? memory_layout(base) : std::nullopt;
    const std::size_t length = checked_count({extents.begin(), extents.end()}, 1);
    if (!element || length == 0 || length > limits::vector_length) {
        return std::nullopt;
    }
    Id array(
        H5Tarray_create2(element->type, static_cast<unsigned>(extents.size()), extents.data()));
    return single(std::move(array),
                  {element->fields[0].type.element, static_cast<std::uint32_t>(length)});
}

/// Members are matched by name, so those that cannot be read are simply not asked for.
std::optional<MemoryLayout> compound_layout(hid_t type) {
    MemoryLayout whole{Id(H5Tcreate(H5T_COMPOUND, 1))};
    std::size_t offset = 0;
    const auto members = static_cast<unsigned>(check(H5Tget_nmembers(type)));
    for (unsigned member = 0; member < members; ++member) {
        const std::string name = member_name(type, member);
        const auto part = memory_layout(Id(H5Tget_member_type(type, member)));
        if (!part) {
            whole.left_out.push_back(name);
            continue;
        }
        offset = (offset + 7) / 8 * 8; // HDF5 wants its pointers aligned.
        check(H5Tset_size(whole.type, (offset + H5Tget_size(part->type) + 7) / 8 * 8));
        check(H5Tinsert(whole.type, name.c_str(), offset, part->type));
        for (RecordField field : part->fields) {
            field.name = field.name.empty() ? name : name + "." + field.name;
            field.offset += offset;
            whole.fields.push_back(std::move(field));
        }
        for (const std::string& inner : part->left_out) {
            whole.left_out.push_back(name + "." + inner);
        }
        offset += H5Tget_size(part->type);
    }
    return whole.fields.empty() ? std::nullopt : std::optional(std::move(whole));
}

Id half_type() {
    Id half(H5Tcopy(H5T_NATIVE_FLOAT));
    check(H5Tset_fields(half, 15, 10, 5, 0, 10));
    check(H5Tset_size(half, 2));
    check(H5Tset_ebias(half, 15));
    return half;
}

Id boolean_type() {
    Id boolean(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : {0, 1}) {
        check(H5Tenum_insert(boolean, value == 0 ? "FALSE" : "TRUE", &value));
    }
    return boolean;
}

/// Frees the strings that HDF5 allocated in a buffer.
struct Reclaimer {
    hid_t type;
    hid_t space;

    void operator()(void* buffer) const {
#if H5_VERSION_GE(1, 12, 0)
        H5Treclaim(type, space, H5P_DEFAULT, buffer);
#else
        H5Dvlen_reclaim(type, space, H5P_DEFAULT, buffer);
#endif
    }
};

} // namespace

Id memory_type(Type type) {
    if (type == Type::boolean) {
        return boolean_type();
    }
    if (type == Type::float16) {
        return half_type();
    }
    if (is_float(type)) {
        return Id(H5Tcopy(type == Type::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
    }
    const std::array signed_types{H5T_NATIVE_INT8, H5T_NATIVE_INT16, H5T_NATIVE_INT32,
                                  H5T_NATIVE_INT64};
    Id integer(H5Tcopy(signed_types.at(std::countr_zero(size_of(type)))));
    check(H5Tset_sign(integer, is_unsigned(type) ? H5T_SGN_NONE : H5T_SGN_2));
    return integer;
}

std::optional<MemoryLayout> memory_layout(hid_t file_type) {
    switch (H5Tget_class(file_type)) {
    case H5T_INTEGER:
        return integer_layout(file_type);
    case H5T_FLOAT:
        return float_layout(file_type);
    case H5T_ENUM:
        return enum_layout(file_type);
    case H5T_BITFIELD: // PyTables writes booleans so.
        return H5Tget_size(file_type) == 1
                   ? std::optional(single(Id(H5Tcopy(H5T_NATIVE_B8)), Type::uint8))
                   : std::nullopt;
    case H5T_STRING:
        return string_layout(file_type);
    case H5T_ARRAY:
        return array_layout(file_type);
    case H5T_COMPOUND:
        return compound_layout(file_type);
    default:
        return std::nullopt;
    }
}

Shape shape_of(hid_t space) {
    std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space)));
    check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
    return {extents.begin(), extents.end()};
}

std::vector<Column> read_columns(const MemoryLayout& layout, hid_t space,
                                 const std::function<herr_t(void* buffer)>& read,
                                 std::string_view encoding) {
    const std::size_t bytes = H5Tget_size(layout.type);
    const bool is_null = H5Sget_simple_extent_type(space) == H5S_NULL;
    std::vector<std::byte> records(is_null ? 0 : checked_count(shape_of(space), bytes) * bytes);
    if (!records.empty()) {
        check(read(records.data()));
    }
    const bool has_pointers =
        std::ranges::count(layout.fields, RecordField::Coding::pointer, &RecordField::coding) != 0;
    const std::unique_ptr<void, Reclaimer> strings(has_pointers ? records.data() : nullptr,
                                                   {layout.type, space});
    std::vector<RecordField> fields = layout.fields;
    Transcoder transcoder(encoding);
    for (RecordField& field : fields) {
        field.name = transcoder.to_utf8(field.name);
    }
    return decode_records(records, bytes, fields, encoding);
}

} // namespace texeldb::datasets::hdf5
