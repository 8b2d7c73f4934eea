#include "languages/runners.hpp"

#include <CL/cl.h>
#include <fmt/core.h>

#include <sys/wait.h>

namespace texeldb::test {
namespace {

std::string tool(const std::string& name, const std::string& found) {
    const char* const named = std::getenv(("TEXELDB_" + name).c_str());
    return named != nullptr ? named : found;
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// A job's files. Every program takes the same buffers: each pack's texels, `given` and `got`.
class Workshop {
public:
    Workshop(const Job& job, Language language) : job_(job) {
        for (const auto& [pack, prefix] : job.sources) {
            const std::size_t number = buffers.size();
            headers += fmt::format("#define {}TEXELDB_BINDING {}\n", prefix, number) +
                       header_of(pack, {language, job.portable, prefix});
            buffers.push_back(bytes_of(texels_of(pack, {job.portable})));
        }
        buffers.push_back(bytes_of(job.input));
        buffers.push_back(bytes_of(Words(job.output_size)));
    }

    /// Repeats a text for each pack, with {0} for its prefix and {1} for its number.
    [[nodiscard]] std::string each_pack(const char* text) const {
        std::string all;
        for (std::size_t number = 0; number < job_.sources.size(); ++number) {
            all += fmt::format(fmt::runtime(text), job_.sources[number].prefix, number);
        }
        return all;
    }

    /// Statements for a place that has `item`, the databases, and the two arrays of 32-bit words.
    [[nodiscard]] std::string body(Language language) const {
        const bool is_opencl = language == Language::opencl;
        return fmt::format(R"(
#define PLACE(k) (2u * (texeldb_u32(k) * {0}u + item))
#define GET(k) texeldb_join_words(given[PLACE(k)], given[PLACE(k) + 1u])
#define STORE(k, x) {{ const texeldb_u64 bits = texeldb_u64(x); got[PLACE(k)] = texeldb_u32(bits); got[PLACE(k) + 1u] = texeldb_u32(bits >> 32); }}
#ifndef PUT
#define PUT STORE
#endif
#define LONG_PART(number, name) {1}
#define AS_FLOAT {2}as_float
#define AS_DOUBLE {2}as_double
)",
                           Trial::items, is_opencl ? "name" : "s[number]",
                           is_opencl ? "" : "texeldb_") +
               job_.code + "\n";
    }

    /// Gives the exit status, which is 0 or `allowed`.
    int shell(const std::string& command,
              int allowed = 0) const { // NOLINT(modernize-use-nodiscard)
        const std::string whole =
            fmt::format("cd '{}' && {} >log 2>&1", folder.path().string(), command);
        const int result = std::system(whole.c_str()); // NOLINT(bugprone-command-processor)
        const int status = WIFEXITED(result) ? WEXITSTATUS(result) : -1;
        const std::string log = contents_of(folder / "log");
        if ((status != 0 && status != allowed) || log.find("warning") != std::string::npos) {
            throw std::runtime_error(command + "\n" + log.substr(0, 4000));
        }
        return status;
    }

    Scratch folder;
    std::string headers;
    std::vector<std::string> buffers;

private:
    const Job& job_;
};

/// The same source for C++, CUDA and HIP. Two units include the headers, one of them twice.
void write_program(const Workshop& shop, Language language) {
    shop.folder.write("headers.h", shop.headers);
    shop.folder.write("answer.h", R"(#include "headers.h"
#include "headers.h"
struct Packs {)" + shop.each_pack("{0}TEXELDB db{1};") +
                                      R"(};
TEXELDB_INLINE void answer(Packs packs, const unsigned* given, unsigned* got, unsigned item) {
(void)given;)" + shop.each_pack("const {0}TEXELDB {0}db = packs.db{1};") +
                                      shop.body(language) + "}\n#define PACKS(view) {" +
                                      shop.each_pack("{0}texeldb_view(view({1})), ") + "}\n" +
                                      fmt::format("#define BUFFERS {}\n#define ITEMS {}\n",
                                                  shop.buffers.size(), Trial::items));
    shop.folder.write("other.cpp", "#include \"headers.h\"\n");
    for (std::size_t number = 0; number < shop.buffers.size(); ++number) {
        shop.folder.write(std::to_string(number), shop.buffers[number]);
    }
}

constexpr const char* main_program = R"(
#include "answer.h"

#include <stdio.h>
#include <stdlib.h>

void* buffers[BUFFERS];
size_t sizes[BUFFERS];

#if defined(__CUDACC__) && !defined(ON_HOST)
void check(cudaError_t error) {
    if (error != cudaSuccess) {
        puts(cudaGetErrorString(error));
        exit(1);
    }
}

void* upload(int number) {
    void* copy = nullptr;
    check(cudaMalloc(&copy, sizes[number]));
    check(cudaMemcpy(copy, buffers[number], sizes[number], cudaMemcpyHostToDevice));
    return copy;
}

cudaTextureObject_t texture_of(int number) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {upload(number), cudaCreateChannelDesc<uint4>(), sizes[number]};
    const cudaTextureDesc plain = {};
    cudaTextureObject_t texture = 0;
    check(cudaCreateTextureObject(&texture, &resource, &plain, nullptr));
    return texture;
}

__global__ void kernel(Packs packs, const unsigned* given, unsigned* got) { answer(packs, given, got, threadIdx.x); }

void run() {
    int cards = 0;
    if (cudaGetDeviceCount(&cards) != cudaSuccess || cards == 0) {
        exit(77);
    }
    void* got = upload(BUFFERS - 1);
    kernel<<<1, ITEMS>>>(Packs PACKS(VIEW), (unsigned*)upload(BUFFERS - 2), (unsigned*)got);
    check(cudaGetLastError());
    check(cudaMemcpy(buffers[BUFFERS - 1], got, sizes[BUFFERS - 1], cudaMemcpyDeviceToHost));
}
#else
#define IN_PLACE(number) buffers[number]

void run() {
    for (unsigned item = 0; item < ITEMS; ++item) {
        answer(Packs PACKS(IN_PLACE), (unsigned*)buffers[BUFFERS - 2], (unsigned*)buffers[BUFFERS - 1], item);
    }
}
#endif

int main() {
    for (int number = 0; number < BUFFERS; ++number) {
        const char name[] = {char('0' + number), 0};
        FILE* file = fopen(name, "rb");
        fseek(file, 0, SEEK_END);
        sizes[number] = size_t(ftell(file));
        rewind(file);
        if (posix_memalign(buffers + number, 16, sizes[number]) != 0 || fread(buffers[number], sizes[number], 1, file) != 1) {
            return 1;
        }
        fclose(file);
    }
    run();
    return fwrite(buffers[BUFFERS - 1], sizes[BUFFERS - 1], 1, fopen("got", "wb")) == 1 ? 0 : 1;
}
)";

