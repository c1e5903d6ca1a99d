// A kernel file's PTX, loaded in the warp simulator. The CPU backend runs in this way what only NVRTC can compile, and
// the check and explain studies watch kernels in it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compute/analysis/simulated_launch.h"
#include "compute/device.h"

namespace heddle::compute {

class SimulatedModule final : public Module {
public:
    /// Without red zones, shared variables lie as on a GPU. With them, an overrun of one is seen.
    enum class Layout { as_on_gpu, red_zones };

    /// `image.gpu` is the PTX. Its functions' launches obey `guards`.
    SimulatedModule(const ModuleImage& image, const GuardContext& guards, Layout layout = Layout::red_zones);

    void set_tunable(std::size_t index, const TunableBytes& value) override;
    void set_log(detail::KernelLog* address) override;
    [[nodiscard]] std::map<std::string, MemoryRange> variables() const override;
    [[nodiscard]] source::GuardSite site(unsigned number) const override { return sites_.at(number); }

    /// The symbol of the variable that starts where a kernel's pointer points. Empty if there is none.
    [[nodiscard]] std::string variable_at(const void* generic) const;
    /// Throws, with the line, if the simulator lacks an instruction of any kernel.
    void decode_kernels();
    /// Describes a launch of one of its functions, which may use `buffers`. It throws likewise.
    SimulatedLaunch prepare(const Function& function, const LaunchShape& shape, const void* const* arguments,
                            std::vector<SimulatedLaunch::Buffer> buffers);

private:
    friend class SimulatedFunction;

    const simulator::Kernel& decoded(const source::KernelEntry& entry);
    [[nodiscard]] std::byte* bytes_of(const std::string& symbol) const;
    /// Writes a fault to the log, as a guard would.
    void add_finding(detail::GuardFinding finding, const source::GuardSite& site);

    simulator::Module module_;
    const GuardContext& guards_;
    std::map<std::string, simulator::Kernel> kernels_;  ///< By symbol, once they have been decoded.
    std::vector<source::GuardSite> sites_;
    std::unique_ptr<detail::KernelLog> own_log_ = std::make_unique<detail::KernelLog>();
    detail::KernelLog* log_ = nullptr;
};

}  // namespace heddle::compute
