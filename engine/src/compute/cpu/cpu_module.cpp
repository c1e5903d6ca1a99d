#include <heddle/error.h>

#include <optional>

#include "compute/cpu/cpu_device.h"
#include "compute/cpu/cpu_function.h"
#include "compute/cpu/fibers.h"
#include "compute/cpu/live_build.h"
#include "core/os/faults.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

class CpuModule final : public Module {
public:
    CpuModule(const ModuleImage& image, std::string& device_fault);

    void set_tunable(std::size_t index, const TunableBytes& value) override { values_[index].bytes = value; }
    void set_log(detail::KernelLog* address) override { log = address; }
    [[nodiscard]] std::map<std::string, MemoryRange> variables() const override {
        return build ? build->symbols.variables() : Module::variables();
    }

    void give_tunables_to_this_thread() const {
        for (const Value& value : values_) value.variable->assign(value.bytes.bytes.data());
    }

    std::optional<LiveBuild> build;
    detail::KernelLog* log = nullptr;
    std::string& fault;

private:
    struct Value {
        const detail::CpuCode* variable;
        TunableBytes bytes;
    };
    std::vector<Value> values_;
};

/// Runs a kernel that has no guards.
class PlainFunction final : public CpuFunction {
public:
    PlainFunction(const CpuModule& module, const source::KernelEntry& entry, std::vector<core::TypePtr> parameters,
                  const detail::CpuCode& code)
        : CpuFunction(entry, std::move(parameters), code.max_threads), module_(module), run_(code.run[cpu_level()]) {}

    void launch(const LaunchShape& shape, void** arguments) override {
        share_out(whole_work(shape, arguments, module_.log),
                  [&](const detail::CpuWork& share, std::string& problem) { run_share(share, problem); });
        if (!module_.fault.empty()) throw Error(Blame::system, "finish " + name(), module_.fault);
    }

private:
    void run_share(const detail::CpuWork& work, std::string& problem) {
        module_.give_tunables_to_this_thread();
        auto run = [&] { facts().waits ? run_as_fibers(run_, work, problem) : run_(work); };
        const auto call = [](void* function) { (*static_cast<decltype(run)*>(function))(); };
        // Only hot-reloaded code's faults are caught, so a program that edits nothing keeps its own signal handlers.
        if (!module_.build) return os::run_with_gpu_division(call, &run);
        const os::Fault fault = os::run_guarded(call, &run);
        if (fault.kind == os::Fault::Kind::none) return;
        abandon_fibers();

        const bool is_trap = fault.kind == os::Fault::Kind::bad_instruction;
#pragma omp critical(heddle_problem)
        {
            if (module_.manifest.is_guarded && work.log != nullptr)
                work.log->findings[0] = {is_trap ? detail::FindingKind::trap : detail::FindingKind::out_of_range,
                                         work.log->launch,
                                         0,
                                         fault.address,
                                         0,
                                         0,
                                         {},
                                         {}};
            else
                module_.fault =
                    is_trap ? "it reached a trap" : "it used memory that is not its own, or overflowed its stack";
        }
    }

    const CpuModule& module_;
    void (*run_)(const detail::CpuWork&);
};

CpuModule::CpuModule(const ModuleImage& image, std::string& device_fault)
    : Module(image.manifest), fault(device_fault) {
    const detail::CpuModule* contents = image.cpu != nullptr ? image.cpu : build.emplace(image.file).contents;
    read_tables(contents->types, contents->tunables, contents->items,
                [&](std::size_t index, std::vector<core::TypePtr> parameters) {
                    return std::make_unique<PlainFunction>(*this, manifest.kernels[index], std::move(parameters),
                                                           contents->code[index]);
                });
    for (std::size_t i = 0; i < tunables.size(); ++i) values_.push_back({&contents->code[functions.size() + i], {}});
}

}  // namespace

detail::CpuLevel cpu_level() {
#if defined(__x86_64__)
    const std::string limit = os::environment("HEDDLE_CPU");
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    const bool avx512 =
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    if (avx2 && limit != "baseline") return avx512 && limit != "avx2" ? detail::cpu_avx512 : detail::cpu_avx2;
#endif
    return detail::cpu_baseline;
}

std::unique_ptr<Module> load_cpu_module(const ModuleImage& image, std::string& fault) {
    return std::make_unique<CpuModule>(image, fault);
}

}  // namespace heddle::compute
