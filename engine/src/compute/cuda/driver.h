#pragma once

#include <cuda.h>

#include <bit>
#include <optional>
#include <string>

#include "core/handle.h"
#include "core/os/library.h"

namespace heddle::compute {

// For the lists of functions that are looked up at run time. The second needs a `library` and a `complete` in scope.
#define HEDDLE_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
#define HEDDLE_FIND(name) complete = library.find(HEDDLE_STRING(name), name) && complete;
#define HEDDLE_STRING(name) #name

// cuda.h renames many of these to a versioned symbol. The members and the names looked up follow it.
// clang-format off
#define HEDDLE_DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGet) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuCtxGetLimit) X(cuCtxSetLimit) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamQuery) X(cuStreamWriteValue32) X(cuStreamGetCtx) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize) X(cuEventElapsedTime) \
    X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemAllocHost) X(cuMemFreeHost) X(cuPointerGetAttributes) \
    X(cuMemGetAllocationGranularity) X(cuMemCreate) X(cuMemExportToShareableHandle) X(cuMemRelease) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) \
    X(cuArray3DCreate) X(cuArrayDestroy) X(cuMemcpy3DAsync) X(cuTexObjectCreate) X(cuTexObjectDestroy) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuLaunchKernel) X(cuLaunchCooperativeKernel) \
    X(cuOccupancyMaxPotentialBlockSize) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cuGraphicsUnregisterResource) X(cuGraphicsMapResources) X(cuGraphicsUnmapResources) \
    X(cuGraphicsResourceGetMappedPointer)
// clang-format on

/// The CUDA driver API, opened at run time so that one binary starts with or without it.
struct Driver : core::NonCopyable {
    /// Throws, with the remedy, if there is no driver or it is too old. `version` is set if there is one.
    explicit Driver(std::string& version);

    /// Throws unless `result` is success. `attempt` and `object` are joined only then.
    void check(CUresult result, const char* attempt, const std::string& object = {}) const;
    [[nodiscard]] std::string describe(CUresult result) const;

    os::Library library;
    int version_number = 0;  ///< The newest CUDA that it supports, such as 12040 for 12.4.
    HEDDLE_DRIVER_FUNCTIONS(HEDDLE_DECLARE)

    // Declared here because cudaGL.h needs the system's GL headers.
    CUresult (*register_gl_buffer)(CUgraphicsResource*, unsigned buffer, unsigned flags) = nullptr;
    CUresult (*gl_devices)(unsigned* count, CUdevice* devices, unsigned capacity, int list) = nullptr;
};

/// The driver with one device's context and stream. The context is the device's primary one, so a host program's own
/// CUDA pointers work in Heddle's kernels.
struct CudaContext : Driver {
    CudaContext(int ordinal, std::optional<CUstream> hosts_stream, std::string& driver_version);

    [[nodiscard]] int attribute(CUdevice_attribute which) const;
    [[nodiscard]] std::string name_of(CUdevice which) const;

    CUdevice device = 0;
    core::Handle<CudaContext, CUcontext> context;
    core::Handle<CudaContext, CUstream> stream;
};

inline CUdeviceptr to_device(const void* address) {
    return reinterpret_cast<CUdeviceptr>(address);
}
inline void* to_address(CUdeviceptr pointer) {
    return std::bit_cast<void*>(pointer);
}

}  // namespace heddle::compute
