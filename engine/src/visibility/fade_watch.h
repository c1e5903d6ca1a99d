#pragma once

#include "scene/objects.h"

namespace heddle::visibility {

/// Knows whether any object's tint is partly transparent, so that other scenes pay nothing for blending. A kernel may
/// have written the tints, so a kernel looks, and the host waits for its answer. That happens only after a write, and
/// while something is known to be faded, only now and then.
class FadeWatch {
public:
    FadeWatch(interop::BufferManager& buffers, compute::Kernels& kernels)
        : kernels_(kernels),
          found_(buffers, "whether any object is faded", interop::Role::compute, 1),
          find_(kernels.load_own("visibility/districts.cu", "find_faded")) {}

    /// Within a phase, before `Objects::forget_writes`.
    void update(const scene::Objects& objects) {
        constexpr unsigned frames_between_looks = 64;
        interop::Ranges ranges = objects.tinted();
        if (is_any_faded_) {
            may_have_ended_ = may_have_ended_ || !ranges.empty() || !objects.shown_or_hidden().empty();
            if (!may_have_ended_ || ++frames_waited_ < frames_between_looks) return;
            ranges.add({0, objects.tints.size()});
        }
        if (ranges.empty()) return;
        const Span<unsigned> found = found_.zeroed();
        for (const interop::Range range : ranges)
            kernels_.run(find_, range.size(),
                         kernels::FadeArgs{objects.tints.in(range.begin, range.size()),
                                           objects.states.in(range.begin, range.size()), found});
        is_any_faded_ = found_.read(0, 1)[0] != 0;
        may_have_ended_ = false;
        frames_waited_ = 0;
    }

    [[nodiscard]] bool is_any_faded() const { return is_any_faded_; }

private:
    compute::Kernels& kernels_;
    interop::Pool<unsigned> found_;
    compute::KernelState& find_;
    bool is_any_faded_ = false, may_have_ended_ = false;
    unsigned frames_waited_ = 0;
};

}  // namespace heddle::visibility
