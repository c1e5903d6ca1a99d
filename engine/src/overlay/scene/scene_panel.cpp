#include "scene_panel.h"

#include <algorithm>
#include <utility>

namespace heddle::overlay {
namespace {

/// More would hide the picture.
constexpr std::size_t max_markers = 300;

/// It is equal for two handles to one thing, and for two copies in one group.
std::pair<const void*, std::size_t> identity_of(const Item& item) {
    if (const auto* object = std::get_if<ObjectItem>(&item)) return {object->group.range().group.lock().get(), 0};
    if (const auto* light = std::get_if<SceneLight>(&item)) return {light->state.lock().get(), 0};
    if (const auto* light = std::get_if<ListedLight>(&item)) return {nullptr, light->index + 2};
    if (const auto* emitter = std::get_if<EmitterItem>(&item))
        return {emitter->system.controls().get(), emitter->index};
    if (const auto* points = std::get_if<Points>(&item)) return {&points->look(), 0};
    if (const auto* field = std::get_if<FieldView>(&item)) return {field->state.lock().get(), 0};
    return {nullptr, 1};
}

/// Lights and emitters have no surface to click on.
bool has_marker(const Item& item) {
    return std::holds_alternative<SceneLight>(item) || std::holds_alternative<ListedLight>(item) ||
           std::holds_alternative<EmitterItem>(item);
}

}  // namespace

void ScenePanel::read(Engine& engine) {
    rows_.clear();
    const auto count_text = [](std::size_t count) { return std::string(abbreviate(count).data()); };
    for (const Instances& group : engine.objects()) {
        if (group.count() == 0) continue;
        const std::string name = group.info().model;
        rows_.push_back({ObjectItem{group}, "model",
                         (name.empty() ? "Model " + std::to_string(rows_.size() + 1) : name) +
                             (group.count() > 1 ? " \u00D7" + count_text(group.count()) : "")});
    }
    rows_.push_back({SkyItem{}, "light", "Sun and sky"});
    std::size_t lights = 0, systems = 0;
    const auto add_light = [&](Item item, const Light& light) {
        constexpr const char* kinds[] = {"Point light ", "Spot light ", "Directional light "};
        rows_.push_back({std::move(item), "light", kinds[static_cast<int>(light.kind)] + std::to_string(++lights)});
    };
    for (std::size_t i = 0; i < engine.lighting().lights.size(); ++i)
        add_light(ListedLight{i}, engine.lighting().lights[i]);
    for (const SceneLight& light : engine.lights()) add_light(light, light.light());
    for (const Particles& system : engine.particle_systems()) {
        const std::vector<Emitter>& emitters = system.options().emitters;
        const std::string name = "Emitter " + std::to_string(++systems);
        for (std::size_t i = 0; i < emitters.size(); ++i)
            rows_.push_back({EmitterItem{system, i}, "particles",
                             name + (emitters.size() > 1 ? '.' + std::to_string(i + 1) : "") + ", of " +
                                 count_text(emitters[i].count)});
    }
    for (const Points& points : engine.point_sets())
        rows_.push_back({points, "points", count_text(points.count()) + " points"});
    for (const FieldView& field : engine.fields()) rows_.push_back({field, to_string(field.kind()), field.name()});
    if (selected_ && std::ranges::count(rows_, identity_of(selected_->item),
                                        [](const Row& row) { return identity_of(row.item); }) == 0)
        selected_.reset();
}

void ScenePanel::select(const Row& row) {
    selected_ = row;
    error_.clear();
}

void ScenePanel::guarded(const std::function<void()>& work) try { work(); } catch (const Error& error) {
    if (error.blame() == Blame::system) throw;
    error_ = error.what();
    refresh_.at_once();
}

void ScenePanel::draw(Engine& engine) {
    is_shown = true;
    if (refresh_.is_due()) read(engine);
    const float row_height = ImGui::GetTextLineHeightWithSpacing();
    const float max_rows = selected_ ? clamp(ImGui::GetWindowHeight() / row_height / 4, 3.5F, 8.5F) : 14.5F;
    ImGui::BeginChild("items", {0, row_height * std::min(static_cast<float>(rows_.size()), max_rows)});
    const auto is_selected = [&](const Row& row) {
        return selected_ && identity_of(row.item) == identity_of(selected_->item);
    };
    if (std::exchange(scrolls_to_selected_, false))
        ImGui::SetScrollY(row_height *
                          static_cast<float>(std::ranges::find_if(rows_, is_selected) - rows_.begin() - 1));
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(rows_.size()), row_height);
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const Row& row = rows_[static_cast<std::size_t>(i)];
            const float x = ImGui::GetCursorPosX();
            ImGui::PushID(i);
            if (ImGui::Selectable("##row", is_selected(row))) {
                is_selected(row) ? selected_.reset() : select(row);
                scrolls_to_selected_ = selected_ && max_rows > 10;
            }
            ImGui::PopID();
            ImGui::SameLine();
            ImGui::SetCursorPosX(x);
            clipped_text(row.name, ImGui::GetContentRegionAvail().x - em(5.5F),
                         ImGui::GetStyleColorVec4(ImGuiCol_Text));
            ImGui::SameLine();
            right_text(row.kind, faint_color());
        }
    }
    ImGui::EndChild();
    ImGui::Separator();
    if (!selected_) return wrapped_text(faint_color(), "Click something here or in the picture.");
    if (!error_.empty()) status_text(Icon::warning, error_);
    guarded([&] { edit_properties(engine, selected_->item); });
    if (!engine.paused() && std::holds_alternative<ObjectItem>(selected_->item))
        wrapped_text(faint_color(), "If a kernel places it in every frame, pause to move it.");
}