/// The program leaves with 77 where it has no card to run on.
auto as_program(const std::string& compiler, const std::string& emulator = "") {
    return [compiler, emulator](const Job& job, Language language) -> std::optional<Words> {
        const Workshop shop(job, language);
        write_program(shop, language);
        shop.folder.write("main.cpp", main_program);
        shop.shell(compiler +
                   shop.each_pack(compiler.ends_with("texture_of") ? " -D{0}TEXELDB_TEXTURE" : "") +
                   " main.cpp other.cpp");
        if (shop.shell(emulator + " ./a.out", 77) != 0) {
            return std::nullopt;
        }
        Words got(job.output_size);
        const std::string bytes = contents_of(shop.folder / "got");
        std::memcpy(got.data(), bytes.data(), bytes.size());
        return got;
    };
}

/// With nothing of ROCm, as far as an object file for an AMD card.
std::optional<Words> for_amd(const Job& job, Language language) {
    const Workshop shop(job, language);
    write_program(shop, language);
    shop.folder.write("main.hip",
                      "#include \"answer.h\"\n__attribute__((global)) void kernel(Packs packs, "
                      "unsigned* words) { answer(packs, words, words, *words); }\n");
    shop.shell(tool("CLANG", TEXELDB_CLANG) +
               " -x hip --offload-arch=gfx90a -nogpuinc -nogpulib --cuda-device-only -O1 -Wall "
               "-Wextra -S main.hip -o main.s");
    const std::string assembly = contents_of(shop.folder / "main.s");
    EXPECT_THAT(assembly, mentions(".amdhsa_kernel"));
    EXPECT_THAT(assembly, testing::Not(mentions("s_swappc"))) << "it calls a library";
    return std::nullopt;
}

