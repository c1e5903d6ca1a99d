#include "explanations.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace heddle::overlay {
namespace {

constexpr unsigned lane_count = 32, sector_bytes = 32, bank_count = 32;
constexpr ImU32 idle_color = IM_COL32(58, 62, 70, 255), text_color = IM_COL32(170, 176, 186, 255);

bool takes_part(const WarpRequest& request, unsigned lane) {
    return (request.lanes >> lane & 1U) != 0;
}

/// The lower row of the drawing.
struct Target {
    std::set<std::uint64_t> parts = {};  ///< A sector's bytes that are used, or a bank's distinct words.
    bool follows_gap = false;
};

struct Layout {
    std::vector<Target> targets;
    std::array<std::size_t, lane_count> target_of{};
    std::string caption;
    std::size_t ideal_words = 1;  ///< For each bank, if there is no conflict.
};

Layout lay_out_sectors(const WarpRequest& request) {
    std::map<std::uint64_t, Target> sectors;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        for (unsigned byte = 0; takes_part(request, lane) && byte < request.size_bytes; ++byte)
            sectors[request.addresses[lane] / sector_bytes].parts.insert((request.addresses[lane] + byte) %
                                                                         sector_bytes);
    }
    Layout layout;
    std::size_t used_bytes = 0;
    for (auto& [number, target] : sectors) {
        target.follows_gap = !layout.targets.empty() && !sectors.contains(number - 1);
        used_bytes += target.parts.size();
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            if (request.addresses[lane] / sector_bytes == number) layout.target_of[lane] = layout.targets.size();
        }
        layout.targets.push_back(target);
    }
    layout.caption =
        std::to_string(sectors.size()) + (sectors.size() == 1 ? " sector" : " sectors") + " of 32 bytes, " +
        std::to_string(100 * used_bytes / std::max<std::size_t>(sectors.size() * sector_bytes, 1)) + "% used";
    return layout;
}

Layout lay_out_banks(const WarpRequest& request) {
    Layout layout{std::vector<Target>(bank_count), {}, {}};
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const std::uint64_t first = request.addresses[lane] / 4;
        layout.target_of[lane] = first % bank_count;
        for (std::uint64_t word = first; takes_part(request, lane) && word < first + (request.size_bytes + 3) / 4;
             ++word)
            layout.targets[word % bank_count].parts.insert(word);
    }
    std::size_t words = 0, most = 0;
    for (const Target& bank : layout.targets) {
        words += bank.parts.size();
        most = std::max(most, bank.parts.size());
    }
    layout.ideal_words = (words + bank_count - 1) / bank_count;
    layout.caption = "32 banks, with up to " + std::to_string(most) + (most == 1 ? " word" : " words") + " in one";
    return layout;
}

ImU32 color_of(bool is_wasteful, float alpha = 1) {
    ImVec4 color = is_wasteful ? warning_color : good_color;
    color.w = alpha;
    return ImGui::ColorConvertFloat4ToU32(color);
}

void draw_number(ImDrawList& list, ImVec2 low, ImVec2 high, std::size_t number, ImU32 color) {
    const std::string text = std::to_string(number);
    const ImVec2 size = ImGui::CalcTextSize(text.c_str());
    if (size.x <= high.x - low.x + 1) list.AddText({(low.x + high.x - size.x) / 2, low.y + 1}, color, text.c_str());
}

}  // namespace

std::vector<KernelProfile> list_kernels(Engine& engine) {
    std::vector<KernelProfile> all = engine.profiler().kernels();
    std::erase_if(all, [](const KernelProfile& kernel) { return kernel.timing->is_cleared(); });
    std::ranges::stable_sort(all, {}, &KernelProfile::is_engines);
    return all;
}

