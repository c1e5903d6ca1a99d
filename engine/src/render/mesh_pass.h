#pragma once

#include "render/shaders.h"
#include "render/textures.h"
#include "systems/objects.h"

namespace heddle::render {

/// Draws every object with at most three indirect calls, from the commands that the kernels wrote.
class MeshPass {
public:
    MeshPass(gl::Api& gl, Shaders& shaders);

    void draw(const systems::Objects& objects);

private:
    void upload_draws(const std::vector<systems::Draw>& draws);
    void bind_buffers(const systems::Objects& objects);

    gl::Api& gl_;
    Shaders& shaders_;
    Textures textures_;
    gl::Object vertex_array_;
    /// Pools are read as buffer textures, which reach 2 GiB where llvmpipe's storage blocks stop at 128 MiB.
    std::array<gl::Object, 4> pool_views_;
    gl::Object draw_table_;
    gl::Object material_table_;
    std::array<std::size_t, 3> draws_by_facing_{};
    std::size_t draws_uploaded_ = 0;
};

}  // namespace heddle::render
