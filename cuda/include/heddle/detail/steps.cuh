// What a scene's steps, AT_START and EVERY_FRAME, can call. docs/steps.md is the manual.
//
// Steps run on the host, as a kernel of one thread: natively on the CPU backend, and in the simulator beside a GPU.
// They only record commands. compute/source/steps.cpp turns each block into a function, and each `<<<>>>` into
// `launch`.
#pragma once

#include <heddle/detail/step_record.h>

#ifdef HEDDLE_GPU_BUILD
__device__ heddle::detail::StepContext* heddle_steps;
#else
inline thread_local heddle::detail::StepContext* heddle_steps;
#endif

namespace heddle::detail {

/// Returns room for a command, or null.
__device__ inline char* reserve_step(unsigned long long size_bytes) {
    StepContext& context = *heddle_steps;
    char* const command = context.next;
    if (size_bytes > static_cast<unsigned long long>(context.end - command)) {
        context.is_full = true;
        return nullptr;
    }
    context.next = command + size_bytes;
    return command;
}

template <class... Parameters>
struct Launcher {
    static constexpr unsigned size_bytes = (sizeof(LaunchStep) + ... + step_bytes(sizeof(Parameters)));

    __device__ void operator()(Parameters... arguments) const {
        char* next = reserve_step(size_bytes);
        if (next == nullptr) return;
        *reinterpret_cast<LaunchStep*>(next) = step;
        next += sizeof(LaunchStep);
        ((memcpy(__builtin_assume_aligned(next, 16), &arguments, sizeof(Parameters)),
          next += step_bytes(sizeof(Parameters))),
         ...);
    }

    LaunchStep step;
};

template <class... Parameters>
__device__ Launcher<Parameters...> launcher_for(void (*)(Parameters...));

template <auto value>
struct Constant {};

/// The kernel's place in the manifest. It is defined after the end of the file.
template <auto kernel>
__device__ unsigned kernel_number();

/// `kernel<<<grid, block>>>(arguments)` becomes `launch<kernel>(file, line, grid, block)(arguments)`.
template <auto kernel>
__device__ auto launch(unsigned file, int line, dim3 grid, dim3 block, unsigned long long shared_bytes = 0,
                       decltype(nullptr) /*stream*/ = nullptr) {
    using Result = decltype(launcher_for(kernel));
    return Result{{{StepKind::launch, Result::size_bytes, file, line},
                   {grid.x, grid.y, grid.z},
                   kernel_number<kernel>(),
                   {block.x, block.y, block.z},
                   shared_bytes < ~0U ? static_cast<unsigned>(shared_bytes) : ~0U}};
}

/// A BUFFER, as steps see it. It stands for a pointer to device memory, which only kernels may follow.
template <class T>
struct StepBuffer {
    T* data;
    unsigned size;  ///< In elements.
    unsigned unused;

    /// It has the layout of the slot's Span, which only the engine uses.
    __device__ static StepBuffer& in_slot(unsigned slot) {
        return *static_cast<StepBuffer*>(static_cast<void*>(heddle_steps->slots + slot));
    }

