#include <algorithm>

#include "../plot.h"
#include "pages.h"

namespace heddle::overlay {

const KernelProfile* draw_roofline(const std::vector<KernelProfile>& kernels, const KernelProfile& selected,
                                   const Ceilings& ceilings) {
    constexpr double min_intensity = 0.02, max_intensity = 2000, giga = 1e9;
    const double bandwidth = ceilings.memory_bytes_per_second / giga, peak = ceilings.operations_per_second / giga;
    const Plot plot({"operations for each byte", min_intensity, max_intensity, true},
                    {"Roofline: billions of operations a second", bandwidth * min_intensity / 20, peak * 2, true}, 14);
    const auto roof = [&](double slope, double height, ImU32 color, float thickness) {
        const ImVec2 points[] = {plot.at(min_intensity, slope * min_intensity), plot.at(height / slope, height),
                                 plot.at(max_intensity, height)};
        plot.list.AddPolyline(points, 3, color, ImDrawFlags_None, thickness);
    };
    constexpr ImU32 faint = IM_COL32(255, 255, 255, 90), bright = IM_COL32(235, 235, 235, 255);
    roof(ceilings.cache_bytes_per_second / giga, peak, faint, 1);
    roof(bandwidth, peak, bright, 2);
    plot.label(min_intensity * 2, bandwidth * min_intensity * 2, faint, "memory");
    plot.label(max_intensity, peak, faint, "floats");
    if (selected.prediction->double_operations > 0) {
        roof(bandwidth, ceilings.double_operations_per_second / giga, faint, 1);
        plot.label(max_intensity, ceilings.double_operations_per_second / giga, faint, "doubles");
    }

    const KernelProfile* clicked = nullptr;
    for (const KernelProfile& kernel : kernels) {
        if (!kernel.prediction) continue;
        const Prediction& p = *kernel.prediction;
        // A kernel that only moves memory is drawn at the left edge, at its share of the bandwidth.
        const double operations = std::max(p.operations + p.double_operations, p.bytes * min_intensity);
        const double x = operations / std::max(p.bytes, 1.0), y = operations / p.measured_ms * 1000 / giga;
        const bool is_selected = &kernel == &selected;
        if (is_selected) plot.label(x, y, series_color(2), kernel.timing->name().c_str());
        if (!plot.mark(x, y, series_color(is_selected ? 2 : 1), is_selected ? 5 : 3)) continue;
        ImGui::SetTooltip("%s: %s", kernel.timing->name().c_str(), kernel.verdict.c_str());
        if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) clicked = &kernel;
    }
    return clicked;
}

void draw_sweep(const Sweep& sweep) {
    ImGui::TextWrapped("%s", to_string(sweep).c_str());
    if (sweep.points.size() < 2) return;
    double slowest_ms = 0;
    for (const Sweep::Point& point : sweep.points) slowest_ms = std::max(slowest_ms, point.median_ms);
    const Plot plot({"threads in a block", 0, 1024}, {"ms", 0, std::max(slowest_ms * 1.1, 1e-4)}, 11);
    std::size_t series = 0;
    for (std::size_t i = 0; i < sweep.points.size(); ++i) {
        const Sweep::Point& point = sweep.points[i];
        const bool continues = i > 0 && sweep.points[i - 1].choice.variant == point.choice.variant;
        const bool ends = i + 1 == sweep.points.size() || sweep.points[i + 1].choice.variant != point.choice.variant;
        const ImU32 color = series_color(series);
        const ImVec2 place = plot.at(point.choice.block, point.median_ms);
        if (continues)
            plot.list.AddLine(plot.at(sweep.points[i - 1].choice.block, sweep.points[i - 1].median_ms), place, color);
        if (point.choice.block == 0) plot.list.AddLine(place, plot.at(1024, point.median_ms), color);
        if (point.choice == sweep.winner.choice) plot.list.AddCircle(place, 7, IM_COL32_WHITE, 16);
        if (plot.mark(point.choice.block, point.median_ms, color, 2))
            ImGui::SetTooltip("%s, %u: %.4f ms", point.choice.variant.c_str(), point.choice.block, point.median_ms);
        if (!ends) continue;
        plot.label(1024, point.median_ms, color, point.choice.variant.c_str());
        ++series;
    }
}

}  // namespace heddle::overlay
