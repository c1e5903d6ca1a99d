// Barriers and warp operations on the CPU. Each thread of the block is a fiber, and these switch to the next.
#pragma once

#include <heddle/detail/cpu_abi.h>

namespace heddle::detail {

inline thread_local const CpuScheduler* this_scheduler;

/// Runs `wait`, during which other fibers use this worker, and then is this thread again.
template <class Wait>
auto suspend(Wait wait) {
    const uint3 thread = threadIdx;
    const CpuScheduler* scheduler = this_scheduler;
    // The engine's reading of the source missed this call, as it does in a system header.
    if (scheduler == nullptr) __builtin_trap();
    const auto result = wait(*scheduler);
    threadIdx = thread;
    return result;
}

// Flattened, so that its arguments need no place in memory, where guards would test them.
[[gnu::flatten]] inline unsigned barrier(int predicate, Site site) {
    return suspend([&](const CpuScheduler& s) { return s.barrier(s.state, predicate != 0, site); });
}

inline unsigned lane_id() {
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
}

/// What each lane of a warp brought to one operation.
template <class T>
struct Gathered {
    static_assert(sizeof(T) <= 8, "warp operations take values of at most 8 bytes, as in CUDA");

    [[gnu::flatten]] Gathered(unsigned mask, T value, Site site) {
        unsigned long long bits = 0;
        __builtin_memcpy(&bits, &value, sizeof(T));
        lanes = suspend([&](const CpuScheduler& s) { return s.gather(s.state, mask, bits, values, site); });
    }

    /// The caller's own value if that lane took no part.
    T operator[](unsigned lane) const {
        T value;
        __builtin_memcpy(&value, &values[lane < 32 && (lanes >> lane & 1U) != 0 ? lane : lane_id()], sizeof(T));
        return value;
    }

    template <class Test>
    unsigned where(Test test) const {
        unsigned found = 0;
        for (unsigned lane = 0; lane < 32; ++lane) found |= test((*this)[lane]) ? 1U << lane : 0;
        return found & lanes;
    }

    /// The lanes that brought the same bits as the caller. So a NaN matches itself, and 0 does not match -0.
    unsigned matching() const {
        const unsigned long long own = values[lane_id()];
        unsigned found = 0;
        for (unsigned lane = 0; lane < 32; ++lane) found |= values[lane] == own ? 1U << lane : 0;
        return found & lanes;
    }

    template <class Combine>
    T reduce(Combine combine) const {
        T result = (*this)[static_cast<unsigned>(__builtin_ctz(lanes))];
        for (unsigned rest = lanes & (lanes - 1); rest != 0; rest &= rest - 1)
            result = combine(result, (*this)[static_cast<unsigned>(__builtin_ctz(rest))]);
        return result;
    }

    unsigned lanes;
    unsigned long long values[32];
};

}  // namespace heddle::detail

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's
#define HEDDLE_SITE heddle::detail::Site site = {__builtin_FILE(), __builtin_LINE()}

inline void __syncthreads(HEDDLE_SITE) {
    heddle::detail::barrier(0, site);
}
inline int __syncthreads_count(int predicate, HEDDLE_SITE) {
    return static_cast<int>(heddle::detail::barrier(predicate, site));
}
inline int __syncthreads_or(int predicate, HEDDLE_SITE) {
    return heddle::detail::barrier(predicate, site) != 0;
}
inline int __syncthreads_and(int predicate, HEDDLE_SITE) {
    return heddle::detail::barrier(predicate == 0, site) == 0;
}

inline void __syncwarp(unsigned mask = ~0U, HEDDLE_SITE) {
    heddle::detail::Gathered<int>(mask, 0, site);
}
inline unsigned __activemask(HEDDLE_SITE) {
    return heddle::detail::Gathered<int>(0, 0, site).lanes;
}

inline unsigned __ballot_sync(unsigned mask, int predicate, HEDDLE_SITE) {
    return heddle::detail::Gathered<int>(mask, predicate, site).where([](int value) { return value != 0; });
}
inline int __any_sync(unsigned mask, int predicate, HEDDLE_SITE) {
    return __ballot_sync(mask, predicate, site) != 0;
}
inline int __all_sync(unsigned mask, int predicate, HEDDLE_SITE) {
    return __ballot_sync(mask, predicate == 0, site) == 0;
}
inline int __uni_sync(unsigned mask, int predicate, HEDDLE_SITE) {
    const heddle::detail::Gathered<bool> votes(mask, predicate != 0, site);
    return votes.matching() == votes.lanes;
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value, HEDDLE_SITE) {
    return heddle::detail::Gathered<T>(mask, value, site).matching();
}
template <class T>
unsigned __match_all_sync(unsigned mask, T value, int* all_match, HEDDLE_SITE) {
    const heddle::detail::Gathered<T> gathered(mask, value, site);
    *all_match = gathered.matching() == gathered.lanes;
    return *all_match != 0 ? gathered.lanes : 0;
}

// `width` splits the warp into groups. A lane that would read past its group keeps its own value.
#define HEDDLE_SHUFFLE(name, source)                                                  \
    template <class T, class Offset>                                                  \
    T name(unsigned mask, T value, Offset offset, unsigned width = 32, HEDDLE_SITE) { \
        const unsigned lane = heddle::detail::lane_id(), within = lane % width;       \
        const auto by = static_cast<unsigned>(offset) % 32;                           \
        return heddle::detail::Gathered<T>(mask, value, site)[source];                \
    }
HEDDLE_SHUFFLE(__shfl_sync, lane - within + by % width)
HEDDLE_SHUFFLE(__shfl_up_sync, within >= by ? lane - by : lane)
HEDDLE_SHUFFLE(__shfl_down_sync, within + by < width ? lane + by : lane)
HEDDLE_SHUFFLE(__shfl_xor_sync, (lane ^ by) < lane - within + width ? lane ^ by : lane)
#undef HEDDLE_SHUFFLE

#define HEDDLE_REDUCE(name, result)                                                                         \
    template <class Given, class T = decltype(+Given())>                                                    \
    T name(unsigned mask, Given value, HEDDLE_SITE) {                                                       \
        static_assert(sizeof(T) == 4 && T(0.5) == 0, #name " takes 32-bit integers, as in CUDA");           \
        return heddle::detail::Gathered<T>(mask, value, site).reduce([](T a, T b) -> T { return result; }); \
    }
HEDDLE_REDUCE(__reduce_add_sync, static_cast<T>(static_cast<unsigned>(a) + static_cast<unsigned>(b)))
HEDDLE_REDUCE(__reduce_min_sync, a < b ? a : b)
HEDDLE_REDUCE(__reduce_max_sync, a > b ? a : b)
HEDDLE_REDUCE(__reduce_and_sync, (a & b))
HEDDLE_REDUCE(__reduce_or_sync, a | b)
HEDDLE_REDUCE(__reduce_xor_sync, a ^ b)
#undef HEDDLE_REDUCE
#undef HEDDLE_SITE
// NOLINTEND(readability-identifier-naming)

/// What `extern __shared__` arrays point to. A block runs on one worker, so a worker's memory is the block's.
alignas(128) inline thread_local unsigned char heddle_dynamic_shared[heddle::detail::max_shared_bytes];
