#include "scene_file/scene_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "scene_file/launch_plan.h"

namespace heddle::scene_file {
namespace {

using detail::SceneItem, detail::SceneItemKind, detail::TypeRole;

/// An element type that a DRAW declaration accepts.
struct DrawnType {
    const char* name;
    std::string_view scalars;
    std::size_t size_bytes;
    TypeRole role = TypeRole::none;
};
constexpr DrawnType float4s{"float4", "ffff", 16}, vertices{"Vertex", "fffI", 16, TypeRole::vertex};

class SceneChecker {
public:
    explicit SceneChecker(const compute::Module& module) : module_(module) {}

    ScenePlan run() {
        // Buffers first, so that they may be declared after their use.
        for (const bool buffers : {true, false}) {
            for (const Item& item : module_.scene_items) {
                try {
                    if ((item.kind == SceneItemKind::buffer) == buffers) add(item);
                } catch (const Mistake& mistake) {
                    const source::Place place = mistake.kernel != nullptr ? mistake.kernel->place : item.place;
                    plan_.errors.push_back({module_.manifest.files[place.file], place.line, true, mistake.message});
                }
            }
        }
        if (plan_.launches.empty() && plan_.draws.empty() && plan_.errors.empty())
            plan_.errors.push_back(
                {module_.manifest.files[0], 1, true,
                 "it launches nothing. A scene has EVERY_FRAME or EACH_FRAME; `heddle new` writes one"});
        return std::move(plan_);
    }

private:
    void add(const Item& item) {
        if (item.text_size > SceneItem::text_bytes)
            throw Mistake{fmt::format("its names and paths take over {} bytes", SceneItem::text_bytes)};
        if (item.kind == SceneItemKind::buffer) {
            const long long least = *std::min_element(item.extent, item.extent + item.rank);
            if (least < 1 || item.count() > max_count)
                throw Mistake{fmt::format("{} has {} elements; a buffer has 1 to {}", item.name,
                                          least < 1 ? least : item.count(), max_count)};
            if (!plan_.buffers.emplace(item.name, item).second)
                throw Mistake{fmt::format("there is already a buffer named {}", item.name)};
        } else if (item.kind == SceneItemKind::start || item.kind == SceneItemKind::each_frame) {
            plan_.launches.push_back(plan_launch(item, module_, plan_));
        } else if (item.kind == SceneItemKind::start_steps || item.kind == SceneItemKind::frame_steps) {
            plan_.launches.push_back({item.kernel, item.kind == SceneItemKind::start_steps, true, 0, 0, 0, {}, {}});
        } else if (item.kind == SceneItemKind::load) {
            if (std::ranges::count(plan_.loads, find_buffer(item.name).name, &Item::name) > 0)
                throw Mistake{item.name + " has a LOAD already"};
            plan_.loads.push_back(item);
        } else if (item.kind == SceneItemKind::texture || item.kind == SceneItemKind::neighbour_grid) {
            if (plan_.buffers.contains(item.name) || std::ranges::count(plan_.resources, item.name, &Item::name) > 0)
                throw Mistake{fmt::format("the name {} is taken", item.name)};
            if (item.kind == SceneItemKind::texture) static_cast<void>(find_buffer(item.second));
            plan_.resources.push_back(item);
        } else if (item.kind == SceneItemKind::camera || item.kind == SceneItemKind::sky) {
            (item.kind == SceneItemKind::camera ? plan_.camera : plan_.sky) = item;
        } else {
            check_draw(item);
            plan_.draws.push_back(item);
        }
    }

    [[nodiscard]] const Item& find_buffer(const std::string& name) const {
        const auto found = plan_.buffers.find(name);
        if (found == plan_.buffers.end())
            throw Mistake{fmt::format("{} is not one of the buffers ({})", name, buffer_names(plan_))};
        return found->second;
    }

