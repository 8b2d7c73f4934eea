#include "arrays/hdf5_types.hpp"
#include "common/names.hpp"
#include "results/spool.hpp"

#include <texeldb/hdf5_lock.hpp>

namespace texeldb::datasets {
namespace {

using namespace hdf5;

constexpr std::size_t chunk_bytes = std::size_t{4} << 20;

Id text_type(std::size_t bytes) {
    Id type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, std::max<std::size_t>(bytes, 1)));
    check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

void set_attribute(hid_t object, const char* name, const std::string& text) {
    const Id type = text_type(text.size());
    const Id attribute(
        H5Acreate2(object, name, type, Id(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, text.c_str()));
}

const char* ticks_of(Type time) {
    if (time == Type::date) {
        return "days";
    }
    return time == Type::timestamp ? "microseconds" : "nanoseconds";
}

Id space_for(std::size_t rows, ColumnType type) {
    const std::array<hsize_t, 2> extents{rows, type.length};
    return Id(H5Screate_simple(type.is_vector() ? 2 : 1, extents.data(), nullptr));
}

/// One column's dataset, filled from the top.
class Dataset {
public:
    Dataset(hid_t file, const std::string& name, const Stored& column, std::size_t rows)
        : column_(column.type),
          type_(column.type == Type::string ? text_type(column.longest_bytes)
                                            : memory_type(column.type.element)),
          space_(space_for(rows, column.type)), dataset_(create(file, name)) {
        if (is_time(column.type.element)) {
            set_attribute(dataset_, "units",
                          fmt::format("{} since 1970-01-01", ticks_of(column.type.element)));
            set_attribute(dataset_, "calendar", "proleptic_gregorian");
            set_attribute(dataset_, "texeldb_type", to_string(column.type));
        }
    }

    void append(const ColumnView& values) {
        if (column_ != Type::string) {
            append_rows(values.data(), values.size());
            return;
        }
        const std::size_t width = H5Tget_size(type_);
        std::string padded;
        for (std::size_t row = 0; row < values.size(); ++row) {
            padded.append(values.text(row)).append(width - values.text(row).size(), '\0');
            if (padded.size() >= chunk_bytes || row + 1 == values.size()) {
                append_rows(padded.data(), padded.size() / width);
                padded.clear();
            }
        }
    }

    void close() { dataset_.close(); }

private:
    [[nodiscard]] Id create(hid_t file, const std::string& name) const {
        const Id link(H5Pcreate(H5P_LINK_CREATE));
        check(H5Pset_char_encoding(link, H5T_CSET_UTF8));
        const Id properties(H5Pcreate(H5P_DATASET_CREATE));
        check(H5Pset_obj_track_times(properties, false));
        return Id(H5Dcreate2(file, name.c_str(), type_, space_, link, properties, H5P_DEFAULT));
    }

    void append_rows(const void* values, std::size_t rows) {
        if (rows == 0) {
            return;
        }
        const std::array<hsize_t, 2> start{written_, 0};
        const std::array<hsize_t, 2> count{rows, column_.length};
        check(H5Sselect_hyperslab(space_, H5S_SELECT_SET, start.data(), nullptr, count.data(),
                                  nullptr));
        check(H5Dwrite(dataset_, type_, space_for(rows, column_), space_, H5P_DEFAULT, values));
        written_ += rows;
    }

    ColumnType column_;
    Id type_;
    Id space_;
    Id dataset_;
    std::size_t written_ = 0;
};

class Hdf5Sink final : public Sink {
public:
    Hdf5Sink(const fs::path& file, const Names& names)
        : target_(file), replacement_(file), spool_(file, link_names(names)) {}

    void write(std::span<const ColumnView> columns) override { spool_.add(columns); }

    Notes finish() override {
        try {
            std::ranges::copy(write_file(), std::back_inserter(notes_));
        } catch (const Error& error) {
            fail(ErrorKind::file, "cannot write {}: {}", target_.string(), error.what());
        }
        replacement_.commit();
        return notes_;
    }

private:
    /// A slash would name a group.
    Names link_names(const Names& names) {
        Names links;
        for (const std::string& name : names) {
            links.push_back(name == "." ? "_" : detail::replace_all(name, "/", "_"));
        }
        links = distinct_names(std::move(links));
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (links[i] != names[i]) {
                notes_.push_back(fmt::format("column '{}' is dataset '{}'", names[i], links[i]));
            }
        }
        return links;
    }

    Notes write_file() {
        const Hdf5Lock lock;
        const Id properties(H5Pcreate(H5P_FILE_CREATE));
        check(
            H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
        check(H5Pset_obj_track_times(properties, false));
        Id file(
            H5Fcreate(reinterpret_cast<const char*>(replacement_.temporary().u8string().c_str()),
                      H5F_ACC_TRUNC, properties, locking_access()));
        std::vector<Dataset> datasets;
        for (const Stored& column : spool_.layout()) {
            datasets.emplace_back(file, column.name, column, spool_.rows());
        }
        Notes notes = spool_.replay([&](const std::vector<Column>& block) {
            for (std::size_t i = 0; i < block.size(); ++i) {
                datasets[i].append(block[i]);
            }
        });
        std::ranges::for_each(datasets, &Dataset::close);
        file.close();
        return notes;
    }

    fs::path target_;
    Notes notes_;
    detail::os::Replacement replacement_;
    Spool spool_;
};

} // namespace

std::unique_ptr<Sink> hdf5_sink(const fs::path& file, const Names& names) {
    return std::make_unique<Hdf5Sink>(file, names);
}

} // namespace texeldb::datasets
