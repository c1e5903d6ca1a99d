// A job's hash covers the texts that are known before building. If it equals the running job's, there is nothing to do.
// If it equals the embedded one's, that build comes back. `running.hash` covers all that the finished build read.
#include "compute/live/kernel_reloader.h"

#include <fmt/core.h>

#include <algorithm>

#include "compute/cpu/cpu_device.h"
#include "compute/embedded.h"
#include "compute/live/findings.h"
#include "compute/live/versions.h"
#include "core/diagnostics.h"
#include "core/hash.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

/// Hashes contents only, so the result does not depend on the files' paths or the build mode.
std::string hash_of(const source::SourceSet& sources, const std::vector<std::string>& defines,
                    const std::vector<std::string>& instances) {
    core::Hash hash;
    for (const source::SourceFile& file : sources.files) hash.add(file.text);
    return hash.add(core::join(defines, "\n")).add(core::join(instances, "\n")).hex();
}

/// Whether a file that was opened with `known` is the build that `wanted` asks for.
bool serves(const KernelOptions& known, const KernelOptions& wanted) {
    std::vector<std::string> defines = known.defines;
    std::erase_if(defines, [](const std::string& define) { return define.starts_with("HEDDLE_COUNT="); });
    return defines == wanted.defines &&
           (wanted.include_folders.empty() || wanted.include_folders == known.include_folders);
}

/// Whether kernels may keep state, or addresses of code, that would be lost if another build of the text took over.
bool has_module_state(const source::SourceSet& sources, const source::Manifest& manifest) {
    const auto has_variables = [](const source::KernelEntry& kernel) { return !kernel.facts.variables.empty(); };
    return std::ranges::any_of(manifest.kernels, has_variables) || manifest.uses_heap() || sources.mentions("virtual");
}

/// A quick build can be many times slower than the full one, which must not be what gets a launch stopped.
bool may_near_deadline(const KernelFile& file, const KernelLibrary& library) {
    constexpr float slow_ms = 100;
    return std::ranges::any_of(library.kernels(), [&](const auto& kernel) {
        return &kernel->file == &file && kernel->timing.now_ms() > slow_ms;
    });
}

bool can_fault(const source::Manifest& manifest) {
    const auto has_gap = [](const source::KernelEntry& kernel) { return !kernel.unguarded.empty(); };
    return !manifest.is_guarded || std::ranges::any_of(manifest.kernels, has_gap);
}

}  // namespace

KernelReloader::KernelReloader(Device& device, core::Workspace& workspace, KernelLibrary& library, Console& console,
                               Guards& guards, BuildSwapper& swapper, FullBuilds& full_builds,
                               const EngineOptions& options)
    : device_(device),
      workspace_(workspace),
      library_(library),
      console_(console),
      guards_(guards),
      swapper_(swapper),
      full_builds_(full_builds),
      mode_(options.build_mode),
      retries_faults_(options.retry_faults),
      builder_(device.compiler_maker()) {}

const std::shared_ptr<KernelState>& KernelReloader::load(const os::Path& file, std::string_view name,
                                                         const KernelOptions& options) {
    KernelFile& opened = open(file, options);
    if (!opened.running.module) {
        // The file may have been fixed since it last failed.
        workspace_.poll(true);
        refresh(true);
    }
    if (!opened.running.module) throw opened.load_error();
    const std::string spelled = source::kernel_spelling(name);
    if (core::contains(spelled, "<") && opened.running.module->find(spelled) == nullptr) {
        opened.instances.push_back(spelled);
        start_build(opened, false);
        await_build(opened);
        if (opened.running.module->find(spelled) == nullptr) {
            opened.instances.pop_back();
            const std::string errors = core::list_errors(opened.unit.diagnostics);
            start_build(opened, false);
            throw Error(Blame::input, "build " + spelled, errors);
        }
    }
    const Function* function = opened.running.module->find(spelled);
    return swapper_.kernel_in(opened, function != nullptr ? function->name() : spelled);
}

KernelFile& KernelReloader::open(const os::Path& file, const KernelOptions& options, BuildListener* listener,
                                 bool waits) {
    std::error_code ignored;
    // A scene is a file that the user named; for a program's own kernels, the build inside it comes first.
    const bool is_users = listener != nullptr && !file.string().starts_with("builtin:");
    const detail::EmbeddedKernels* embedded =
        is_users ? nullptr : find_embedded(listener != nullptr ? file.string().substr(8) : file.string());
    const os::Path path = std::filesystem::absolute(file, ignored).lexically_normal();
    for (KernelFile& known : library_.files) {
        if (listener == nullptr && !known.closed && serves(known.options, options) &&
            (embedded != nullptr ? known.embedded == embedded : known.path == path))
            return known;
    }
    if (embedded == nullptr &&
        core::contains(core::to_utf8(os::read_file(file, core::max_source_bytes), file), {"\0", 1}))
        throw Error(Blame::input, "load " + file.string(), "it is not a text file");

    workspace_.poll(true);
    const std::string stem = os::Path(embedded != nullptr ? embedded->sources[0].path : file).stem().string();
    std::string name = stem;
    for (int n = 2; std::ranges::count(library_.files, name, &KernelFile::name) > 0; ++n)
        name = fmt::format("{}-{}", stem, n);

    KernelFile& opened = library_.files.emplace_back();
    for (KernelFile& known : library_.files) {
        if (known.closed && known.path == path && !known.versions.empty())
            opened.versions = std::exchange(known.versions, {});
    }
    opened.name = name;
    opened.path = path;
    opened.options = options;
    opened.listener = listener;
    opened.unit.files = {path};
    // If this throws, the listener may not outlive it.
    opened.closed = true;
    if (embedded != nullptr) adopt_embedded(opened, *embedded);
    opened.closed = false;
    for (const os::Path& folder : options.include_folders)
        opened.include_folders.push_back(std::filesystem::absolute(folder, ignored));
    opened.defines.insert(opened.defines.end(), options.defines.begin(), options.defines.end());
    start_build(opened, false);
    if (waits) await_build(opened);
    return opened;
}

