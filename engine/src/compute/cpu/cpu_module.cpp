#include "compute/cpu/cpu_module.h"

#include <omp.h>

#include <algorithm>

#include "core/os/machine.h"
#include "core/profiler.h"

namespace heddle::compute {
namespace {

class CpuModule final : public Module {
public:
    CpuModule(const ModuleImage& image, const source::SourceSet& sources);

    void set_tunable(std::size_t index, const TunableBytes& value) override { values_[index].bytes = value; }

    void give_tunables_to_this_thread() const {
        for (const Value& value : values_) value.variable->assign(value.bytes.bytes.data());
    }

private:
    struct Value {
        const detail::CpuTunable* variable;
        TunableBytes bytes;
    };
    std::vector<Value> values_;
};

class CpuFunction final : public Function {
public:
    CpuFunction(const CpuModule& module, const detail::CpuKernel& kernel)
        : Function(kernel.name, kernel.info), module_(module), run_(kernel.run[cpu_level()]) {}

    [[nodiscard]] LaunchShape shape_for(unsigned count) const override {
        if (info().style != detail::KernelStyle::items) return {{(count + 255) / 256}, {256}};
        // Waking other cores costs more than a few light items do.
        const bool is_brief = count < 4096 && core_ms_ < 0.02F;
        return {{is_brief ? 1 : std::min(count, static_cast<unsigned>(omp_get_max_threads()))}, {1}};
    }

    [[nodiscard]] unsigned max_block_threads() const override { return 1024; }

    void launch(const LaunchShape& shape, void** arguments) override {
        const unsigned long long blocks = 1ULL * shape.grid.x * shape.grid.y * shape.grid.z;
        // Fixed shares keep each core on the same memory from frame to frame, and so in its cache.
#pragma omp parallel if (blocks > 1)
        {
            const auto workers = static_cast<unsigned>(omp_get_num_threads()),
                       worker = static_cast<unsigned>(omp_get_thread_num());
            const unsigned long long share = (blocks + workers - 1) / workers;
            const core::Clock::time_point start = core::Clock::now();
            module_.give_tunables_to_this_thread();
            run_({arguments, to_uint3(shape.grid), to_uint3(shape.block), share * worker,
                  std::min(blocks, share * (worker + 1))});
            if (worker == 0) core_ms_ = core::elapsed_ms(start) * static_cast<float>(workers);
        }
    }

private:
    static uint3 to_uint3(Dim3 d) {
        return {d.x, d.y, d.z};
    }

    const CpuModule& module_;
    void (*run_)(const detail::CpuWork&);
    float core_ms_ = 1;  ///< About what the last launch would have taken on one core.
};

CpuModule::CpuModule(const ModuleImage& image, const source::SourceSet& sources) {
    for (const detail::CpuKernel* kernel = image.cpu->kernels; kernel != nullptr; kernel = kernel->next) {
        functions.insert(functions.begin(), std::make_unique<CpuFunction>(*this, *kernel));
    }
    for (const source::TunableDeclaration& declared : sources.tunables()) {
        for (const detail::CpuTunable* tunable = image.cpu->tunables; tunable != nullptr; tunable = tunable->next) {
            if (declared.name != tunable->name) continue;
            tunables.push_back({declared.name, declared.help, tunable->info});
            values_.push_back({tunable, {}});
        }
    }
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

std::unique_ptr<Module> load_cpu_module(const ModuleImage& image, const source::SourceSet& sources) {
    return std::make_unique<CpuModule>(image, sources);
}

}  // namespace heddle::compute
