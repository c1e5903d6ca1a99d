// A warp's call stack. A call gets registers after its caller's, and for each lane a frame of local memory below the
// caller's, which holds its `.local` and `.param` variables. Diverged lanes may be in different functions at the same
// depth: they then use the same registers, but each only its own lane of them.
#include <algorithm>
#include <cstring>
#include <utility>

#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

constexpr std::size_t max_registers = 1U << 18U;  // 64 MiB for a warp.

bool is_same_shape(const std::vector<Passed>& a, const std::vector<Passed>& b) {
    return std::ranges::equal(a, b, [](const Passed& x, const Passed& y) {
        return x.size_bytes == y.size_bytes || (x.size_bytes <= 8 && y.size_bytes <= 8);
    });
}

}  // namespace

const Routine& Warp::routine_of(const Path& path) const {
    return path.callees.empty() ? code_.kernel : *path.callees.back();
}

std::byte* Warp::stack_at(unsigned lane, std::uint64_t address) const {
    return stacks_.get() + ((lane + 1) * stack_bytes_ - (stack_top - address));
}

Region Warp::stack(unsigned lane) const {
    const std::uint64_t pointer = frame_[stack_slot][lane];
    return {pointer, stack_top - pointer, stack_at(lane, pointer)};
}

std::uint64_t Warp::push(unsigned lane, std::uint64_t size_bytes, std::uint64_t alignment) {
    std::uint64_t& pointer = frame_[stack_slot][lane];
    const std::uint64_t lowered = (pointer - size_bytes) / alignment * alignment;
    if (size_bytes > stack_bytes_ || stack_top - lowered > stack_bytes_) {
        halt(Fault::Kind::stack_overflow, lane_bit(lane));
        return 0;
    }
    return pointer = lowered;
}

void Warp::pass(LaneMask which, const Passed& from, const Lanes* from_frame, const Passed& to, Lanes* to_frame) {
    for (const unsigned lane : EachLane{which}) {
        const void* source = nullptr;
        void* destination = nullptr;
        if (from.slot)
            source = &(*from.slot >= 0 ? from_frame[*from.slot] : constants_[~*from.slot])[lane];
        else
            source = stack_at(lane, from_frame[frame_slot][lane] + from.offset_bytes);
        if (to.slot)
            destination = &to_frame[*to.slot][lane];
        else
            destination = stack_at(lane, to_frame[frame_slot][lane] + to.offset_bytes);
        std::memcpy(destination, source, std::min(from.size_bytes, to.size_bytes));
    }
}

void Warp::call(LaneMask which, const Routine& callee) {
    const Signature& given = code_.steps[event_.instruction->index].call;
    if (!is_same_shape(given.arguments, callee.signature.arguments) ||
        !(given.results.empty() || is_same_shape(given.results, callee.signature.results)))
        return halt(Fault::Kind::bad_jump, which, "the function has other parameters");

    const std::uint32_t first = running_.first_register + routine_of(running_).register_count;
    if (first + callee.register_count > max_registers) return halt(Fault::Kind::stack_overflow, which);
    registers_.resize(std::max<std::size_t>(registers_.size(), first + callee.register_count));
    frame_ = &registers_[running_.first_register];
    Lanes* inner = &registers_[first];
    for (const unsigned lane : EachLane{which}) {
        const std::uint64_t before = frame_[stack_slot][lane];
        // Every call takes some stack, so that endless recursion overflows it.
        const std::uint64_t frame = push(lane, std::max(callee.frame_bytes, 16U), callee.frame_alignment);
        if (frame == 0) return;
        inner[frame_slot][lane] = inner[stack_slot][lane] = frame;
        frame_[stack_slot][lane] = before;
    }
    for (std::size_t i = 0; i < given.arguments.size(); ++i)
        pass(which, given.arguments[i], frame_, callee.signature.arguments[i], inner);

    Path path = split_off(which);
    path.calls.push_back(event_.instruction);
    path.callees.push_back(&callee);
    path.at = callee.entry;
    path.first_register = first;
    park(std::move(path));
}

void Warp::return_to_caller() {
    if (running_.calls.empty()) return exit();
    Path path = split_off(lanes());
    const Step& call = code_.steps[path.calls.back()->index];
    const Routine& callee = routine_of(path);
    path.calls.pop_back();
    path.callees.pop_back();
    path.at = call.next;
    path.first_register -= routine_of(path).register_count;
    for (std::size_t i = 0; i < call.call.results.size(); ++i)
        pass(lanes(), callee.signature.results[i], frame_, call.call.results[i], &registers_[path.first_register]);
    park(std::move(path));
}

}  // namespace heddle::simulator
