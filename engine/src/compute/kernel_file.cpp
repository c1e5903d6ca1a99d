#include "compute/kernel_file.h"

#include <cstring>

#include "core/diagnostics.h"

namespace heddle::compute {
namespace {

Tunable to_tunable(const std::string& file, const Module::Variable& variable) {
    const detail::TunableInfo& info = variable.info;
    TunableType type = info.is_color ? TunableType::color : TunableType::floating;
    if (info.scalar == detail::ScalarKind::integer) type = TunableType::integer;
    if (info.scalar == detail::ScalarKind::boolean) type = TunableType::boolean;
    return {.name = file + '.' + variable.name,
            .help = variable.help,
            .type = type,
            .lanes = static_cast<int>(info.lanes),
            .initial = {info.value[0], info.value[1], info.value[2], info.value[3]},
            .low = info.low,
            .high = info.high};
}

TunableBytes to_bytes(const Tunable& tunable) {
    TunableBytes result;
    const auto append = [&](auto scalar) {
        std::memcpy(&result.bytes[result.size], &scalar, sizeof(scalar));
        result.size += sizeof(scalar);
    };
    for (std::size_t lane = 0; lane < static_cast<std::size_t>(tunable.lanes); ++lane) {
        if (tunable.type == TunableType::boolean)
            append(tunable.value[lane] != 0);
        else if (tunable.type == TunableType::integer)
            append(static_cast<int>(tunable.value[lane]));
        else
            append(static_cast<float>(tunable.value[lane]));
    }
    return result;
}

}  // namespace

void set_tunables(Module& module, const TunableValues& values) {
    for (std::size_t i = 0; i < module.tunables.size(); ++i) {
        Tunable own = to_tunable({}, module.tunables[i]);
        const auto given = values.find(module.tunables[i].name);
        own.value = given != values.end() ? given->second : own.initial;
        module.set_tunable(i, to_bytes(own));
    }
}

LoadedBuild KernelFile::install(LoadedBuild built, Tunables& tunables) {
    retire_tunables(tunables);
    std::swap(running, built);
    ++installs;
    const Module* module = running.module.get();
    for (const Module::Variable& variable : module->tunables)
        links_.push_back({&tunables.declare(to_tunable(name, variable)), {}});

    unit.is_running = true;
    unit.kernels.clear();
    for (const source::KernelEntry& kernel : module->manifest.kernels) {
        if (!kernel.is_companion())
            unit.kernels.push_back({kernel.name, module->manifest.files[kernel.place.file], kernel.place.line});
    }
    return built;
}

void KernelFile::retire_tunables(Tunables& tunables) {
    for (const Link& link : links_) tunables.retire(link.tunable->name);
    links_.clear();
}

void KernelFile::revive_tunables(Tunables& tunables) const {
    for (const Link& link : links_) {
        if (!link.tunable->retired) continue;
        Tunable again = *link.tunable;
        again.retired = false;
        tunables.declare(std::move(again));
    }
}

BuildJob KernelFile::job_for(const source::SourceSet& texts, BuildMode mode) const {
    BuildJob job{{path, include_folders, defines, instances}, {}, mode};
    for (const source::SourceFile& file : texts.files) job.texts[file.path] = file.text;
    return job;
}

Error KernelFile::load_error() const {
    return {Blame::input, "run " + path.filename().string(),
            "it did not load:\n" + core::list_errors(unit.diagnostics)};
}

const Tunable& KernelFile::tunable(const std::string& own_name) const {
    const std::vector<Module::Variable>& all = running.module->tunables;
    const auto found = std::ranges::find(all, own_name, &Module::Variable::name);
    return *links_.at(static_cast<std::size_t>(found - all.begin())).tunable;
}

TunableValues KernelFile::tunable_values() const {
    TunableValues values;
    for (std::size_t i = 0; i < links_.size(); ++i) values[running.module->tunables[i].name] = links_[i].tunable->value;
    return values;
}

bool KernelFile::send_tunables(const Tunables& tunables) {
    if (revision_sent_ == tunables.revision()) return false;
    bool has_changed = false;
    for (std::size_t i = 0; i < links_.size(); ++i) {
        if (links_[i].sent == links_[i].tunable->value) continue;
        running.module->set_tunable(i, to_bytes(*links_[i].tunable));
        has_changed = has_changed || links_[i].sent.has_value();
        links_[i].sent = links_[i].tunable->value;
    }
    revision_sent_ = tunables.revision();
    return has_changed;
}

}  // namespace heddle::compute
