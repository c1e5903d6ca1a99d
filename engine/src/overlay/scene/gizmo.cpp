#include "gizmo.h"

#include <cmath>

namespace heddle::overlay {
namespace {

struct Handle {
    const char* name;
    float3 axis;
    ImU32 color;
};
constexpr Handle handles[] = {{"X", {1, 0, 0}, IM_COL32(250, 110, 100, 255)},
                              {"Y", {0, 1, 0}, IM_COL32(130, 220, 120, 255)},
                              {"Z", {0, 0, 1}, IM_COL32(110, 170, 255, 255)},
                              {"", {0, 0, 0}, IM_COL32(240, 240, 240, 255)}};

/// The point nearest the ray, on the axis through `origin`. With no axis, it is on the plane there that faces the ray's
/// start.
float3 point_under(const Ray& ray, float3 origin, float3 axis, float3 facing) {
    const float3 normal = dot(axis, axis) > 0 ? facing - axis * dot(axis, facing) : facing;
    const float distance = dot(origin - ray.start, normal) / dot(ray.direction, normal);
    const float3 hit = ray.start + ray.direction * (distance > 0 ? distance : NAN);
    return dot(axis, axis) > 0 ? origin + axis * dot(hit - origin, axis) : hit;
}

}  // namespace

PictureArea::PictureArea(const Engine& shown)
    : engine(shown),
      corner_(to_float2(int2{shown.margins().left, shown.margins().top})),
      scale_(to_float2(ImGui::GetIO().DisplaySize) /
             to_float2(int2{shown.display_size().width, shown.display_size().height})) {
    const float2 from = corner_ * scale_, to = from + to_float2(int2{shown.size().width, shown.size().height}) * scale_;
    low = {from.x, from.y};
    high = {to.x, to.y};
}

std::optional<ImVec2> PictureArea::project(float3 place) const {
    const std::optional<float2> pixel = engine.to_screen(place);
    if (!pixel || !(length(*pixel) < 1e5F)) return std::nullopt;
    const float2 point = (*pixel + corner_) * scale_;
    return ImVec2{point.x, point.y};
}

// Each handle is a tiny window, so that ImGui keeps the mouse from the camera, in a host program too.
std::optional<float3> Gizmo::draw(const PictureArea& area, float3 place) {
    const std::optional<ImVec2> centre = area.project(place);
    if (!centre) return std::nullopt;
    const auto ray_at = [&](ImVec2 point) { return area.engine.ray_through(area.to_picture(point)); };
    const Ray through = ray_at(*centre), beside = ray_at({centre->x + em(5), centre->y});
    const float reach = length(beside.start + beside.direction * length(place - through.start) - place),
                radius = em(0.62F);
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.PushClipRect(area.low, area.high);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    std::optional<float3> moved;
    for (const Handle& handle : handles) {
        const std::optional<ImVec2> tip = area.project(place + handle.axis * reach);
        const bool is_axis = handle.name[0] != 0;
        // An axis that points at the camera cannot be dragged along.
        if (!tip || !area.contains(*tip) || (is_axis && length(to_float2(*tip) - to_float2(*centre)) < 2 * radius))
            continue;
        ImGui::SetNextWindowPos({tip->x - radius, tip->y - radius});
        ImGui::SetNextWindowSize({2 * radius, 2 * radius});
        ImGui::Begin((std::string("Heddle's handle ") + handle.name).c_str(), nullptr,
                     ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                         ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoFocusOnAppearing |
                         ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoNav);
        ImGui::InvisibleButton("handle", {2 * radius, 2 * radius});
        if (ImGui::IsItemActivated()) start_ = place;
        if (ImGui::IsItemActive()) {
            const float3 facing = ray_at(area.project(start_).value_or(*centre)).direction;
            const float3 point = point_under(ray_at(ImGui::GetMousePos()), start_, handle.axis, facing);
            if (ImGui::IsItemActivated()) grip_ = point;
            if (length(point - grip_) > 0) moved = start_ + point - grip_;
        }
        const float size = radius * (ImGui::IsItemHovered() || ImGui::IsItemActive() ? 1.2F : 1) * (is_axis ? 1 : 0.6F);
        ImGui::End();
        list.AddLine(*centre, *tip, IM_COL32(0, 0, 0, 160), em(0.28F));
        list.AddLine(*centre, *tip, handle.color, em(0.14F));
        list.AddCircleFilled(*tip, size + em(0.08F), IM_COL32(0, 0, 0, 160));
        list.AddCircleFilled(*tip, size, handle.color);
        list.AddText({tip->x - ImGui::CalcTextSize(handle.name).x / 2 + 0.5F, tip->y - em(0.5F) + 0.5F}, IM_COL32_BLACK,
                     handle.name);
    }
    ImGui::PopStyleVar(2);
    list.PopClipRect();
    return moved;
}

}  // namespace heddle::overlay
