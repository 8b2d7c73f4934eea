#include "harness/batch.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>

namespace texeldb::bench {
namespace {

constexpr std::size_t most_host_bytes = std::size_t{128} << 20;

struct Output {
    Buffer values;
    std::size_t width;
};

/// A contender whose answers lie on the device.
class OnDevice : public Contender {
public:
    OnDevice(const Session& session, const Batch& batch) : session_(session), batch_(batch) {}

    std::uint64_t run() final {
        enqueue();
        return batch_.answers * batch_.lookups_per_answer;
    }
    void wait() final { session_.finish(); }

    std::uint64_t verify() final {
        for (const Output& output : outputs()) {
            session_.fill(output.values, poison);
        }
        if (missing()) {
            session_.fill(missing(), poison);
        }
        enqueue();
        wait();

        const std::size_t piece =
            std::bit_floor(Session::staging_bytes / (batch_.reference.answer_bytes + 1));
        std::uint64_t checksum = 0;
        for (std::size_t first = 0; first < batch_.answers; first += piece) {
            const std::size_t count = std::min(piece, batch_.answers - first);
            checksum += check(download(first, count), batch_.reference);
        }
        return checksum;
    }

protected:
    [[nodiscard]] const Session& session() const { return session_; }

private:
    virtual void enqueue() = 0;
    [[nodiscard]] virtual std::vector<Output> outputs() const = 0;
    [[nodiscard]] virtual Buffer missing() const { return {}; }

    [[nodiscard]] Answers download(std::size_t first, std::size_t count) const {
        std::span<std::byte> room = session_.staging();
        const auto read = [&](const Buffer& buffer, std::size_t width) {
            if (count * width > room.size()) {
                throw std::runtime_error("wrong answer: it has more bytes than it should");
            }
            const std::span<std::byte> into = room.first(count * width);
            room = room.subspan(into.size());
            session_.read(buffer, first * width, into);
            return into.data();
        };
        Answers answers{.first_query = first, .count = count};
        for (const Output& output : outputs()) {
            answers.parts.push_back({read(output.values, output.width), output.width});
        }
        if (missing()) {
            answers.missing = read(missing(), 1);
        }
        return answers;
    }

    const Session& session_;
    const Batch& batch_;
};

struct TableCall {
    OpenTable table;
    LookupOptions options;
    std::size_t bag_length = 1;

    template <class Array>
    void into(auto& result, const BasicQueries<Array>& queries) const {
        if (bag_length == 1) {
            table.lookup_into(result, queries, options);
        } else {
            table.reduce_into(result, BasicBags<Array>{.ids = queries, .length = bag_length});
        }
    }
};

std::uint64_t check_result(Result found, const Batch& batch) {
    if (found.rows) {
        found.columns.push_back(*found.rows);
    }
    Answers answers{.count = batch.answers, .missing = found.missing.bytes().data()};
    for (const Column& column : found.columns) {
        answers.parts.push_back({column.bytes().data(), column.type().bytes()});
    }
    return check(answers, batch.reference);
}

/// The host engine, which writes over its first answers as the OpenMP loop does.
class CallOnHost final : public Contender {
public:
    CallOnHost(const Batch& batch, TableCall call, std::vector<Column> queries)
        : batch_(batch), call_(std::move(call)), arrays_(std::move(queries)), queries_(arrays_) {
        const std::vector<Parameter> parameters = call_.table.table().parameters();
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            if (parameters[i].type == Type::string) { // The pack's codes.
                queries_.columns[i] = {Type::string, arrays_[i].bytes().data(), arrays_[i].size()};
            }
        }
        result_ = call_.bag_length == 1
                      ? call_.table.lookup(queries_, call_.options)
                      : call_.table.reduce(Bags{.ids = queries_, .length = call_.bag_length});
        for (const Column& column : result_.columns) {
            view_.columns.emplace_back(column.type(), spoilt<std::byte>(column).data(),
                                       column.size());
        }
        view_.missing = spoilt<std::uint8_t>(result_.missing);
        view_.rows = result_.rows ? spoilt<std::uint32_t>(*result_.rows) : view_.rows;
    }

    std::uint64_t run() override {
        call_.into(view_, queries_);
        return batch_.answers * batch_.lookups_per_answer;
    }
    void wait() override {}
    std::uint64_t verify() override { return check_result(result_, batch_); }

private:
    template <class T>
    static std::span<T> spoilt(const Column& column) {
        void* const memory = const_cast<std::byte*>(column.bytes().data());
        std::memset(memory, poison, column.bytes().size());
        return {static_cast<T*>(memory), column.bytes().size() / sizeof(T)};
    }

    const Batch& batch_;
    TableCall call_;
    std::vector<Column> arrays_;
    Queries queries_;
    Result result_;
    ResultView view_;
};

using EngineStep = std::function<void(DeviceResult&)>;

class EngineCall final : public OnDevice {
public:
    EngineCall(const Session& session, const Batch& batch, EngineStep step, DeviceResult& result)
        : OnDevice(session, batch), step_(std::move(step)), result_(result) {}

private:
    void enqueue() override { step_(result_); }

    [[nodiscard]] std::vector<Output> outputs() const override {
        std::vector<Output> all;
        all.reserve(result_.columns.size() + 1);
        for (const DeviceColumn& column : result_.columns) {
            all.push_back({column.values, column.type.bytes()});
        }
        if (result_.rows) {
            all.push_back({result_.rows->values, result_.rows->type.bytes()});
        }
        return all;
    }

    [[nodiscard]] Buffer missing() const override { return result_.missing.values; }

    EngineStep step_;
    DeviceResult& result_;
};

/// The same on a device of the database's own, which the session cannot reach.
class CallElsewhere final : public Contender {
public:
    CallElsewhere(Database database, const Batch& batch, EngineStep step)
        : database_(std::move(database)), batch_(batch), step_(std::move(step)) {}

