#pragma once

#include <array>

#include "gl/bindings.h"
#include "gl/objects.h"

namespace heddle::gl {

/// Sets the state that every pass expects and restores, where that is not GL's default. It includes reversed Z.
void set_usual_state(Api& gl);

/// Saves and restores the GL state of a host program's context. It saves all that Heddle changes or relies on, sets
/// what Heddle expects, and puts the host's back when it is destroyed.
class StateGuard : core::NonCopyable {
public:
    explicit StateGuard(Api& gl);
    ~StateGuard();

private:
    struct BufferRange {
        GLint name;
        GLint64 start, size;
    };
    struct TextureUnit {
        std::array<GLint, 6> textures;
        GLint sampler;
    };
    struct DrawBuffer {
        GLboolean blends;
        std::array<GLint, 6> blending;
        std::array<GLboolean, 4> mask;
    };
    struct Viewport {
        std::array<GLfloat, 4> rectangle;
        std::array<GLint, 4> scissor;
        std::array<GLdouble, 2> depth_range;
        GLboolean has_scissor;
    };

    [[nodiscard]] GLint get(GLenum name) const { return get_integer(gl_, name); }
    [[nodiscard]] GLint get(GLenum name, std::size_t index) const;
    void save_bindings();
    void save_drawing();
    void reset() const;
    void restore_bindings() const;
    void restore_drawing() const;

    Api& gl_;
    GLint program_{}, vertex_array_{}, draw_framebuffer_{}, read_framebuffer_{}, active_texture_{};
    std::array<GLint, 7> buffers_{};
    std::array<BufferRange, slot::uniform_block_count> uniform_blocks_{};
    std::array<BufferRange, slot::storage_block_count> storage_blocks_{};
    std::array<std::array<GLint, 6>, slot::image_unit_count> images_{};
    std::array<TextureUnit, slot::texture_unit_count> units_{};
    std::array<GLboolean, 27> capabilities_{};
    std::array<GLint, 12> pixel_store_{};
    std::array<DrawBuffer, 8> draw_buffers_{};
    std::array<Viewport, 16> viewports_{};
    GLint depth_function_{}, depth_mask_{}, clip_origin_{}, clip_depth_{}, cull_face_{}, front_face_{},
        sprite_origin_{};
    std::array<GLint, 2> polygon_mode_{};
    GLfloat line_width_{};
    bool lacks_sprites_ = false;
};

}  // namespace heddle::gl
