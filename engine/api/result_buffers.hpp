#pragma once

#include "api/engine.hpp"

namespace texeldb::detail {

/// Gives the columns of a resident result their buffers. A buffer of the caller's is written or
/// refused. One that an earlier call made is used again if it will do, and otherwise replaced.
class ResultBuffers {
public:
    /// `batch` lists the arrays that the call reads. After an error, the result is as it was.
    ResultBuffers(const Engine& engine, const DeviceBatch& batch, const Plan& plan,
                  bool last_is_rows, DeviceResult& result);
    ResultBuffers(const Engine& engine, const DeviceBatch& batch, std::span<const Output> outputs,
                  std::size_t mask_count, std::size_t rows, DeviceQueryResult& result);

    /// Where to write each output and each mask. A mask that no column has is null.
    [[nodiscard]] std::vector<cl_mem> outputs() const;
    [[nodiscard]] std::vector<cl_mem> masks() const;

    /// Once those are `written`, fills the masks that the caller gave to columns that share one or
    /// have none, and gives the result and its columns their event.
    void finish(DeviceResult& result, cl_command_queue queue, Event written) const;
    void finish(DeviceQueryResult& result, cl_command_queue queue, Event written) const;

private:
    /// Something that the call gives, and the buffers that are to hold it.
    struct Array {
        std::size_t bytes = 0;
        std::vector<Buffer> buffers{};
        bool is_callers = false;
    };

    enum Part : std::uint8_t { values, nulls };

    /// One of the two buffers of a column.
    struct Place {
        DeviceColumn* column;
        Part part;
        Array* array;           ///< Null if the call has nothing to put there.
        std::string_view field; ///< Of the result, for errors; empty for `columns[index]`.
        std::size_t index = 0;

        [[nodiscard]] Buffer& buffer() const;
        [[nodiscard]] bool holds_callers() const;
        [[nodiscard]] std::string label() const;
    };

    ResultBuffers(const Engine& engine, const DeviceBatch& batch, std::span<const Output> outputs,
                  std::size_t mask_count, std::size_t rows);

    void add_column(DeviceColumn& column, std::size_t output, std::string_view field = {},
                    std::size_t index = 0);
    void add_columns(std::vector<DeviceColumn>& columns, std::size_t count);
    void choose();
    void claim(const Place& place);
    void supply(const Place& place);
    [[nodiscard]] Event fill_other_masks(cl_command_queue queue, Event written) const;
    void describe(DeviceColumn& column, std::size_t output) const;
    [[nodiscard]] std::string purpose_of(const Array& array) const;

    const Engine& engine_;
    const Device& device_;
    std::span<const Output> outputs_; ///< Only while it is being made.
    std::size_t rows_;
    std::vector<Array> values_;
    std::vector<Array> masks_;
    Array zeros_;               ///< The mask of a column that is never null.
    std::vector<Place> places_; ///< Only while it is being made.
    std::vector<cl_mem> in_use_;
};

} // namespace texeldb::detail
