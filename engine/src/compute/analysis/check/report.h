// Collects the checks' findings: one for each kind and pair of lines, without those that another one explains. It also
// has the words for threads and memory that their messages share.
#pragma once

#include <heddle/defect.h>

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "compute/analysis/simulated_launch.h"

namespace heddle::compute::check {

/// An instruction, and the calls that led to it.
using Site = std::uint32_t;

/// What one thread accessed.
struct Address {
    simulator::Space space = simulator::Space::global;
    std::uint64_t address = 0;
};

class Report {
public:
    struct Finding {
        Defect defect;
        Address where = {};  ///< Zero if it is not about memory.
        int reach = 0;       ///< Of two at the same lines, the greater is kept.
        std::array<const simulator::Instruction*, 2> accesses = {};
    };

    explicit Report(const SimulatedLaunch& studied) : simulated(studied) {}

    Site site_of(const simulator::Event& event) {
        return event.calls.empty() ? event.instruction->index : site_in_call(event);
    }
    [[nodiscard]] const simulator::Instruction& instruction_at(Site site) const;
    [[nodiscard]] SourceLine line_of(Site site) const;

    /// "thread 3 of block 1,2", with as many dimensions as the launch has.
    [[nodiscard]] std::string name_thread(std::uint64_t block, std::uint32_t thread) const;
    /// "the shared array 'tile'".
    [[nodiscard]] static std::string name_array(const SimulatedLaunch::Array& array, simulator::Space space,
                                                std::uint64_t element_bytes);
    /// "element 5 of the buffer 'heat'". PTX has no types for variables, so `access` gives their elements' size.
    [[nodiscard]] std::string name_element(Address where, const simulator::Instruction& access) const;
    /// "line 12", or "other.h:12" if that is not the file of `from`.
    [[nodiscard]] static std::string name_line(const SourceLine& line, const SourceLine& from);

    void add(Finding finding);
    /// A load of the thread's was skipped, so it goes on with a wrong value, and what it does next proves nothing.
    void note_misled(std::uint64_t block, std::uint32_t thread) { misled_[block].at(thread) = true; }
    [[nodiscard]] bool is_misled(std::uint64_t block, std::uint32_t thread) const;
    [[nodiscard]] bool has_misled() const { return !misled_.empty(); }
    [[nodiscard]] std::vector<Defect> defects() const;

    const SimulatedLaunch& simulated;

private:
    using Path = std::vector<const simulator::Instruction*>;  ///< The calls, and then the instruction.

    Site site_in_call(const simulator::Event& event);
    [[nodiscard]] std::uint64_t array_of(const Finding& finding) const;
    [[nodiscard]] bool is_explained(const Finding& finding) const;

    std::map<Path, Site> sites_;
    std::vector<Path> paths_;  ///< Their sites follow those of the instructions.
    std::vector<Finding> findings_;
    std::map<std::uint64_t, std::array<bool, 1024>> misled_;
};

/// The size of one element of what an instruction loads or stores.
std::uint64_t element_bytes_of(const simulator::Instruction& access);

}  // namespace heddle::compute::check
