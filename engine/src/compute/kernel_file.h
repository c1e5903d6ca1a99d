#pragma once

#include <heddle/profile.h>
#include <heddle/tunables.h>

#include "compute/device.h"

namespace heddle::compute {

/// One kernel file within one engine: the build that is running, and its link to the engine's tunables.
class KernelFile : core::Pinned {
public:
    KernelFile(std::string name, Tunables& tunables) : name_(std::move(name)), tunables_(tunables) {}

    /// What its tunables' names start with.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const source::SourceSet& sources() const { return sources_; }
    [[nodiscard]] const Module* module() const { return module_.get(); }

    /// Runs `module` from now on, and declares its tunables.
    void install(std::unique_ptr<Module> module, source::SourceSet sources);

    /// Sends the module any tunables that have changed.
    void send_tunables();

private:
    struct Link {
        const Tunable* tunable;
        std::optional<TunableValue> sent;
    };

    std::string name_;
    Tunables& tunables_;
    source::SourceSet sources_;
    std::unique_ptr<Module> module_;
    std::vector<Link> links_;
    std::uint64_t revision_sent_ = 0;
};

}  // namespace heddle::compute

namespace heddle::detail {

struct KernelState {
    const void* owner;
    compute::KernelFile& file;
    std::string name;
    compute::Function* function;
    Timing& timing;
};

}  // namespace heddle::detail
