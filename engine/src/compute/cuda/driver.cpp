#include "compute/cuda/driver.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <array>

#include "compute/cuda_advice.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

[[noreturn]] void give_up(const Advice& advice) {
    throw Error(Blame::system, "use CUDA", advice.problem, advice.remedy);
}

}  // namespace

Driver::Driver(std::string& version) : library("libcuda.so.1", os::Library::Unload::never) {
    decltype(&::cuDriverGetVersion) get_version = nullptr;
    if (!library.find("cuDriverGetVersion", get_version) || get_version(&version_number) != CUDA_SUCCESS) {
        give_up(advise_on_missing_driver(os::is_wsl(), os::has_nvidia_hardware()));
    }
    version = cuda_version_text(version_number);

    bool complete =
        library.find("cuGraphicsGLRegisterBuffer", register_gl_buffer) && library.find("cuGLGetDevices_v2", gl_devices);
    HEDDLE_DRIVER_FUNCTIONS(HEDDLE_FIND)
    // Machine code from a toolkit runs on any driver of the same major version.
    if (!complete || version_number / 1000 < CUDA_VERSION / 1000)
        give_up(advise_on_old_driver(version_number, CUDA_VERSION, os::is_wsl()));

    const CUresult started = cuInit(0);
    if (started == CUDA_ERROR_NO_DEVICE) {
        give_up({"the NVIDIA driver finds no GPU",
                 "Check that nvidia-smi lists one, and that CUDA_VISIBLE_DEVICES does not hide it."});
    }
    if (started != CUDA_SUCCESS) {
        give_up({"the NVIDIA driver does not start: " + describe(started),
                 "After a driver update or a suspend, restart the machine."});
    }
}

std::string Driver::describe(CUresult result) const {
    const char* name = nullptr;
    const char* text = nullptr;
    if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &text) != CUDA_SUCCESS) {
        return fmt::format("CUDA error {}", static_cast<int>(result));
    }
    return fmt::format("{} ({})", text, name);
}

void Driver::check(CUresult result, const char* attempt, const std::string& object) const {
    if (result == CUDA_SUCCESS) return;
    const char* remedy = result == CUDA_ERROR_OUT_OF_MEMORY    ? "Ask for a smaller count."
                         : result == CUDA_ERROR_LAUNCH_TIMEOUT ? display_timeout_remedy
                                                               : "";
    throw Error(result == CUDA_ERROR_OUT_OF_MEMORY ? Blame::input : Blame::system,
                object.empty() ? attempt : attempt + (" " + object), describe(result), remedy);
}

CudaContext::CudaContext(int ordinal, std::optional<CUstream> hosts_stream, std::string& driver_version)
    : Driver(driver_version) {
    int count = 0;
    check(cuDeviceGetCount(&count), "count CUDA devices");
    if (ordinal < 0 || ordinal >= count) {
        throw Error(Blame::input, fmt::format("use CUDA device {}", ordinal),
                    fmt::format("the devices are numbered 0 to {}", count - 1), "Choose one of those with --device.");
    }
    check(cuDeviceGet(&device, ordinal), "open the CUDA device");
    const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
              minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (major * 10 + minor < 75) {
        give_up({fmt::format("{} has compute capability {}.{}", name_of(device), major, minor),
                 "Heddle needs 7.5 or higher: a GeForce GTX 16 or RTX card, or newer."});
    }

    CUcontext primary = nullptr;
    const CUresult opened = cuDevicePrimaryCtxRetain(&primary, device);
    if (opened == CUDA_ERROR_OUT_OF_MEMORY)
        give_up({name_of(device) + " has no free memory", "Close other programs that use it."});
    check(opened, "open the CUDA context");
    context = {*this, primary, [](CudaContext& c, CUcontext /*context*/) { c.cuDevicePrimaryCtxRelease(c.device); }};
    check(cuCtxSetCurrent(primary), "enter the CUDA context");
    if (hosts_stream) {
        CUcontext owner = nullptr;
        if (cuStreamGetCtx(*hosts_stream, &owner) != CUDA_SUCCESS || owner != primary) {
            throw Error(Blame::input, "use that stream", fmt::format("it is not one of CUDA device {}", ordinal),
                        "Set EngineOptions::device to the one that it was made on.");
        }
        stream = {*this, *hosts_stream, [](CudaContext& /*context*/, CUstream /*borrowed*/) {}};
        return;
    }
    CUstream created = nullptr;
    check(cuStreamCreate(&created, CU_STREAM_DEFAULT), "create a CUDA stream");
    stream = {*this, created, [](CudaContext& c, CUstream s) { c.cuStreamDestroy(s); }};
}

int CudaContext::attribute(CUdevice_attribute which) const {
    int value = 0;
    check(cuDeviceGetAttribute(&value, which, device), "query the CUDA device");
    return value;
}

std::string CudaContext::name_of(CUdevice which) const {
    std::array<char, 256> name{};
    check(cuDeviceGetName(name.data(), name.size() - 1, which), "name a CUDA device");
    return name.data();
}

}  // namespace heddle::compute
