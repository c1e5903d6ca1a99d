// The simulator's instrumentation interface. An Observer is told all that each warp does, in the order that it happens,
// on the thread that called Kernel::run. What it is given is valid during the call only, except for each Instruction.
//
// Order: a block runs to its end before the next begins, unless the launch is cooperative. Within it, a warp runs until
// it waits or spins, and then the next has a turn. So this is one legal order of many: to find races, build
// happens-before from barriers, warp syncs, fences and atomics, and do not trust the order of calls. Lanes of one warp
// are separate threads, even within one instruction.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "compute/simulator/instruction.h"
#include "compute/simulator/lanes.h"
#include "compute/simulator/launch.h"

namespace heddle::simulator {

/// Who did something, and where.
struct Event {
    /// Within the block. Dim3::index_of turns it into threadIdx.
    [[nodiscard]] std::uint32_t thread(unsigned lane) const { return warp * warp_size + lane; }

    const Instruction* instruction = nullptr;
    std::span<const Instruction* const> calls;  ///< That led to its function, outermost first.
    std::uint64_t block = 0;
    std::uint32_t warp = 0;  ///< Within the block.
    LaneMask active = 0;     ///< The lanes that reached the instruction together.
    LaneMask lanes = 0;      ///< Those of them whose guard predicate is true.
};

/// PTX's memory order. An access that is not `weak` is meant to be seen by other threads. `atomicAdd` and the like are
/// `relaxed`, and `__threadfence` is `sequential`.
enum class Ordering : std::uint8_t { weak, is_volatile, relaxed, acquire, release, acquire_release, sequential };
/// The threads for which an ordering holds.
enum class Scope : std::uint8_t { block, device, system };

/// One request: a warp's access to one space. A generic access whose lanes reach several is reported once for each.
/// Parameters are left out, and so are lanes that faulted.
struct Access {
    enum class Kind : std::uint8_t { load, store, atomic };

    /// Byte `offset` of what a lane loaded or stores, or of what its atomic left in memory.
    [[nodiscard]] std::uint8_t byte(unsigned lane, unsigned offset) const {
        const unsigned element_bytes = size_bytes / static_cast<unsigned>(values.size());
        return static_cast<std::uint8_t>((*values[offset / element_bytes])[lane] >> (offset % element_bytes * 8));
    }

    Kind kind = Kind::load;
    Space space = Space::global;  ///< Global, shared, local or constant.
    Ordering ordering = Ordering::weak;
    Scope scope = Scope::device;
    LaneMask lanes = 0;
    std::uint32_t size_bytes = 0;  ///< For each lane: 16 for a float4. Each address is a multiple of it.
    /// In `space`. A shared address is in bank `address / 4 % 32`. Each thread has its own local memory at the same
    /// addresses, and a GPU interleaves a warp's 4-byte words, so lanes with equal addresses coalesce.
    const Lanes* addresses = nullptr;
    /// Where those bytes are. A store is reported just before it is made, so they are still the old ones.
    const std::array<std::byte*, warp_size>* memory = nullptr;
    std::span<const Lanes* const> values;  ///< A register for each element of a vector.
    const Lanes* previous = nullptr;       ///< What an atomic found. Its lanes take their turns from 0 to 31.
};

/// Threads reach `__syncthreads` or another of a block's 16 barriers. Number 16 is the cluster's.
struct Arrival {
    std::uint32_t barrier = 0;
    std::uint32_t thread_count = 0;  ///< How many it waits for. Zero means all that have not exited.
    bool waits = true;               ///< False for `bar.arrive`.
    /// CUDA requires that the whole warp reach this same instruction, as for `__syncthreads`. Like a GPU, the simulator
    /// does not insist.
    bool is_aligned = true;
};

class Observer {
public:
    virtual ~Observer() = default;

    /// Asked as each block starts. A warp that is not wanted does not run, and barriers take it to have exited.
    [[nodiscard]] virtual bool wants_warp(std::uint32_t /*warp*/) const { return true; }
    /// Which block runs next, given the launch's own choice. None ends the launch. It lets a sample of the blocks
    /// depend on what the earlier ones did.
    virtual std::optional<std::uint64_t> choose_block(std::uint64_t planned) { return planned; }
    /// The block's shared memory is unset. It reads as zero here, and as anything on a GPU.
    virtual void on_block_start(std::uint64_t /*block*/) {}
    virtual void on_block_end(std::uint64_t /*block*/) {}

    /// Before every instruction, even if no lane's guard is true. The other calls follow it.
    virtual void on_instruction(const Event& /*event*/) {}
    virtual void on_access(const Event& /*event*/, const Access& /*access*/) {}
    /// At a conditional branch. It diverges if `taken` is neither none nor all of `event.active`.
    virtual void on_branch(const Event& /*event*/, LaneMask /*taken*/) {}
    /// At `selp`, or `and` or `or` of predicates: the lanes whose result depends on each of the first two operands. An
    /// `if` that the compiler has flattened discards its other side here.
    virtual void on_choice(const Event& /*event*/, LaneMask /*first*/, LaneMask /*second*/) {}
    virtual void on_exit(const Event& /*event*/) {}
    virtual void on_fence(const Event& /*event*/, Ordering /*ordering*/, Scope /*scope*/) {}

    virtual void on_arrival(const Event& /*event*/, const Arrival& /*arrival*/) {}
    /// The barrier opens. `arrived` has a mask for each warp, which leaves out threads that exited instead.
    virtual void on_barrier(std::uint64_t /*block*/, std::uint32_t /*barrier*/, std::span<const LaneMask> /*arrived*/) {
    }
    /// The lanes `met` have all reached a warp operation, perhaps at different instructions, and `event` is what the
    /// last of them did. Only `__syncwarp` promises to order memory: shuffles and votes do not.
    virtual void on_warp_sync(const Event& /*event*/, LaneMask /*met*/, bool /*orders_memory*/) {}
    /// Lanes reach a shuffle. Each will get the value of lane `sources[lane] % 32`.
    virtual void on_shuffle(const Event& /*event*/, const Lanes& /*sources*/) {}

    /// Asked once a launch, since looking halves the speed of arithmetic.
    [[nodiscard]] virtual bool wants_non_finite() const { return false; }
    /// Arithmetic made a NaN from operands that were not NaN, or an infinity from finite ones. CUDA's maths library
    /// does both on purpose at times, and then discards the result, so see whether one is stored.
    virtual void on_non_finite(const Event& /*event*/, LaneMask /*nans*/, LaneMask /*infinities*/) {}

    /// Each time, for each thread. The Outcome keeps only the first.
    virtual void on_fault(const Fault& /*fault*/) {}
};

}  // namespace heddle::simulator
