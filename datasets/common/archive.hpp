#pragma once

#include "common/base.hpp"

struct zip;

namespace texeldb::datasets {

/// A zip file, open for reading. Errors leave it to the caller to name the file and the member.
class Archive {
public:
    explicit Archive(const fs::path& file);

    [[nodiscard]] Names members() const;
    /// In any letter case.
    [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
    /// Unzipped, as the archive claims it.
    [[nodiscard]] std::uint64_t size(std::size_t member) const;
    /// Its checksum is compared when it is read to the end. The archive must outlive the result.
    [[nodiscard]] ReadBytes open(std::size_t member) const;

private:
    std::unique_ptr<zip, void (*)(zip*)> zip_;
};

} // namespace texeldb::datasets
