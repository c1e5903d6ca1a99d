// The public Live: editing and hot reload of kernels and shaders.
#include "api/engine_state.h"

namespace heddle {

std::vector<const LiveUnit*> Live::units() const {
    engine_.require_thread();
    std::vector<const LiveUnit*> units;
    for (const compute::KernelFile& file : engine_.kernels->library.files) {
        if (!file.closed) units.push_back(&file.unit);
    }
    if (!engine_.display.renderer) return units;
    for (const gl::Shaders::Entry& entry : engine_.display.renderer->context.shaders.entries()) {
        if (!entry.unit.files.empty()) units.push_back(&entry.unit);
    }
    return units;
}

const Document& Live::open(const std::filesystem::path& path) {
    engine_.require_thread();
    return engine_.workspace.open(path);
}

void Live::edit(const std::filesystem::path& path, std::string_view text) {
    engine_.require_thread();
    engine_.workspace.edit(path, text);
}

void Live::apply(const std::filesystem::path& path) {
    engine_.enter_between_frames("apply " + path.string());
    engine_.workspace.apply(path);
    engine_.kernels->reloader.retry(path);
}

bool Live::is_applied(const std::filesystem::path& path) const {
    engine_.require_thread();
    return engine_.workspace.is_applied(path);
}

bool Live::save(const std::filesystem::path& path, bool overwrite) {
    engine_.require_thread();
    return engine_.workspace.save(path, overwrite);
}

void Live::revert(const std::filesystem::path& path) {
    engine_.require_thread();
    engine_.workspace.revert(path);
}

void Live::cancel_builds() {
    engine_.enter_between_frames("cancel the builds");
    engine_.kernels->reloader.cancel();
}

std::vector<Version> Live::history(const LiveUnit& unit) const {
    engine_.require_thread();
    for (compute::KernelFile& file : engine_.kernels->library.files) {
        if (&file.unit != &unit) continue;
        compute::update_version(file, engine_.kernels->library);
        return file.versions;
    }
    return {};
}

void Live::set_compares_versions(bool compares) {
    engine_.require_thread();
    engine_.kernels->history.compares = compares;
}

BuildMode Live::mode() const {
    engine_.require_thread();
    return engine_.kernels->reloader.mode();
}

void Live::set_mode(BuildMode mode) {
    engine_.enter_between_frames("change how kernels are built");
    engine_.kernels->reloader.set_mode(mode);
}

float Live::deadline_seconds() const {
    engine_.require_thread();
    return engine_.kernels->guards.deadline_seconds();
}

void Live::set_deadline(float seconds) {
    engine_.enter_between_frames("set the kernels' deadline");
    engine_.kernels->guards.set_deadline(seconds);
    engine_.kernels->reloader.retry_stopped();
}

bool Live::can_restore_buffers() const {
    engine_.require_thread();
    return !engine_.kernels->checkpoint.copies().empty();
}

void Live::restore_buffers() {
    engine_.enter_between_frames("restore the buffers");
    if (!can_restore_buffers())
        throw Error(Blame::input, "restore the buffers", "no edit has run, or there was no room to keep them");
    engine_.restore_checkpoint();
}

void Live::settle() {
    engine_.enter_between_frames("wait for builds");
    engine_.blaming_faults([&] { engine_.loop.reload(true); });
}

const std::deque<ConsoleLine>& Live::console() const {
    engine_.require_thread();
    return engine_.kernels->console.lines;
}

void Live::clear_console() {
    engine_.require_thread();
    engine_.kernels->console.lines.clear();
    engine_.kernels->console.forget_problems();
}

}  // namespace heddle
