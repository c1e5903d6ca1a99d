// All that another thread needs in order to simulate a launch while the scene runs on: a snapshot of its input on the
// device, and a demand-paged mirror of that in host memory, so that a sample of its blocks reads only what it touches.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compute/analysis/capture.h"
#include "compute/cpu/simulated_module.h"

namespace heddle::compute {

/// Make it and destroy it on the engine's thread.
struct LaunchCopy : core::NonCopyable {
    /// With `takes_snapshot`, it copies the buffers. Otherwise they must not change while it is in use.
    LaunchCopy(const Capture& capture, Device& origin, bool takes_snapshot);

    /// Throws unless that build of the file takes the same arguments, and has the same buffers.
    void require_alike(const Module& module) const;
    /// The shape in which a GPU launches that variant of the simulator's build.
    [[nodiscard]] LaunchShape shape_of(const KernelVariant& variant) const;

    Device& device;
    std::string kernel, running;  ///< The plain form, and the one in use.
    Work work;
    std::vector<std::string> arguments;
    std::vector<Capture::Pointer> pointers;
    std::vector<MappedBuffer> buffers;  ///< As in the Capture, at the addresses of any snapshot.
    TunableValues tunables;
    HostTextures textures;
    std::unique_ptr<Marker> ready;  ///< Once it is reached, `buffers` can be read.

private:
    std::vector<core::TypePtr> parameters_;
    BufferSizes scene_buffers_;
    std::map<std::string, LaunchShape> shapes_;  ///< By variant, if it ran on a GPU.
    Device::Memory snapshot_;
};

/// One run's private copy of the input. Any thread may have one.
class Mirror final : core::NonCopyable, simulator::Pager {
public:
    /// Gives `module` the launch's tunables and variables.
    Mirror(const LaunchCopy& copy, SimulatedModule& module);
    ~Mirror() override;

    /// Throws if the kernel uses a variable whose value is unknown.
    SimulatedLaunch launch_of(const KernelVariant& variant);

    double fetching_ms = 0;

private:
    struct Paged {
        const MappedBuffer* source;
        std::byte* bytes;
        std::vector<bool> is_fetched;
    };

    void require_variables(const Function& function) const;
    void fetch_run(Paged& buffer, std::size_t page);
    void fetch(const simulator::Lanes& addresses, simulator::LaneMask lanes) override;

    const LaunchCopy& copy_;
    SimulatedModule& module_;
    std::vector<Paged> buffers_;
    std::vector<VariablePair> variables_;
    detail::KernelLog full_log_{};
};

}  // namespace heddle::compute
