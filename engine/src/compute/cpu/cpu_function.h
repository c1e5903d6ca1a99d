// What kernels on the CPU have in common, with or without guards: their launch shapes, and their division among cores.
#pragma once

#include <omp.h>

#include <algorithm>
#include <utility>

#include "compute/module.h"
#include "core/clock.h"

namespace heddle::compute {

class CpuFunction : public Function {
public:
    CpuFunction(const source::KernelEntry& entry, std::vector<core::TypePtr> parameters, unsigned max_threads)
        : Function(entry, std::move(parameters)), max_threads_(max_threads) {}

    [[nodiscard]] LaunchShape shape_for(unsigned count, unsigned /*block*/) const override {
        const unsigned threads = std::min(max_threads_, 256U);
        if (!facts().suits_any_shape()) return {{(count + threads - 1) / threads}, {threads}};
        // Waking other cores takes longer than a few cheap items do.
        const bool is_brief = count < 4096 && core_ms_ < 0.02F;
        return {{is_brief ? 1 : std::min(count, static_cast<unsigned>(omp_get_max_threads()))}, {1}};
    }

    [[nodiscard]] unsigned max_block_threads() const override { return max_threads_; }
    std::string take_problem() override { return std::exchange(problem_, {}); }

protected:
    static detail::CpuWork whole_work(const LaunchShape& shape, void** arguments, detail::KernelLog* log) {
        const uint3 grid{shape.grid.x, shape.grid.y, shape.grid.z}, block{shape.block.x, shape.block.y, shape.block.z};
        return {arguments, grid, block, 0, volume(shape.grid), log, nullptr, 0};
    }

    /// Calls `run(share, problem)` on each of OpenMP's threads. The launching thread is the first of those.
    template <class Run>
    void share_out(const detail::CpuWork& whole, const Run& run) {
        float core_ms = 0;
        // Fixed shares keep each core on the same memory from frame to frame, and so in its cache.
#pragma omp parallel if (whole.end_block > 1)
        {
            const auto workers = static_cast<unsigned>(omp_get_num_threads()),
                       worker = static_cast<unsigned>(omp_get_thread_num());
            const unsigned long long blocks = (whole.end_block + workers - 1) / workers;
            const core::Clock::time_point start = worker == 0 ? core::Clock::now() : core::Clock::time_point{};
            detail::CpuWork share = whole;
            share.first_block = blocks * worker;
            share.end_block = std::min(whole.end_block, blocks * (worker + 1));
            std::string problem;
            run(share, problem);
            if (worker == 0) core_ms = core::elapsed_ms(start) * static_cast<float>(workers);
            if (!problem.empty()) {
#pragma omp critical(heddle_problem)
                if (problem_.empty()) problem_ = problem;
            }
        }
        core_ms_ = core_ms;
    }

private:
    unsigned max_threads_;
    float core_ms_ = 1;  ///< About what the last launch would have taken on one core.
    std::string problem_;
};

}  // namespace heddle::compute
