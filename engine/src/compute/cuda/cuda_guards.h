// The driver's side of the GPU's guards: what guarded launches need of the context, and waits that can stop them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "compute/cuda/driver.h"
#include "compute/ptx/guard_launch.h"

namespace heddle::compute {

using CudaMemory = core::Handle<CudaContext, CUdeviceptr>;

/// A device has one.
class CudaGuards : core::NonCopyable {
public:
    CudaGuards(CudaContext& cuda, const GuardContext& context) : cuda_(cuda), context_(context) {}

    /// Waits for the event, or with none for the stream. It polls if a guarded kernel may be running, so that
    /// `should_interrupt` can stop it.
    CUresult wait(CUevent event = nullptr);
    /// Call this before whatever makes the driver wait for the stream by itself.
    void settle() {
        if (may_be_running_) wait();
    }

    [[nodiscard]] std::optional<MemoryRange> allocation_of(std::uintptr_t address) const;

private:
    friend class GuardedKernel;

    [[nodiscard]] CudaMemory allocate(std::size_t size_bytes);
    /// These three make what they return when it is first needed.
    const unsigned* interrupt_flag();
    detail::GuardHeap* heap_shadow(bool is_needed);
    /// Returns the bytes of each thread's stack that are left for recursion.
    std::size_t reserve_stack(std::size_t other_bytes);

    CudaContext& cuda_;
    const GuardContext& context_;
    core::Handle<CudaContext, void*> interrupt_;
    CudaMemory heap_shadow_;
    bool may_be_running_ = false;
};

/// The state of one kernel's guards on the device.
class GuardedKernel : core::NonCopyable {
public:
    /// `states` is the module's array of them, and `launches` its count of launches.
    GuardedKernel(CudaGuards& guards, const source::GuardNeeds& needs, CUdeviceptr states, unsigned& launches);

    /// Brings the state up to date, and returns the arguments with the guards' own added. Those are valid until the
    /// next call. `local_bytes` is the size of the kernel's own stack frame.
    void** prepare(void** arguments, std::size_t local_bytes);
    void resume();

private:
    void upload(const std::vector<detail::GuardRange>& ranges);

    CudaGuards& guards_;
    CudaContext& cuda_;
    const source::GuardNeeds& needs_;
    CUdeviceptr state_;
    unsigned& launches_;
    ptx::GuardedLaunch last_{};
    std::vector<void*> arguments_;
    CudaMemory ranges_;
    std::size_t range_capacity_ = 0;
};

}  // namespace heddle::compute
