#pragma once

#include "render/image_cache.h"
#include "render/passes/still_canvas.h"
#include "render/targets.h"

namespace heddle::render {

/// The UI pass: draws the layers' 2D triangles over the finished picture. It blends in sRGB, as UI toolkits expect.
class CanvasPass {
public:
    explicit CanvasPass(gl::PassContext& context);

    void draw(const Canvas& canvas, const Output& output);

    ImageCache textures;

private:
    struct Stream {
        gl::Object buffer;
        std::size_t capacity_bytes = 0;
    };

    struct Slot {
        Stream corners, indices;
        std::shared_ptr<const Canvas> kept;
        std::size_t last_use = 0;
    };

    /// `kept` is null, or owns `canvas`.
    void bind(const Canvas& canvas, const std::shared_ptr<const Canvas>& kept);
    void draw_kept(const std::shared_ptr<const Canvas>& kept, Size size);
    void make_still(const std::shared_ptr<const Canvas>& kept, const gl::Object& framebuffer, Size size);
    void draw_batch(const Canvas::Batch& batch, Size size);
    void fill(Stream& stream, const void* data, std::size_t size_bytes);

    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    gl::Object vertex_array_ = gl::make_vertex_array(gl_);
    /// There are more slots than frames in flight, so that a write never waits for a draw.
    std::array<Slot, 4> slots_;
    std::size_t use_count_ = 0;
    std::shared_ptr<const Image> white_ = std::make_shared<Image>(Image{{1, 1}, {{255, 255, 255, 255}}});
    /// A frame's first retained canvas is cached in `still_`, unless it is likely to change in every frame.
    std::shared_ptr<const Canvas> first_kept_;
    bool has_lasted_ = false;  ///< Whether that had been drawn in the frame before too.
    std::optional<StillCanvas> still_;
    std::uint64_t shader_reloads_ = 0;  ///< The count when `still_` was last drawn.
};

}  // namespace heddle::render
