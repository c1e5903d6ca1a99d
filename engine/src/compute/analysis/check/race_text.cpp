#include "compute/analysis/check/race_text.h"

#include <fmt/core.h>

#include <string>

namespace heddle::compute::check {
namespace {

using Action = simulator::Access::Kind;

const char* verb_for(AccessKind kind) {
    if (kind.is_in_flight) return "copies asynchronously to";
    return kind.action == Action::load ? "reads" : kind.action == Action::store ? "writes" : "atomically updates";
}

/// `writer` changes the bytes, and `other` may too.
struct Adviser {
    [[nodiscard]] std::string advise() const {
        if (writer.kind.is_in_flight && &writer == &race.first) return await_copy();
        if (other.kind.is_in_flight && &other == &race.first) return await_copy();
        if (writer.kind.is_strong && other.kind.is_strong)
            return "An atomic whose scope is the block is not atomic for other blocks. Use atomicAdd and the like, "
                   "without _block";
        if (writer.kind.action == Action::atomic || other.kind.action == Action::atomic) return beside_atomic();
        if (writer.kind.is_strong || other.kind.is_strong)
            return "Only one of the two is volatile or atomic. If this is a flag, make both so. Otherwise: " + plain();
        if (!race.may_have_flag) return plain();
        return plain() +
               ". If a lock, flag or counter is meant to order them, call __threadfence() after the access and before "
               "setting that";
    }

    [[nodiscard]] static std::string await_copy() {
        return "The copy may not have finished. Wait for it, as with __pipeline_wait_prior or cooperative groups' "
               "wait, and then call __syncthreads() if other threads use what it copied";
    }

    [[nodiscard]] std::string beside_atomic() const {
        const bool is_read = other.kind.action == Action::load && writer.kind.action == Action::atomic;
        if (is_read && is_one_block())
            return "The atomics may not all have happened. Put __syncthreads() between them and the read, or use the "
                   "value that the atomic returns";
        if (is_read)
            return "Other blocks' atomics may not have happened, and __syncthreads() does not wait for them. Read the "
                   "result in a later kernel, or use the value that the atomic returns";
        return is_one_block() ? "A plain access is not atomic. Put __syncthreads() between it and the atomics, or make "
                                "it an atomic too"
                              : "Blocks run in any order, so this can undo another's atomic. Set the value in an "
                                "earlier kernel, or make every access an atomic";
    }

    [[nodiscard]] std::string plain() const {
        if (code.is_update(instruction(writer)) && code.is_update(instruction(other)) &&
            (!is_one_block() || report.line_of(writer.site) == report.line_of(other.site)))
            return "Each thread reads the value, changes it and writes it back, so one can undo another's work. Use an "
                   "atomic such as atomicAdd or atomicMax, or give each thread its own element";
        if (other.kind.action == Action::store) return two_writes();
        const bool reads_first = instruction(other).index < instruction(writer).index;
        if (race.where.space == simulator::Space::global && (reads_first || !is_one_block())) {
            if (reads_first && !code.has_barrier_between(instruction(other), instruction(writer)))
                return "The thread may get the old value or the new one. Use two buffers: read from one, write to the "
                       "other, and swap them for the next launch";
            if (!is_one_block())
                return "Blocks run in any order, and __syncthreads() waits only for its own block. Split the work into "
                       "two kernels, or read from one buffer and write to another";
        }
        if (report.line_of(writer.site) == report.line_of(other.site))
            return fmt::format(
                "Put {} between the steps, where every thread reaches it. If a step reads what others write in that "
                "same step, read into a variable, synchronise, and then write{}",
                barrier(), lockstep());
        if (code.has_barrier_between(instruction(writer), instruction(other)) &&
            code.can_follow(instruction(other), instruction(writer)))
            return fmt::format(
                "A fast thread can come round and overwrite what a slow one is still reading. Add {} after the read, "
                "at the end of the loop, where every thread reaches it{}",
                barrier(), lockstep());
        return fmt::format("Put {} between the {} and the {}, where every thread reaches it{}", barrier(),
                           reads_first ? "read" : "write", reads_first ? "write" : "read", lockstep());
    }

    [[nodiscard]] std::string two_writes() const {
        if (report.line_of(writer.site) != report.line_of(other.site) && is_one_block())
            return fmt::format("Either value may be left. Put {} between the two writes, or check their indices{}",
                               barrier(), lockstep());
        return fmt::format(
            "Either value may be left. Give each thread its own element{}, let only one thread write, or combine the "
            "values with an atomic",
            is_one_block() ? "" : " (does the index use blockIdx?)");
    }

    [[nodiscard]] bool is_one_block() const { return writer.block == other.block; }
    [[nodiscard]] bool is_one_warp() const {
        return is_one_block() && writer.thread / simulator::warp_size == other.thread / simulator::warp_size;
    }
    [[nodiscard]] const char* barrier() const { return is_one_warp() ? "__syncwarp()" : "__syncthreads()"; }
    [[nodiscard]] const char* lockstep() const {
        return is_one_warp() ? ". A warp's threads need not run in step. __syncthreads() also serves" : "";
    }
    [[nodiscard]] const simulator::Instruction& instruction(const Racer& racer) const {
        return report.instruction_at(racer.site);
    }

    const Race& race;
    const Racer &writer, &other;
    const CodeFacts& code;
    const Report& report;
};

}  // namespace

Defect describe(const Race& race, const CodeFacts& code, const Report& report) {
    // The finding is at the read, or else at the plain write, since that is what the user will change.
    const auto rank = [](const Racer& racer) { return static_cast<Action>(racer.kind.action); };
    const bool is_at_first = rank(race.first) < rank(race.second);
    const Racer &here = is_at_first ? race.first : race.second, &there = is_at_first ? race.second : race.first;

    Defect defect{Defect::Kind::race, report.line_of(here.site), report.line_of(there.site)};
    const bool are_stores = here.kind.action == Action::store && there.kind.action == Action::store;
    defect.message =
        fmt::format("a race: {} {} {}, and {} {} {} at {}, with nothing to say which comes first",
                    report.name_thread(here.block, here.thread), verb_for(here.kind),
                    report.name_element(race.where, report.instruction_at(here.site)),
                    report.name_thread(there.block, there.thread), are_stores ? "writes" : verb_for(there.kind),
                    are_stores ? "another value to it" : "it", Report::name_line(defect.other_place, defect.place));
    defect.advice = Adviser{race, there, here, code, report}.advise();
    return defect;
}

}  // namespace heddle::compute::check
