#include "compute/cpu/simulated_module.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

#include "compute/mapped_buffer.h"
#include "compute/simulator/memory.h"
#include "core/clock.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

using detail::FindingKind, simulator::Fault;

constexpr std::uint32_t red_zone_bytes = 16384;

std::span<std::byte> span_of(MemoryRange range) {
    return {static_cast<std::byte*>(range.address()), range.size_bytes};
}

uint3 to_uint3(simulator::Dim3 d) {
    return {d.x, d.y, d.z};
}

/// None for a fault that guards have no word for.
std::optional<FindingKind> finding_kind(Fault::Kind kind) {
    switch (kind) {
        case Fault::Kind::out_of_range:
            return FindingKind::out_of_range;
        case Fault::Kind::misaligned:
            return FindingKind::misaligned;
        case Fault::Kind::stack_overflow:
            return FindingKind::stack_overflow;
        case Fault::Kind::trap:
            return FindingKind::trap;
        case Fault::Kind::assertion:
            return FindingKind::assertion;
        case Fault::Kind::stopped:
            return FindingKind::deadline;
        default:
            return std::nullopt;
    }
}

const char* describe_other(Fault::Kind kind) {
    switch (kind) {
        case Fault::Kind::read_only:
            return "wrote to constant memory";
        case Fault::Kind::bad_free:
            return "freed memory that malloc did not give, or that was free already";
        case Fault::Kind::bad_texture:
            return "used a texture or surface that does not exist";
        case Fault::Kind::bad_warp_mask:
            return "is not in the mask that it gave to a warp operation";
        case Fault::Kind::bad_jump:
            return "called through a pointer that is not to such a function";
        case Fault::Kind::bad_barrier:
            return "gave a barrier an impossible number or count";
        default:
            return "waits here for threads that will never come, so a GPU would hang";
    }
}

}  // namespace

class SimulatedFunction final : public Function {
public:
    SimulatedFunction(SimulatedModule& module, const source::KernelEntry& entry, std::vector<core::TypePtr> parameters)
        : Function(entry, std::move(parameters)), module_(module) {
        for (const ptx::Statement& directive : module.module_.program().find_function(entry.symbol)->directives) {
            if (directive.opcode != "maxntid" && directive.opcode != "reqntid") continue;
            max_threads_ = 1;
            for (const ptx::Operand& operand : directive.operands) max_threads_ *= static_cast<unsigned>(operand.value);
        }
    }

    [[nodiscard]] LaunchShape shape_for(unsigned count, unsigned block) const override {
        if (block == 0) block = std::min(max_threads_, 256U);
        return {{(count + block - 1) / block}, {block}};
    }
    [[nodiscard]] unsigned max_block_threads() const override { return max_threads_; }
    void resume() override { is_stopped_ = false; }
    std::string take_problem() override { return std::exchange(problem_, {}); }

    void launch(const LaunchShape& shape, void** arguments) override {
        if (is_stopped_) return;
        const GuardContext& guards = module_.guards_;
        std::vector<SimulatedLaunch::Buffer> buffers;
        for (const MemoryRange& range : guards.buffers) buffers.push_back({{}, span_of(range), 1});
        SimulatedLaunch simulated = module_.prepare(*this, shape, arguments, std::move(buffers));
        simulated.launch.textures = guards.textures;
        if (!guards.knows_all_memory || entry().kind == source::KernelEntry::Kind::companion)
            allow_programs_memory(simulated.launch, arguments);

        const core::Clock::time_point start = core::Clock::now();
        float asked_seconds = 0.08F;
        bool is_interrupted = false;
        simulated.launch.should_stop = [&] {
            const float seconds = core::elapsed_ms(start) / 1000;
            if (seconds > asked_seconds + 0.02F && guards.should_interrupt)
                is_interrupted = is_interrupted || guards.should_interrupt(asked_seconds = seconds);
            return is_interrupted || (guards.deadline_seconds > 0 && seconds > guards.deadline_seconds);
        };
        try {
            for (const Fault& fault : simulated.kernel.run(simulated.launch).faults)
                report(simulated, fault, is_interrupted);
        } catch (const Error& refusal) {
            problem_ = "it was not launched: " + refusal.cause();
        }
    }

private:
    /// If an argument points outside the engine's buffers, its extent is unknown, and all that is mapped is allowed.
    void allow_programs_memory(simulator::Launch& launch, void** arguments) {
        const GuardContext& guards = module_.guards_;
        const auto is_programs = [&](const PointerArgument& pointer) {
            return guards.find(reinterpret_cast<std::uintptr_t>(pointer.address)) == nullptr &&
                   os::is_readable(pointer.address);
        };
        // A companion's parameters are not listed, and its last is the engine's own memory.
        if (!entry().is_companion() &&
            std::ranges::none_of(pointers_among(*this, {arguments, parameters().size()}), is_programs))
            return;
        for (const os::Mapping& mapping : os::readable_mappings()) {
            if (mapping.is_writable)
                launch.memory.push_back(mapping.bytes);
            else
                launch.read_only_memory.emplace_back(mapping.bytes);
        }
        if (!entry().is_companion())
            module_.add_finding({FindingKind::unknown_memory, 0, 0, 0, 0, 0, {}, {}}, {entry().place});
    }

