// The warp's scheduler: divergence, reconvergence and waiting. Its stack and calls are in calls.cpp.
#include "compute/simulator/warp.h"

#include <algorithm>
#include <span>
#include <utility>

#include "compute/simulator/block.h"

namespace heddle::simulator {
namespace {

/// A loop gives way to other lanes and warps after this many polls with no progress, or this many iterations.
constexpr std::uint32_t max_polls = 16, max_iterations = 1U << 16U;

struct NonFinite {
    LaneMask nans = 0, infinities = 0;
};

NonFinite find_non_finite(const Warp& warp, std::span<const FloatOperand> operands) {
    NonFinite found;
    for (const auto& [slot, format, shift] : operands) {
        const Lanes& values = warp.read(slot);
        const std::uint64_t infinity = format.infinity(), all_but_sign = format.sign() - 1;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const std::uint64_t magnitude = values[lane] >> shift & all_but_sign;
            if (magnitude >= infinity) (magnitude > infinity ? found.nans : found.infinities) |= lane_bit(lane);
        }
    }
    return found;
}

}  // namespace

Warp::Warp(Block& owner, std::uint32_t number)
    : block(owner),
      core(owner.core),
      observer(core.grid.observer),
      code_(core.grid.code),
      constants_(code_.constants.data()),
      registers_(code_.kernel.register_count) {
    event_.warp = number;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        const Dim3 index = core.grid.launch.block.index_of(event_.thread(lane));
        thread_index_[0][lane] = index.x;
        thread_index_[1][lane] = index.y;
        thread_index_[2][lane] = index.z;
    }
    // There is room for every function once, and then for recursion.
    std::uint64_t frames_bytes = 0;
    for (const auto& each : code_.functions) frames_bytes += each.second.frame_bytes + each.second.frame_alignment;
    stack_bytes_ = align_up(code_.kernel.frame_bytes, code_.kernel.frame_alignment) +
                   align_up(std::min<std::uint64_t>(frames_bytes, max_frame_bytes), 16);
    if (code_.has_dynamic_stack) stack_bytes_ += align_up(core.grid.launch.stack_bytes, 16);
    stacks_ = allocate_zeroed(stack_bytes_ * warp_size);
}

void Warp::start(std::uint64_t block_number) {
    event_.block = block_number;
    const std::uint64_t threads = core.grid.launch.block.count() - event_.thread(0);
    live_ = threads >= warp_size ? all_lanes : lane_bit(static_cast<unsigned>(threads)) - 1;
    if (observer != nullptr && !observer->wants_warp(event_.warp)) live_ = 0;
    registers_[frame_slot].fill(stack_top - align_up(code_.kernel.frame_bytes, code_.kernel.frame_alignment));
    registers_[stack_slot] = registers_[frame_slot];
    park({{}, {}, code_.kernel.entry, live_});
}

void Warp::run() {
    spinning_ = polls_ = iterations_ = 0;
    while (resume_earliest()) {
        do {
            step();
        } while (running_.lanes != 0 && (running_.lanes & (waiting_ | spinning_)) == 0 &&
                 (parked_.empty() || std::is_lt(compare(running_, parked_.front()))));
        park(std::move(running_));
    }
}

void Warp::step() {
    if (running_.at.is_backward) give_way_if_spinning();
    const Step& step = code_.steps[running_.at.step];
    event_.instruction = &code_.instructions[running_.at.step];
    event_.calls = running_.calls;
    event_.active = event_.lanes = running_.lanes;
    if (!core.tick(event_.active)) return halt(Fault::Kind::stopped);
    if (step.guard) event_.lanes &= step.is_guard_negated ? ~test(*step.guard) : test(*step.guard);
    if (observer != nullptr) {
        observer->on_instruction(event_);
        if (step.guard && event_.instruction->statement->opcode == "bra") observer->on_branch(event_, event_.lanes);
    }

    running_.at = step.next;
    if (event_.lanes == 0) return;
    if (core.grid.watches_floats && !step.float_results.empty()) return run_watching_floats(step);
    for (const Action& action : step.actions) action(*this);
}

void Warp::run_watching_floats(const Step& step) {
    const NonFinite before = find_non_finite(*this, step.float_inputs);
    for (const Action& action : step.actions) action(*this);
    const NonFinite after = find_non_finite(*this, step.float_results);
    const LaneMask nans = after.nans & ~before.nans & lanes();
    const LaneMask infinities = after.infinities & ~before.infinities & ~before.nans & lanes();
    if ((nans | infinities) != 0) observer->on_non_finite(event_, nans, infinities);
}

void Warp::give_way_if_spinning() {
    if (polls_ < max_polls && ++iterations_ < max_iterations) return;
    spinning_ |= running_.lanes;
    polls_ = iterations_ = 0;
}