void ScenePanel::draw_markers(Engine& engine, const PictureArea& area) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    std::size_t drawn = 0;
    for (const Row& row : rows_) {
        const std::optional<float3> place = has_marker(row.item) ? place_of(engine, row.item) : std::nullopt;
        const std::optional<ImVec2> point = place ? area.project(*place) : std::nullopt;
        if (!point || !area.contains(*point)) continue;
        if (++drawn > max_markers) return;
        // A light is a ring, and an emitter a diamond.
        const int sides = std::holds_alternative<EmitterItem>(row.item) ? 4 : 16;
        list.AddNgon(*point, em(0.45F), IM_COL32(0, 0, 0, 170), sides, em(0.28F));
        list.AddNgon(*point, em(0.45F), ImGui::GetColorU32(warning_color), sides, em(0.12F));
    }
}

bool ScenePanel::select_at(Engine& engine, const PictureArea& area, ImVec2 point) {
    read(engine);
    selected_.reset();
    float nearest = em(0.8F);
    for (const Row& row : rows_) {
        const std::optional<float3> place = has_marker(row.item) ? place_of(engine, row.item) : std::nullopt;
        const std::optional<ImVec2> marker = place ? area.project(*place) : std::nullopt;
        if (!marker || length(to_float2(*marker) - to_float2(point)) >= nearest) continue;
        nearest = length(to_float2(*marker) - to_float2(point));
        select(row);
    }
    const std::optional<Hit> hit = selected_ ? std::nullopt : engine.pick(area.to_picture(point));
    for (std::size_t i = 0; hit && hit->object && i < rows_.size(); ++i) {
        const auto* object = std::get_if<ObjectItem>(&rows_[i].item);
        const std::optional<std::size_t> index =
            object != nullptr ? object->group.index_of(*hit->object) : std::nullopt;
        if (index) select({ObjectItem{object->group, *index}, rows_[i].kind, rows_[i].name});
    }
    return scrolls_to_selected_ = selected_.has_value();
}

bool ScenePanel::follow_picture(Engine& engine, bool selects_when_hidden) {
    // Its handles would keep the buffers of what has been removed.
    if (!is_shown) {
        rows_.clear();
        selected_.reset();
        refresh_.at_once();
    }
    if (!is_shown && !selects_when_hidden) return false;
    const ImGuiIO& io = ImGui::GetIO();
    const PictureArea area(engine);
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
        was_pressed_in_picture_ = !io.WantCaptureMouse && area.contains(io.MousePos);
    bool has_selected = false;
    guarded([&] {
        if (was_pressed_in_picture_ && ImGui::IsMouseReleased(ImGuiMouseButton_Left) &&
            io.MouseDragMaxDistanceSqr[0] < em(0.3F) * em(0.3F))
            has_selected = select_at(engine, area, io.MousePos);
        if (!is_shown) return;
        draw_markers(engine, area);
        const std::optional<float3> place = selected_ ? place_of(engine, selected_->item) : std::nullopt;
        if (const std::optional<float3> moved = place ? gizmo_.draw(area, *place) : std::nullopt)
            move_to(engine, selected_->item, *moved);
    });
    return has_selected;
}

}  // namespace heddle::overlay
