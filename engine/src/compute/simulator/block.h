// A thread block: its warps, which take turns, and the shared memory and barriers that they have in common.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>

#include "compute/simulator/grid.h"
#include "compute/simulator/memory.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {

class Block {
public:
    static constexpr unsigned max_warps = 32;
    /// Each block is a cluster of its own, so the cluster's barrier is one more after the block's 16.
    static constexpr unsigned cluster_barrier = 16, barrier_count = 17;

    /// What `bar.red` gives each thread, from the predicates of all that arrived.
    enum class Reduction : std::uint8_t { count, all, any };

    explicit Block(Core& runner);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    /// One Block plays each of its core's blocks in turn.
    void start(std::uint64_t number);
    /// Runs each warp until it waits or spins. Returns false once the block is over.
    bool take_turn();

    /// The warp's running lanes arrive. If they wait, Warp::wait has been called. `votes` are their predicates.
    void arrive(Warp& warp, const Arrival& arrival, Reduction reduction, LaneMask votes);
    /// Those of the running lanes that have arrived at the barrier, and not yet seen it open, wait for that.
    void wait_for(Warp& warp, std::uint32_t number);
    /// A barrier does not wait for threads that have exited, so an exit may open it.
    void note_exit();

    [[nodiscard]] const Dim3& index() const { return index_; }
    [[nodiscard]] const AddressSpace& shared() const { return shared_; }

    Core& core;

private:
    struct Barrier {
        std::array<LaneMask, max_warps> arrived{}, waiting{};
        std::uint32_t expected = 0, arrivals = 0, votes = 0;
        Reduction reduction = Reduction::count;
    };

    void open_if_complete(std::uint32_t number);

    std::uint64_t number_ = 0;
    Dim3 index_;
    std::shared_ptr<std::byte> storage_;
    AddressSpace shared_;
    std::deque<Warp> warps_;
    std::array<Barrier, barrier_count> barriers_;
};

}  // namespace heddle::simulator
