// The child is told the pack, the device's name, the storage, and then the type and bits of each
// part of the query. It prints lines of a name and a value.

#include "workloads/first_answer.hpp"

#include "base/fail.hpp"
#include "harness/process.hpp"

#include <atomic>
#include <cstring>
#include <future>
#include <sstream>
#include <thread>

namespace texeldb::bench {
namespace {

constexpr std::size_t words_before_query = 3;

/// With bare OpenCL calls, since nothing of the engine may run before its clock starts.
cl_device_id find_device(const std::string& name) {
    std::array<cl_platform_id, 32> platforms{};
    require(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr), "clGetPlatformIDs");
    for (cl_platform_id platform : platforms) {
        std::array<cl_device_id, 64> devices{};
        if (platform != nullptr) {
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
        }
        for (cl_device_id device : devices) {
            std::array<char, 1024> text{};
            if (device != nullptr &&
                clGetDeviceInfo(device, CL_DEVICE_NAME, text.size(), text.data(), nullptr) ==
                    CL_SUCCESS &&
                std::strstr(text.data(), name.c_str()) != nullptr) {
                return device;
            }
        }
    }
    detail::fail(ErrorKind::device, "there is no OpenCL device named '{}'", name);
}

/// Watches resident memory from a thread, since not every kernel records its peak, and the peak
/// that one does record may be the driver's.
class MemoryWatch {
public:
    MemoryWatch() = default;
    ~MemoryWatch() { stopped_ = true; }
    MemoryWatch(const MemoryWatch&) = delete;
    MemoryWatch& operator=(const MemoryWatch&) = delete;

    /// Stops watching.
    double most_added() {
        stopped_ = true;
        const double peak = peak_resident_bytes();
        return std::max({seen_.get(), resident_bytes(), peak > peak_before_ ? peak : 0}) - before_;
    }

private:
    double before_ = resident_bytes();
    double peak_before_ = peak_resident_bytes();
    std::atomic<bool> stopped_ = false;
    std::future<double> seen_ = std::async(std::launch::async, [this] {
        double most = 0;
        while (!stopped_) {
            most = std::max(most, resident_bytes());
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        return most;
    });
};

} // namespace

std::string first_answer(const std::vector<std::string>& words) {
    if (words.size() <= words_before_query) {
        detail::fail(ErrorKind::usage, "--first-answer is for the workload startup alone to use");
    }
    std::vector<std::uint64_t> bits(words.size());
    Queries query;
    for (std::size_t i = words_before_query; i + 1 < words.size(); i += 2) {
        bits[i] = std::stoull(words[i + 1]);
        query.columns.emplace_back(parse_type(words[i]), &bits[i], 1);
    }

    const Stopwatch driver;
    cl_device_id device = find_device(words[1]);
    const cl::Context context = make_context(cl::Device(device, true));
    const cl::CommandQueue queue = make_queue(context);
    const double driver_seconds = driver.seconds();

    MemoryWatch memory;
    const Stopwatch stopwatch;
    const Pack pack = Pack::open(words[0]);
    const double read = stopwatch.seconds();
    const Database database(pack, {.queue = queue.get(), .storage = parse_storage(words[2])});
    const double opened = stopwatch.seconds();
    const Table& table = pack.tables().front();
    const Result result =
        database.table(table.name()).lookup(query, {.columns = {table.columns().back().name()}});
    const double answered = stopwatch.seconds();

    std::string text =
        fmt::format("driver_seconds {}\npack_seconds {}\ndatabase_seconds {}\nlookup_seconds {}\n"
                    "first_answer_seconds {}\nadded_bytes {}\nstorage {}\n",
                    driver_seconds, read, opened - read, answered - opened, answered,
                    memory.most_added(), to_string(database.storage()));
    for (const Column& column : {result.columns[0], result.missing}) {
        for (const std::byte byte : column.bytes()) {
            text += fmt::format("answer {}\n", std::to_integer<int>(byte));
        }
    }
    return text;
}

FirstAnswer ask_new_process(const std::filesystem::path& pack, const HostProblem& problem,
                            const DeviceInfo& device, Storage storage) {
    std::vector<std::string> command{this_program, "--first-answer", pack.string(), device.name,
                                     to_string(storage)};
    for (const Column& column : problem.queries) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, column.bytes().data(), column.type().bytes());
        command.insert(command.end(), {to_string(column.type()), std::to_string(bits)});
    }
    FirstAnswer first;
    std::istringstream lines(output_of(std::move(command)));
    for (std::string name, value; lines >> name >> value;) {
        if (name == "answer") {
            first.answer.push_back(static_cast<std::byte>(std::stoi(value)));
        } else if (name == "storage") {
            first.storage = value;
        } else {
            first.figures[name] = std::stod(value);
        }
    }
    return first;
}

} // namespace texeldb::bench
