// A live build with guards, loaded on the CPU. guards/instrument.h says how they work.
#include <fmt/core.h>
#include <heddle/error.h>

#include "compute/cpu/cpu_device.h"
#include "compute/cpu/cpu_function.h"
#include "compute/cpu/guards/worker.h"
#include "compute/cpu/live_build.h"

namespace heddle::compute {
namespace {

using cpu_guards::pointer_to;

class GuardedModule final : public Module {
public:
    GuardedModule(const ModuleImage& built, cpu_guards::DeviceMemory& device);

    void set_tunable(std::size_t index, const TunableBytes& value) override { values_[index].bytes = value; }
    void set_log(detail::KernelLog* address) override { log = address != nullptr ? address : &own_log_; }
    [[nodiscard]] std::map<std::string, MemoryRange> variables() const override { return build.symbols.variables(); }

    void give_tunables_to_this_thread() const {
        for (const Value& value : values_) value.assign(value.bytes.bytes.data());
    }

    const LiveBuild build;
    const cpu_guards::Image image{build.symbols};
    cpu_guards::DeviceMemory& memory;
    detail::KernelLog* log = &own_log_;

private:
    struct Value {
        void (*assign)(const void*);
        TunableBytes bytes;
    };

    void initialise_variables();

    std::vector<Value> values_;
    detail::KernelLog own_log_{};
};

class GuardedFunction final : public CpuFunction {
public:
    GuardedFunction(const GuardedModule& module, const source::KernelEntry& entry,
                    std::vector<core::TypePtr> parameters, const detail::CpuGuardedKernel& code, void (*function)())
        : CpuFunction(entry, std::move(parameters), code.max_threads),
          module_(module),
          kernel_{module.image, module.manifest.sites, code, function, entry.facts.waits, !entry.unguarded.empty()} {}

    void resume() override { is_stopped_ = false; }

    void launch(const LaunchShape& shape, void** arguments) override {
        if (is_stopped_) return;
        cpu_guards::Launch launch(kernel_, module_.memory, whole_work(shape, arguments, module_.log),
                                  shape.shared_bytes);
        share_out(launch.work, [&](const detail::CpuWork& share, std::string& problem) {
            const bool is_launcher = omp_get_thread_num() == 0;
            if (share.first_block < share.end_block) {
                cpu_guards::State& state = cpu_guards::bind_thread(module_.image);
                module_.give_tunables_to_this_thread();
                cpu_guards::run_share(launch, state, share.first_block, share.end_block, is_launcher, problem);
            }
            launch.finish_share(is_launcher, static_cast<unsigned>(omp_get_num_threads()));
        });
        module_.memory.heap.end_launch();
        is_stopped_ = launch.was_stopped();
    }

private:
    const GuardedModule& module_;
    const cpu_guards::Launch::Kernel kernel_;
    bool is_stopped_ = false;
};

GuardedModule::GuardedModule(const ModuleImage& built, cpu_guards::DeviceMemory& device)
    : Module(built.manifest), build(built.file), memory(device) {
    const auto address = [&](const char* name, std::size_t index) {
        return build.symbols.address(fmt::format("heddle_{}_{}", name, index));
    };
    read_tables(build.contents->types, build.contents->tunables, build.contents->items,
                [&](std::size_t index, std::vector<core::TypePtr> parameters) {
                    return std::make_unique<GuardedFunction>(
                        *this, manifest.kernels[index], std::move(parameters),
                        *pointer_to<const detail::CpuGuardedKernel>(address("function", index)),
                        *pointer_to<void (*const)()>(address("address", index)));
                });
    for (std::size_t i = 0; i < tunables.size(); ++i)
        values_.push_back({pointer_to<void(const void*)>(address("function", functions.size() + i)), {}});
    initialise_variables();
}

// CUDA allows no such code for a `__device__` variable, but a file's host variables may need it.
void GuardedModule::initialise_variables() {
    static constexpr unsigned no_arguments = 0;
    const auto call = [](const detail::CpuWork& /*work*/, void (*function)(), unsigned /*first_x*/,
                         unsigned /*end_x*/) { function(); };
    for (void (*initialiser)() : image.initialisers) {
        const cpu_guards::Launch::Kernel kernel{image,       manifest.sites, {call, &no_arguments, 1},
                                                initialiser, false,          true};
        cpu_guards::Launch launch(kernel, memory, {nullptr, {1, 1, 1}, {1, 1, 1}, 0, 1, &own_log_, nullptr, 0}, 0);
        std::string problem;
        cpu_guards::run_share(launch, cpu_guards::bind_thread(image), 0, 1, true, problem);
    }
    for (const detail::GuardFinding& finding : own_log_.findings) {
        if (finding.kind == detail::FindingKind::none || finding.kind == detail::FindingKind::unknown_memory) continue;
        const source::Place place = manifest.sites[finding.site].place;
        throw Error(Blame::input, "initialise the file's variables",
                    fmt::format("a guard stopped the code at {}:{}", manifest.files[place.file], place.line),
                    "Give them constant initialisers, as CUDA requires of a __device__ variable.");
    }
}

}  // namespace

std::unique_ptr<Module> load_guarded_module(const ModuleImage& image, cpu_guards::DeviceMemory& memory) {
    return std::make_unique<GuardedModule>(image, memory);
}

}  // namespace heddle::compute