void keep_explained(Engine& engine, const std::vector<KernelProfile>& kernels,
                    const std::function<bool(const KernelProfile&)>& is_wanted) {
    // One that runs only at the start may wait for ever.
    const auto is_under_way = [&](const KernelProfile& kernel) {
        return kernel.explanation.pending && kernel.timing->is_current(engine.frames_drawn());
    };
    if (std::ranges::any_of(kernels, is_under_way)) return;
    for (const KernelProfile& kernel : kernels) {
        const Finding<Explanation>& known = kernel.explanation;
        if (known.pending || !known.left_out.empty() || (known.result && !kernel.is_explanation_stale) ||
            !is_wanted(kernel))
            continue;
        engine.profiler().request(Study::explain, kernel.timing->name());
        if (kernel.timing->is_current(engine.frames_drawn())) return;
    }
}

float request_height() {
    return 6.5F * ImGui::GetTextLineHeightWithSpacing();
}

void draw_request(const WarpRequest& request) {
    const Layout layout = request.is_shared ? lay_out_banks(request) : lay_out_sectors(request);
    const float row = ImGui::GetTextLineHeight() + 2, width = ImGui::GetContentRegionAvail().x;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::Dummy({width, request_height() - ImGui::GetStyle().ItemSpacing.y});
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const std::string title = std::string("One warp's lanes ") + (request.is_write ? "write " : "read ") +
                              std::to_string(request.size_bytes) + " bytes each" +
                              (request.array.empty() ? "" : (request.is_write ? " to " : " from ") + request.array);
    list.AddText(corner, text_color, title.c_str());

    const float lanes_y = corner.y + row, targets_y = corner.y + request_height() - 2.4F * row;
    const float lane_width = width / lane_count;
    // Each gap in the addresses takes a third of a sector's width.
    const auto gaps = static_cast<float>(std::ranges::count_if(layout.targets, &Target::follows_gap));
    const float target_width = std::min(width / (static_cast<float>(layout.targets.size()) + gaps / 3), 8 * lane_width);
    std::vector<float> lefts;
    std::vector<bool> is_wasteful;
    float x = corner.x;
    for (const Target& target : layout.targets) {
        x += target.follows_gap ? target_width / 3 : 0;
        lefts.push_back(x);
        is_wasteful.push_back(request.is_shared ? target.parts.size() > layout.ideal_words
                                                : layout.targets.size() > 1 && target.parts.size() <= sector_bytes / 2);
        const ImVec2 low{x, targets_y}, high{x + target_width - 1, targets_y + row};
        const bool is_busy = request.is_shared && !target.parts.empty();
        list.AddRectFilled(low, high, is_busy ? color_of(is_wasteful.back()) : idle_color);
        if (is_busy) draw_number(list, low, high, target.parts.size(), IM_COL32_BLACK);
        const float byte_width = (target_width - 1) / sector_bytes;
        for (const std::uint64_t byte : request.is_shared ? std::set<std::uint64_t>() : target.parts)
            list.AddRectFilled({x + static_cast<float>(byte) * byte_width, low.y},
                               {x + static_cast<float>(byte + 1) * byte_width, high.y}, color_of(is_wasteful.back()));
        x += target_width;
    }
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        const ImVec2 low{corner.x + static_cast<float>(lane) * lane_width, lanes_y},
            high{low.x + lane_width - 1, lanes_y + row};
        const bool is_active = takes_part(request, lane);
        list.AddRectFilled(low, high, is_active ? IM_COL32(70, 110, 170, 255) : idle_color);
        draw_number(list, low, high, lane, is_active ? IM_COL32_WHITE : text_color);
        if (!is_active) continue;
        const std::size_t target = layout.target_of[lane];
        const float middle =
            static_cast<float>(request.addresses[lane] % sector_bytes) + 0.5F * static_cast<float>(request.size_bytes);
        const float along = request.is_shared ? 0.5F : middle / sector_bytes;
        list.AddLine({(low.x + high.x) / 2, high.y}, {lefts[target] + along * (target_width - 1), targets_y},
                     color_of(is_wasteful[target], 0.7F));
    }
    list.AddText({corner.x, targets_y + row + 2}, text_color, layout.caption.c_str());
}

}  // namespace heddle::overlay
