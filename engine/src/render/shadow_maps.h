#pragma once

#include <cmath>

#include "gl/objects.h"
#include "systems/cascades.h"

namespace heddle::render {

/// The depth of each cascade as the sun sees it.
class ShadowMaps {
public:
    static int side_for(gl::Api& gl) { return gl::is_software(gl) ? 1024 : 2048; }

    explicit ShadowMaps(gl::Api& gl)
        : gl_(gl),
          side_(side_for(gl)),
          depth_(gl::make_texture(gl, "the shadow maps", GL_DEPTH_COMPONENT16, {side_, side_}, 1,
                                  std::tuple_size_v<systems::Cascades>)) {
        gl.TextureParameteri(depth_.get(), GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        gl.TextureParameteri(depth_.get(), GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL);
        for (std::size_t i = 0; i < framebuffers_.size(); ++i) {
            framebuffers_[i] = gl::make_framebuffer(gl);
            gl.NamedFramebufferTextureLayer(framebuffers_[i].get(), GL_DEPTH_ATTACHMENT, depth_.get(), 0,
                                            static_cast<GLint>(i));
            gl.NamedFramebufferDrawBuffer(framebuffers_[i].get(), GL_NONE);
        }
    }

    /// Calls `draw_casters(index)` for each cascade, and then binds the maps for shading.
    template <class Draw>
    void draw(const systems::Cascades& cascades, const Draw& draw_casters) {
        constexpr float farthest = 0;
        gl_.Viewport(0, 0, side_, side_);
        gl_.Enable(GL_DEPTH_CLAMP);
        for (unsigned i = 0; i < cascades.size(); ++i) {
            gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffers_[i].get());
            gl_.ClearNamedFramebufferfv(framebuffers_[i].get(), GL_DEPTH, 0, &farthest);
            const float4 used = cascades[i].used * static_cast<float>(side_);
            gl_.Enable(GL_SCISSOR_TEST);
            gl_.Scissor(static_cast<int>(used.x), static_cast<int>(used.y), static_cast<int>(used.z - used.x) + 2,
                        static_cast<int>(used.w - used.y) + 2);
            draw_casters(i);
            gl_.Disable(GL_SCISSOR_TEST);
        }
        gl_.Disable(GL_DEPTH_CLAMP);
        gl_.BindTextureUnit(22, depth_.get());
    }

private:
    gl::Api& gl_;
    int side_;
    gl::Object depth_;
    std::array<gl::Object, std::tuple_size_v<systems::Cascades>> framebuffers_;
};

}  // namespace heddle::render
