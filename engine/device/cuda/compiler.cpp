#include "device/cuda/compiler.hpp"

#include "base/fail.hpp"
#include "base/lists.hpp"
#include "base/os.hpp"
#include "base/text.hpp"

namespace texeldb::detail::cuda {
namespace {

constexpr int oldest_nvrtc = 12;

std::string nvrtc_file(int major) {
#ifdef _WIN32
    return fmt::format("nvrtc64_{}0_0.dll", major);
#else
    return fmt::format("libnvrtc.so.{}", major);
#endif
}

/// The first is empty, for wherever the system looks.
std::vector<std::filesystem::path> nvrtc_folders() {
    std::vector<std::filesystem::path> folders(1);
    for (const std::string& toolkit : {os::environment("CUDA_HOME"), os::environment("CUDA_PATH"),
                                       std::string("/usr/local/cuda")}) {
        for (const char* inside : {"lib64", "bin"}) {
            if (!toolkit.empty()) {
                folders.push_back(os::path_from(toolkit) / inside);
            }
        }
    }
    return folders;
}

/// One that the process has loaded comes first, so that an array library's own is shared.
os::SharedLibrary find_nvrtc(int driver_major) {
    if (const std::string named = os::environment("TEXELDB_NVRTC"); !named.empty()) {
        if (const auto library = os::SharedLibrary::load(os::path_from(named))) {
            return *library;
        }
        fail(ErrorKind::device, "NVRTC cannot be loaded from {}, which TEXELDB_NVRTC names", named);
    }
    for (int major = driver_major; major >= oldest_nvrtc; --major) {
        if (const auto library = os::SharedLibrary::loaded(nvrtc_file(major))) {
            return *library;
        }
    }
    for (int major = driver_major; major >= oldest_nvrtc; --major) {
        for (const std::filesystem::path& folder : nvrtc_folders()) {
            if (const auto library = os::SharedLibrary::load(folder / nvrtc_file(major))) {
                return *library;
            }
        }
    }
    fail(ErrorKind::device,
         "NVRTC, CUDA's compiler, was not found as {}; install it with `pip install texeldb[cuda]` "
         "or with the CUDA toolkit, or set TEXELDB_NVRTC to its file",
         nvrtc_file(driver_major));
}

} // namespace

Compiler::Compiler(int driver_version, int capability)
    : library_(find_nvrtc(driver_version / 1000)) {
    const Entry<int*, int*> version = find("nvrtcVersion");
    version(&major_, &minor_);
    if (major_ > driver_version / 1000) {
        fail(ErrorKind::device,
             "NVRTC {0}.{1} is too new for a driver of CUDA {2}; install NVRTC {2}, or a newer "
             "driver",
             major_, minor_, driver_version / 1000);
    }
    // The dialect says where to fuse, and its sums must round as they do under OpenCL.
    options_ = {fmt::format("--gpu-architecture=sm_{}", architecture_for(capability)),
                "--std=c++17", "--fmad=false", "--disable-warnings"};
}

Symbol Compiler::find(const char* name) const {
    void* const address = library_.find(name);
    if (address == nullptr) {
        fail(ErrorKind::device, "the library that should be NVRTC has no {}", name);
    }
    return {address};
}

/// A card runs the code of any earlier one of its own generation.
int Compiler::architecture_for(int capability) const {
    const Entry<int*> count_known = find("nvrtcGetNumSupportedArchs");
    const Entry<int*> list_known = find("nvrtcGetSupportedArchs");
    int count = 0;
    count_known(&count);
    std::vector<int> known(static_cast<std::size_t>(count));
    list_known(known.data());
    std::erase_if(known,
                  [&](int each) { return each > capability || each / 10 != capability / 10; });
    if (known.empty()) {
        fail(ErrorKind::device,
             "NVRTC {}.{} cannot compile for a card of compute capability {}.{}; set TEXELDB_NVRTC "
             "to "
             "another version's file",
             major_, minor_, capability / 10, capability % 10);
    }
    return std::ranges::max(known);
}

std::string Compiler::identity() const {
    return fmt::format("NVRTC {}.{} {}", major_, minor_, join(options_, " "));
}

std::string Compiler::part_of(Program program, const std::string& part) const {
    const Entry<Program, std::size_t*> size_of_part = find(("nvrtcGet" + part + "Size").c_str());
    const Entry<Program, char*> get_part = find(("nvrtcGet" + part).c_str());
    std::size_t size = 0;
    size_of_part(program, &size);
    std::string bytes(size, '\0');
    get_part(program, bytes.data());
    return bytes;
}

std::string Compiler::compile(const std::string& source) const {
    using Texts = const char* const*;
    const Entry<Program*, const char*, const char*, int, Texts, Texts> create =
        find("nvrtcCreateProgram");
    const Entry<Program, int, Texts> run = find("nvrtcCompileProgram");
    const Entry<Program*> destroy = find("nvrtcDestroyProgram");

    Program program = nullptr;
    if (create(&program, source.c_str(), "texeldb.cu", 0, nullptr, nullptr) != success) {
        fail(ErrorKind::build, "NVRTC could not read the kernel");
    }
    const std::unique_ptr<Program, Entry<Program*>> owner(&program, destroy);
    const std::vector<const char*> options =
        transformed(options_, [](const std::string& each) { return each.c_str(); });
    if (run(program, static_cast<int>(options.size()), options.data()) != success) {
        std::string log = part_of(program, "ProgramLog");
        std::erase(log, '\0');
        fail(ErrorKind::build, "the kernel did not build with {}:\n{}", identity(), log);
    }
    return part_of(program, "CUBIN");
}

} // namespace texeldb::detail::cuda
