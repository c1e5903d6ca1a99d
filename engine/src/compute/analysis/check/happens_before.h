// The happens-before relation, as one block's threads know it. Barriers, warp syncs, fences, releases and acquires go
// in, and out comes whether an earlier access is ordered before what a thread does now.
//
// Most kernels have only __syncthreads and __syncwarp, for which a time for the block and a few for each warp are
// enough. Threads get vector clocks only when they use something else.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "compute/analysis/check/vector_clock.h"
#include "compute/simulator/observer.h"

namespace heddle::compute::check {

/// A thread of the launch.
struct ThreadId {
    [[nodiscard]] std::uint32_t warp() const { return thread / simulator::warp_size; }
    [[nodiscard]] std::uint32_t lane() const { return thread % simulator::warp_size; }

    std::uint32_t block = 0;  ///< Counts blocks in the order that they started.
    std::uint32_t thread = 0;
};

/// What has been released through one flag, lock, counter or mbarrier.
struct Released {
    VectorClock to_device, to_block;
    std::uint32_t block = 0;  ///< The one that `to_block` is for.
};

class HappensBefore {
public:
    HappensBefore(std::uint32_t block, std::uint32_t warps) : block_(block), warp_count_(warps) {}

    /// Whether what `other` did at `time` is ordered before what `thread` of this block does now.
    [[nodiscard]] bool knows(std::uint32_t thread, ThreadId other, Time time) const {
        if (other.block == block_) {
            if (time < barrier_time_ || other.thread == thread) return true;
            if (!warps_.empty() && other.warp() == thread / simulator::warp_size &&
                time < warps_[other.warp()].synced[thread % simulator::warp_size][other.lane()])
                return true;
        }
        return !threads_.empty() && has_acquired(thread, other, time);
    }
    [[nodiscard]] Time barrier_time() const { return barrier_time_; }
    /// Whether the two have been in a shuffle or a vote since. That publishes no write, but a read before it is over.
    [[nodiscard]] bool has_met(std::uint32_t thread, ThreadId other, Time time) const;

    void arrive(const simulator::Event& event, const simulator::Arrival& arrival, Time now);
    void open_barrier(std::uint32_t number, std::span<const simulator::LaneMask> arrived, Time now);
    void sync_warp(std::uint32_t warp, simulator::LaneMask met, bool orders_memory, Time now);
    void fence(std::uint32_t thread, simulator::Scope scope, Time now);

    /// For an atomic or volatile read. CUDA's own samples put no fence after one, so none is asked for.
    void acquire(std::uint32_t thread, const Released& from);
    /// Whether an atomic or volatile write of the thread's would release anything.
    [[nodiscard]] bool has_fenced(std::uint32_t thread) const {
        return !threads_.empty() && threads_[thread].fences[0].time != 0;
    }
    /// For such a write: all that came before the thread's last fence.
    void release_fenced(std::uint32_t thread, Released& to);
    /// For a write with release ordering: all that came before `now`.
    void release(std::uint32_t thread, simulator::Scope scope, Time now, Released& to);

private:
    using LaneTimes = std::array<Time, simulator::warp_size>;

    struct Warp {
        std::array<LaneTimes, simulator::warp_size> synced{};  ///< What each lane knows of each other.
        LaneTimes last_sync{}, last_meeting{};
        std::array<simulator::LaneMask, simulator::warp_size> last_met{};
    };
    /// What a thread knew at some time.
    struct Snapshot {
        Time time = 0, warp_time = 0, barrier_time = 0;
        VectorClock acquired = {};
    };
    struct Thread {
        VectorClock acquired;
        std::array<Snapshot, 2> fences;  ///< Its last of any scope, and its last for the device.
    };
    /// A barrier for only some of the block's warps.
    struct NamedBarrier {
        VectorClock released;
        std::array<simulator::LaneMask, 32> waiting{};
    };
    struct Join {
        VectorClock a, b, result;
    };

    [[nodiscard]] bool has_acquired(std::uint32_t thread, ThreadId other, Time time) const;
    [[nodiscard]] Snapshot snapshot(std::uint32_t thread, Time now) const;
    Thread& state_of(std::uint32_t thread);
    void join(VectorClock& into, const VectorClock& other);
    void publish(std::uint32_t thread, const Snapshot& known, VectorClock& to);
    VectorClock& block_clock(Released& released) const;
    void share(std::span<const std::uint32_t> group, Time since, Time now);

    std::uint32_t block_, warp_count_;
    Time barrier_time_ = 0;
    bool has_news_ = false;        ///< Some thread has acquired or fenced since then.
    std::vector<Warp> warps_;      ///< Empty until one is needed,
    std::vector<Thread> threads_;  ///< and so is this.
    std::map<std::uint32_t, NamedBarrier> named_;
    Join last_join_, last_publication_;
};

}  // namespace heddle::compute::check