// A path within a call is after one that is about to make the call, and before one that has returned from it.
std::strong_ordering Warp::compare(const Path& a, const Path& b) const {
    const auto rank = [&](const Path& path, std::size_t depth) {
        return depth < path.calls.size() ? code_.steps[path.calls[depth]->index].rank : path.at.rank;
    };
    for (std::size_t depth = 0; depth <= std::min(a.calls.size(), b.calls.size()); ++depth) {
        if (rank(a, depth) != rank(b, depth)) return rank(a, depth) <=> rank(b, depth);
    }
    return a.calls.size() <=> b.calls.size();
}

bool Warp::resume_earliest() {
    const LaneMask ready = ~(waiting_ | spinning_);
    const auto earliest = std::ranges::find_if(parked_, [&](const Path& path) { return (path.lanes & ready) != 0; });
    if (earliest == parked_.end() || core.has_launch_ended()) return false;
    if ((earliest->lanes & ~ready) == 0) {
        running_ = std::move(*earliest);
        parked_.erase(earliest);
    } else {
        running_ = *earliest;
        running_.lanes &= ready;
        earliest->lanes &= ~ready;
    }
    frame_ = &registers_[running_.first_register];
    return true;
}

Warp::Path Warp::split_off(LaneMask which) {
    Path path = running_;
    path.lanes = which;
    running_.lanes &= ~which;
    return path;
}

void Warp::park(Path path) {
    if (path.lanes == 0) return;
    const auto place =
        std::ranges::find_if(parked_, [&](const Path& other) { return std::is_lteq(compare(path, other)); });
    if (place != parked_.end() && std::is_eq(compare(path, *place)))
        place->lanes |= path.lanes;  // Reconvergence.
    else
        parked_.insert(place, std::move(path));
}

void Warp::jump(LaneMask which, const Target& to) {
    if (which == running_.lanes) {
        running_.at = to;
        return;
    }
    Path taken = split_off(which);  // Divergence.
    taken.at = to;
    park(std::move(taken));
}

void Warp::exit() {
    if (observer != nullptr) observer->on_exit(event_);
    live_ &= ~lanes();
    running_.lanes &= ~lanes();
    rendezvous.release_complete(*this);
    block.note_exit();
}

void Warp::wait(LaneMask which, Slot value, Slot flag) {
    waiting_ |= which;
    const std::uint32_t first = running_.first_register;
    const Wait wait{event_.instruction, first + static_cast<std::uint32_t>(value),
                    first + static_cast<std::uint32_t>(flag)};
    for (const unsigned lane : EachLane{which}) waits_[lane] = wait;
}

void Warp::wake(LaneMask which, const Lanes& results) {
    waiting_ &= ~which;
    for (const unsigned lane : EachLane{which}) {
        registers_[waits_[lane].value_register][lane] = results[lane];
        registers_[waits_[lane].flag_register][lane] = results[lane] >> 32U & 1U;
    }
}

void Warp::write(Slot slot, const Lanes& values) {
    if (lanes() == all_lanes) {
        frame_[slot] = values;
    } else {
        for (const unsigned lane : EachLane{lanes()}) frame_[slot][lane] = values[lane];
    }
}

LaneMask Warp::test(Slot predicate) const {
    const Lanes& values = read(predicate);
    std::uint64_t mask = 0;
    for (unsigned lane = warp_size; lane > 0; lane -= 2)
        mask = mask * 4 + ((values[lane - 1] & 1U) * 2 + (values[lane - 2] & 1U));
    return static_cast<LaneMask>(mask);
}

Region Warp::find(Space space, std::uint64_t address, unsigned lane) const {
    if (space == Space::local) return stack(lane);
    return space == Space::shared ? block.shared().find(address) : core.grid.find(space, address);
}

Fault Warp::fault(Fault::Kind kind, unsigned lane, std::uint64_t address) const {
    return {kind,         event_.instruction,  {event_.calls.begin(), event_.calls.end()},
            event_.block, event_.thread(lane), Space::generic,
            address};
}

void Warp::halt(Fault::Kind kind, LaneMask which, std::string message) {
    Fault found = fault(kind, first_lane(which & lanes()));
    found.message = std::move(message);
    core.report(found);
    core.end_launch();
    running_.lanes = 0;
}

void Warp::report_deadlock() {
    for (const Path& path : parked_) {
        event_.calls = path.calls;
        for (const unsigned lane : EachLane{path.lanes}) {
            event_.instruction = waits_[lane].instruction;
            core.report(fault(Fault::Kind::deadlock, lane));
        }
        core.end_launch();
    }
}

}  // namespace heddle::simulator
