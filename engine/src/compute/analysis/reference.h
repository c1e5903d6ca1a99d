#pragma once

#include "compute/analysis/compare.h"
#include "compute/analysis/replay.h"

namespace heddle::compute {

/// The reference output for differential testing: what the plain kernel writes in one launch, and the COMPARE rules by
/// which other runs must match it.
class Reference {
public:
    /// Runs the plain kernel. `name` is what trials call this run.
    /// `has_rivals` says that other code will be tried, which must not pass by doing nothing.
    Reference(Replay& replay, const KernelVariant& plain, std::string name, bool has_rivals);

    /// Runs `variant` on the same input, and compares its output with the reference.
    [[nodiscard]] Trial try_variant(Replay& replay, const KernelVariant& variant, unsigned block,
                                    std::string subject) const;

    /// What went wrong in the plain kernel's own run. Usually empty.
    [[nodiscard]] const std::string& problem() const { return problem_; }
    /// The buffers that its COMPARE says to skip.
    [[nodiscard]] std::vector<std::string> ignored() const;

private:
    struct Output {
        MappedBuffer buffer;
        std::size_t index;
        std::string bytes;
        bool changed;
        CompareRules rules;
    };

    void find_stale_outputs(Replay& replay, const KernelVariant& plain);

    std::string name_, problem_;
    std::vector<std::size_t> zeroed_;
    std::vector<Output> outputs_;
};

/// Adds a trial to those of earlier launches, keeping the worse result for each buffer.
void add_trial(Finding<std::vector<Trial>>& check, const Trial& trial);

}  // namespace heddle::compute
