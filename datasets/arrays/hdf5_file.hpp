#pragma once

#include "arrays/hdf5_id.hpp"

#include <texeldb/hdf5_lock.hpp>

#include <map>

namespace texeldb::datasets::hdf5 {

/// An HDF5 file, open for reading, that knows which of its parts need another file or a plugin.
/// Paths have no slash in front.
class File {
public:
    /// Refuses a file that another program is writing.
    explicit File(const fs::path& path);

    [[nodiscard]] hid_t id() const { return id_; }
    /// Those that are safe to read, in order of creation where that is kept.
    [[nodiscard]] const Names& datasets() const { return datasets_; }
    [[nodiscard]] const Names& groups() const { return groups_; }
    /// What must not be opened, and why: external links, external and virtual data, and data
    /// behind filters that are not built in.
    [[nodiscard]] const std::map<std::string, std::string>& refusals() const { return refusals_; }
    /// Each with the path that it holds.
    [[nodiscard]] const std::map<std::string, std::string>& soft_links() const {
        return soft_links_;
    }

    /// The same place by a path with no soft link in it. Empty if the links go round in a circle.
    [[nodiscard]] std::string follow(std::string path) const;
    [[nodiscard]] Id open(const std::string& path) const;

    /// Refuses a large dataset of which next to nothing is stored, before memory is spent on it.
    void require_written(const std::string& dataset) const;

private:
    void add_object(const std::string& path);

    Hdf5Lock lock_;
    Id id_;
    Names datasets_;
    Names groups_;
    std::map<std::string, std::string> refusals_;
    std::map<std::string, std::string> soft_links_;
};

} // namespace texeldb::datasets::hdf5