Words run_one_shader(const Job& job, Language language) {
    const Workshop shop(job, language);
    const bool is_glsl = language == Language::glsl;
    const char* const frame = is_glsl ? R"(
layout(std430, binding = {}) readonly buffer Given {{ uint given[]; }};
layout(std430, binding = {}) buffer Got {{ uint got[]; }};
layout(local_size_x = 32) in;
void main() {{
const uint number = gl_GlobalInvocationID.x;
)"
                                      : R"(
StructuredBuffer<uint> given : register(t{});
RWStructuredBuffer<uint> got : register(u{});
[numthreads(32, 1, 1)] void main(uint3 place : SV_DispatchThreadID) {{
const uint number = place.x;
)";
    // An invocation keeps one result, since lavapipe takes long to compile each store.
    const std::string start = fmt::format(R"(
const uint item = number % {0}u, wanted = number / {0}u;
texeldb_u64 kept = texeldb_u64(0);
#define PUT(k, x) {{ const texeldb_u64 bits = texeldb_u64(x); kept = wanted == uint(k) ? bits : kept; }}
)",
                                          Trial::items);
    shop.folder.write(
        "main.comp",
        (is_glsl ? "#version 450\n" : "") + shop.headers +
            fmt::format(fmt::runtime(frame), job.sources.size(), job.sources.size() + 1) + start +
            shop.each_pack("const {0}TEXELDB {0}db = {0}texeldb_view(0u);") + shop.body(language) +
            "STORE(wanted, kept)\n}\n");
    shop.shell(tool("GLSLANG", TEXELDB_GLSLANG) + (is_glsl ? "" : " -D -e main") +
               " -V main.comp -o main.spv");
    return run_on_vulkan(contents_of(shop.folder / "main.spv"), shop.buffers);
}

/// Each search of a grid under a portable header multiplies lavapipe's time to compile a shader. So
/// those blocks get shaders of their own, which leave 0 for the others' results.
std::optional<Words> as_shader(const Job& job, Language language) {
    const bool is_split = job.portable && job.code.find("_interpolate") != std::string::npos;
    Words got(job.output_size);
    for (std::size_t begin = 0; begin < job.code.size();) {
        const std::size_t gap = is_split ? job.code.find("\n}\n{\n", begin) : std::string::npos;
        const std::size_t end = gap == std::string::npos ? job.code.size() : gap + 3;
        Job part = job;
        part.code = job.code.substr(begin, end - begin);
        std::ranges::transform(got, run_one_shader(part, language), got.begin(), std::bit_or());
        begin = end;
    }
    return got;
}

/// Only the queue is the database's.
std::optional<Words> as_kernel(const Job& job, Language language) {
    Workshop shop(job, language);
    const std::string source =
        shop.headers + "__kernel void run(" + shop.each_pack("{0}TEXELDB {0}db, ") +
        "__global const uint* given, __global uint* got) {\nconst uint item = get_global_id(0);" +
        shop.body(language) + "}\n";
    const Database db(Pack({TableBuilder("t").add({"v", Longs{1}}).build()}),
                      {.storage = Storage::buffer});
    if (!db.device().fp64 && job.code.find("AS_DOUBLE") != std::string::npos) {
        return std::nullopt;
    }
    const char* text = source.c_str();
    const auto program = Handle<cl_program>::adopt(
        clCreateProgramWithSource(db.context(), 1, &text, nullptr, nullptr));
    if (clBuildProgram(program.get(), 0, nullptr, "-cl-std=CL1.2", nullptr, nullptr) !=
        CL_SUCCESS) {
        std::string log(1 << 20, '\0');
        clGetProgramBuildInfo(program.get(), db.device().id, CL_PROGRAM_BUILD_LOG, log.size(),
                              log.data(), nullptr);
        throw std::runtime_error(log.substr(0, log.find('\0')));
    }
    const auto kernel = Handle<cl_kernel>::adopt(clCreateKernel(program.get(), "run", nullptr));
    std::vector<Handle<cl_mem>> buffers;
    for (std::string& bytes : shop.buffers) {
        cl_mem buffer =
            clCreateBuffer(db.context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr);
        clSetKernelArg(kernel.get(), static_cast<cl_uint>(buffers.size()), sizeof(cl_mem),
                       static_cast<void*>(&buffer));
        buffers.push_back(Handle<cl_mem>::adopt(buffer));
    }
    Words got(job.output_size);
    const std::size_t group = 1;
    EXPECT_EQ(clEnqueueNDRangeKernel(db.queue(), kernel.get(), 1, nullptr, &Trial::items, &group, 0,
                                     nullptr, nullptr),
              CL_SUCCESS);
    EXPECT_EQ(clEnqueueReadBuffer(db.queue(), buffers.back().get(), CL_TRUE, 0, 8 * got.size(),
                                  got.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    return got;
}

std::vector<Runner> find_runners() {
    const std::string cxx = tool("CXX", TEXELDB_CXX);
    const std::string strict = " -Wall -Wextra -Wpedantic -Wshadow";
    std::vector<Runner> all{
        {"opencl", Language::opencl, as_kernel},
        {"cpp", Language::cpp, as_program(cxx + strict + " -std=c++11")},
        // Here the compiler may fuse, and sees enough to warn of what is not initialised.
        {"cpp_optimised", Language::cpp,
         as_program(cxx + strict + " -std=c++20 -O2 -march=native")},
        {"hip_on_host", Language::hip, as_program(cxx + strict)}};
    if (!tool("GLSLANG", TEXELDB_GLSLANG).empty()) {
        all.push_back({"glsl", Language::glsl, as_shader});
        all.push_back({"hlsl", Language::hlsl, as_shader});
    }
    if (const std::string clang = tool("CLANG", TEXELDB_CLANG); !clang.empty()) {
        all.push_back(
            {"cpp_clang", Language::cpp,
             as_program(clang + strict + " -fsanitize=undefined -fsanitize-trap=undefined")});
        all.push_back({"hip_for_amd", Language::hip, for_amd});
    }
    if (const std::string arm = tool("ARM_CXX", ""); !arm.empty()) {
        // There GCC fuses by default, and a plain char has no sign.
        all.push_back(
            {"cpp_arm", Language::cpp, as_program(arm + strict + " -O2 -static", "qemu-aarch64")});
    }
    if (std::string nvcc = tool("NVCC", TEXELDB_NVCC); !nvcc.empty()) {
        nvcc += " -x cu -arch=sm_75 -Xcompiler=-Wall,-Wextra";
        all.push_back({"cuda_on_host", Language::cuda, as_program(nvcc + " -DON_HOST")});
        all.push_back({"cuda", Language::cuda, as_program(nvcc + " -DVIEW=upload")});
        all.push_back({"cuda_texture", Language::cuda, as_program(nvcc + " -DVIEW=texture_of")});
    }
    return all;
}

} // namespace

const std::vector<Runner>& runners() {
    static const std::vector<Runner> all = find_runners();
    return all;
}

} // namespace texeldb::test
