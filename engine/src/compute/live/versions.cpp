#include "compute/live/versions.h"

#include <algorithm>

namespace heddle::compute {
namespace {

constexpr std::size_t max_versions = 100;

}  // namespace

bool number_version(KernelFile& file, LoadedBuild& build) {
    std::map<os::Path, std::string> texts;
    for (const source::SourceFile& source : build.sources.files) texts[source.path] = source.text;
    // An embedded build also lists headers that only another backend reads.
    const auto is_same = [&](const Version& version) {
        return std::ranges::all_of(texts, [&](const auto& text) {
            return version.texts.contains(text.first) && version.texts.at(text.first) == text.second;
        });
    };
    if (const auto known = std::ranges::find_if(file.versions, is_same); known != file.versions.end()) {
        build.version = known->number;
        return false;
    }
    if (file.versions.size() == max_versions) {
        const auto is_spare = [&](const Version& version) {
            return version.number != file.running.version && version.number != file.last_good.version;
        };
        file.versions.erase(std::find_if(file.versions.begin() + 1, file.versions.end(), is_spare));
    }
    build.version = file.versions.empty() ? 1 : file.versions.back().number + 1;
    file.versions.push_back({build.version, std::move(texts)});
    return true;
}

Version::Kernel& entry_of(const KernelState& kernel) {
    std::vector<Version::Kernel>& all =
        std::ranges::find(kernel.file.versions, kernel.file.running.version, &Version::number)->kernels;
    const auto found = std::ranges::find(all, kernel.timing.name(), &Version::Kernel::name);
    return found != all.end() ? *found : all.emplace_back(Version::Kernel{kernel.timing.name()});
}

void update_version(KernelFile& file, const KernelLibrary& library) {
    for (Version& version : file.versions) {
        version.is_running = version.number == file.running.version;
        if (version.is_running) version.has_findings = file.running.has_findings;
    }
    for (const auto& kernel : library.kernels()) {
        if (&kernel->file != &file || kernel->variants.empty() || kernel->launches.count == 0) continue;
        Version::Kernel& entry = entry_of(*kernel);
        // One that only sets the scene up has no time in a frame. While the next edit is built, the compiler takes
        // cores.
        const bool is_calm = file.unit.state != LiveUnit::State::building || !entry.median_ms;
        if (kernel->timing.size() > 0 && !kernel->timing.checked() && kernel->frames_run > 2 && is_calm)
            entry.median_ms = kernel->timing.recent_ms();
        if (kernel->awaits_comparison)
            entry.answer = kernel->frames_run > 0 ? Version::Answer::pending : Version::Answer::not_run;
        if (!kernel->awaits_comparison && entry.answer == Version::Answer::pending)
            entry.answer = Version::Answer::unknown;
    }
}

}  // namespace heddle::compute
