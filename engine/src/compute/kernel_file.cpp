#include "compute/kernel_file.h"

#include <cstring>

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

void KernelFile::install(std::unique_ptr<Module> module, source::SourceSet sources) {
    module_ = std::move(module);
    sources_ = std::move(sources);
    links_.clear();
    for (const Module::Variable& variable : module_->tunables)
        links_.push_back({&tunables_.declare(to_tunable(name_, variable)), {}});
}

void KernelFile::send_tunables() {
    if (revision_sent_ == tunables_.revision()) return;
    for (std::size_t i = 0; i < links_.size(); ++i) {
        if (links_[i].sent == links_[i].tunable->value) continue;
        module_->set_tunable(i, to_bytes(*links_[i].tunable));
        links_[i].sent = links_[i].tunable->value;
    }
    revision_sent_ = tunables_.revision();
}

}  // namespace heddle::compute
