#include "compute/cuda/cuda_device.h"

#include <nvtx3/nvToolsExt.h>

#include <cmath>

#include "compute/cuda/cuda_guards.h"
#include "compute/cuda_advice.h"
#include "compute/nvrtc/nvrtc.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

/// An event with its time on the host's clock. CUDA itself gives only the time between two events.
struct Anchor {
    std::unique_ptr<Marker> marker;
    core::Clock::time_point time;
};

class CudaMarker final : public Marker {
public:
    CudaMarker(CudaContext& cuda, CudaGuards& guards, const Anchor& anchor)
        : cuda_(cuda), guards_(guards), anchor_(anchor) {
        CUevent event = nullptr;
        cuda.check(cuda.cuEventCreate(&event, CU_EVENT_DEFAULT), "create a CUDA event");
        event_ = {cuda, event, [](CudaContext& c, CUevent e) { c.cuEventDestroy(e); }};
    }

    void record() override { cuda_.check(cuda_.cuEventRecord(event_.get(), cuda_.stream.get()), "time a kernel"); }
    [[nodiscard]] bool reached() const override {
        const CUresult result = cuda_.cuEventQuery(event_.get());
        if (result != CUDA_ERROR_NOT_READY) cuda_.check(result, "finish a kernel");
        return result == CUDA_SUCCESS;
    }
    void wait() const override { cuda_.check(guards_.wait(event_.get()), "finish a kernel"); }
    [[nodiscard]] float ms_since(const Marker& earlier) const override {
        float elapsed_ms = 0;
        CUevent start = static_cast<const CudaMarker&>(earlier).event_.get();
        cuda_.check(cuda_.cuEventElapsedTime(&elapsed_ms, start, event_.get()), "time a kernel");
        return elapsed_ms;
    }

    [[nodiscard]] core::Clock::time_point when() const override {
        return anchor_.time + std::chrono::nanoseconds(std::llround(1e6 * ms_since(*anchor_.marker)));
    }

private:
    CudaContext& cuda_;
    CudaGuards& guards_;
    const Anchor& anchor_;
    core::Handle<CudaContext, CUevent> event_;
};

/// The CUDA backend, on the driver API. All of its work goes into one stream.
class CudaDevice final : public Device {
public:
    CudaDevice(const EngineOptions& options, std::string& driver_version)
        : cuda_(options.device, options.stream, driver_version) {}

