#pragma once

#include "api/prepared.hpp"
#include "api/result_buffers.hpp"
#include "run/statement/strings.hpp"

namespace texeldb::detail {

/// The values that one of a statement's stages runs with.
struct Setting {
    /// Refuses parameters that do not suit the statement.
    Setting(const Prepared& prepared, const sql::StatementPlan& planned,
            std::span<const Value> parameters);

    /// Works out the rest from `strings`, which have grown.
    void settle(const Prepared& prepared, const sql::StatementPlan& planned);

    sql::Strings strings;
    Bindings bindings;
    std::vector<std::uint32_t> ordered; ///< The code for each rank, if the planned orders strings.
    Buffer known;                       ///< If it runs on the device.
};

/// One of a statement's stages, run once on some consecutive rows.
class StatementBatch {
public:
    struct Rows {
        std::uint64_t position = 0;
        std::size_t count = 0;
        Progress progress{};
    };

    StatementBatch(const Prepared& prepared, const sql::StatementPlan& planned,
                   const Setting& setting, Rows rows, bool tallying);

    /// These take an array for each of the plan's inputs.
    std::vector<Column> run(std::vector<ColumnView> arrays);
    std::vector<Column> run(std::span<const DeviceColumn> arrays, cl_command_queue queue,
                            std::span<const cl_event> waits);
    void run_into(DeviceQueryResult& result, std::span<const DeviceColumn> arrays,
                  cl_command_queue queue, std::span<const cl_event> waits);

    [[nodiscard]] const Report& report() const { return outcomes_.total(); }
    [[nodiscard]] const Setting& setting() const { return own_setting_ ? *own_setting_ : setting_; }

private:
    /// An array for each of the plan's outputs, and for each of its masks.
    template <class Array>
    struct Arrays {
        std::vector<Array> outputs;
        std::vector<Array> masks;
    };

    [[nodiscard]] bool is_summary() const { return &planned_ != &prepared_.query.planned; }
    [[nodiscard]] DeviceBatch device_batch() const;
    void encode_strings(std::vector<ColumnView>& arrays);
    void run_on_host_arrays(const HostBatch& batch);
    Event run_on_resident_arrays(DeviceBatch batch, cl_command_queue queue,
                                 std::span<const cl_event> waits);
    void run_compacted(DeviceQueryResult& result, DeviceBatch batch, cl_command_queue queue,
                       std::span<const cl_event> waits);
    ResultBuffers prepare(DeviceQueryResult& result, const DeviceBatch& batch,
                          std::size_t rows) const;
    [[nodiscard]] std::vector<Column> columns_of(const Arrays<SharedBytes>& arrays) const;
    void refuse_any_fault(const std::function<void()>& work) const;

    const Prepared& prepared_;
    const sql::StatementPlan& planned_;
    const Setting& setting_;
    std::optional<Setting> own_setting_; ///< If the input brings strings of its own.
    Rows rows_;
    Request request_;
    Plan& plan_;
    ReportCollector outcomes_;
    std::vector<Column> encoded_;
};

} // namespace texeldb::detail