    void report(const SimulatedLaunch& simulated, const Fault& fault, bool is_interrupted) {
        const uint3 thread = to_uint3(simulated.launch.block.index_of(fault.thread)),
                    block = to_uint3(simulated.launch.grid.index_of(fault.block));
        const std::optional<FindingKind> kind = finding_kind(fault.kind);
        if (!kind && problem_.empty())
            problem_ = fmt::format("{}: thread {},{},{} of block {},{},{} {}",
                                   to_string(simulated.line_of(*fault.instruction, fault.calls)), thread.x, thread.y,
                                   thread.z, block.x, block.y, block.z, describe_other(fault.kind));
        if (!kind) return;

        using Action = source::GuardSite::Action;
        source::GuardSite site{simulated.place_of(*fault.instruction, fault.calls)};
        SimulatedLaunch::Array array;
        if (fault.size_bytes > 0) {
            const bool is_global = fault.space == simulator::Space::global;
            array = simulated.array_at(fault.space, fault.address & ~detail::outside_span,
                                       is_global ? 1U << 30U : red_zone_bytes);
            site.action = fault.is_write ? Action::write : Action::read;
            site.size_bytes = fault.size_bytes;
            if (!array.name.empty())
                site.object =
                    (fault.space == simulator::Space::shared ? "the __shared__ array " : "the variable ") + array.name;
        }
        is_stopped_ = is_stopped_ || kind == FindingKind::deadline;
        module_.add_finding({kind == FindingKind::deadline && is_interrupted ? FindingKind::interrupted : *kind, 0, 0,
                             fault.address, array.start, array.size_bytes, thread, block},
                            site);
    }

    SimulatedModule& module_;
    unsigned max_threads_ = 1024;
    bool is_stopped_ = false;
    std::string problem_;
};

SimulatedModule::SimulatedModule(const ModuleImage& image, const GuardContext& guards, Layout layout)
    : Module(image.manifest),
      module_(std::string(image.gpu), {layout == Layout::red_zones ? red_zone_bytes : 0}),
      guards_(guards) {
    read_tables(reinterpret_cast<const unsigned long long*>(bytes_of("heddle_types")),
                reinterpret_cast<const detail::TunableInfo*>(bytes_of("heddle_tunables")),
                reinterpret_cast<const detail::SceneItem*>(bytes_of("heddle_items")),
                [&](std::size_t index, std::vector<core::TypePtr> parameters) {
                    return std::make_unique<SimulatedFunction>(*this, manifest.kernels[index], std::move(parameters));
                });
    SimulatedModule::set_log(nullptr);
}

std::byte* SimulatedModule::bytes_of(const std::string& symbol) const {
    const simulator::Symbol* found = module_.find_variable(symbol);
    if (found == nullptr) throw Error(Blame::system, "load " + manifest.files[0], "its PTX lacks " + symbol);
    return found->bytes;
}

void SimulatedModule::set_tunable(std::size_t index, const TunableBytes& value) {
    std::memcpy(bytes_of(manifest.tunables[index].symbol), value.bytes.data(), value.size);
}

void SimulatedModule::set_log(detail::KernelLog* address) {
    log_ = address != nullptr ? address : own_log_.get();
    const auto value = reinterpret_cast<std::uintptr_t>(log_);
    std::memcpy(bytes_of("heddle_log"), &value, sizeof(value));
}

std::map<std::string, MemoryRange> SimulatedModule::variables() const {
    std::map<std::string, MemoryRange> all;
    for (const std::string& symbol : manifest.gpu_variables) {
        if (const simulator::Symbol* found = module_.find_variable(symbol))
            all[symbol] = {reinterpret_cast<std::uintptr_t>(found->bytes), found->size_bytes};
    }
    return all;
}

std::string SimulatedModule::variable_at(const void* generic) const {
    for (const simulator::Symbol& symbol : module_.variables()) {
        if (simulator::window_of(symbol.space) + symbol.address == simulator::address_of(generic))
            return std::string(symbol.name);
    }
    return {};
}

const simulator::Kernel& SimulatedModule::decoded(const source::KernelEntry& entry) {
    return kernels_.try_emplace(entry.symbol, module_, entry.symbol).first->second;
}

void SimulatedModule::decode_kernels() {
    for (const source::KernelEntry& entry : manifest.kernels) decoded(entry);
}

SimulatedLaunch SimulatedModule::prepare(const Function& function, const LaunchShape& shape,
                                         const void* const* arguments, std::vector<SimulatedLaunch::Buffer> buffers) {
    const source::KernelEntry& entry = function.entry();
    const simulator::Kernel& kernel = decoded(entry);
    simulator::Launch launch{.grid = {shape.grid.x, shape.grid.y, shape.grid.z},
                             .block = {shape.block.x, shape.block.y, shape.block.z},
                             .shared_bytes = shape.shared_bytes,
                             .arguments = kernel.pack(arguments),
                             .memory = {std::as_writable_bytes(std::span(log_, 1))},
                             .is_cooperative = entry.facts.syncs_grid};
    return {module_, kernel, std::move(launch), std::move(buffers), manifest.files, entry.place};
}

void SimulatedModule::add_finding(detail::GuardFinding finding, const source::GuardSite& site) {
    const auto known = std::ranges::find(sites_, site);
    finding.site = static_cast<unsigned>(known - sites_.begin());
    finding.launch = log_->launch;
    if (known == sites_.end()) sites_.push_back(site);
    for (detail::GuardFinding& slot : log_->findings) {
        if (slot.kind == FindingKind::none) slot = finding;
        if (slot.kind == finding.kind && slot.site == finding.site) return;
    }
}

}  // namespace heddle::compute
