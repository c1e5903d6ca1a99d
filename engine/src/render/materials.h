#pragma once

#include <heddle/mesh.h>

#include "render/textures.h"

namespace heddle::render {

/// What shaders/material.glsl reads.
class Materials {
public:
    explicit Materials(gl::Api& gl) : gl_(gl), textures_(gl) {}

    /// Throws if there is no room for them.
    void add_textures(const std::vector<const Material*>& materials);
    /// Replaces the table. Their textures have been added.
    void upload(const std::vector<const Material*>& materials);
    void bind() const;

    /// What those in the table use.
    [[nodiscard]] const std::string& defines() const { return defines_; }

private:
    gl::Api& gl_;
    Textures textures_;
    gl::Object table_;
    std::string defines_;
};

}  // namespace heddle::render
