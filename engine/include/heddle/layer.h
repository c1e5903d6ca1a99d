// How a user interface attaches to the engine. The overlay uses nothing else, so the engine needs no ImGui.
// The engine keeps its layers until they are removed, and calls them on its thread.
#pragma once

#include <heddle/image.h>
#include <heddle/input.h>

#include <memory>

namespace heddle {

class Engine;

/// A 2D draw list: textured triangles drawn over the finished picture, in pixels from the top left.
struct Canvas {
    struct Corner {
        float2 position;
        float2 uv;
        uchar4 color;  ///< sRGB with straight alpha.
    };
    struct Batch {
        std::shared_ptr<const Image> texture;  ///< Uploaded when first seen, so it must not change. Null is white.
        float4 clip;                           ///< Left, top, right, bottom.
        unsigned first_index;
        unsigned index_count;
        /// A retained canvas, drawn instead of the fields above. It is uploaded when first seen, so it must not change,
        /// and showing it again costs the host nothing. It must not hold `kept` canvases of its own.
        std::shared_ptr<const Canvas> kept = {};
    };

    std::vector<Corner> corners;
    std::vector<unsigned> indices;
    std::vector<Batch> batches;
};

/// Room for panels, between the display's edges and the picture's, in pixels.
struct Margins {
    int left = 0, top = 0, right = 0, bottom = 0;
    bool operator==(const Margins&) const = default;
};

class Layer {
public:
    Layer() = default;
    Layer(const Layer&) = delete;
    Layer& operator=(const Layer&) = delete;
    virtual ~Layer() = default;

    /// Called at the start of each frame, with nothing mapped, so it may change anything in the engine. It adds to
    /// `canvas` what it wants drawn. Here, the canvas and the mouse are in the display's pixels, margins included.
    virtual void update(Engine& engine, Input& input, Canvas& canvas) = 0;
};

}  // namespace heddle
