// The things that the Scene page lists and edits. Using one that has been removed throws.
#pragma once

#include <variant>

#include "../widgets.h"

namespace heddle::overlay {

struct SkyItem {};
struct ObjectItem {
    [[nodiscard]] Instances one() const { return group.part(index, 1); }

    Instances group;
    std::size_t index = 0, material = 0;
    bool edits_all = false;  ///< A material's changes are for the whole group.
    float3 degrees{};        ///< As last typed, since a transform does not say which angles made it.
};
/// One of `Lighting::lights`.
struct ListedLight {
    std::size_t index;
};
struct EmitterItem {
    Particles system;
    std::size_t index;
};
using Item = std::variant<SkyItem, ObjectItem, SceneLight, ListedLight, EmitterItem, Points, FieldView>;

/// Where it is in the world, if it has a place of its own.
std::optional<float3> place_of(Engine& engine, const Item& item);
void move_to(Engine& engine, const Item& item, float3 place);
/// A form for its transform, material, light or emitter.
void edit_properties(Engine& engine, Item& item);

}  // namespace heddle::overlay
