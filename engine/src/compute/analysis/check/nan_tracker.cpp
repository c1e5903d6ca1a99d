#include "compute/analysis/check/nan_tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace heddle::compute::check {
namespace {

using simulator::Access, simulator::EachLane, simulator::Event, simulator::LaneMask, simulator::Space;
using Role = Facts::Role;

// A Mark is the site and the thread that made a NaN. One that arithmetic made outranks a constant that may not have
// been chosen, and a NaN that was in the input outranks both.
constexpr unsigned origin_thread_bits = 10;
constexpr Mark suspected = Mark{1} << 60U, made = Mark{1} << 61U, given = Mark{1} << 62U;

Marks marks_of(Mark rank, Site site, const Event& event, LaneMask lanes) {
    Marks marks{};
    for (const unsigned lane : EachLane{lanes})
        marks[lane] = rank | Mark{site} << origin_thread_bits | event.thread(lane);
    return marks;
}

/// As a half, a bfloat16, a float or a double.
bool is_nan(std::uint64_t bits, std::size_t size_bytes) {
    if (size_bytes == 8) return (bits & INT64_MAX) > 0x7ff0000000000000;
    if (size_bytes == 4) return (bits & INT32_MAX) > 0x7f800000;
    return size_bytes == 2 && (bits & INT16_MAX) == INT16_MAX;
}

/// Each thread has its own local memory at the same addresses.
std::uint64_t key_of(const Event& event, const Access& access, unsigned lane, std::size_t element) {
    const std::uint64_t address = (*access.addresses)[lane] + element * access.size_bytes / access.values.size();
    return access.space == Space::local ? std::uint64_t{event.thread(lane) + 1} << 32U | address : address;
}

const char* advise(const Facts& facts, std::string_view opcode) {
    if (opcode == "div")
        return "0 / 0 and infinity / infinity are NaN. Test the divisor first, or add a tiny number to it. Normalising "
               "a vector of length zero does this";
    if (opcode == "sqrt" || opcode == "rsqrt" || opcode == "lg2" || facts.gives_library_nan)
        return "The argument is outside the function's domain, as a negative number is for sqrtf, logf or powf. Clamp "
               "it first, as with fmaxf(x, 0)";
    return "0 * infinity and infinity - infinity are NaN, and so is a function outside its domain. Look for a division "
           "by zero, a vector of length zero, an overflow, or a negative argument to logf";
}

}  // namespace

void NanTracker::on_instruction(const Event& event) {
    const Facts& facts = code_[*event.instruction];
    Taint<>& taint = blocks_[event.block];
    if ((taint.is_clean(event.warp) && !facts.gives_library_nan) || facts.role == Role::shuffle) return;

    // These make a number or a truth of a NaN. Elsewhere a mark that outlives its NaN is caught at the store.
    const ptx::Statement& statement = *event.instruction->statement;
    const bool ends_nan = facts.role == Role::compare || facts.role == Role::atomic ||
                          (statement.opcode == "cvt" && (statement.has("s32") || statement.has("u32")) &&
                           (statement.has("f32") || statement.has("f64")));
    Marks marks = ends_nan ? Marks{} : taint.merge(event.warp, facts);

    if (facts.gives_library_nan) {
        const Marks own = marks_of(suspected, report_.site_of(event), event, event.lanes);
        for (const unsigned lane : EachLane{event.lanes}) marks[lane] = std::max(marks[lane], own[lane]);
    }
    for (const Register target : facts.targets) taint.set(event.warp, target, event.lanes, marks);
}

void NanTracker::on_non_finite(const Event& event, LaneMask nans, LaneMask /*infinities*/) {
    if (nans == 0) return;
    const Marks marks = marks_of(made, report_.site_of(event), event, nans);
    for (const Register target : code_[*event.instruction].targets)
        blocks_[event.block].set(event.warp, target, nans, marks);
}

void NanTracker::on_access(const Event& event, const Access& access) {
    const Role role = code_[*event.instruction].role;
    Taint<>& taint = blocks_[event.block];
    if (role == Role::load)
        load(taint, event, access);
    else if ((role == Role::store || role == Role::atomic) && !(taint.is_clean(event.warp) && taint.memory.empty()))
        store(taint, event, access);
}

void NanTracker::load(Taint<>& taint, const Event& event, const Access& access) const {
    const ptx::Statement& statement = *event.instruction->statement;
    const std::size_t element_bytes = access.size_bytes / access.values.size();
    for (std::size_t element = 0; element < access.values.size(); ++element) {
        LaneMask nans = 0;
        for (const unsigned lane : EachLane{access.lanes})
            nans |= is_nan((*access.values[element])[lane], element_bytes) ? simulator::lane_bit(lane) : 0;
        if (nans == 0) continue;
        // Negative integers look like NaNs.
        const Mark otherwise = statement.has("f32") || statement.has("f64") ? given : 0;
        if (otherwise == 0 && taint.memory.empty()) continue;
        Marks marks{};
        for (const unsigned lane : EachLane{nans}) {
            const auto found = taint.memory.find(key_of(event, access, lane, element));
            marks[lane] = found != taint.memory.end() ? found->second : otherwise;
        }
        taint.set(event.warp, code_[*event.instruction].targets[element], nans, marks);
    }
}

void NanTracker::store(Taint<>& taint, const Event& event, const Access& access) {
    const std::size_t element_bytes = access.size_bytes / access.values.size();
    for (std::size_t element = 0; element < access.values.size(); ++element) {
        const Marks* marks = taint.find(event.warp, code_[*event.instruction].sources[element]);
        for (const unsigned lane : EachLane{access.lanes}) {
            const bool holds_nan = is_nan((*access.values[element])[lane], element_bytes);
            const Mark mark = marks != nullptr && holds_nan ? (*marks)[lane] : 0;
            const std::uint64_t key = key_of(event, access, lane, element);
            if (access.space == Space::global) {
                if (mark != 0 && mark < given) report(event, mark, key);
            } else if (mark != 0) {
                taint.memory[key] = mark;
            } else if (!holds_nan) {
                taint.memory.erase(key);
            }
        }
    }
}

void NanTracker::report(const Event& event, Mark mark, std::uint64_t address) {
    const auto site = static_cast<Site>(mark >> origin_thread_bits);
    if (!reported_.insert(site).second) return;
    const simulator::Instruction& maker = report_.instruction_at(site);
    const Address where{Space::global, address};
    Defect defect{Defect::Kind::nan, report_.line_of(site)};
    defect.message =
        fmt::format("{} makes a NaN from numbers, and it is stored in {} at {}",
                    report_.name_thread(event.block, static_cast<std::uint32_t>(mark % (1U << origin_thread_bits))),
                    report_.name_element(where, *event.instruction),
                    Report::name_line(report_.line_of(report_.site_of(event)), defect.place));
    defect.advice = advise(code_[maker], maker.statement->opcode);
    report_.add({defect, where});
}

}  // namespace heddle::compute::check
