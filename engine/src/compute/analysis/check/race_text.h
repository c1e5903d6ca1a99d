// Puts a race into words, and chooses the advice that fits it.
#pragma once

#include <heddle/defect.h>

#include <cstdint>

#include "compute/analysis/check/code_facts.h"
#include "compute/analysis/check/report.h"
#include "compute/simulator/observer.h"

namespace heddle::compute::check {

struct AccessKind {
    simulator::Access::Kind action : 2 = simulator::Access::Kind::load;
    bool is_strong : 1 = false;     ///< Atomic or volatile.
    bool is_for_block : 1 = false;  ///< As `atomicAdd_block` is.
    bool is_in_flight : 1 = false;  ///< An asynchronous copy.
    bool uses_result : 1 = false;   ///< As an atomic often does not.
};

struct Racer {
    Site site;
    AccessKind kind;
    std::uint64_t block;
    std::uint32_t thread;
};

struct Race {
    [[nodiscard]] const Racer& reader() const {
        return first.kind.action == simulator::Access::Kind::load ? first : second;
    }

    Racer first, second;  ///< In the simulator's order, which means nothing.
    Address where;
    bool may_have_flag;  ///< The second's block has read something that may be meant to order them.
};

Defect describe(const Race& race, const CodeFacts& code, const Report& report);

}  // namespace heddle::compute::check
