#pragma once

#include "gl/pass_context.h"
#include "scene/view.h"

namespace heddle::scene {

/// Something that GL draws straight from the buffers that kernels wrote, with no instancing and no culling. The frame
/// asks every drawable to draw at each stage that it takes part in. fields/ has most kinds.
class Drawable : core::NonCopyable {
public:
    enum class Stage {
        shadow_maps,   ///< Depth only, once for each shadow view. Its framebuffer is bound.
        gbuffer,       ///< Opaque surfaces, which are lit later. The G-buffer's framebuffer is bound.
        volumes,       ///< After tone mapping, from far to near, by a compute shader that blends into the picture.
        over_picture,  ///< In place of the 3D scene, by a compute shader that writes the picture.
        over_images,   ///< After that. The picture's framebuffer is bound.
    };
    struct Pictures {
        const gl::Object &shown, &depth;
    };

    virtual ~Drawable() = default;
    [[nodiscard]] virtual bool is_drawn_in(Stage stage) const = 0;
    /// Binds all that it reads.
    virtual void draw(gl::PassContext& context, Stage stage, const View& view, Pictures pictures) const = 0;
    [[nodiscard]] virtual std::size_t triangle_count() const { return 0; }
};

}  // namespace heddle::scene