void KernelReloader::close(KernelFile& file) {
    if (file.task) std::exchange(file.task, nullptr)->cancelled = true;
    file.closed = true;
    file.name.clear();
    file.reads.clear();
    file.libraries = {};
    swapper_.unload(file);
}

// The embedded build goes in first even if the files have changed. The host was compiled against it, so later builds
// must match its argument layouts. It is also what runs if the files are broken.
void KernelReloader::adopt_embedded(KernelFile& file, const detail::EmbeddedKernels& embedded) {
    const os::Path prefix = core::Workspace::prefix_for(embedded.sources[0].path);
    for (const detail::EmbeddedFile& source : embedded.sources) {
        file.other_files.push_back(core::Workspace::place(prefix, source.path));
        file.embedded_sources.files.push_back({file.other_files.back(), std::string(source.bytes)});
        workspace_.add_built_in(file.other_files.back(), source.bytes);
    }
    for (const std::string_view folder : embedded.include_folders)
        file.include_folders.push_back(core::Workspace::place(prefix, folder));
    file.embedded = &embedded;
    file.path = file.other_files[0];
    file.defines.assign(embedded.defines.begin(), embedded.defines.end());
    // With other defines it is another program, which must not stand in for the one that was asked for.
    if (!file.options.defines.empty()) return;

    file.embedded_hash = file.task_job = hash_of(file.embedded_sources, file.defines, {});
    file.embedded_image = image_of(embedded, device_);
    for (std::string& path : file.embedded_image.manifest.files) path = core::Workspace::place(prefix, path);
    // A program that was built without nvcc has no code for the GPU, so that is built now.
    if (file.embedded_image.manifest.files.empty()) {
        Build build = builder_.submit(file.job_for(file.embedded_sources, BuildMode::fast))->result.get();
        if (build.binary.empty()) throw Error(Blame::input, "build " + file.path.string() + " for the GPU", build.log);
        file.embedded_binary = std::move(build.binary);
        file.embedded_image = {file.embedded_binary, nullptr, {}, std::move(build.manifest)};
    }
    run_embedded(file);
}

void KernelReloader::run_embedded(KernelFile& file) {
    const std::string hash = hash_of(file.embedded_sources, file.defines, file.embedded_image.manifest.instances);
    swapper_.swap_in(file, file.embedded_image, {nullptr, file.embedded_sources, file.embedded_hash, hash});
}

void KernelReloader::start_build(KernelFile& file, bool is_quick, bool is_retry) {
    update_version(file, library_);
    if (file.task) std::exchange(file.task, nullptr)->cancelled = true;
    file.task_start = core::Clock::now();
    file.is_retry = is_retry || retries_faults_;
    file.reads.clear();
    try {
        BuildJob job = file.job_for({}, mode_);
        job.is_quick = is_quick && mode_ == BuildMode::checked && !may_near_deadline(file, library_);
        if (device_.backend() == Backend::cpu && !file.is_engines) job.product = cpu_product();
        const auto read = [&](const os::Path& path) { return job.texts[path] = workspace_.read(path, file.reads); };
        source::SourceSet sources = source::FileTable(file.path, file.include_folders, read).sources();
        for (const os::Path& path : file.other_files) {
            if (!job.texts.contains(path) && read(path)) sources.files.push_back({path, *job.texts[path]});
        }
        file.unit.files = sources.paths();

        file.task_job = hash_of(sources, file.defines, file.instances);
        const bool is_embedded = file.task_job == file.embedded_hash && mode_ != BuildMode::debug;
        if (file.task_job == file.running.job &&
            file.running.mode == (is_embedded ? std::nullopt : std::optional(mode_))) {
            file.unit.state = is_embedded ? LiveUnit::State::built_in : LiveUnit::State::live;
            std::erase_if(file.unit.diagnostics, [](const Diagnostic& diagnostic) { return diagnostic.is_error; });
            return swapper_.resume(file);
        }
        file.unit.diagnostics.clear();
        if (is_embedded) return run_embedded(file);
        file.unit.state = LiveUnit::State::building;
        file.task = builder_.submit(std::move(job));
    } catch (const Error& error) {
        swapper_.fail(file, {{file.path, 0, true, error.what()}});
    }
}

