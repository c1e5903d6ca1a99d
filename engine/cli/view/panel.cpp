// The viewer's part of the overlay's Controls page.
#include <imgui.h>

#include <algorithm>

#include "staging.h"
#include "viewer.h"

namespace cli {
namespace {

using namespace heddle;

/// A file's names are drawn as plain text: ImGui's own labels would hide what follows a `##`.
bool choose_row(int id, const std::string& name, const char* unnamed, bool is_chosen) {
    ImGui::PushID(id);
    const float x = ImGui::GetCursorPosX();
    const bool clicked = ImGui::Selectable("##row", is_chosen);
    ImGui::SameLine();
    ImGui::SetCursorPosX(x);
    if (name.empty())
        ImGui::Text("%s %d", unnamed, id);
    else
        ImGui::TextUnformatted(name.c_str());
    ImGui::PopID();
    return clicked;
}

/// Calls `draw_row(index)` for those that are scrolled into view.
template <class DrawRow>
void draw_list(const char* id, std::size_t count, float max_rows, const DrawRow& draw_row) {
    ImGui::BeginChild(id, {0, ImGui::GetTextLineHeightWithSpacing() * std::min(static_cast<float>(count), max_rows)});
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count));
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) draw_row(row);
    }
    ImGui::EndChild();
}

void draw_warning(const std::string& text) {
    ImGui::PushTextWrapPos();
    ImGui::TextColored({1, 0.75F, 0.3F, 1}, "%s", text.c_str());
    ImGui::PopTextWrapPos();
}

void draw_exposure(Engine& engine) {
    auto exposure = static_cast<float>(engine.tunables().get("render.exposure").value[0]);
    ImGui::SetNextItemWidth(-1);
    if (ImGui::SliderFloat("##exposure", &exposure, 1e-5F, 10, "Exposure %.5f",
                           ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp))
        engine.tunables().set("render.exposure", exposure);
}

}  // namespace

void Viewer::draw_clips() {
    const std::vector<ClipInfo>& clips = shown_->model.clips;
    if (clips.empty() || !ImGui::CollapsingHeader("Clips", ImGuiTreeNodeFlags_DefaultOpen)) return;
    if (shown_->clip >= 0) {
        float seconds = shown_->copies.playback().part(0, 1).read()[0].time;
        if (ImGui::Button(shown_->held_seconds ? "Play" : "Hold")) {
            shown_->held_seconds = shown_->held_seconds ? std::nullopt : std::optional(seconds);
            play(seconds);
        }
        ImGui::SameLine();
        ImGui::SetNextItemWidth(-1);
        if (ImGui::SliderFloat("##time", &seconds, 0, clips[static_cast<std::size_t>(shown_->clip)].duration_seconds,
                               "%.2f s")) {
            shown_->held_seconds = seconds;
            play(seconds);
        }
    }
    draw_list("clips", clips.size() + 1, 8.5F, [&](int row) {
        if (!choose_row(row - 1, row == 0 ? "(rest pose)" : clips[static_cast<std::size_t>(row - 1)].name, "clip",
                        row - 1 == shown_->clip))
            return;
        shown_->clip = row - 1;
        shown_->held_seconds.reset();
        play(0);
    });
}

void Viewer::draw_cameras(Engine& engine) {
    const std::vector<Attached<Camera>>& cameras = shown_->model.cameras;
    if (ImGui::Button("Frame the model")) frame_in_view(engine, shown_->bounds, shown_->copies.count() > 8);
    if (cameras.empty() || !ImGui::CollapsingHeader("Cameras", ImGuiTreeNodeFlags_DefaultOpen)) return;
    draw_list("cameras", cameras.size(), 4.5F, [&](int row) {
        if (choose_row(row, cameras[static_cast<std::size_t>(row)].name, "camera", row == shown_->camera))
            shown_->camera = row;
    });
}

void Viewer::draw_variants() {
    const std::vector<std::string>& variants = shown_->model.variants;
    if (variants.empty() || !ImGui::CollapsingHeader("Variants", ImGuiTreeNodeFlags_DefaultOpen)) return;
    draw_list("variants", variants.size(), 4.5F, [&](int row) {
        const std::string& name = variants[static_cast<std::size_t>(row)];
        if (!choose_row(row, name, "variant",
                        options_.variant == std::to_string(row) || (!name.empty() && options_.variant == name)) ||
            load_)
            return;
        ViewOptions options = options_;
        options.variant = std::to_string(row);
        open(start_loading(shown_->path, loading_, options), options);
        must_load_ = false;
        keeps_camera_ = true;
    });
}

void Viewer::draw_nodes(Engine& engine) {
    if (!ImGui::CollapsingHeader("Nodes: click to look at one")) return;
    draw_list("nodes", shown_->tree.size(), 14.5F, [&](int row) {
        const auto [index, depth] = shown_->tree[static_cast<std::size_t>(row)];
        const NodeInfo& node = shown_->model.nodes[index];
        ImGui::SetCursorPosX(ImGui::GetFontSize() * 0.6F * static_cast<float>(std::min(depth, 12)));
        if (choose_row(static_cast<int>(index), node.name, "node", false)) engine.camera().target = node.position;
        ImGui::SameLine();
        ImGui::TextDisabled("%s", node.has_mesh ? "mesh" : node.is_joint ? "joint" : "");
    });
}

void Viewer::draw_controls(Engine& engine) {
    if (!shown_) return;
    const Model& model = shown_->model;
    ImGui::TextWrapped("%s: %zu vertices, %zu triangles", shown_->path.filename().c_str(), model.vertex_count,
                       model.triangle_count);
    if (model.origin != Origin{})
        ImGui::TextWrapped("Shown about %.0f, %.0f, %.0f", model.origin[0], model.origin[1], model.origin[2]);
    for (const std::string& warning : model.warnings) draw_warning("Warning: " + warning);
    if (!model.lights.empty()) draw_exposure(engine);
    draw_cameras(engine);
    draw_variants();
    draw_clips();
    draw_nodes(engine);
}

}  // namespace cli