    [[nodiscard]] Backend backend() const override { return Backend::cuda; }
    [[nodiscard]] std::string name() const override { return cuda_.name_of(cuda_.device); }
    [[nodiscard]] std::size_t total_bytes() const override { return memory().second; }
    [[nodiscard]] std::size_t free_bytes() const override { return memory().first; }
    [[nodiscard]] std::size_t cache_bytes() const override {
        return static_cast<std::size_t>(cuda_.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
    }
    [[nodiscard]] profile::RangeHooks range_hooks() const override {
        return {[](const char* name) { nvtxRangePushA(name); }, [] { nvtxRangePop(); }};
    }
    std::unique_ptr<CounterReader> open_counters() override { return open_cupti(cuda_); }
    void align_clock() override {
        if (!anchor_.marker) anchor_.marker = make_marker();
        anchor_.marker->record();
        anchor_.marker->wait();
        anchor_.time = core::Clock::now();
    }
    GlBridge* gl_bridge() override { return bridge_.get(); }
    void activate() override { cuda_.check(cuda_.cuCtxSetCurrent(cuda_.context.get()), "enter the CUDA context"); }

    [[nodiscard]] Stream stream() const override { return cuda_.stream.get(); }
    [[nodiscard]] bool reaches(const void* address, std::size_t size_bytes) const override {
        CUdeviceptr start = 0, in_this_context = 0;
        std::size_t range_bytes = 0;
        std::array asked{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                         CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
        std::array<void*, 3> answers{&start, &range_bytes, &in_this_context};
        cuda_.cuPointerGetAttributes(3, asked.data(), answers.data(), to_device(address));
        if (range_bytes > 0) return in_this_context != 0 && to_device(address) - start + size_bytes <= range_bytes;
        return cuda_.attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0 && os::is_readable(address);
    }
    [[nodiscard]] std::optional<MemoryRange> allocation_of(const void* address) const override {
        return cuda_guards_.allocation_of(to_device(address));
    }
    [[nodiscard]] std::optional<float> max_deadline_seconds() const override {
        if (cuda_.attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) == 0) return std::nullopt;
        // Windows resets a GPU after two seconds. Linux's driver waits longer.
        return os::is_wsl() ? 1.F : 2.F;
    }

    Memory allocate(std::size_t size_bytes, const std::string& what) override {
        require_memory(static_cast<double>(size_bytes), free_bytes(), what, name());
        memory_tracker.expect(what);
        CUdeviceptr pointer = 0;
        cuda_.check(cuda_.cuMemAlloc(&pointer, size_bytes), "make room for", what);
        memory_tracker.add(profile::MemoryTracker::key_of(to_address(pointer)), what, MemoryUse::Place::cuda,
                           size_bytes);
        Memory owned(*this, {to_address(pointer), size_bytes}, [](Device& device, Block block) {
            device.memory_tracker.remove(profile::MemoryTracker::key_of(block.address));
            static_cast<CudaDevice&>(device).cuda_guards_.settle();
            static_cast<CudaDevice&>(device).cuda_.cuMemFree(to_device(block.address));
        });
        clear(to_address(pointer), size_bytes);
        return owned;
    }

    Memory allocate_staging(std::size_t size_bytes) override {
        memory_tracker.expect("pinned memory");
        void* address = nullptr;
        cuda_.check(cuda_.cuMemAllocHost(&address, size_bytes), "pin host memory");
        memory_tracker.add(profile::MemoryTracker::key_of(address), "pinned staging memory", MemoryUse::Place::host,
                           size_bytes);
        return {*this, {address, size_bytes}, [](Device& device, Block block) {
                    device.memory_tracker.remove(profile::MemoryTracker::key_of(block.address));
                    static_cast<CudaDevice&>(device).cuda_guards_.settle();
                    static_cast<CudaDevice&>(device).cuda_.cuMemFreeHost(block.address);
                }};
    }

    std::unique_ptr<Texture> make_texture(const simulator::Texture& description, unsigned rank,
                                          const std::string& what) override {
        return make_cuda_texture(*this, cuda_, description, rank, what);
    }

    void upload(void* target, const void* source, std::size_t size_bytes) override {
        cuda_.check(cuda_.cuMemcpyHtoDAsync(to_device(target), source, size_bytes, stream()), "copy to the GPU");
        // The driver has already read ordinary memory, but reads pinned memory when the stream gets there.
        if (!is_pageable(source)) finish();
    }
    void download_later(void* staging, const void* source, std::size_t size_bytes) override {
        if (is_pageable(staging)) cuda_guards_.settle();
        cuda_.check(cuda_.cuMemcpyDtoHAsync(staging, to_device(source), size_bytes, stream()), "copy from the GPU");
    }
    void read_aside(void* target, const void* source, std::size_t size_bytes) override {
        cuda_.check(cuda_.cuMemcpyDtoHAsync(target, to_device(source), size_bytes, CU_STREAM_PER_THREAD),
                    "copy from the GPU");
        cuda_.check(cuda_.cuStreamSynchronize(CU_STREAM_PER_THREAD), "copy from the GPU");
    }
    void copy(void* target, const void* source, std::size_t size_bytes) override {
        cuda_.check(cuda_.cuMemcpyDtoDAsync(to_device(target), to_device(source), size_bytes, stream()),
                    "copy on the GPU");
    }
    void fill(void* target, unsigned char byte, std::size_t size_bytes) override {
        cuda_.check(cuda_.cuMemsetD8Async(to_device(target), byte, size_bytes, stream()), "fill GPU memory");
    }
    void store(unsigned* target, unsigned value) override {
        cuda_.check(cuda_.cuStreamWriteValue32(stream(), to_device(target), value, 0), "mark a launch");
    }
    bool has_faulted() override { return take_fault().has_value(); }
    std::optional<std::string> take_fault() override {
        const CUresult result = cuda_guards_.wait();
        return result == CUDA_SUCCESS ? std::nullopt : std::optional(cuda_.describe(result));
    }
    [[nodiscard]] int architecture() const override {
        return 10 * cuda_.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
               cuda_.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    }
    [[nodiscard]] std::function<std::unique_ptr<Compiler>()> compiler_maker() const override {
        return [target = NvrtcTarget{architecture(), cuda_.version_number}] { return make_nvrtc_compiler_for(target); };
    }
    void finish() override { cuda_.check(cuda_guards_.wait(), "finish a kernel"); }
    void finish_every_stream() override {
        finish();
        cuda_.check(cuda_.cuCtxSynchronize(), "finish a kernel");
    }

    std::unique_ptr<Marker> make_marker() override {
        return std::make_unique<CudaMarker>(cuda_, cuda_guards_, anchor_);
    }
    std::unique_ptr<Module> load(const ModuleImage& image) override {
        return load_cuda_module(cuda_, cuda_guards_, image);
    }

private:
    [[nodiscard]] bool is_pageable(const void* address) const {
        unsigned type = 0;
        CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
        void* answer = &type;
        cuda_.cuPointerGetAttributes(1, &asked, &answer, to_device(address));
        return type == 0;
    }

    [[nodiscard]] std::pair<std::size_t, std::size_t> memory() const {
        std::pair<std::size_t, std::size_t> free_and_total;
        cuda_.check(cuda_.cuMemGetInfo(&free_and_total.first, &free_and_total.second), "query GPU memory");
        return free_and_total;
    }

    CudaContext cuda_;
    CudaGuards cuda_guards_{cuda_, guards};
    std::unique_ptr<GlBridge> bridge_ = make_gl_bridge(cuda_);
    Anchor anchor_;
};

}  // namespace

std::string cuda_toolkit_version() {
    return cuda_version_text(CUDA_VERSION);
}

std::unique_ptr<Device> open_cuda(const EngineOptions& options, SystemInfo& info) {
    return std::make_unique<CudaDevice>(options, info.cuda_driver);
}

}  // namespace heddle::compute
