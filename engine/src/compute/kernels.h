#pragma once

#include <heddle/detail/embedded.h>

#include <list>

#include "compute/kernel_file.h"
#include "compute/launch_timer.h"

namespace heddle::compute {

using KernelState = detail::KernelState;

/// The kernels that one engine has loaded. Every launch goes through here, which is what checks and times it.
class Kernels : core::Pinned {
public:
    Kernels(Device& device, Tunables& tunables, core::Profiler& profiler)
        : device_(device), tunables_(tunables), profiler_(profiler), timer_(device, profiler) {}

    /// Loads `file` if this engine has not yet.
    const std::shared_ptr<KernelState>& load(const os::Path& file, std::string_view name);
    /// One of the files in cuda/kernels.
    KernelState& load_own(const std::string& file, std::string_view name) {
        return *load("cuda/kernels/" + file, name);
    }

    /// With enough threads for `count` items. A count or grid of zero launches nothing.
    void launch(KernelState& kernel, std::size_t count, std::span<const detail::Argument> arguments);
    void launch(KernelState& kernel, const LaunchShape& shape, std::span<const detail::Argument> arguments);

    template <class Args>
    void run(KernelState& kernel, std::size_t count, const Args& args) {
        const detail::Argument argument{&args, detail::Parameter<Args>::info};
        launch(kernel, count, {&argument, 1});
    }

    LaunchTimer& timer() { return timer_; }

private:
    struct Entry {
        Entry(const detail::EmbeddedKernels* from, std::string name, Tunables& tunables)
            : embedded(from), file(std::move(name), tunables) {}
        const detail::EmbeddedKernels* embedded;
        KernelFile file;
    };

    KernelFile& open(const os::Path& file);
    void submit(KernelState& kernel, const LaunchShape& shape, std::uint64_t items,
                std::span<const detail::Argument> arguments);

    Device& device_;
    Tunables& tunables_;
    core::Profiler& profiler_;
    LaunchTimer timer_;
    std::list<Entry> files_;
    std::deque<std::shared_ptr<KernelState>> kernels_;
};

}  // namespace heddle::compute