    std::uint64_t run() override {
        step_(result_);
        return batch_.answers * batch_.lookups_per_answer;
    }
    /// A download waits awake, as `clFinish` does for the other contenders.
    void wait() override { (void)database_.download(one_byte_); }

    std::uint64_t verify() override { return check_result(database_.download(result_), batch_); }

private:
    Database database_;
    const Batch& batch_;
    EngineStep step_;
    DeviceResult result_;
    DeviceColumn one_byte_ = database_.upload(std::vector<std::uint8_t>(1));
};

class PlainKernel final : public OnDevice {
public:
    PlainKernel(const Session& session, const Batch& batch, const Handwritten& code, Record& record,
                std::optional<Database> database = {})
        : OnDevice(session, batch),
          group_(std::bit_floor(std::min<std::size_t>(256, session.device().max_work_group_size))),
          items_(batch.answers * code.items_per_answer), database_(std::move(database)),
          kernel_(database_
                      ? cl::Program(database_->build(code.source))
                      : session.build(fmt::format("#define GROUP {}\n{}", group_, code.source)),
                  code.kernel),
          output_{session.allocate(batch.answers * batch.reference.answer_bytes),
                  batch.reference.answer_bytes} {
        kernel_.set(0, output_.values);
        kernel_.set(1, static_cast<std::uint32_t>(batch.answers));
        unsigned index = 2;
        for (const Handwritten::Argument& argument : code.arguments) {
            std::visit([&](const auto& value) { set(index++, value); }, argument);
        }
        if (database_) {
            database_->bind(kernel_.get(), index);
        } else {
            record.table_bytes = table_bytes_;
            record.layout = code.layout;
        }
    }

private:
    template <class Value>
    void set(unsigned index, const Value& value) {
        kernel_.set(index, value);
    }
    void set(unsigned index, std::span<const std::byte> table) {
        kernel_.set(index, tables_.emplace_back(session().upload(table)));
        table_bytes_ += table.size();
    }

    void enqueue() override { session().launch(kernel_, group_, items_); }
    [[nodiscard]] std::vector<Output> outputs() const override { return {output_}; }

    std::size_t group_;
    std::size_t items_;
    std::optional<Database> database_;
    Kernel kernel_;
    Output output_;
    std::vector<Buffer> tables_;
    std::size_t table_bytes_ = 0;
};

class HostLoop final : public Contender {
public:
    using Loop = std::function<void(std::size_t, std::byte*)>;

    HostLoop(const Batch& batch, std::size_t count, Loop loop)
        : batch_(batch), count_(count), loop_(std::move(loop)),
          out_(count * batch.reference.answer_bytes) {}

    std::uint64_t run() override {
        loop_(count_, out_.data());
        return count_ * batch_.lookups_per_answer;
    }
    void wait() override {}
    std::uint64_t verify() override {
        std::memset(out_.data(), poison, out_.size());
        run();
        return check({.count = count_, .parts = {{out_.data(), batch_.reference.answer_bytes}}},
                     batch_.reference);
    }

private:
    const Batch& batch_;
    std::size_t count_;
    Loop loop_;
    Array<std::byte> out_;
};

Record common_record(const Setup& setup, const Batch& batch) {
    Record record = setup.blank_record();
    record.rows = batch.pack.tables().front().rows();
    record.lookups = batch.answers * batch.lookups_per_answer;
    record.tolerance = batch.reference.tolerance;
    return record;
}

} // namespace

BatchRace::BatchRace(const Setup& setup, Batch batch)
    : setup_(setup), batch_(std::move(batch)), race_(setup, common_record(setup, batch_)) {}

void BatchRace::texeldb(const DeviceQueries& queries, const LookupOptions& options) {
    const std::string& name = batch_.pack.tables().front().name();
    const auto make = [&](const Database& database, Record&) -> std::unique_ptr<Contender> {
        const TableCall call{database.table(name), options, batch_.lookups_per_answer};
        if (database.device().kind == DeviceKind::host) {
            return std::make_unique<CallOnHost>(batch_, call, setup_.fetched(queries));
        }
        const EngineStep step = [call,
                                 own = setup_.brought_to(database, queries)](DeviceResult& result) {
            call.into(result, own);
            if (!result.note.empty()) {
                throw std::runtime_error("it did not run as described: " + result.note);
            }
        };
        if (database.queue() != setup_.session.queue()) {
            return std::make_unique<CallElsewhere>(database, batch_, step);
        }
        return std::make_unique<EngineCall>(setup_.session, batch_, step, result_);
    };
    race_.enter_texeldb(batch_.pack, name, make);
}

void BatchRace::own_kernel(const Handwritten& kernel) {
    race_.enter_texeldb(batch_.pack, batch_.pack.tables().front().name(),
                        [&](const Database& database, Record& record) {
                            return std::make_unique<PlainKernel>(setup_.session, batch_, kernel,
                                                                 record, database);
                        });
}

void BatchRace::handwritten(const Handwritten& kernel) {
    race_.enter_handwritten(Storage::buffer, [&](Record& record) {
        return std::make_unique<PlainKernel>(setup_.session, batch_, kernel, record);
    });
}

void BatchRace::enter_loop(const HostLoop::Loop& loop) {
    const std::size_t count =
        setup_.on_cpu() ? batch_.answers
                        : std::min({batch_.answers, most_host_lookups / batch_.lookups_per_answer,
                                    most_host_bytes / batch_.reference.answer_bytes});
    race_.enter_openmp([&](Record& record) {
        record.lookups = count * batch_.lookups_per_answer;
        return std::make_unique<HostLoop>(batch_, count, loop);
    });
}

} // namespace texeldb::bench
