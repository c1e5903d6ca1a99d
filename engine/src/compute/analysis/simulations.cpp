#include "compute/analysis/simulations.h"

#include <heddle/error.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <new>
#include <thread>
#include <utility>
#include <vector>

#include "compute/analysis/check/examine.h"
#include "compute/analysis/explain/explain.h"
#include "compute/analysis/model.h"
#include "compute/analysis/notes.h"
#include "core/diagnostics.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

/// In warp instructions, of which a core counts about 15 million in a second.
constexpr std::uint64_t explain_budget = 3'000'000;

/// A core examines about two million warp instructions in a second. The most go to a file that the user is working on,
/// and to a kernel's first launch.
std::uint64_t examine_budget(const KernelFile& file, unsigned earlier_launches) {
    const std::uint64_t first = file.is_engines ? 150'000 : file.running.mode ? 4'000'000 : 500'000;
    return first / std::min(earlier_launches + 1, 8U);
}

/// For a second attempt, if a smaller one did not see a block to its end.
constexpr std::uint64_t long_block_budget = 2'000'000;

/// Holds one of a limited number of cores.
class CoreClaim : core::NonCopyable {
public:
    explicit CoreClaim(std::counting_semaphore<>& free_cores) : free_cores_(free_cores) { free_cores.acquire(); }
    ~CoreClaim() { free_cores_.release(); }

private:
    std::counting_semaphore<>& free_cores_;
};

struct Loaded {
    Loaded(const LaunchCopy& copy, const Build& build, SimulatedModule::Layout layout)
        : module({build.binary, nullptr, {}, build.manifest}, no_guards, layout) {
        copy.require_alike(module);
        variants = find_variants(module, copy.kernel, true);
        std::erase_if(variants, [&](const KernelVariant& each) { return !can_launch(each, copy.work); });
    }

    GuardContext no_guards;
    SimulatedModule module;
    std::vector<KernelVariant> variants;
};

SimulatedLaunch prepare(Mirror& mirror, const KernelVariant& variant, const std::atomic<bool>& is_closing) {
    SimulatedLaunch simulated = mirror.launch_of(variant);
    simulated.launch.should_stop = [&is_closing] { return is_closing.load(); };
    for (const simulator::Instruction& instruction : simulated.kernel.instructions()) {
        const std::string_view opcode = instruction.statement->opcode;
        const bool has_no_texture = (opcode == "tex" || opcode == "tld4") && simulated.launch.textures.empty();
        if (has_no_texture || opcode == "suld" || opcode == "sust")
            throw Error(Blame::input, "simulate it",
                        "it uses a surface or the program's own texture, which Heddle cannot copy");
    }
    return simulated;
}

void add_examination(Finding<std::vector<Examination>>& finding, const Examination& more) {
    std::vector<Examination>& all = finding.result ? *finding.result : finding.result.emplace();
    const auto known = std::ranges::find(all, more.subject, &Examination::subject);
    if (known == all.end()) return all.push_back(more);
    known->launches += more.launches;
    known->blocks += more.blocks;
    known->blocks_run += more.blocks_run;
    for (const Defect& defect : more.defects) {
        const auto is_the_same = [&](const Defect& other) {
            return other.kind == defect.kind &&
                   ((other.place == defect.place && other.other_place == defect.other_place) ||
                    (other.place == defect.other_place && other.other_place == defect.place));
        };
        if (std::ranges::none_of(known->defects, is_the_same)) known->defects.push_back(defect);
    }
}

}  // namespace

Simulations::Simulations(Device& device)
    : device_(device),
      architecture_(device.backend() == Backend::cuda ? device.architecture() : simulated_architecture),
      free_cores_(std::clamp(std::thread::hardware_concurrency(), 1U, 16U)) {}

Simulations::~Simulations() {
    is_closing_ = true;
}

const std::string& Simulations::obstacle() {
    if (obstacle_) return *obstacle_;
    try {
        make_nvrtc_compiler(architecture_);
        return obstacle_.emplace();
    } catch (const Error& error) {
        return obstacle_.emplace(cause_and_remedy(error));
    }
}

std::shared_future<Build> Simulations::ptx_of(const KernelFile& file) {
    Ptx& ptx = builds_[&file];
    if (ptx.build.valid() && ptx.hash == file.running.hash) return ptx.build;
    BuildJob job = file.job_for(file.running.sources, BuildMode::fast);
    // On the CPU, nothing has shown yet that a GPU's assembler would accept a user's file.
    const bool on_cpu = device_.backend() == Backend::cpu;
    job.product = on_cpu && !file.is_engines ? BuildJob::Product::assembled_ptx : BuildJob::Product::ptx;
    if (on_cpu) job.request.defines.emplace_back("HEDDLE_CPU_COUNTS");
    ptx = {file.running.hash, std::async(std::launch::async, [this, job] {
               const CoreClaim claim(free_cores_);
               return is_closing_ ? Build() : BuildCache(make_nvrtc_compiler(architecture_)).build(job, is_closing_);
           })};
    return ptx.build;
}

