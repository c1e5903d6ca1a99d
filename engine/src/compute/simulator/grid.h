// A launch in progress. The Grid is what all its blocks share, and hands them out. A Core is one host thread, which
// plays a multiprocessor: it runs blocks, keeps the clock, and collects their faults and text.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compute/simulator/code.h"
#include "compute/simulator/launch.h"
#include "compute/simulator/memory.h"
#include "compute/simulator/observer.h"
#include "compute/simulator/simulator.h"

namespace heddle::simulator {

class Grid {
public:
    Grid(Module& owner, const Code& decoded, const Launch& what, Observer* watcher);

    Outcome run();
    /// For the global, constant and parameter spaces.
    [[nodiscard]] Region find(Space space, std::uint64_t address) const;
    /// Where cooperative groups keep the grid's barrier. Zero unless the launch is cooperative.
    [[nodiscard]] std::uint64_t workspace_address() const {
        return launch.is_cooperative ? address_of(&workspace_) : 0;
    }

    Module& module;
    const Code& code;
    const Launch& launch;
    Observer* const observer;
    const bool watches_floats;

private:
    friend class Core;

    [[nodiscard]] std::uint64_t block_count() const;
    std::optional<std::uint64_t> take_block();

    std::vector<std::byte> arguments_;
    std::uint64_t workspace_ = 0;
    AddressSpace globals_, constants_;
    std::atomic<std::uint64_t> blocks_taken_ = 0, instructions_run_ = 0, fences_ = 0;
    std::atomic<bool> is_stop_wanted_ = false, has_ended_ = false;
};

class Core {
public:
    Core(Grid& whole, bool is_on_calling_thread) : grid(whole), is_on_calling_thread_(is_on_calling_thread) {}

    void run_blocks();

    /// Counts a warp instruction. Returns false if it is time to stop.
    bool tick(LaneMask active) {
        thread_instructions_ += count_lanes(active);
        return ++clock_ % ticks_between_polls != 0 || poll();
    }
    [[nodiscard]] std::uint64_t clock() const { return clock_; }
    [[nodiscard]] std::uint64_t time_ns() const;
    void sleep(std::uint64_t duration_ns) { slept_ns_ += duration_ns; }

    void report(const Fault& fault);
    void print(std::uint64_t block, std::string_view text);
    /// Orders this core's accesses for other cores. Unlike a C++ fence, ThreadSanitizer understands it.
    void fence(Scope scope) {
        if (scope != Scope::block) ++grid.fences_;
    }
    void end_launch() { grid.has_ended_ = true; }
    [[nodiscard]] bool has_launch_ended() const { return grid.has_ended_.load(std::memory_order_relaxed); }

    static Outcome merge(const std::vector<Core>& cores);

    Grid& grid;

private:
    static constexpr std::uint64_t ticks_between_polls = 4096;

    bool poll();
    void run_together();

    bool is_on_calling_thread_;
    std::uint64_t clock_ = 0, thread_instructions_ = 0, slept_ns_ = 0, printed_bytes_ = 0;
    std::map<std::pair<std::uint32_t, Fault::Kind>, Fault> faults_;
    std::map<std::uint64_t, std::string> printed_;  ///< By block.
};

}  // namespace heddle::simulator
