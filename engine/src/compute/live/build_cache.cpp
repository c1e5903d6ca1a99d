#include "compute/live/build_cache.h"

#include <heddle/error.h>

#include <algorithm>
#include <chrono>

#include "compute/source/assembly.h"
#include "compute/source/translate.h"
#include "core/diagnostics.h"
#include "core/hash.h"
#include "core/resources.h"
#include "core/text.h"
#include "core/workspace.h"

namespace heddle::compute {
namespace {

constexpr std::size_t field_bytes = 16;

std::vector<source::SourceFile> find_prelude() {
    constexpr std::string_view folder = "cuda/include/";
    std::vector<source::SourceFile> files;
    for (const detail::EmbeddedFile& file : core::resources()) {
        if (file.path.starts_with(folder)) files.push_back({file.path.substr(folder.size()), std::string(file.bytes)});
    }
    return files;
}

// An entry holds, in order: the binary, which comes first so that it can be loaded in place; the manifest; the log; the
// sizes of the first two; and a hash of all of that.
std::string encode(const Build& build) {
    const std::string manifest = build.manifest.encode();
    const std::string bytes =
        build.binary + manifest + build.log + fmt::format("{:16}{:16}", build.binary.size(), manifest.size());
    return bytes + core::Hash().add(bytes).hex();
}

bool decode(std::string_view bytes, Build& build) {
    if (bytes.size() < 3 * field_bytes ||
        !bytes.ends_with(core::Hash().add(bytes.substr(0, bytes.size() - field_bytes)).hex()))
        return false;
    const std::size_t end = bytes.size() - 3 * field_bytes;
    const auto size_at = [&](std::size_t at) {
        return static_cast<std::size_t>(core::parse_number(bytes.substr(at, field_bytes)).value_or(0));
    };
    const std::size_t binary = size_at(end), manifest = size_at(end + field_bytes);
    build.binary = bytes.substr(0, binary);
    build.manifest = source::Manifest::decode(bytes.substr(binary, manifest));
    build.log = bytes.substr(binary + manifest, end - binary - manifest);
    return true;
}

std::int64_t now_ns() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string entry_name(core::Hash key, const HeaderWatch& libraries) {
    for (const auto& [path, stamp] : libraries.headers)
        key.add(fmt::format("{} {} {} {}", path.string(), stamp.inode, stamp.size_bytes, stamp.changed_ns));
    return key.hex() + ".bin";
}

/// A build that failed has at least one.
std::vector<Diagnostic> errors_of(const Build& build) {
    std::vector<Diagnostic> all = core::parse_diagnostics(build.log, build.unit.sources.paths(), true);
    std::erase_if(all, [](const Diagnostic& each) { return !each.is_error; });
    return all;
}

}  // namespace

BuildCache::BuildCache(std::unique_ptr<Compiler> compiler)
    : compiler_(std::move(compiler)), prelude_files_(find_prelude()), prelude_(prelude_files_) {
    core::Hash hash;
    for (const source::SourceFile& file : prelude_files_) hash.add(file.path.string()).add(file.text);
    prelude_hash_ = hash.add(HEDDLE_VERSION).hex();
}

void BuildCache::unpack_prelude() const {
    for (const source::SourceFile& file : prelude_files_) {
        const os::Path path = folder_ / prelude_hash_ / file.path;
        if (const os::Stamp stamp = os::stamp_of(path); stamp.inode != 0 && stamp.size_bytes == std::ssize(file.text))
            continue;
        std::filesystem::create_directories(path.parent_path());
        os::write_file(path, file.text, os::Durability::none);
    }
}

// The lookup has two steps. The unit's text names a list of the library headers that it read last time. Those headers'
// current stamps then name the entry.
void BuildCache::compile(const BuildJob& job, const source::Unit& unit, const std::atomic<bool>& cancelled,
                         Build& build) {
    core::Hash key;
    key.add(compiler_->identity()).add(prelude_hash_).add(to_string(job.mode)).add(unit.manifest.encode());
    key.add(job.is_quick ? "quick" : "full").add(job.wants_ptx() ? std::to_string(static_cast<int>(job.product)) : "");
    for (const os::Path& folder : job.request.include_folders) key.add(folder.string());
    for (const source::GeneratedFile& file : unit.files) key.add(file.text);
    const os::Path list = folder_ / (key.hex() + ".headers");

    std::vector<HeaderWatch::Header>& headers = build.libraries.headers = {};
    const std::string known = os::try_read_file(list).value_or("");
    for (const std::string_view path : core::split(known, '\n')) {
        if (!path.empty()) headers.push_back({path, os::stamp_of(path)});
    }
    build.file = folder_ / entry_name(key, build.libraries);
    build.from_cache = decode(os::try_read_file(build.file).value_or(""), build);
    if (build.from_cache) {
        os::touch(list);
        return os::touch(build.file);
    }

    unpack_prelude();
    const std::int64_t start_ns = now_ns();
    Compiled compiled = compiler_->compile(job, unit, folder_ / prelude_hash_, cancelled);
    build.binary = std::move(compiled.binary);
    build.log = std::move(compiled.log);
    headers.clear();
    std::string paths;
    for (const os::Path& path : compiled.headers) {
        os::Stamp stamp = os::stamp_of(path);
        // A header that changed during the build may have been read either way, so its stamp must match nothing.
        if (stamp.changed_ns >= start_ns && stamp.changed_ns <= now_ns()) stamp.inode = 0;
        headers.push_back({path, stamp});
        paths += path.string() + '\n';
    }
    if (build.binary.empty()) return;
    build.manifest = source::complete_manifest(unit, compiled.assembly, compiler_->backend().target, compiled.symbols);
    build.manifest.is_guarded = compiled.is_guarded || job.wants_ptx();
    build.manifest.is_simulated = job.wants_ptx();
    build.manifest.sites = std::move(compiled.sites);
    for (source::KernelEntry& kernel : build.manifest.kernels) {
        kernel.unguarded += compiled.unguarded[kernel.symbol];
        kernel.guard_needs = compiled.guard_needs[kernel.symbol];
        kernel.registers = compiled.registers[kernel.symbol];
    }
    build.file = folder_ / entry_name(key, build.libraries);
    if (!paths.empty()) os::write_file(list, paths, os::Durability::none);
    os::write_file(build.file, encode(build), os::Durability::none);
    for (const std::string_view extension : {".bin", ".headers"}) os::prune(folder_, extension, max_entries);
}

Build BuildCache::build(const BuildJob& job, const std::atomic<bool>& cancelled) {
    if (compiler_->backend().target != source::Target::cpu) return build_here(job, cancelled);
    if (job.wants_ptx()) return build_for_simulator(job, cancelled);
    Build native = build_here(job, cancelled);
    if (!native.binary.empty() || job.product != BuildJob::Product::machine_code_or_ptx || cancelled) return native;

    const Diagnostic refusal = errors_of(native).front();
    Build simulated;
    try {
        simulated = build_for_simulator(job, cancelled);
    } catch (const Error&) {
        return native;  // There is no NVRTC.
    }
    simulated.why_simulated = refusal;
    // If both refuse the same line, it is the user's mistake. If only C++ does, its errors would mislead.
    const auto is_the_same = [&](const Diagnostic& error) {
        return error.file == refusal.file && error.line == refusal.line;
    };
    if (simulated.binary.empty() && !core::contains(refusal.message, "NVRTC") &&
        std::ranges::any_of(errors_of(simulated), is_the_same))
        return native;
    simulated.libraries.add(native.libraries);
    return simulated;
}

Build BuildCache::build_for_simulator(BuildJob job, const std::atomic<bool>& cancelled) {
    if (!nvrtc_) nvrtc_ = std::make_unique<BuildCache>(make_nvrtc_compiler(simulated_architecture));
    if (!job.wants_ptx()) job.product = BuildJob::Product::assembled_ptx;
    job.is_quick = false;
    job.request.defines.emplace_back("HEDDLE_CPU_COUNTS");
    return nvrtc_->build(job, cancelled);
}

Build BuildCache::build_here(const BuildJob& job, const std::atomic<bool>& cancelled) {
    // Found again each time, since the user may empty the cache while Heddle runs.
    folder_ = os::make_private_folder(os::Keeping::cache, "builds");
    source::Request request = job.request;
    request.defines.emplace_back("HEDDLE_LIVE_BUILD");
    if (job.mode != BuildMode::fast) request.defines.emplace_back("HEDDLE_CHECKED");
    if (job.is_quick) request.defines.emplace_back("HEDDLE_QUICK_BUILD");

    Build build;
    const auto read = [&](const os::Path& path) {
        if (const auto given = job.texts.find(path); given != job.texts.end()) return given->second;
        const std::optional<std::string> bytes = os::try_read_file(path, core::max_source_bytes);
        return build.other_texts[path] = bytes ? std::optional(core::source_text(*bytes)) : std::nullopt;
    };
    source::Outcome outcome = source::translate_and_compile(
        request, compiler_->backend(), prelude_, read, corrections_[request.path], [&](const source::Unit& unit) {
            compile(job, unit, cancelled, build);
            return source::Attempt{!build.binary.empty(), build.log};
        });
    build.unit = std::move(outcome.unit);
    build.log = std::move(outcome.log);
    return build;
}

}  // namespace heddle::compute
