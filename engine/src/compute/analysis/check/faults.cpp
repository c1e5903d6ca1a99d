#include "compute/analysis/check/faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

namespace heddle::compute::check {
namespace {

using simulator::Fault, simulator::Space;

/// An index that is further out than this could have come from any array.
constexpr std::uint64_t reach_bytes = std::uint64_t{1} << 34U, near_null_bytes = 1U << 24U;
constexpr std::int64_t halo_elements = 64;

struct Text {
    std::string message, advice;
};

std::string name_access(const Fault& fault) {
    const bool is_atomic =
        fault.instruction->statement->opcode == "atom" || fault.instruction->statement->opcode == "red";
    return fmt::format("{} of {} byte{}",
                       is_atomic        ? "an atomic operation"
                       : fault.is_write ? "a write"
                                        : "a read",
                       fault.size_bytes, fault.size_bytes == 1 ? "" : "s");
}

bool is_dynamic(const SimulatedLaunch::Array& array, const SimulatedLaunch& simulated) {
    return std::ranges::any_of(simulated.kernel.shared_variables(), [&](const simulator::Symbol& each) {
        return each.is_dynamic && each.address == array.start;
    });
}

std::string advise_on_index(const Fault& fault, const SimulatedLaunch::Array& array, std::int64_t index,
                            std::int64_t count, const SimulatedLaunch& simulated) {
    const bool is_shared = fault.space == Space::shared;
    if (index < 0)
        return is_shared ? "The index is negative. Test for the first thread, or leave room for a halo and shift every "
                           "index by its width"
                         : "The index is negative. Test for the edge before using a neighbour, or clamp the index";
    if (is_shared && is_dynamic(array, simulated))
        return fmt::format(
            "The launch gives {} bytes of dynamic shared memory. Give it enough for every element, in bytes and not in "
            "elements",
            simulated.launch.shared_bytes);
    if (is_shared && index < count + halo_elements)
        return "Make the array large enough for every thread of the block, with room for a halo if threads use their "
               "neighbours' elements, or test the index first";
    if (is_shared) return "Each block has its own shared memory, so index it by threadIdx, not by a global index";
    return fmt::format(
        "Add a bounds check: the last valid index is {}. A launch is rounded up to whole blocks, and the last element "
        "has no neighbour after it",
        count - 1);
}

Text describe_access(const Fault& fault, const SimulatedLaunch& simulated) {
    const std::string access = name_access(fault);
    if (fault.space == Space::local && fault.kind == Fault::Kind::out_of_range)
        return {access + " is outside the thread's local arrays", "Check the index against the size of the array"};
    if (fault.space == Space::global && fault.address + near_null_bytes < 2 * near_null_bytes)
        return {fmt::format("{} is at offset {} from a null pointer", access, static_cast<std::int64_t>(fault.address)),
                "Set the pointer before using it, and test what malloc returns"};

    // A shared address wraps round at 32 bits.
    const bool wraps = fault.space == Space::shared && fault.address > INT32_MAX;
    const SimulatedLaunch::Array array = simulated.array_at(fault.space, wraps ? 0 : fault.address, reach_bytes);
    const auto offset = wraps ? static_cast<std::int32_t>(fault.address - array.start)
                              : static_cast<std::int64_t>(fault.address - array.start);
    const std::uint64_t element = array.element_bytes != 0 ? array.element_bytes : element_bytes_of(*fault.instruction);
    const std::string name = array.name.empty() ? "its memory" : Report::name_array(array, fault.space, element);
    if (fault.kind == Fault::Kind::read_only)
        return {access + " is to constant memory or a kernel's parameter",
                "A kernel cannot change those. Use a buffer or a __device__ variable"};
    if (fault.kind == Fault::Kind::misaligned)
        return {array.name.empty() ? access + " is misaligned"
                                   : fmt::format("{} at offset {} of {} is misaligned", access, offset, name),
                fmt::format("Its address must be a multiple of {}. Cast a pointer to a wider type only at such an "
                            "offset, or access the elements one at a time",
                            fault.size_bytes)};
    if (array.name.empty())
        return {access + " is in no buffer or variable",
                "Check the pointer and the index. Memory from malloc ends at its size, and cannot be used after free"};

    const auto each = static_cast<std::int64_t>(element), size = static_cast<std::int64_t>(array.size_bytes);
    const std::int64_t index = offset / each - (offset % each < 0 ? 1 : 0), count = size / each;
    const std::string advice = advise_on_index(fault, array, index, count, simulated);
    if (offset >= 0 && offset < size)
        return {fmt::format("{} at offset {} runs past the end of {}, which has {} bytes", access, offset, name, size),
                advice};
    return {fmt::format("index {} is outside {}, which has {} element{}: {} at offset {}", index, name, count,
                        count == 1 ? "" : "s", access, offset),
            advice};
}

Defect describe(const Fault& fault, const Report& report) {
    const SourceLine place = report.simulated.line_of(*fault.instruction, fault.calls);
    const std::string thread = report.name_thread(fault.block, fault.thread);
    const auto defect = [&](Defect::Kind kind, std::string message, std::string advice) {
        return Defect{kind, place, {}, std::move(message), std::move(advice)};
    };
    switch (fault.kind) {
        case Fault::Kind::bad_free:
            return defect(Defect::Kind::bad_access,
                          thread + " frees memory that malloc did not give, or that is already free",
                          "Free each allocation once, from one thread");
        case Fault::Kind::bad_texture:
            return defect(Defect::Kind::bad_access,
                          thread + " uses a texture or surface that does not exist, or outside it",
                          "Check the handle and the coordinates");
        case Fault::Kind::bad_warp_mask:
            return defect(Defect::Kind::synchronisation,
                          fmt::format("{} is lane {}, which is not in the mask {:#010x} that it gives", thread,
                                      fault.thread % simulator::warp_size, fault.address),
                          "The mask must name every lane that makes the call. Get it from __ballot_sync before the "
                          "branch, or keep the other lanes out");
        case Fault::Kind::bad_barrier:
            return defect(Defect::Kind::synchronisation, thread + " uses a barrier whose number or count is impossible",
                          "A block's barriers are numbered 0 to 15, and a count of threads is a multiple of 32");
        case Fault::Kind::bad_jump:
            return defect(Defect::Kind::fault, thread + " calls through a pointer that is not to such a function",
                          "Set the pointer in device code, and construct there any object with virtual functions");
        case Fault::Kind::stack_overflow:
            return defect(Defect::Kind::fault, "the stack overflowed in " + thread,
                          "Does this recursion end? A GPU's stack is small, so a loop is safer");
        case Fault::Kind::trap:
            return defect(Defect::Kind::fault, thread + " reached a trap",
                          "A trap ends the launch. grid.sync() also traps, in a launch that is not cooperative");
        case Fault::Kind::assertion:
            return defect(
                Defect::Kind::fault,
                fmt::format("an assertion failed in {}: {}", thread,
                            fault.message.substr(std::min(fault.message.find(": "), fault.message.size() - 2) + 2)),
                "Find why the condition is false for that thread");
        default: {
            const Text text = describe_access(fault, report.simulated);
            return defect(Defect::Kind::bad_access, fmt::format("{} ({})", text.message, thread), text.advice);
        }
    }
}

bool is_block_barrier(const Fault& fault) {
    return fault.instruction->statement->opcode.starts_with("bar") && !fault.instruction->statement->has("warp");
}

}  // namespace

void Faults::on_fault(const Fault& fault) {
    if (fault.kind == Fault::Kind::stopped) return;
    const bool is_access = fault.kind <= Fault::Kind::read_only;
    // A skipped load gives zero, which may then be used as a pointer or fail a test.
    const bool is_consequence = is_access ? fault.space == Space::global && fault.address < near_null_bytes &&
                                                report_.is_misled(fault.block, fault.thread)
                                          : report_.has_misled();
    if (is_access && !fault.is_write) report_.note_misled(fault.block, fault.thread);
    if (is_consequence || !seen_.insert({fault.instruction->index, fault.kind}).second) return;
    if (fault.kind == Fault::Kind::deadlock)
        deadlocked_.push_back(fault);
    else
        report_.add({describe(fault, report_), {fault.space, is_access ? fault.address : 0}, 0, {fault.instruction}});
}

void Faults::on_block_end(std::uint64_t /*block*/) {
    if (deadlocked_.empty()) return;
    // If some wait at a warp operation, that is why a barrier stays shut.
    std::ranges::stable_sort(deadlocked_, {}, is_block_barrier);
    const Fault &first = deadlocked_.front(), &last = deadlocked_.back();
    Defect defect{Defect::Kind::synchronisation, report_.simulated.line_of(*first.instruction, first.calls)};
    defect.message = fmt::format("{} waits for ever at this {}", report_.name_thread(first.block, first.thread),
                                 is_block_barrier(first) ? "barrier" : "warp operation");
    if (&last != &first)
        defect.message +=
            fmt::format(", while {} waits at {}", report_.name_thread(last.block, last.thread),
                        Report::name_line(report_.simulated.line_of(*last.instruction, last.calls), defect.place));
    defect.advice = is_block_barrier(first)
                        ? "As many threads must reach a barrier as it counts, and they must use the same one"
                        : "Every lane in the mask must make the same call with the same mask. Move it out of the "
                          "branch, or get the mask from __ballot_sync before the branch";
    report_.add({defect});
    deadlocked_.clear();
}

}  // namespace heddle::compute::check
