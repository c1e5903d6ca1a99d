#include "compute/step_recorder.h"

#include <fmt/core.h>

#include <cstring>
#include <new>

#include "compute/live/findings.h"
#include "core/os/machine.h"
#include "core/text.h"

namespace heddle::compute {

using detail::FindingKind, detail::StepContext, detail::StepSlot;

StepRecorder::StepRecorder(Device& device, Kernels& kernels, KernelFile& file)
    : device_(device),
      kernels_(kernels),
      file_(file),
      memory_(static_cast<char*>(os::reserve_pages(max_command_bytes))) {
    if (memory_ == nullptr) throw std::bad_alloc();
    guards_.buffers = {{reinterpret_cast<std::uintptr_t>(memory_), max_command_bytes}};
    guards_.knows_all_memory = true;
}

StepRecorder::~StepRecorder() {
    os::free_pages(memory_, max_command_bytes);
}

Module& StepRecorder::module() {
    Module& running = *file_.running.module;
    if (installs_ != file_.installs) {
        simulated_.reset();
        if (!running.manifest.steps_ptx.empty())
            simulated_.emplace(ModuleImage{running.manifest.steps_ptx, nullptr, {}, running.manifest}, guards_);
        installs_ = file_.installs;
    }
    if (!simulated_) return running;
    file_.copy_tunables(*simulated_);
    return *simulated_;
}

void StepRecorder::run(Function& function, Module& runner, StepContext* context) {
    guards_.deadline_seconds = file_.running.mode == BuildMode::debug ? 0 : kernels_.guards.deadline_seconds();
    guards_.should_interrupt = device_.guards.should_interrupt;
    std::memset(log_.get(), 0, offsetof(detail::KernelLog, lines));
    runner.set_log(log_.get());
    // The CPU's own module takes its guards from the device.
    const auto restore = [&](void* /*unused*/) {
        std::swap(device_.guards, guards_);
        runner.set_log(file_.running.writes_to_log ? kernels_.console.address() : nullptr);
    };
    const std::unique_ptr<void, decltype(restore)> restorer(simulated_ ? nullptr : this, restore);
    if (restorer) std::swap(device_.guards, guards_);
    void* argument = &context;
    function.resume();
    function.launch({}, &argument);
}

std::optional<Diagnostic> StepRecorder::record(const std::string& kernel, StepContext inputs,
                                               std::vector<StepSlot>& slots) {
    const source::Manifest& manifest = file_.running.module->manifest;
    const source::Place place = manifest.find(kernel)->place;
    const auto mistake = [&](std::string message) {
        return Diagnostic{manifest.files[place.file], place.line, false, std::move(message)};
    };
    commands_ = {};
    inputs.slots = reinterpret_cast<StepSlot*>(memory_ + detail::step_bytes(sizeof(StepContext)));
    inputs.slot_count = static_cast<unsigned>(slots.size());
    inputs.next = reinterpret_cast<char*>(inputs.slots) + detail::step_bytes(slots.size() * sizeof(StepSlot));
    inputs.end = memory_ + max_command_bytes;
    std::ranges::copy(slots, inputs.slots);
    auto* context = new (memory_) StepContext(inputs);

    Module& runner = module();
    Function& function = *runner.find(kernel);
    try {
        run(function, runner, context);
    } catch (const Error& error) {
        // The simulator lacks an instruction.
        if (error.blame() != Blame::input) throw;
        return mistake(error.cause());
    }
    kernels_.console.take_lines(*log_, steps_name);
    for (const detail::GuardFinding& finding : log_->findings) {
        if (finding.kind == FindingKind::none || finding.kind == FindingKind::unknown_memory) continue;
        Diagnostic found = describe(finding, runner, place, {}, guards_.deadline_seconds);
        const auto is_in = [&](const StepSlot& slot) {
            return finding.address - reinterpret_cast<std::uintptr_t>(slot.memory.first) < slot.memory.size_bytes;
        };
        if (std::ranges::any_of(slots, is_in))
            found.message =
                "steps run on the host, so they cannot read or write a buffer's elements. Use a kernel, or "
                "cudaMemcpy to write some";
        if (finding.kind == FindingKind::deadline)
            found.message = fmt::format(
                "the steps were still running here after {:g} s, and were stopped. If this loop does end, raise the "
                "deadline with --deadline or in the editor",
                guards_.deadline_seconds);
        return found;
    }
    if (const std::string problem = function.take_problem(); !problem.empty()) return mistake(problem);
    if (context->is_full)
        return mistake(fmt::format("these steps' launches and copies from the host take over {}, which is the limit",
                                   core::format_bytes(max_command_bytes)));
    std::copy_n(inputs.slots, slots.size(), slots.begin());
    commands_ = {inputs.next, context->next};
    return std::nullopt;
}

std::optional<std::pair<std::string, char*>> StepRecorder::find_variable(const void* address) const {
    if (!simulated_ && !file_.running.mode) return {{"", const_cast<char*>(static_cast<const char*>(address))}};
    const std::string symbol = simulated_ ? simulated_->variable_at(address) : "";
    for (const auto& [name, range] : file_.running.module->variables()) {
        if (simulated_ ? name == symbol : range.address() == address)
            return {{name, static_cast<char*>(range.address())}};
    }
    return std::nullopt;
}

}  // namespace heddle::compute
