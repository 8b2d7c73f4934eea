#include "common/archive.hpp"

#include <zip.h>

namespace texeldb::datasets {

Archive::Archive(const fs::path& file) : zip_(nullptr, zip_discard) {
    int code = 0;
    zip_.reset(zip_open(reinterpret_cast<const char*>(file.u8string().c_str()), ZIP_RDONLY, &code));
    if (!zip_) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        const std::string cause = zip_error_strerror(&error);
        zip_error_fini(&error);
        fail(ErrorKind::data, "the archive is damaged or cut short ({})", cause);
    }
}

Names Archive::members() const {
    Names names(zip_get_num_entries(zip_.get(), 0));
    for (std::size_t i = 0; i < names.size(); ++i) {
        const char* name = zip_get_name(zip_.get(), i, 0);
        names[i] = name != nullptr ? name : "";
    }
    return names;
}

std::optional<std::size_t> Archive::find(const std::string& name) const {
    zip_int64_t member = zip_name_locate(zip_.get(), name.c_str(), 0);
    if (member < 0) { // Only an exact name is found without a search.
        member = zip_name_locate(zip_.get(), name.c_str(), ZIP_FL_NOCASE);
    }
    return member < 0 ? std::nullopt : std::optional<std::size_t>(member);
}

std::uint64_t Archive::size(std::size_t member) const {
    zip_stat_t facts;
    return zip_stat_index(zip_.get(), member, 0, &facts) == 0 ? facts.size : 0;
}

ReadBytes Archive::open(std::size_t member) const {
    zip_file_t* opened = zip_fopen_index(zip_.get(), member, 0);
    if (opened == nullptr) {
        fail(ErrorKind::data, "cannot open it: {}", zip_strerror(zip_.get()));
    }
    return [file = std::shared_ptr<zip_file_t>(opened, zip_fclose)](char* out, std::size_t size) {
        std::size_t done = 0;
        for (zip_int64_t count = 1; count != 0 && done < size; done += count) {
            count = zip_fread(file.get(), out + done, std::min<std::size_t>(size - done, 1 << 30));
            if (count < 0) {
                fail(ErrorKind::data, "it is damaged ({})", zip_file_strerror(file.get()));
            }
        }
        return done;
    };
}

} // namespace texeldb::datasets
