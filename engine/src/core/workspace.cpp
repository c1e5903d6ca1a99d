#include "core/workspace.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "core/hash.h"
#include "core/resources.h"
#include "core/text.h"

namespace heddle::core {
namespace {

bool is_inside(const os::Path& path, const os::Path& folder) {
    return path.string().starts_with((folder / "").string());
}

/// Whether it is one of Heddle's sources, and not part of a user's project inside the checkout.
bool is_heddles_own(const os::Path& path) {
    const os::Path root = HEDDLE_SOURCE_DIR;
    constexpr std::array folders{"bench", "cuda", "samples", "shaders", "tests"};
    return !is_inside(path, root / "samples/standalone") &&
           std::ranges::any_of(folders, [&](const char* name) { return is_inside(path / "", root / name); });
}

os::Path copies_folder() {
    return os::user_folder(os::Keeping::data) / "sources";
}

/// Where release 0.1.0, whose kernels and shaders had no subfolders, kept this file. Other files give themselves.
os::Path former_path(const os::Path& path) {
    // clang-format off
    static const std::map<os::Path, os::Path> former_names{
        {"cull_object.cuh", "judging.cuh"}, {"occlusion.cuh", "visibility.cuh"}, {"view.h", "sight.h"},
        {"point_projection.cuh", "projection.cuh"}, {"triangle_setup.cuh", "stamp.cuh"},
        {"deferred_lighting.glsl", "light.glsl"}, {"fxaa.glsl", "anti_alias.glsl"}, {"hi_z.glsl", "depth_tiles.glsl"},
        {"gbuffer.glsl", "appearance.glsl"}, {"ibl_prefilter.glsl", "environment.glsl"},
        {"merge_visibility.glsl", "rasterised.glsl"}, {"oit_lists.glsl", "layers.glsl"},
        {"oit_resolve.glsl", "transparency.glsl"}, {"point_batch.glsl", "cloud.glsl"},
        {"point_material.glsl", "brush.glsl"}, {"large_triangles.cu", "../../shaders/large_triangles.glsl"}};
    // clang-format on
    const os::Path folder = path.parent_path().parent_path(), name = path.filename();
    for (const os::Path& root : {os::Path(HEDDLE_SOURCE_DIR), copies_folder()}) {
        if (folder == root / "shaders" || folder == root / "cuda/kernels")
            return (folder / (former_names.contains(name) ? former_names.at(name) : name)).lexically_normal();
    }
    return path;
}

/// The user's edited copy of a built-in file, if it lies where that file was before it moved. Otherwise empty.
os::Path former_copy(const os::Path& path) {
    const os::Path former = former_path(path);
    return former != path && is_inside(former, copies_folder()) && os::exists(former) ? former : os::Path();
}

/// Renames it, so that it is no longer offered.
void retire_former_copy(const os::Path& path) {
    const os::Path copy = former_copy(path);
    if (copy.empty()) return;
    os::Path aside = copy.string() + ".old";
    while (os::exists(aside)) aside += ".old";
    std::rename(copy.c_str(), aside.c_str());
}

void keep_draft(Draft& draft, const Document& document, const std::string& on_disk, os::Durability durability) {
    if (document.text == on_disk) return draft.remove();
    draft.keep(document.path, {document.text, document.changed_outside ? "" : Hash().add(document.saved_text).hex()},
               durability);
}

/// Puts unsaved text into a document that matches its file. Returns false if it is no different.
bool offer(const Draft::Contents& unsaved, Document& document) {
    if (unsaved.text == document.saved_text) return false;
    document.text = unsaved.text;
    document.recovered = true;
    document.changed_outside = unsaved.base_hash != Hash().add(document.saved_text).hex();
    return true;
}

/// Gives `text` the line ends and byte order mark that `old` has.
std::string in_style_of(std::string_view old, std::string_view text) {
    const bool crlf = contains(old, "\r");
    std::string bytes = old.starts_with("\xEF\xBB\xBF") ? "\xEF\xBB\xBF" : "";
    for (const char c : text) bytes.append(c == '\n' && crlf ? "\r" : "") += c;
    return bytes;
}

void follow_file(Document& document, const std::string& text) {
    document = {document.path, text, text, false, false, document.revision + 1};
}

}  // namespace

std::string Workspace::File::saved_text() const {
    return on_disk ? source_text(*on_disk) : built_in.value_or("");
}

bool Workspace::File::offer_next() {
    const os::Path& path = document->path;
    for (const os::Path& key : {path, former_path(path)}) {
        for (std::optional<Draft::Contents> orphan; (orphan = draft.adopt(key)); draft.remove()) {
            if (offer(*orphan, *document)) return true;
        }
    }
    const auto copy = has_offered_copy ? std::nullopt : os::try_read_file(former_copy(path), max_source_bytes);
    if (!copy) return false;
    has_offered_copy = true;
    if (offer({source_text(*copy), ""}, *document)) return true;
    retire_former_copy(path);
    return false;
}

os::Path Workspace::prefix_for(const os::Path& original) {
    std::error_code ignored;
    // A Heddle that has been installed or copied leaves alone the checkout that it came from.
    const bool left_its_build =
        is_heddles_own(original) &&
        !is_inside(os::this_library(), std::filesystem::weakly_canonical(HEDDLE_BUILD_DIR, ignored));
    return left_its_build || !os::exists(original) ? copies_folder() : os::Path();
}

os::Path Workspace::place(const os::Path& prefix, const os::Path& original) {
    if (prefix.empty()) return original;
    // Relative to the checkout, so that a Heddle that was built in another folder finds the same copies.
    return prefix /
           (is_heddles_own(original) ? original.lexically_relative(HEDDLE_SOURCE_DIR) : original.relative_path());
}

void Workspace::warn_of_moves(std::vector<os::Path> built_in, Log& log) const {
    if (!watches_) return;
    const os::Path root = HEDDLE_SOURCE_DIR, prefix = prefix_for(root / "shaders");
    for (const detail::EmbeddedFile& file : resources()) built_in.push_back(place(prefix, root / file.path));
    for (const os::Path& path : built_in) {
        const os::Path former = former_path(path);
        if (former == path) continue;
        for (const os::Path& edited : {former_copy(path), Draft::newest(former)}) {
            constexpr std::string_view message =
                "Your edit of {} is not in use, because that file has moved to {}. To save or discard your text, open "
                "{} in the editor (F2), in a scene that uses it. Or merge it by hand, and delete {}";
            if (edited.empty()) continue;
            log.once(LogLevel::warning, fmt::format(message, former.filename().c_str(), path.c_str(),
                                                    path.filename().c_str(), edited.c_str()));
        }
    }
}

Workspace::File& Workspace::find(const os::Path& path) {
    File& file = files_[path];
    if (!std::exchange(file.loaded, true) && (watches_ || !file.built_in)) reload(path, file);
    return file;
}

void Workspace::reload(const os::Path& path, File& file) {
    file.stamp = file.last_seen = os::stamp_of(path);
    std::optional<std::string> bytes = os::try_read_file(path, max_source_bytes);
    // A file that has vanished keeps its last text: an editor or a checkout may be about to put it back.
    if (!bytes && !file.built_in) return;
    const std::string before = file.saved_text();
    const bool is_new = !file.on_disk && !file.built_in;
    file.on_disk = std::move(bytes);
    const std::string now = file.saved_text();
    if (now == before && !is_new) return;

    file.applied.reset();
    ++file.version;
    if (!file.document) return;
    if (file.document->text == file.document->saved_text || file.document->text == now)
        follow_file(*file.document, now);
    else
        file.document->changed_outside = now != file.document->saved_text;
}

std::optional<std::string> Workspace::read(const os::Path& path, Reads& reads) {
    const File& file = find(path);
    reads[path] = file.version;
    if (file.applied || (!file.on_disk && !file.built_in)) return file.applied;
    return file.saved_text();
}

bool Workspace::is_stale(const Reads& reads) const {
    return std::ranges::any_of(reads, [&](const auto& read) { return files_.at(read.first).version != read.second; });
}

void Workspace::poll(bool at_once) {
    if (!watches_ || (!at_once && elapsed_ms(last_poll_) < 5)) return;
    last_poll_ = Clock::now();
    for (auto& [path, file] : files_) {
        if (!file.loaded) continue;
        const os::Stamp now = os::stamp_of(path);
        const bool held_still = std::exchange(file.last_seen, now) == now;
        if (at_once || (now != file.stamp && held_still)) reload(path, file);
    }
}

Document& Workspace::document(const os::Path& path) {
    if (!files_.contains(path))
        throw Error(Blame::input, "edit " + path.string(), "it is not one of the engine's files",
                    "Use a path from Live::units.");
    File& file = find(path);
    if (file.document) return *file.document;
    const std::string saved = file.saved_text();
    Document& opened = file.document.emplace(Document{path, saved, saved});
    if (file.offer_next()) return opened;
    // An engine that still holds its draft may have hung, and the user started this one to carry on.
    if (const std::optional<Draft::Contents> others = Draft::copy_newest(path)) offer(*others, opened);
    return opened;
}

void Workspace::edit(const os::Path& path, std::string_view text) {
    Document& edited = document(path);
    edited.text = normalise_text(text);
    keep_draft(files_[path].draft, edited, files_[path].saved_text(), os::Durability::none);
}

void Workspace::apply(const os::Path& path) {
    Document& applied = document(path);
    // What is about to run might hang the machine, so this time the draft goes all the way to the disk.
    keep_draft(files_[path].draft, applied, files_[path].saved_text(), os::Durability::synced);
    applied.recovered = false;
    files_[path].applied = applied.text;
    ++files_[path].version;
}

bool Workspace::is_applied(const os::Path& path) const {
    const auto found = files_.find(path);
    if (found == files_.end() || !found->second.document) return true;
    const File& file = found->second;
    return file.document->text == (file.applied ? *file.applied : file.saved_text());
}

bool Workspace::save(const os::Path& path, bool overwrite) {
    Document& saved = document(path);
    File& file = files_[path];
    const bool has_edits = saved.text != saved.saved_text || saved.changed_outside;
    reload(path, file);
    if (saved.changed_outside && !overwrite) return false;
    if (has_edits || os::stamp_of(path) == os::Stamp{}) {
        std::error_code ignored;
        std::filesystem::create_directories(path.parent_path(), ignored);
        // A file that could not be decoded throws here, since the editor never had its text.
        os::write_file(path, in_style_of(to_utf8(file.on_disk.value_or(""), path), saved.text));
        reload(path, file);
    }
    if (file.applied && file.applied != saved.text) ++file.version;
    file.applied.reset();
    saved = {path, saved.text, saved.text, false, false, saved.revision};
    file.draft.remove();
    retire_former_copy(path);
    return true;
}

void Workspace::revert(const os::Path& path) {
    Document& reverted = document(path);
    File& file = files_[path];
    const bool declines_offer = reverted.recovered;
    reload(path, file);
    follow_file(reverted, file.saved_text());
    if (std::exchange(file.applied, std::nullopt)) ++file.version;
    file.draft.remove();
    if (file.has_offered_copy) retire_former_copy(path);
    if (declines_offer) file.offer_next();
}

os::Path Workspace::kept_at(const os::Path& path) const {
    const File& file = files_.at(path);
    return file.applied && file.applied != file.saved_text() && !file.draft.path().empty() ? file.draft.path() : path;
}

std::vector<os::Path> Workspace::files() const {
    std::vector<os::Path> paths;
    for (const auto& [path, file] : files_) {
        if (file.on_disk || file.built_in) paths.push_back(path);
        if (!file.draft.path().empty()) paths.push_back(file.draft.path());
    }
    return paths;
}

}  // namespace heddle::core
