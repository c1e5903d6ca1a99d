#include "compute/live/edit_history.h"

#include <algorithm>

#include "compute/analysis/notes.h"
#include "compute/launch_checks.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

/// More would hold up a frame for seconds.
constexpr std::size_t max_compared_bytes = std::size_t{512} << 20U;

Error refusal(const std::string& cause) {
    return {Blame::input, "compare it", cause};
}

/// A replay overwrites a module's variables. This puts them back, since the module may have to run again.
class KeptVariables : core::NonCopyable {
public:
    KeptVariables(Device& device, const Module& module) : device_(device), ranges_(module.variables()) {
        for (const auto& [symbol, range] : ranges_) {
            std::string& bytes = bytes_[range.start];
            bytes.resize(range.size_bytes);
            if (!bytes.empty()) device.download(bytes.data(), range.address(), bytes.size());
        }
    }
    ~KeptVariables() {
        try {
            for (const auto& [symbol, range] : ranges_) {
                if (range.size_bytes > 0)
                    device_.upload(range.address(), bytes_.at(range.start).data(), range.size_bytes);
            }
        } catch (const Error&) {
            // The device has faulted, and its next use says so.
        }
    }

    /// Both builds would be run with the new value of a variable that the kernel only reads, such as an edited table.
    void require_same_tables(const Replay& after_run) const {
        const std::vector<MappedBuffer>& buffers = after_run.capture.buffers;
        for (const VariablePair& pair : pair_variables(variables_among(buffers), ranges_)) {
            const auto buffer = std::ranges::find(buffers, pair.from.address(), &MappedBuffer::address);
            const auto index = static_cast<std::size_t>(buffer - buffers.begin());
            const std::string input = after_run.read_input(index);
            // Which kernels read constant memory is not known. A variable that only others use does not matter.
            const auto uses_it = [&](const source::KernelEntry& each) {
                return std::ranges::count(each.facts.variables, buffer->name) > 0;
            };
            if (!buffer->writable &&
                std::ranges::any_of(after_run.capture.kernel.file.running.module->manifest.kernels, uses_it))
                continue;
            if (input != bytes_.at(pair.to.start) && after_run.read(index) == input)
                throw refusal("the variable " + buffer->name + " had another value in the version before");
        }
    }

private:
    Device& device_;
    std::map<std::string, MemoryRange> ranges_;
    std::map<std::uintptr_t, std::string> bytes_;  ///< By address.
};

}  // namespace

Module* EditHistory::guarded_last_good(KernelFile& file) {
    if (file.last_good.is_guarded()) return file.last_good.module.get();
    if (file.guarded_last_good) return file.guarded_last_good.get();
    if (!file.guarded_task)
        file.guarded_task = full_builds_.submit(file.job_for(file.last_good.sources, BuildMode::checked));
    if (!file.guarded_task->is_done()) return nullptr;
    Build build = std::exchange(file.guarded_task, nullptr)->result.get();
    if (build.binary.empty()) throw refusal("the version before no longer builds");
    file.guarded_last_good = device_.load({build.binary, nullptr, build.file, std::move(build.manifest)});
    return file.guarded_last_good.get();
}

void EditHistory::replay_both(KernelState& kernel, Module& old, const Work& work, Arguments arguments) {
    KernelFile& file = kernel.file;
    const std::vector<KernelVariant> old_variants = find_variants(old, kernel.name, kernel.on_gpu);
    const auto old_work = file.last_good_work.find(kernel.name);
    if (old_variants.empty() || old_work == file.last_good_work.end() || old_work->second.items == 0)
        throw refusal("the version before did not launch it");
    if (parameter_change(*old_variants[0].function, *kernel.variants[0].function))
        throw refusal("its parameters have changed");
    if (old.buffer_sizes() != file.running.module->buffer_sizes()) throw refusal("the scene's buffers have changed");
    if (!old_variants[0].function->entry().unguarded.empty()) throw refusal("the version before cannot be guarded");

    Capture capture(kernel, work, arguments, guards_.list_buffers(), device_);
    std::size_t size_bytes = 0;
    for (const MappedBuffer& buffer : capture.buffers) size_bytes += buffer.size_bytes;
    if (size_bytes > max_compared_bytes) throw refusal("its buffers take over 512 MiB");

    // An edit to a scene file may change the grid and the block with the kernel, so the old one gets its own.
    const Work& before = file.listener != nullptr ? old_work->second : work;
    file.copy_tunables(old);
    const auto replay_old = [&] {
        capture.work = before;
        return std::make_unique<Replay>(capture, device_, device_, old, console_.address(), nullptr);
    };
    const KeptVariables kept(device_, old);
    const Reference reference = [&] {
        const std::unique_ptr<Replay> replay = replay_old();
        Reference made(*replay, old_variants[0], "the version before", true);
        kept.require_same_tables(*replay);
        return made;
    }();
    if (!reference.problem().empty()) throw refusal("on this input, in the version before, " + reference.problem());

    capture.work = work;
    const auto running = kernel.running(work);
    const Trial trial = [&] {
        Replay replay(capture, device_, device_, *file.running.module,
                      file.running.writes_to_log ? console_.address() : nullptr, kernel.may_fault ? &faults_ : nullptr);
        return reference.try_variant(replay, running.variant, running.block, kernel.name);
    }();
    if (!trial.passed() && trial.problem.empty() &&
        !reference.try_variant(*replay_old(), old_variants[0], 0, {}).passed())
        throw refusal("the version before gives another answer each time. COMPARE can say what may differ");

    std::vector<std::string> details;
    if (!trial.problem.empty()) details.push_back(trial.problem);
    for (const Difference& difference : trial.buffers) {
        if (trial.passed() || !difference.passed) details.push_back(to_string(difference));
    }
    Version::Kernel& entry = entry_of(kernel);
    entry.answer = trial.passed() ? Version::Answer::same : Version::Answer::changed;
    entry.detail = core::join(details, "\n");
}

// The edit's first frame is left alone, so that it shows at once. Of several launches, the largest is compared.
void EditHistory::compare(KernelState& kernel, const Work& work, Arguments arguments, bool is_scenes) {
    if (!compares || profiler_.frame <= kernel.file.edit_frame || work.items < kernel.launches.largest_before) return;
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, "profiler");
    std::vector<std::string> left_out;
    attempt(device_, "not compared", left_out, [&] {
        Module* old = guarded_last_good(kernel.file);
        if (old == nullptr) return;
        kernel.awaits_comparison = false;
        guards_.prepare(kernel, is_scenes);
        replay_both(kernel, *old, work, arguments);
    });
    if (left_out.empty()) return;
    kernel.awaits_comparison = false;
    entry_of(kernel).detail = left_out[0];
}

}  // namespace heddle::compute
