#pragma once

#include "gl/pass_context.h"
#include "render/textures.h"
#include "scene/material_table.h"

namespace heddle::render {

/// The table of PBR (metallic-roughness) materials and their textures, which shaders/include/material.glsl reads.
class Materials {
public:
    explicit Materials(gl::PassContext& context);

    /// Uploads their textures and rows, and checks their shaders. Throws if there is no room, or a shader does not
    /// build.
    void add(std::span<scene::SceneMaterial* const> materials);
    void bind() const;

    /// GLSL macros that say which features materials have used. None is taken back, to spare shader rebuilds.
    [[nodiscard]] const std::string& defines() const { return defines_; }
    [[nodiscard]] const std::vector<os::Path>& shader_files() const { return shader_files_; }

    Textures textures;

private:
    int add_shader(const os::Path& given);
    void reserve(std::size_t rows);

    gl::PassContext& context_;
    std::vector<os::Path> shader_files_;
    gl::Object table_;
    std::size_t capacity_ = 0;
    std::array<unsigned, Material::texture_count> arrays_by_map_ = {};
    bool are_plain_ = true;
    std::string defines_;
};

}  // namespace heddle::render