void Simulations::start(KernelState& kernel, const Capture& capture, bool is_check, Study study) {
    std::size_t size_bytes = 0;
    for (const MappedBuffer& buffer : capture.buffers) size_bytes += buffer.size_bytes;
    // The snapshots must leave the scene room. Without one, the launch waits for the study.
    const auto has_room = [&] {
        std::size_t held_bytes = 0;
        for (const Job& job : jobs_) held_bytes += job.size_bytes;
        return jobs_.size() < 64 && held_bytes + size_bytes < (held_bytes + device_.free_bytes()) / 4;
    };
    while (!jobs_.empty() && !has_room()) finish(jobs_.begin());
    const bool takes_snapshot = has_room();

    auto copy = std::make_unique<LaunchCopy>(capture, device_, takes_snapshot);
    auto work = [this, &input = *copy, ptx = ptx_of(kernel.file), study = std::move(study)]() -> Delivery {
        const Build& build = ptx.get();
        if (is_closing_) return {};
        if (build.binary.empty())
            return [errors = core::list_errors(core::parse_diagnostics(build.log, build.unit.sources.paths(), true))](
                       KernelState& refused) {
                refused.gpu_errors = errors;
                throw Error(Blame::input, "simulate it",
                            "no GPU would build it: " + errors.substr(0, errors.find('\n')));
            };
        const CoreClaim claim(free_cores_);
        return study(input, build);
    };
    std::future<Delivery> result = std::async(std::launch::async, std::move(work));
    jobs_.push_back({kernel, kernel.generation, is_check, std::move(copy), size_bytes, std::move(result)});
    kernel.is_being_explained = kernel.is_being_explained || !is_check;
    if (!takes_snapshot) finish(std::prev(jobs_.end()));
}

void Simulations::start_examining(KernelState& kernel, const Capture& capture) {
    const unsigned ordinal = kernel.examined_launches++;
    const std::uint64_t budget = examine_budget(kernel.file, ordinal);
    start(kernel, capture, true, [this, budget, ordinal](const LaunchCopy& copy, const Build& build) -> Delivery {
        Loaded loaded(copy, build, SimulatedModule::Layout::red_zones);
        std::vector<Examination> found;
        std::vector<std::string> left_out;
        for (const KernelVariant& variant : loaded.variants) {
            try {
                const auto examine_within = [&](std::uint64_t instructions) {
                    Mirror mirror(copy, loaded.module);
                    return examine(prepare(mirror, variant, is_closing_), instructions, ordinal);
                };
                const auto is_empty = [](const Examination& each) {
                    return each.blocks_run == 0 && each.defects.empty();
                };
                Examination& last = found.emplace_back(examine_within(budget));
                if (ordinal == 0 && is_empty(last) && budget < long_block_budget)
                    last = examine_within(long_block_budget);
                last.subject = variant.function->name();
                if (ordinal == 0 && is_empty(last))
                    throw Error(Blame::input, "simulate it", "not one block ended in the time allowed",
                                "Unless a loop in it never ends, or a block waits for a later one, check it at a "
                                "smaller size.");
            } catch (const Error& error) {
                left_out.push_back("the simulation of " + variant.function->name() + ": " + cause_and_remedy(error));
            }
        }
        return [found, left_out](KernelState& state) {
            for (const Examination& each : found) add_examination(state.examinations, each);
            for (const std::string& each : left_out) note(state.examinations.left_out, each);
        };
    });
}

void Simulations::start_explaining(KernelState& kernel, const Capture& capture) {
    kernel.explained_tunables = kernel.file.tunable_values();
    start(kernel, capture, false, [this](const LaunchCopy& copy, const Build& build) -> Delivery {
        Loaded loaded(copy, build, SimulatedModule::Layout::as_on_gpu);
        // A variant for the CPU alone may not be in the GPU's build.
        const auto running = std::ranges::find_if(
            loaded.variants, [&](const KernelVariant& each) { return each.function->name() == copy.running; });
        const KernelVariant& variant = running != loaded.variants.end() ? *running : loaded.variants[0];
        Mirror mirror(copy, loaded.module);
        const SimulatedLaunch simulated = prepare(mirror, variant, is_closing_);
        Explanation found = explain(simulated, explain_budget);
        found.subject = variant.function->name();
        found.items = copy.work.items;
        found.simulated_ms -= mirror.fetching_ms;

        std::optional<Occupancy> occupancy;
        if (const unsigned registers = variant.function->entry().registers; registers > 0) {
            LaunchShape shape = copy.shape_of(variant);
            for (const simulator::Symbol& each : simulated.kernel.shared_variables())
                shape.shared_bytes += static_cast<unsigned>(each.is_dynamic ? 0 : each.size_bytes);
            occupancy = occupancy_on_h100(shape, registers);
        }
        return [found, occupancy](KernelState& state) {
            state.explanation = {false, found};
            state.h100_occupancy = occupancy;
        };
    });
}

void Simulations::finish(std::list<Job>::iterator job) {
    job->result.wait();
    Job done = std::move(*job);
    jobs_.erase(job);
    KernelState& kernel = done.kernel;
    kernel.is_being_explained = kernel.is_being_explained && done.is_check;
    // An explanation of code that has since been replaced stays pending.
    if (!done.is_check && done.generation != kernel.generation) return;
    if (!done.is_check) kernel.explanation = {};
    attempt(device_, "the simulation", done.is_check ? kernel.examinations.left_out : kernel.explanation.left_out,
            [&] { done.result.get()(kernel); });
}

void Simulations::collect(bool waits_for_all) {
    for (auto job = jobs_.begin(); job != jobs_.end();) {
        const auto next = std::next(job);
        if (waits_for_all || job->is_check ||
            job->result.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            finish(job);
        job = next;
    }
}

}  // namespace heddle::compute
