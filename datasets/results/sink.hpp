#pragma once

#include "base/os.hpp"
#include "common/base.hpp"

#include <fstream>

namespace texeldb::datasets {

/// Where bytes go: standard output ("-"), a device or pipe, or a file that `commit` replaces.
class Destination {
public:
    explicit Destination(const fs::path& target);

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail_to_write() const;

    fs::path target_;
    std::optional<detail::os::Replacement> replacement_;
    std::ofstream file_;
};

/// Results on their way into a file of one format.
class Sink {
public:
    Sink() = default;
    virtual ~Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;

    virtual void write(std::span<const ColumnView> columns) = 0;
    virtual Notes finish() = 0;
};

std::unique_ptr<Sink> text_sink(const fs::path& file, const Names& names, char separator,
                                const WriteOptions& options);
std::unique_ptr<Sink> npy_sink(const fs::path& file, const Names& names);
std::unique_ptr<Sink> hdf5_sink(const fs::path& file, const Names& names);

} // namespace texeldb::datasets
