// A warp: 32 threads that run one instruction at a time, with independent thread scheduling as on sm_70 and later.
//
// Lanes that are at the same place form a Path. A branch may split a path, and the warp then runs the earliest one, so
// that it catches up with the others and merges with them. A path gives way while its lanes wait at a barrier or a warp
// operation, or when it seems to spin, so a lane that holds a lock always gets to release it.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "compute/simulator/code.h"
#include "compute/simulator/grid.h"
#include "compute/simulator/memory.h"
#include "compute/simulator/observer.h"
#include "compute/simulator/rendezvous.h"

namespace heddle::simulator {

class Block;

class Warp {
public:
    Warp(Block& owner, std::uint32_t number);

    // For the block.
    void start(std::uint64_t block_number);
    /// Returns when every lane has exited, waits or spins.
    void run();
    [[nodiscard]] LaneMask live() const { return live_; }
    [[nodiscard]] bool can_run() const { return (live_ & ~waiting_) != 0; }
    void report_deadlock();

    // For instructions. Each of these acts for `lanes()`, unless it is given others.
    [[nodiscard]] LaneMask lanes() const { return event_.lanes; }
    [[nodiscard]] const Event& event() const { return event_; }
    [[nodiscard]] const Lanes& read(Slot slot) const { return slot >= 0 ? frame_[slot] : constants_[~slot]; }
    /// Other lanes' values must be left as they are.
    [[nodiscard]] Lanes& target(Slot slot) { return frame_[slot]; }
    void write(Slot slot, const Lanes& values);
    /// The lanes whose predicate is true.
    [[nodiscard]] LaneMask test(Slot predicate) const;
    [[nodiscard]] const Lanes& thread_index(unsigned axis) const { return thread_index_[axis]; }

    void jump(LaneMask which, const Target& to);
    void call(LaneMask which, const Routine& callee);
    void return_to_caller();
    void exit();
    /// Lowers a lane's stack pointer, and returns it.
    std::uint64_t push(unsigned lane, std::uint64_t size_bytes, std::uint64_t alignment);

    /// The lanes stop until `wake` gives each a result: the low 32 bits for `value`, and the next bit for `flag`.
    void wait(LaneMask which, Slot value = sink_slot, Slot flag = sink_slot);
    void wake(LaneMask which, const Lanes& results);
    /// The warp read memory that another thread may change, and changed nothing. Many such in a loop are a spin.
    void note_poll() { ++polls_; }
    void note_progress() { polls_ = 0; }

    /// What a lane may reach at or near an address, which is not generic.
    [[nodiscard]] Region find(Space space, std::uint64_t address, unsigned lane) const;
    /// The part of a lane's stack that is in use.
    [[nodiscard]] Region stack(unsigned lane) const;
    /// A Fault of this instruction, for Core::report.
    [[nodiscard]] Fault fault(Fault::Kind kind, unsigned lane, std::uint64_t address = 0) const;
    /// Reports a Fault, and ends the launch.
    void halt(Fault::Kind kind, LaneMask which = all_lanes, std::string message = {});

    Block& block;
    Core& core;
    Observer* const observer;
    Rendezvous rendezvous;

private:
    struct Path {
        std::vector<const Instruction*> calls;
        std::vector<const Routine*> callees;  ///< One for each of `calls`.
        Target at;
        LaneMask lanes = 0;
        std::uint32_t first_register = 0;
    };

    struct Wait {
        const Instruction* instruction = nullptr;
        std::uint32_t value_register = 0, flag_register = 0;
    };

    [[nodiscard]] std::strong_ordering compare(const Path& a, const Path& b) const;
    bool resume_earliest();
    Path split_off(LaneMask which);
    void park(Path path);
    void step();
    void run_watching_floats(const Step& step);
    void give_way_if_spinning();

    [[nodiscard]] const Routine& routine_of(const Path& path) const;
    [[nodiscard]] std::byte* stack_at(unsigned lane, std::uint64_t address) const;
    void pass(LaneMask which, const Passed& from, const Lanes* from_frame, const Passed& to, Lanes* to_frame);

    const Code& code_;
    const Lanes* constants_;
    std::array<Lanes, 3> thread_index_{};
    std::vector<Lanes> registers_;  ///< Each call's come after its caller's.
    Lanes* frame_ = nullptr;        ///< Those of the running function.
    std::uint64_t stack_bytes_ = 0;
    std::shared_ptr<std::byte> stacks_;

    Event event_;
    Path running_;
    std::vector<Path> parked_;  ///< Earliest first.
    LaneMask live_ = 0, waiting_ = 0, spinning_ = 0;
    std::array<Wait, warp_size> waits_{};
    std::uint32_t polls_ = 0, iterations_ = 0;
};

}  // namespace heddle::simulator
