#include "compute/cuda/cuda_guards.h"

#include <array>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace heddle::compute {

using detail::GuardState;

CUresult CudaGuards::wait(CUevent event) {
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;
    CUstream stream = cuda_.stream.get();
    if (!may_be_running_) return event != nullptr ? cuda_.cuEventSynchronize(event) : cuda_.cuStreamSynchronize(stream);

    const std::atomic_ref flag(*static_cast<unsigned*>(interrupt_.get()));
    const Clock::time_point start = Clock::now();
    Clock::duration next_question = 100ms;
    CUresult result = CUDA_SUCCESS;
    while ((result = event != nullptr ? cuda_.cuEventQuery(event) : cuda_.cuStreamQuery(stream)) ==
           CUDA_ERROR_NOT_READY) {
        // The driver's own wait spins too.
        const Clock::duration waited = Clock::now() - start;
        if (waited < 100ms) continue;
        if (waited >= next_question && flag == 0 && context_.should_interrupt) {
            next_question = waited + 20ms;
            if (context_.should_interrupt(std::chrono::duration<float>(waited).count())) flag = 1;
        }
        std::this_thread::sleep_for(200us);
    }
    flag = 0;
    if (event == nullptr) may_be_running_ = false;
    return result;
}

std::optional<MemoryRange> CudaGuards::allocation_of(std::uintptr_t address) const {
    CUdeviceptr start = 0, in_this_context = 0;
    std::size_t size_bytes = 0;
    std::array asked{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                     CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    std::array<void*, 3> answers{&start, &size_bytes, &in_this_context};
    cuda_.cuPointerGetAttributes(3, asked.data(), answers.data(), address);
    if (in_this_context == 0 || address - start >= size_bytes) return std::nullopt;
    return MemoryRange{start, size_bytes};
}

CudaMemory CudaGuards::allocate(std::size_t size_bytes) {
    CUdeviceptr address = 0;
    cuda_.check(cuda_.cuMemAlloc(&address, size_bytes), "make room for the guards' tables");
    return {cuda_, address, [](CudaContext& c, CUdeviceptr memory) { c.cuMemFree(memory); }};
}

const unsigned* CudaGuards::interrupt_flag() {
    if (!interrupt_) {
        // With unified addressing, kernels know page-locked memory by the host's address.
        void* address = nullptr;
        cuda_.check(cuda_.cuMemAllocHost(&address, sizeof(unsigned)), "pin host memory");
        interrupt_ = {cuda_, address, [](CudaContext& c, void* memory) { c.cuMemFreeHost(memory); }};
        *static_cast<unsigned*>(address) = 0;
    }
    return static_cast<const unsigned*>(interrupt_.get());
}

detail::GuardHeap* CudaGuards::heap_shadow(bool is_needed) {
    if (is_needed && !heap_shadow_) {
        std::size_t heap_bytes = 0;
        cuda_.check(cuda_.cuCtxGetLimit(&heap_bytes, CU_LIMIT_MALLOC_HEAP_SIZE), "find the size of the kernels' heap");
        // The driver rounds the heap up, and keeps its own records there.
        const detail::GuardHeap header{0, (heap_bytes / 64 * 80) + (8U << 20U)};
        const std::size_t size_bytes = ptx::heap_shadow_bytes(header.reach_bytes);
        CudaMemory made = allocate(size_bytes);
        cuda_.check(cuda_.cuMemsetD8Async(made.get(), 0, size_bytes, cuda_.stream.get()), "clear GPU memory");
        cuda_.check(cuda_.cuMemcpyHtoDAsync(made.get(), &header, sizeof(header), cuda_.stream.get()),
                    "copy to the GPU");
        heap_shadow_ = std::move(made);
    }
    return static_cast<detail::GuardHeap*>(to_address(heap_shadow_.get()));
}

// CUDA's default is 1 KiB in all. Guards make frames larger, and what ran without them must still run.
std::size_t CudaGuards::reserve_stack(std::size_t other_bytes) {
    constexpr std::size_t min_recursion_bytes = 4096;
    std::size_t limit = 0;
    cuda_.check(cuda_.cuCtxGetLimit(&limit, CU_LIMIT_STACK_SIZE), "find the size of the kernels' stack");
    if (limit < other_bytes + min_recursion_bytes) {
        settle();
        limit = (other_bytes + min_recursion_bytes + 255) / 256 * 256;
        cuda_.check(cuda_.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, limit), "make room for a recursive kernel's stack");
    }
    return limit - other_bytes;
}

GuardedKernel::GuardedKernel(CudaGuards& guards, const source::GuardNeeds& needs, CUdeviceptr states,
                             unsigned& launches)
    : guards_(guards),
      cuda_(guards.cuda_),
      needs_(needs),
      state_(states + needs.number * sizeof(GuardState)),
      launches_(launches) {}

void GuardedKernel::upload(const std::vector<detail::GuardRange>& ranges) {
    if (ranges.size() > range_capacity_) {
        if (ranges_) guards_.settle();
        const std::size_t capacity = 2 * ranges.size() + 256;
        ranges_ = guards_.allocate(capacity * sizeof(detail::GuardRange));
        range_capacity_ = capacity;
    }
    if (ranges.empty()) return;
    cuda_.check(cuda_.cuMemcpyHtoDAsync(ranges_.get(), ranges.data(), ranges.size() * sizeof(detail::GuardRange),
                                        cuda_.stream.get()),
                "copy to the GPU");
}

void** GuardedKernel::prepare(void** arguments, std::size_t local_bytes) {
    const auto find = [&](std::uintptr_t address) { return guards_.allocation_of(address); };
    // If anything below throws, the next launch finds nothing that it could take for uploaded.
    const ptx::GuardedLaunch before = std::exchange(last_, {});
    ptx::GuardedLaunch launch = ptx::pack_launch(needs_, launches_++, arguments, guards_.context_, find);
    if (launch.ranges != before.ranges) upload(launch.ranges);

    detail::GuardSettings& settings = launch.settings;
    settings.ranges = static_cast<const detail::GuardRange*>(to_address(ranges_.get()));
    settings.heap = guards_.heap_shadow(needs_.uses_heap);
    settings.interrupt = guards_.interrupt_flag();
    if (needs_.spare_stack_bytes > 0)
        settings.stack_bytes = guards_.reserve_stack(local_bytes + needs_.spare_stack_bytes);
    if (settings != before.settings)
        cuda_.check(cuda_.cuMemcpyHtoDAsync(state_, &settings, sizeof(settings), cuda_.stream.get()), "set guards");

    last_ = std::move(launch);
    arguments_.assign(arguments, arguments + needs_.parameter_bytes.size());
    arguments_.push_back(last_.argument.data());
    guards_.may_be_running_ = true;
    return arguments_.data();
}

void GuardedKernel::resume() {
    constexpr std::size_t kept_bytes = sizeof(detail::GuardSettings);
    cuda_.check(cuda_.cuMemsetD8Async(state_ + kept_bytes, 0, sizeof(GuardState) - kept_bytes, cuda_.stream.get()),
                "resume a kernel");
}

}  // namespace heddle::compute
