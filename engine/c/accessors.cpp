#include "c/handles.hpp"

#include <texeldb/accessors.hpp>

using namespace texeldb;
using namespace texeldb::detail;
using namespace texeldb::detail::c;

static_assert(static_cast<int>(Language::hlsl) == TEXELDB_LANGUAGE_HLSL);

texeldb_status texeldb_pack_header(const texeldb_pack* pack, const texeldb_header_options* options,
                                   texeldb_blob** header) {
    return create(__func__, header, [&] {
        const texeldb_header_options given = read_sized(options, "options");
        auto blob = std::make_unique<texeldb_blob>();
        blob->text = header_of(object_of(pack, "pack").pack,
                               {.language = enum_of(given.language, Language::hlsl, "language"),
                                .portable = given.portable != 0,
                                .prefix = given.prefix != nullptr ? given.prefix : ""});
        return blob;
    });
}

texeldb_status texeldb_pack_texels(const texeldb_pack* pack, const texeldb_header_options* options,
                                   texeldb_blob** texels) {
    return create(__func__, texels, [&] {
        auto blob = std::make_unique<texeldb_blob>();
        blob->bytes = texels_of(object_of(pack, "pack").pack,
                                {.portable = read_sized(options, "options").portable != 0});
        return blob;
    });
}

texeldb_status texeldb_blob_inspect(const texeldb_blob* blob, const void** data, size_t* size) {
    return guarded(__func__, [&] {
        cleared(data, "data");
        cleared(size, "size");
        const texeldb_blob& self = object_of(blob, "blob");
        const std::span bytes =
            self.text.empty() ? std::span(self.bytes) : std::as_bytes(std::span(self.text));
        *data = bytes.data();
        *size = bytes.size();
    });
}

void texeldb_blob_free(texeldb_blob* blob) { destroy(__func__, blob); }
