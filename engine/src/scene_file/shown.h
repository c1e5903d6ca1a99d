#pragma once

#include "fields/drawing.h"
#include "particles/point_batch.h"
#include "scene_file/scene_plan.h"

namespace heddle::scene_file {

using Buffers = std::map<std::string, std::shared_ptr<interop::Storage>>;

/// What a file's DRAW declarations give the frame to draw.
struct Shown {
    /// Adds one. If `earlier` has a field of the same declaration and buffers, that is kept, with what the user has
    /// changed. Throws if the buffer's type cannot be drawn so.
    void add(const Item& item, const ScenePlan& plan, const Buffers& buffers, fields::Drawing::Services services,
             const Shown& earlier);

    std::vector<std::unique_ptr<scene::Drawable>> drawables;
    std::vector<particles::PointBatch> batches;  ///< Points and lines that glow.
    std::vector<std::shared_ptr<fields::Drawing>> fields;
    std::vector<Item> field_items;  ///< The declaration of each of those.
};

}  // namespace heddle::scene_file
