#pragma once

#include <heddle/image.h>

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <tuple>

#include "core/log.h"
#include "core/range_allocator.h"
#include "gl/objects.h"

namespace heddle::render {

/// Holds every material's textures in texture arrays, one for each size and encoding, so that one shader can reach them
/// all without bindless textures. An image keeps its own texels: it lies in a corner of its square layer, and is tiled
/// over the rest, so that filtering across its edges wraps. A layer is reused once nothing holds it.
class Textures {
public:
    struct Use {
        std::shared_ptr<const Image> image;
        bool is_srgb;
        bool operator<(const Use& o) const { return std::tie(image, is_srgb) < std::tie(o.image, o.is_srgb); }
    };
    struct Place {
        int array_and_layer;  ///< In the high and the low 16 bits.
        Size size;            ///< The image's own, unless it was too large.
        int side;             ///< The layer's.
    };
    /// It may outlive this class.
    using Location = std::shared_ptr<const Place>;

    Textures(gl::Api& gl, const core::Log& log) : gl_(gl), log_(log) {}

    /// Uploads those that are new, making room once for all of them. Throws if there is none.
    std::map<Use, Location> add(std::span<const Use> uses);
    /// Frees the layers whose locations nothing holds, and shrinks arrays that are mostly empty.
    void collect();
    /// Copies a GL buffer over each layer of the image, unless the layer has that revision of it already.
    void refresh(const std::shared_ptr<const Image>& image, GLuint buffer, std::uint64_t revision);

    [[nodiscard]] std::size_t array_count() const { return arrays_.size(); }
    void bind() const;

private:
    struct Array {
        Array(int given_side, bool given_is_srgb) : side(given_side), is_srgb(given_is_srgb) {}

        int side;
        bool is_srgb;
        gl::Object texture;
        core::RangeAllocator layers;
        int capacity = 0;
    };
    struct Layer {
        std::size_t array;
        core::RangeAllocator::Range index;
        int halvings;  ///< How often the image was halved to fit.
        std::weak_ptr<const Place> location = {};
        std::uint64_t revision = 0;
        gl::Object original = {}, square = {};  ///< Staging for a copy. A dynamic texture keeps them.
    };

    [[nodiscard]] int max_layers(int side) const;
    Layer allocate(const Use& use);
    void resize(Array& array, int capacity);
    /// With `buffer`, the pixels come from there.
    void copy_into(const Use& use, Layer& layer, GLuint buffer = 0);

    gl::Api& gl_;
    const core::Log& log_;
    std::deque<Array> arrays_;
    std::map<Use, Layer> layers_;
    std::shared_ptr<std::vector<Use>> released_ = std::make_shared<std::vector<Use>>();
};

}  // namespace heddle::render
