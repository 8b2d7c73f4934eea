// job.cl in CUDA, and the calls through which cuda.cpp runs it. Each gives an error's text, or
// null.

namespace {

#if defined(SAMPLER)
using Element = unsigned;

__global__ void job(TEXELDB db, const Element* __restrict__ in, Element* __restrict__ out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned state = in[i];
    unsigned sum = 0;
    for (int k = 0; k < 64; ++k) {
        state = state * 1664525u + 1013904223u;
        const float4 v = generated_at(db, __umulhi(state, unsigned(generated_ROWS))).value;
        sum += __float_as_uint(v.x) + 3 * __float_as_uint(v.y) + 5 * __float_as_uint(v.z) +
               7 * __float_as_uint(v.w);
    }
    out[i] = sum;
}
#elif defined(KEY)
using Element = long long;

__global__ void job(TEXELDB db, const Element* __restrict__ in, Element* __restrict__ out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = keyed_find(db, in[i]).value;
}
#elif defined(TRILINEAR)
using Element = float;

__global__ void job(TEXELDB db, const Element* __restrict__ in, Element* __restrict__ out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = cube_interpolate(db, in[i], in[ITEMS + i], in[2 * ITEMS + i]).c0;
}
#endif

constexpr size_t out_bytes = ITEMS * sizeof(Element);

TEXELDB view;
void* texels;
Element* in;
Element* out;

} // namespace

#define TRY(call)                                                                                  \
    if (const cudaError_t status = call; status != cudaSuccess) {                                  \
        return cudaGetErrorString(status);                                                         \
    }

extern "C" const char* find_card() {
    TRY(cudaSetDevice(0))
    return nullptr;
}

extern "C" const char* upload(const void* row, size_t row_bytes, const void* input, size_t bytes) {
    TRY(cudaMalloc(&texels, row_bytes))
    TRY(cudaMalloc(&in, bytes))
    TRY(cudaMalloc(&out, out_bytes))
    TRY(cudaMemcpy(texels, row, row_bytes, cudaMemcpyHostToDevice))
    TRY(cudaMemcpy(in, input, bytes, cudaMemcpyHostToDevice))
    TRY(cudaMemset(out, 0xFF, out_bytes))
#ifdef TEXELDB_TEXTURE
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = texels;
    resource.res.linear.desc = cudaCreateChannelDesc<uint4>();
    resource.res.linear.sizeInBytes = row_bytes;
    cudaTextureDesc reading{};
    reading.readMode = cudaReadModeElementType;
    cudaTextureObject_t texture = 0;
    TRY(cudaCreateTextureObject(&texture, &resource, &reading, nullptr))
    view = texeldb_view(texture);
#else
    view = texeldb_view(texels);
#endif
    return nullptr;
}

extern "C" const char* launch() {
    job<<<ITEMS / GROUP, GROUP>>>(view, in, out);
    TRY(cudaGetLastError())
    return nullptr;
}

extern "C" const char* finish() {
    TRY(cudaDeviceSynchronize())
    return nullptr;
}

extern "C" const char* download(void* answers) {
    TRY(cudaMemcpy(answers, out, out_bytes, cudaMemcpyDeviceToHost))
    return nullptr;
}
