#include "c/handles.hpp"

#include <texeldb/check.hpp>

#include <cmath>

using namespace texeldb;
using namespace texeldb::detail;
using namespace texeldb::detail::c;

struct texeldb_pinned : Tagged { // NOLINT(readability-identifier-naming)
    static constexpr char tag[] = "texeldb_pinned";
    explicit texeldb_pinned(std::shared_ptr<std::byte> block)
        : Tagged(tag), memory(std::move(block)) {}

    std::shared_ptr<std::byte> memory;
};

namespace {

static_assert(static_cast<int>(Storage::buffer) == TEXELDB_STORAGE_BUFFER);
static_assert(static_cast<int>(DeviceKind::host) == TEXELDB_DEVICE_HOST);

Options options_of(const texeldb_options& given) {
    Options options{.queue = given.queue,
                    .storage = enum_of(given.storage, Storage::buffer, "options->storage"),
                    .device = or_empty(given.device),
                    .image_width = given.image_width,
                    .use_tuned = given.ignore_tuned == 0,
                    .portable = given.portable != 0};
    if (given.launch_seconds < 0 || std::isnan(given.launch_seconds)) {
        fail(ErrorKind::usage, "`options->launch_seconds` is {}; give a time, or 0 for the default",
             given.launch_seconds);
    }
    if (given.launch_seconds > 0) {
        options.launch_budget = std::chrono::duration<double>(given.launch_seconds);
    }
    if (given.log != nullptr) {
        options.log = [given](std::string_view line) {
            given.log(std::string(line).c_str(), given.user);
        };
    }
    return options;
}

BuildOptions build_options_of(const texeldb_build_options* sized) {
    const texeldb_build_options given = read_sized(sized, "options");
    BuildOptions options{.compiler_options = or_empty(given.compiler_options)};
    if (given.name != nullptr) {
        options.name = given.name;
    }
    for (const std::string& folder :
         texts_of(given.include_folders, given.include_folder_count, "options->include_folders")) {
        options.include_folders.push_back(path_of(folder.c_str(), {}));
    }
    return options;
}

} // namespace

texeldb_status texeldb_choose_device(const char* wanted, cl_device_id* device) {
    return guarded(__func__, [&] {
        cleared(device, "device");
        const DeviceList list = list_devices();
        if (const auto index = choose_device(list, or_empty(wanted)).index) {
            *device = list.devices[*index].id;
        }
    });
}

texeldb_status texeldb_check(const texeldb_pack* pack, const texeldb_options* options,
                             int32_t* passed, texeldb_blob** report) {
    return create(__func__, report, [&] {
        cleared(passed, "passed");
        const texeldb_options given = read_sized(options, "options");
        const CheckReport found =
            check({given.queue, or_empty(given.device),
                   pack != nullptr ? std::optional(object_of(pack, "pack").pack) : std::nullopt});
        *passed = found.passed() ? 1 : 0;
        auto blob = std::make_unique<texeldb_blob>();
        blob->text = to_string(found);
        return blob;
    });
}

texeldb_status texeldb_database_open(const texeldb_pack* pack, const texeldb_options* options,
                                     texeldb_database** database) {
    return create(__func__, database, [&] {
        return std::make_unique<texeldb_database>(
            Database(object_of(pack, "pack").pack, options_of(read_sized(options, "options"))));
    });
}

void texeldb_database_free(texeldb_database* database) { destroy(__func__, database); }

texeldb_status texeldb_database_inspect(const texeldb_database* database,
                                        texeldb_database_info* info) {
    return guarded(__func__, [&] {
        const texeldb_database& self = object_of(database, "database");
        const DeviceInfo& device = self.database.device();
        write_sized(info, {.struct_size = 0,
                           .description = self.texts.keep(self.database.describe()),
                           .device_name = device.name.c_str(),
                           .device_kind = static_cast<texeldb_device_kind>(device.kind),
                           .storage = static_cast<texeldb_storage>(self.database.storage()),
                           .device = device.id,
                           .context = self.database.context(),
                           .queue = self.database.queue()});
    });
}

texeldb_status texeldb_upload(const texeldb_database* database, const texeldb_array* host,
                              texeldb_array* resident) {
    return guarded(__func__, [&] {
        const texeldb_array source = required(host, "host"); // The two may be one.
        cleared(resident, "resident");
        const Database& open = object_of(database, "database").database;
        const DeviceColumn column =
            open.upload(ArrayReader(open.pack()).read<ColumnView>(source, "host"));
        remember_upload(column, array_of(column), open.pack());
        *resident = array_of(column);
    });
}

void texeldb_upload_free(texeldb_array* resident) {
    if (resident != nullptr) {
        forget_upload(*resident);
        *resident = {};
    }
}

texeldb_status texeldb_pinned_allocate(const texeldb_database* database, size_t bytes,
                                       void** memory, texeldb_pinned** pinned) {
    return create(__func__, pinned, [&] {
        cleared(memory, "memory");
        auto block = std::make_unique<texeldb_pinned>(
            object_of(database, "database").database.allocate_pinned(bytes));
        *memory = block->memory.get();
        return block;
    });
}

void texeldb_pinned_free(texeldb_pinned* pinned) { destroy(__func__, pinned); }

texeldb_status texeldb_build(const texeldb_database* database, const char* source,
                             const texeldb_build_options* options, cl_program* program) {
    return guarded(__func__, [&] {
        cleared(program, "program");
        *program = object_of(database, "database")
                       .database.build(text_of(source, "source"), build_options_of(options));
    });
}

texeldb_status texeldb_build_file(const texeldb_database* database, const char* path,
                                  const texeldb_build_options* options, cl_program* program) {
    return guarded(__func__, [&] {
        cleared(program, "program");
        *program = object_of(database, "database")
                       .database.build_file(path_of(path, "path"), build_options_of(options));
    });
}

texeldb_status texeldb_header(const texeldb_database* database, const char** text) {
    return guarded(__func__, [&] {
        cleared(text, "text");
        const texeldb_database& self = object_of(database, "database");
        *text = self.texts.keep(self.database.header());
    });
}

texeldb_status texeldb_bind(const texeldb_database* database, cl_kernel kernel, uint32_t argument) {
    return guarded(__func__, [&] {
        require_pointer(kernel, "kernel");
        object_of(database, "database").database.bind(kernel, argument);
    });
}
