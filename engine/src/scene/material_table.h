#pragma once

#include <heddle/mesh.h>

#include <functional>
#include <span>

#include "core/range_allocator.h"
#include "core/shared_cache.h"

namespace heddle::scene {

/// Which shaders a material needs. Glass has the extra lobes too, and is drawn with what is transparent.
enum class Shading { plain, lobes, glass };
Shading shading_of(const Material& material);

/// A material that the scene uses. It never changes: a change makes another.
struct SceneMaterial {
    Material material;
    core::RangeAllocator::Range row;                  ///< In the shaders' table.
    std::vector<std::shared_ptr<const void>> images;  ///< Keep its images known to the table.
    std::shared_ptr<const void> upload = {};          ///< Keeps its textures on the GPU.
};
using MaterialRef = std::shared_ptr<const SceneMaterial>;

/// Interns materials and their images by content, so that equal ones are held once however many models bring them.
/// Each lasts as long as something refers to it.
class MaterialTable : core::NonCopyable {
public:
    /// Throws if a texture is not valid, or if `upload` does.
    std::vector<MaterialRef> add(std::span<const Material> materials);
    /// While the result lives, the image is never taken for an equal one. It is for pixels that change on the GPU.
    std::shared_ptr<const void> keep_apart(const std::shared_ptr<const Image>& image);

    /// Sends new materials to the renderer, which sets the `upload` of each.
    std::function<void(std::span<SceneMaterial* const>)> upload;

private:
    struct KnownImage {
        std::shared_ptr<const Image> image;
        std::shared_ptr<const void> by_content;
    };

    std::shared_ptr<KnownImage> intern(const std::shared_ptr<const Image>& image);

    core::RangeAllocator rows_;
    core::SharedCache<std::size_t, std::shared_ptr<const Image>> images_by_hash_;
    core::SharedCache<const Image*, KnownImage> images_by_address_;
    core::SharedCache<std::string, SceneMaterial> materials_;
};

}  // namespace heddle::scene
