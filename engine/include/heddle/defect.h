// What the check study finds by running a kernel in the warp simulator. docs/check.md is the manual.
#pragma once

#include <heddle/source_line.h>

#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

/// One mistake in a kernel, described by the first thread that made it.
struct Defect {
    enum class Kind {
        race,
        bad_access,  ///< Out of range, misaligned, or a write to constant memory.
        unset_shared_memory,
        synchronisation,  ///< A barrier or warp operation that cannot complete, or is misused.
        fault,            ///< A trap, a failed assertion, a stack overflow and the like.
        nan,              ///< Finite input became NaN. This one is only a warning.
    };

    [[nodiscard]] bool is_error() const { return kind != Kind::nan; }

    Kind kind = Kind::race;
    SourceLine place = {};
    SourceLine other_place = {};  ///< The other access of a race. Otherwise its line is 0.
    std::string message = {};     ///< Names the threads, the array and the index, and any other place, but not `place`.
    std::string advice = {};
};

/// The result of simulating launches of one form of a kernel.
struct Examination {
    [[nodiscard]] bool passed() const {
        for (const Defect& defect : defects) {
            if (defect.is_error()) return false;
        }
        return blocks_run > 0;
    }

    std::string subject;               ///< The plain kernel's name, or a variant's.
    std::vector<Defect> defects = {};  ///< One for each kind and pair of places, in order of place.
    unsigned launches = 0;
    std::uint64_t blocks = 0;      ///< In those launches.
    std::uint64_t blocks_run = 0;  ///< Those that were simulated to their end. A large launch is sampled.
};

}  // namespace heddle
