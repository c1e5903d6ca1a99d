#include "profiling.h"

#include <fmt/core.h>
#include <heddle/report.h>

#include <algorithm>

#include "terminal.h"

namespace cli {
namespace {

using namespace heddle;

std::vector<std::string> inspected_buffers(const Engine& engine, const Profiling& wanted) {
    std::vector<std::string> names;
    for (const std::string& name : wanted.inspected) {
        if (name != "all") names.push_back(engine.inspector().buffer(name).name);
        if (name != "all") continue;
        for (const BufferInfo& buffer : engine.inspector().buffers()) names.push_back(buffer.name);
    }
    return names;
}

void measure_ceilings(Profiler& profiler) {
    try {
        if (!profiler.ceilings()) profiler.measure_ceilings();
    } catch (const Error& error) {
        if (error.blame() == Blame::system) throw;
        terminal::say(fmt::format("warning: there are no predictions: {}", error.what()));
    }
}

}  // namespace

void start_profiling(Engine& engine, const Request& request) {
    const Profiling& wanted = request.profiling;
    for (const auto& [kernel, choice] : wanted.choices) engine.profiler().choose_ahead(kernel, choice);
    if (!wanted.trace.empty() || !request.report.empty())
        engine.profiler().record_timeline(wanted.trace.empty() ? 1 : Timing::capacity);
}

void require_names(Engine& engine, const Request& request) {
    const Profiling& wanted = request.profiling;
    for (const auto& [kernel, choice] : wanted.choices) {
        // In a run of one frame, tuning has already replaced the choice.
        if (!wanted.tune || request.frames != 1U) engine.profiler().choose(kernel, choice);
    }
    inspected_buffers(engine, wanted);
    for (const auto& dump : wanted.dumps) static_cast<void>(engine.inspector().buffer(dump.first));
}

void request_studies(Engine& engine, const Request& request, std::uint64_t frame) {
    // After a few frames the scene has settled, and most of the run is left to use what tuning finds.
    const std::uint64_t last = request.frames.value_or(60) - 1;
    Profiler& profiler = engine.profiler();
    if (request.command == Command::check && frame == 0)
        profiler.request(Study::check, {}, static_cast<unsigned>(std::min<std::uint64_t>(last + 1, 1U << 30U)));
    const bool is_studied = frame == std::min<std::uint64_t>(last, 4);
    const bool explains = request.profiling.explain || request.profiling.tune || request.profiling.counters ||
                          (!request.report.empty() && request.command != Command::check);
    // A scene file's ON_START kernels run only in the first frame.
    if (explains && (is_studied || (frame == 0 && request.command == Command::play))) profiler.request(Study::explain);
    if (!is_studied) return;
    for (const KernelProfile& kernel : profiler.kernels()) {
        if (request.profiling.explain) profiler.request(Study::explain, kernel.timing->name());
    }
    if (request.profiling.tune) profiler.request(Study::tune);
    if (request.profiling.counters) profiler.request(Study::counters);
}

void finish_profiling(Engine& engine, const Request& request) {
    const Profiling& wanted = request.profiling;
    const bool explains = wanted.explain || wanted.tune || wanted.counters;
    engine.profiler().await_explanations();
    if (explains || !request.report.empty()) measure_ceilings(engine.profiler());
    if (explains) terminal::print(explanation_text(engine) + '\n');
    for (const std::string& name : inspected_buffers(engine, wanted)) terminal::print(buffer_text(engine, name) + '\n');
    terminal::print(request.command == Command::check ? check_text(engine) : timing_table(engine));
    for (const auto& [kernel, choice] : wanted.choices) {
        for (const KernelProfile& profile : engine.profiler().kernels()) {
            const unsigned block = profile.shape.block.x * profile.shape.block.y * profile.shape.block.z;
            if (profile.timing->name() == kernel && choice.block != 0 && choice.block != block && !wanted.tune)
                terminal::say(fmt::format("warning: {} cannot take --block {} here, and ran in blocks of {}", kernel,
                                          choice.block, block));
        }
    }
}

std::string report_of(const Engine& engine, const Request& request) {
    return report_json(engine, {inspected_buffers(engine, request.profiling)});
}

bool checks_passed(const Engine& engine) {
    using Outcome = KernelProfile::CheckOutcome;
    const std::vector<KernelProfile> kernels = engine.profiler().kernels();
    for (const KernelProfile& kernel : kernels) {
        if (!kernel.gpu_errors.empty())
            throw Error(Blame::input, "check " + kernel.place.file.filename().string(),
                        "no GPU would build it:\n" + kernel.gpu_errors);
    }
    const auto count = [&](Outcome outcome) {
        return std::ranges::count(kernels, outcome, &KernelProfile::check_outcome);
    };
    return count(Outcome::passed) > 0 && count(Outcome::failed) + count(Outcome::incomplete) == 0 &&
           engine.counts().kernel_problems == 0;
}

}  // namespace cli
