#pragma once

#include "common/contents.hpp"

#include <texeldb/variables.hpp>

namespace texeldb::datasets::cf {

/// The numbers of an attribute, each in a column of its own, even if they were written as text.
std::vector<Column> numbers_of(const Attributes& attributes, std::string_view name);

/// How stored numbers become the values that they stand for.
class Packing {
public:
    /// Refuses attributes that can be read two ways.
    explicit Packing(const Attributes& attributes);

    [[nodiscard]] bool changes_values() const { return scale_ != 1 || offset_ != 0 || zero_ != 0; }
    /// What would be stored for a value, before any rounding.
    [[nodiscard]] double pack(double value) const { return (value - offset_) / scale_ + zero_; }
    [[nodiscard]] Column unpack(const Column& stored, Precision least) const;
    [[nodiscard]] StoredScale as_scale(Precision width) const { return {width, scale_, offset_}; }

private:
    void follow_hdf4(const Attributes& attributes);
    [[nodiscard]] bool given_in(bool (*is_kind)(Type)) const;
    [[nodiscard]] bool fits_float32(Type stored) const;
    [[nodiscard]] Column unpack_integers(const Column& stored) const;
    template <class Real>
    [[nodiscard]] Column unpack_to(const Column& stored) const;

    std::optional<Column> given_scale_;
    std::optional<Column> given_offset_;
    double scale_ = 1;
    double offset_ = 0; ///< Added after scaling.
    double zero_ = 0;   ///< Subtracted before scaling.
};

} // namespace texeldb::datasets::cf