    __device__ operator T*() const { return data; }
    template <class Other>
    __device__ explicit operator Other*() const {
        return reinterpret_cast<Other*>(data);
    }
    __device__ operator Span<T>() const { return {data, size, 0}; }
    __device__ operator Span<const T>() const { return {data, size, 0}; }
    __device__ StepBuffer& operator=(T* other) {
        data = other;
        return *this;
    }
    [[nodiscard]] __device__ StepBuffer part(unsigned first, unsigned count) const { return {data + first, count, 0}; }
};

/// The operand of the calls below. They are found by argument-dependent lookup, and lose to any function of the file's
/// that takes pointers, since they are templates that need a conversion too.
struct StepRange : StepBytes {
    template <class T>
    __device__ StepRange(const StepBuffer<T>& buffer, int own_line = __builtin_LINE())
        : StepBytes{buffer.data, 1ULL * buffer.size * sizeof(T)}, line(own_line) {}
    int line;
};

__device__ inline int record(StepKind kind, int line, StepBytes from, StepBytes to, unsigned long long number = 0,
                             bool has_bytes = false) {
    // A size that is absurd must not wrap around to one that fits.
    const unsigned long long held_bytes = !has_bytes ? 0 : from.size_bytes < ~0U ? from.size_bytes : ~0U;
    const unsigned long long size_bytes = sizeof(DataStep) + step_bytes(held_bytes);
    char* const command = reserve_step(size_bytes);
    if (command == nullptr) return 0;
    *reinterpret_cast<DataStep*>(command) = {
        {kind, static_cast<unsigned>(size_bytes), 0, line}, from, to, number, has_bytes};
    if (has_bytes) memcpy(command + sizeof(DataStep), from.first, held_bytes);
    return 0;
}

template <class T>
__device__ void swap(StepBuffer<T>& a, StepBuffer<T>& b) {
    const StepBuffer<T> held = a;
    a = b;
    b = held;
}

template <class = void>
__device__ void clear(StepRange buffer) {
    record(StepKind::fill, buffer.line, {}, buffer);
}
template <class = void>
__device__ void sort(StepRange keys) {
    record(StepKind::sort, keys.line, keys, {});
}

#define HEDDLE_STEP(name, kind)                          \
    template <class = void>                              \
    __device__ void name(StepRange from, StepRange to) { \
        record(StepKind::kind, from.line, from, to);     \
    }
HEDDLE_STEP(copy, copy)
HEDDLE_STEP(sort_by_key, sort)
HEDDLE_STEP(exclusive_scan, exclusive_scan)
HEDDLE_STEP(inclusive_scan, inclusive_scan)
HEDDLE_STEP(reduce_sum, sum)
HEDDLE_STEP(reduce_min, minimum)
HEDDLE_STEP(reduce_max, maximum)
#undef HEDDLE_STEP

/// A TEXTURE, which stands for its cudaTextureObject_t.
struct StepTexture {
    const StepSlot& slot;
    __device__ operator unsigned long long() const { return slot.texture; }
};

template <class = void>
__device__ void copy(StepRange from, StepTexture to) {
    record(StepKind::copy_to_texture, from.line, from, {}, to.slot.number);
}

/// A NEIGHBOUR_GRID. Its calls are those of the host's NeighbourGrid.
struct StepGrid {
    const StepSlot& slot;

    __device__ Neighbours build(StepRange positions) const {
        record(StepKind::build_grid, positions.line, positions, {}, slot.number);
        Neighbours built = slot.grid;
        built.positions.size = built.order.size = static_cast<unsigned>(positions.size_bytes / sizeof(float4));
        return built;
    }
    __device__ void reorder(StepRange from, StepRange to) const {
        record(StepKind::reorder, from.line, from, to, slot.number);
    }
};

/// The part of CUDA's runtime API that steps have. The engine qualifies these names where the file uses them.
namespace runtime {

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's
/// As with cudaMemcpyDefault, the addresses tell where the memory is.
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDefault };

__device__ inline bool is_on_host(const void* address) {
    for (unsigned i = 0; i < heddle_steps->slot_count; ++i) {
        const StepBytes memory = heddle_steps->slots[i].memory;
        if (reinterpret_cast<unsigned long long>(address) - reinterpret_cast<unsigned long long>(memory.first) <
            memory.size_bytes)
            return false;
    }
    return true;
}

__device__ inline int cudaMemcpy(void* to, const void* from, unsigned long long size_bytes, cudaMemcpyKind /*kind*/,
                                 int line = __builtin_LINE()) {
    return record(StepKind::copy, line, {from, size_bytes}, {to, size_bytes}, 0, is_on_host(from));
}

template <class T>
__device__ int cudaMemcpyToSymbol(T& symbol, const void* from, unsigned long long size_bytes,
                                  unsigned long long offset_bytes = 0, cudaMemcpyKind /*kind*/ = cudaMemcpyDefault,
                                  int line = __builtin_LINE()) {
    static_assert(!same_type<T, const T>, "cudaMemcpyToSymbol cannot change a variable that is const");
    return record(StepKind::copy_to_symbol, line, {from, size_bytes}, {&symbol, sizeof(T)}, offset_bytes,
                  is_on_host(from));
}

__device__ inline int cudaMemset(void* to, int byte, unsigned long long size_bytes, int line = __builtin_LINE()) {
    return record(StepKind::fill, line, {}, {to, size_bytes}, static_cast<unsigned char>(byte));
}

/// Commands are carried out in order, so there is nothing to wait for.
__device__ inline int cudaDeviceSynchronize() {
    return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace runtime
}  // namespace heddle::detail
