#pragma once

#include "particles/grid.h"
#include "scene_file/scene_plan.h"

namespace heddle::scene_file {

/// A TEXTURE or a NEIGHBOUR_GRID.
struct Resource {
    /// Throws if the declaration is not valid.
    static std::shared_ptr<Resource> make(const Item& item, const ScenePlan& plan, interop::BufferManager& buffers,
                                          compute::Kernels& kernels);
    /// All that it is made from. While that is the same, it keeps its contents across edits.
    static std::string key_of(const Item& item, const ScenePlan& plan);

    std::string name, key;
    std::unique_ptr<compute::Texture> texture = {};
    std::string scalars = {};  ///< Of a texel.
    std::shared_ptr<detail::GridState> grid = {};
};

/// By the number of each one's declaration.
using Resources = std::map<std::size_t, std::shared_ptr<Resource>>;

}  // namespace heddle::scene_file
