// What the editor does. editor_page.cpp draws it.
#include "editor.h"

#include <tuple>

namespace heddle::overlay {
namespace {

using Path = std::filesystem::path;

/// The program's own kernels come before the engine's, and those before shaders. Among equals, the last loaded.
Path first_choice(const Live& live) {
    Path best;
    int best_rank = 0;
    for (const LiveUnit* unit : live.units()) {
        const Path& file = unit->files[0];
        const bool is_engines = file.parent_path().parent_path().string().ends_with("/cuda/kernels");
        const int rank = file.extension() == ".glsl" ? 0 : is_engines ? 1 : 2;
        if (rank < best_rank) continue;
        best = file;
        best_rank = rank;
    }
    return best;
}

}  // namespace

Editor::OpenFile& Editor::load(Engine& engine, const Path& file) {
    const Document& document = engine.live().open(file);
    return files_.try_emplace(file, OpenFile{CodeView(document.text), document.revision, 1}).first->second;
}

void Editor::open(Engine& engine, const Path& file, int line) try {
    if (!path_.empty()) with_text(engine, [](Live& /*live*/) {});
    OpenFile& opened = load(engine, file);
    if (line > 0) opened.view.go_to_line(line);
    path_ = file;
    layouts_until_choice_ = 0;
} catch (const Error& error) {
    error_ = error.what();
}

void Editor::show(Engine& engine, const Path& file, int line) {
    open(engine, file, line);
    wants_focus_ = has_focus_ = true;
}

void Editor::choose_file(Engine& engine) {
    const std::vector<KernelProfile> kernels = engine.profiler().kernels();
    const auto rank = [&](const KernelProfile& k) {
        return std::tuple(k.timing->size() > 0, !k.is_engines,
                          k.timing->is_current(engine.frames_drawn()) && k.timing->size() > 1, k.timing->median_ms());
    };
    const auto slowest = std::ranges::max_element(kernels, {}, rank);
    if (slowest != kernels.end() && slowest->timing->size() > 0)
        return open(engine, slowest->place.file, slowest->place.line);
    if (const Path file = first_choice(engine.live()); !file.empty()) open(engine, file, 0);
}

void Editor::take_focus(Engine& engine) {
    if (layouts_until_choice_ > 0) choose_file(engine);
    wants_focus_ = has_focus_ = true;
}

void Editor::with_text(Engine& engine, const std::function<void(Live&)>& action) try {
    OpenFile& file = current();
    error_.clear();
    if (std::exchange(file.kept_revision, file.view.buffer.revision()) != file.view.buffer.revision())
        engine.live().edit(path_, file.view.buffer.text());
    action(engine.live());
} catch (const Error& error) {
    error_ = error.what();
}

void Editor::save(Engine& engine) {
    with_text(engine, [&](Live& live) {
        if (!live.save(path_)) error_ = "Not saved: first choose which text to keep.";
    });
}

// As an edit, so that Ctrl+Z brings back any text that had not been applied.
void Editor::restore(Engine& engine, const Version& version) {
    with_text(engine, [&](Live& live) {
        for (const auto& [path, text] : version.texts) {
            if (live.open(path).text == text && live.is_applied(path)) continue;
            OpenFile& file = load(engine, path);
            file.view.buffer.replace_all(text);
            file.kept_revision = file.view.buffer.revision();
            live.edit(path, text);
            live.apply(path);
        }
    });
}

void Editor::go_to_next_problem(Engine& engine) {
    if (problems_.empty()) return;
    const Diagnostic problem = problems_[next_problem_++ % problems_.size()];
    show(engine, problem.file, problem.line);
    shows_problems_ = true;
}

void Editor::handle(Engine& engine, const InputEvent& event, bool is_shown) {
    if (event.type == InputEvent::Type::key && Key{event.code} == Key::control) control_ = event.down;
    if (event.type == InputEvent::Type::key && Key{event.code} == Key::shift) shift_ = event.down;
    if (!is_shown || !has_focus_ || path_.empty()) return;
    const Keystroke key{event, control_, shift_};
    if (key.control && key.is(Key::enter)) return with_text(engine, [&](Live& live) { live.apply(path_); });
    if (key.is_shortcut('s')) return save(engine);
    if (key.is(Key::f8)) return go_to_next_problem(engine);
    if (search_.handle(key, current().view, engine)) return;
    if (!key.is(Key::escape)) return current().view.handle(key, engine);
    has_focus_ = wants_focus_ = false;
    ImGui::SetWindowFocus(nullptr);
}

std::optional<SourceLine> Editor::follow_engine(Engine& engine) {
    for (auto& [path, file] : files_) {
        const Document& document = engine.live().open(path);
        if (std::exchange(file.document_revision, document.revision) == document.revision) continue;
        file.view.buffer.replace_all(document.text);
        file.kept_revision = file.view.buffer.revision();
    }
    for (const LiveUnit* unit : engine.live().units()) {
        const auto error = std::ranges::find_if(unit->diagnostics, &Diagnostic::is_error);
        if (!unit->is_running && error != unit->diagnostics.end() && failures_shown_.insert(unit).second)
            return SourceLine{error->file, error->line};
    }
    return std::nullopt;
}

void Editor::keep_text(Engine& engine) {
    if (!path_.empty() && current().kept_revision != current().view.buffer.revision())
        with_text(engine, [](Live& /*live*/) {});
}

}  // namespace heddle::overlay