    /// Returns the buffer's count.
    long long require_buffer(const std::string& name, std::initializer_list<DrawnType> types) const {
        const core::Type& held = *find_buffer(name).element;
        std::vector<std::string> names;
        for (const DrawnType& type : types) {
            if (held.scalars == type.scalars && held.size_bytes == type.size_bytes &&
                (type.role == TypeRole::none || held.role == type.role))
                return find_buffer(name).count();
            names.emplace_back(type.name);
        }
        throw Mistake{fmt::format("{} holds {}, and this draws {}", name, held.name, core::join(names, " or "))};
    }

    static std::string sizes_of(const Item& item) {
        std::vector<std::string> sizes;
        for (unsigned i = 0; i < item.rank; ++i) sizes.push_back(std::to_string(item.extent[i]));
        return core::join(sizes, "x");
    }

    /// A drawing may show only the start of a buffer, but its rows and layers must be the buffer's.
    static void check_sizes(const Item& item, const Item& buffer) {
        const long long min_side = item.kind == SceneItemKind::grid ? 2 : 1;
        if (*std::min_element(item.extent, item.extent + item.rank) < min_side || item.count() > buffer.count())
            throw Mistake{
                fmt::format("{} has {} elements, which do not make {}", buffer.name, buffer.count(), sizes_of(item))};
        if ((buffer.rank > 1 && item.extent[0] != buffer.extent[0]) ||
            (buffer.rank == 3 && item.extent[2] > 1 && item.extent[1] != buffer.extent[1]))
            throw Mistake{
                fmt::format("{} is {}, and this draws it as {}", buffer.name, sizes_of(buffer), sizes_of(item))};
    }

    /// The types of fields are checked when their drawings are made.
    void check_draw(const Item& item) const {
        const Item& buffer = find_buffer(buffer_in(item.name));
        if (item.rank > 0) check_sizes(item, buffer);
        if (!item.values.empty() && find_buffer(buffer_in(item.values)).count() != buffer.count())
            throw Mistake{
                fmt::format("{} needs one value for each of the {} in {}", item.values, buffer.count(), buffer.name)};
        if (item.kind != SceneItemKind::mesh && item.kind != SceneItemKind::grid) return;
        const long long count = require_buffer(item.name, {vertices});
        if (!item.colors.empty() && require_buffer(item.colors, {float4s}) != count)
            throw Mistake{fmt::format("{} needs one colour for each of {} vertices", item.colors, count)};
        if (item.kind == SceneItemKind::mesh)
            require_buffer(item.second,
                           {{"unsigned", "I", 4}, {"int", "i", 4}, {"uint3", "III", 12}, {"int3", "iii", 12}});
    }

    const compute::Module& module_;
    ScenePlan plan_;
};

}  // namespace

std::string buffer_names(const ScenePlan& plan) {
    std::vector<std::string> names;
    for (const auto& entry : plan.buffers) names.push_back(entry.first);
    return names.empty() ? "there are none" : core::join(names, ", ");
}

bool glows(const Item& drawing) {
    const Look& look = drawing.look;
    return drawing.values.empty() && look.map == ColorMap::automatic && !look.low.is_given && !look.high.is_given &&
           !(drawing.kind == SceneItemKind::lines && look.width > 0);
}

bool ScenePlan::is_direct(const Item& drawing) const {
    if (drawing.kind != SceneItemKind::points && drawing.kind != SceneItemKind::lines)
        return drawing.kind == SceneItemKind::mesh || drawing.kind == SceneItemKind::grid;
    const auto buffer = buffers.find(drawing.name);
    return glows(drawing) && buffer != buffers.end() && buffer->second.element->scalars == float4s.scalars &&
           buffer->second.element->size_bytes == float4s.size_bytes;
}

bool ScenePlan::is_drawn(const std::string& buffer) const {
    return std::ranges::any_of(draws, [&](const Item& item) {
        return is_direct(item) && (buffer == item.name || buffer == item.second || buffer == item.colors);
    });
}

ScenePlan plan_scene(const compute::Module& module) {
    return SceneChecker(module).run();
}

}  // namespace heddle::scene_file