void KernelReloader::finish_build(KernelFile& file) {
    const std::shared_ptr<Builder::Task> task = std::exchange(file.task, nullptr);
    task->result.wait();
    // A running kernel's fault must surface here, and not as an error in the new build.
    device_.finish();
    try {
        Build build = task->result.get();
        bool is_current = true;
        for (const auto& [path, text] : build.other_texts) {
            file.other_files.push_back(path);
            if (text) file.task_job.clear();
            is_current = workspace_.read(path, file.reads) == text && is_current;
        }
        if (!is_current) return start_build(file, task->job.is_quick, file.is_retry);
        const source::SourceSet& sources = build.unit.sources;
        file.unit.files = sources.paths();
        // Earlier builds' headers stay watched, since an undo can bring such a build back without compiling.
        build.libraries.add(file.libraries);
        file.libraries = std::move(build.libraries);

        file.unit.diagnostics = core::parse_diagnostics(build.log, file.unit.files, build.binary.empty());
        add_hints(file.unit.diagnostics, build.unit);
        if (build.binary.empty()) return swapper_.fail(file, file.unit.diagnostics);
        for (const Diagnostic& each : find_oversights(build.unit)) {
            console_.add_notice(file.name, each.message, with_place(each));
            file.unit.diagnostics.push_back(each);
        }
        const bool is_simulated = build.manifest.is_simulated;
        if (task->job.is_quick && !is_simulated && has_module_state(sources, build.manifest))
            return start_build(file, false, file.is_retry);
        const std::string hash = hash_of(sources, file.defines, build.manifest.instances);
        if (file.is_retry) FaultGuard::remove_note(hash);
        if (const auto note = can_fault(build.manifest) ? FaultGuard::find_note(hash) : std::nullopt)
            return swapper_.fail(file, {{file.path, 0, true,
                                         "the last time this text ran, " + *note +
                                             ". Change it, or run it anyway with --retry or the editor's Apply"}});

        LoadedBuild loaded{nullptr, sources, file.task_job, hash, task->job.mode};
        if (task->job.mode == BuildMode::checked && !is_simulated) {
            loaded.request = task->job;
            loaded.request->texts.merge(build.other_texts);
            loaded.is_quick = task->job.is_quick;
            loaded.awaits_unguarded = true;
        }
        if (build.why_simulated) note_simulation(file, *build.why_simulated);
        swapper_.swap_in(file, {build.binary, nullptr, build.file, std::move(build.manifest)}, std::move(loaded));
    } catch (const std::exception& error) {
        swapper_.fail(file, {{file.path, 0, true, error.what()}});
    }
}

void KernelReloader::note_simulation(KernelFile& file, Diagnostic refusal) {
    refusal.is_error = false;
    refusal.message = "this file is simulated, which is slow, since only NVRTC accepts this line" +
                      (core::contains(refusal.message, "NVRTC") ? "" : ". The C++ compiler says: " + refusal.message);
    if (!file.running.is_simulated()) console_.add_notice(file.name, "simulated", with_place(refusal));
    file.unit.diagnostics.push_back(std::move(refusal));
}

void KernelReloader::await_build(KernelFile& file) {
    while (file.task) finish_build(file);
}

void KernelReloader::refresh(bool wait) {
    if (guards_.take_interruption()) console_.flush();
    for (KernelFile& file : library_.files) {
        swapper_.answer_stops(file);
        // If a library's header has changed, the same text must be built again.
        const bool has_new_headers = file.libraries.has_changed(wait);
        if (has_new_headers) file.running.job.clear();
        if (has_new_headers || workspace_.is_stale(file.reads)) start_build(file, !wait);
        if (file.task && file.task->is_done()) finish_build(file);
        if (wait) await_build(file);
        full_builds_.advance(file, wait);
    }
}

void KernelReloader::retry(const os::Path& path) {
    for (KernelFile& file : library_.files) {
        if (file.reads.contains(path)) start_build(file, !file.last_edit_was_bad, true);
    }
}

void KernelReloader::cancel() {
    for (KernelFile& file : library_.files) {
        if (!file.task) continue;
        std::exchange(file.task, nullptr)->cancelled = true;
        file.unit.state = LiveUnit::State::failed;
        file.unit.diagnostics = {{file.path, 0, false, "its build was cancelled. Apply or save it to build it again"}};
    }
}

void KernelReloader::retry_stopped() {
    for (KernelFile& file : library_.files) {
        if (file.running.module && file.unit.state == LiveUnit::State::failed) start_build(file, false);
    }
}

void KernelReloader::set_mode(BuildMode mode) {
    if (std::exchange(mode_, mode) == mode) return;
    for (KernelFile& file : library_.files) {
        if (!file.closed) start_build(file, true);
    }
}

void KernelReloader::warm_up() {
    // A failed build is never cached, so this one runs the compiler every time.
    builder_.submit({{"warm-up.cu"}, {{"warm-up.cu", "static_assert(false);"}}});
}

}  // namespace heddle::compute
