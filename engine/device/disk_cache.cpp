#include "device/disk_cache.hpp"

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/os.hpp"

#include <algorithm>

namespace texeldb::detail::disk_cache {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries = 2000;

struct Entry {
    fs::path path; ///< Empty where there is no cache folder.
    std::uint64_t salt;

    Entry(const DeviceInfo& device, std::string_view topic, std::string_view key) {
        const std::string whole =
            fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}", TEXELDB_VERSION, device.platform, device.name,
                        device.version, device.driver, device.compute_units, key);
        const fs::path folder = os::cache_folder();
        path = folder.empty() ? folder : folder / topic / fmt::format("{:016x}", hash_text(whole));
        salt = hash_text(whole, 1);
    }

    /// A driver may crash on a truncated binary, so nothing is handed on unchecked.
    [[nodiscard]] std::string seal(std::string_view content) const {
        return fmt::format("{:016x}\n", hash_text(content, salt));
    }
};

/// Or the temporary file of one.
bool is_entry(const fs::path& file) {
    constexpr std::size_t digits = 16;
    const std::string name = os::utf8_of(file.filename());
    const std::string stem = name.starts_with('.') ? name.substr(1, digits) : name;
    return stem.size() == digits && stem.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// Closes a folder of the cache to other users, with all in it. `TEXELDB_CACHE` may name one that
/// serves other ends too, such as /tmp; that is left as it is, and its entries are private anyway.
void close_to_others(const fs::path& folder) {
    const fs::perms mode = fs::status(folder).permissions();
    if ((mode & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none ||
        (mode & fs::perms::sticky_bit) != fs::perms::none) {
        return;
    }
    std::vector<fs::path> ours{folder};
    std::error_code error;
    for (fs::recursive_directory_iterator file(folder, error), end; !error && file != end;
         file.increment(error)) {
        const bool is_topic = file.depth() == 0 && file->is_directory(error);
        if (file->is_symlink(error) || !(is_topic || is_entry(*file))) {
            return;
        }
        ours.push_back(*file);
    }
    if (!error) {
        std::ranges::for_each(ours, os::make_private);
    }
}

void close_folders_of(const Entry& entry) {
    close_to_others(entry.path.parent_path().parent_path());
    close_to_others(entry.path.parent_path());
}

/// Keeps the folder from growing for ever: when it is full, the older half goes.
void trim(const fs::path& folder) {
    std::vector<std::pair<fs::file_time_type, fs::path>> files;
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
        if (is_entry(file)) {
            files.emplace_back(file.last_write_time(), file.path());
        }
    }
    if (files.size() > most_entries) {
        std::ranges::sort(files);
        for (const auto& [written, path] : std::span(files).first(files.size() / 2)) {
            fs::remove(path);
        }
    }
}

} // namespace

std::optional<std::string> load(const DeviceInfo& device, std::string_view topic,
                                std::string_view key) {
    const Entry entry(device, topic, key);
    try {
        // Another user's entry could hold any program.
        if (!os::make_private(entry.path)) {
            return std::nullopt;
        }
        close_folders_of(entry);
        const std::string file = os::read_text_file(entry.path);
        std::string content = file.substr(std::min(file.size(), entry.seal("").size()));
        return file.starts_with(entry.seal(content)) ? std::optional(std::move(content))
                                                     : std::nullopt;
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

void store(const DeviceInfo& device, std::string_view topic, std::string_view key,
           std::string_view content) {
    const Entry entry(device, topic, key);
    try {
        fs::create_directories(entry.path.parent_path());
        close_folders_of(entry);
        const std::string file = entry.seal(content).append(content);
        os::replace_file(entry.path, std::as_bytes(std::span(file)), os::Access::owner_only);
        trim(entry.path.parent_path());
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): the next run will miss.
    }
}

} // namespace texeldb::detail::disk_cache
