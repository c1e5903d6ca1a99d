#include "render/mesh_pass.h"

namespace heddle::render {
namespace {

/// `Draw` in shaders/mesh.glsl.
struct ShaderDraw {
    Transform part;
    unsigned material;
    int first_rest_vertex;  ///< -1 if the model is rigid.
    unsigned mirrored;
    unsigned padding;
};
static_assert(sizeof(ShaderDraw) == 64 && offsetof(ShaderDraw, material) == 48);

/// `Material` in shaders/material.glsl.
struct ShaderMaterial {
    float4 base_color;
    float3 emissive;
    float metallic;
    float roughness;
    int base_color_texture;
    int emissive_texture;
    unsigned padding;
};
static_assert(sizeof(ShaderMaterial) == 48 && offsetof(ShaderMaterial, roughness) == 32);

enum Binding : GLuint { vertices, details, visible };

}  // namespace

MeshPass::MeshPass(gl::Api& gl, Shaders& shaders)
    : gl_(gl), shaders_(shaders), textures_(gl), vertex_array_(gl::make_vertex_array(gl)) {
    gl::add_attribute(gl, vertex_array_, {0, vertices, 4, GL_UNSIGNED_INT, 0});
    gl::add_attribute(gl, vertex_array_, {1, details, 2, GL_FLOAT, offsetof(assets::VertexDetail, uv)});
    gl::add_attribute(gl, vertex_array_, {2, details, 4, GL_UNSIGNED_SHORT, offsetof(assets::VertexDetail, color)});
    gl::add_attribute(gl, vertex_array_, {3, visible, 1, GL_UNSIGNED_INT, 0});
    gl.VertexArrayBindingDivisor(vertex_array_.get(), visible, 1);
    for (gl::Object& view : pool_views_) view = gl::make_buffer_texture(gl);
}

void MeshPass::upload_draws(const std::vector<systems::Draw>& draws) {
    std::vector<ShaderDraw> table;
    std::vector<ShaderMaterial> materials;
    std::map<const assets::BakedPart*, unsigned> material_of;
    draws_by_facing_ = {};
    for (const systems::Draw& draw : draws) {
        const auto [entry, is_new] = material_of.try_emplace(draw.part, materials.size());
        if (const Material& m = draw.part->material; is_new) {
            materials.push_back({m.base_color, m.emissive, m.metallic, m.roughness, textures_.add(m.base_color_texture),
                                 textures_.add(m.emissive_texture), 0});
        }
        table.push_back({draw.part->transform, entry->second,
                         draw.model->rig ? static_cast<int>(draw.model->first_vertex) : -1, draw.mirrored ? 1U : 0U,
                         0});
        ++draws_by_facing_[static_cast<std::size_t>(draw.facing)];
    }
    draw_table_ = gl::make_buffer(gl_, "draws", table.size() * sizeof(ShaderDraw), table.data(), 0);
    material_table_ = gl::make_buffer(gl_, "materials", materials.size() * sizeof(ShaderMaterial), materials.data(), 0);
    draws_uploaded_ = draws.size();
}

void MeshPass::bind_buffers(const systems::Objects& objects) {
    const GLuint array = vertex_array_.get();
    gl_.VertexArrayVertexBuffer(array, vertices, objects.geometry.vertices.gl_name(), 0, sizeof(Vertex));
    gl_.VertexArrayVertexBuffer(array, details, objects.geometry.details.gl_name(), 0, sizeof(assets::VertexDetail));
    gl_.VertexArrayVertexBuffer(array, visible, objects.visible.gl_name(), 0, sizeof(unsigned));
    gl_.VertexArrayElementBuffer(array, objects.geometry.indices.gl_name());
    gl_.BindVertexArray(array);

    const auto view = [&](GLuint unit, GLenum format, GLuint buffer) {
        gl_.TextureBuffer(pool_views_[unit].get(), format, buffer);
        gl_.BindTextureUnit(unit, pool_views_[unit].get());
    };
    view(0, GL_RGBA32F, objects.transforms.gl_name());
    view(1, GL_RGBA8, objects.tints.gl_name());
    view(2, GL_R32UI, objects.first_skinned.gl_name());
    view(3, GL_RGBA32UI, objects.skinned.gl_name());
    gl_.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, draw_table_.get());
    gl_.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, material_table_.get());
    gl_.BindBuffer(GL_DRAW_INDIRECT_BUFFER, objects.commands.gl_name());
    textures_.bind();
}

void MeshPass::draw(const systems::Objects& objects) {
    if (objects.draws().empty()) return;
    if (draws_uploaded_ != objects.draws().size()) upload_draws(objects.draws());
    bind_buffers(objects);
    shaders_.use("mesh.glsl", textures_.defines());

    std::size_t first = 0;
    for (const auto facing : {systems::Facing::anticlockwise, systems::Facing::clockwise, systems::Facing::both}) {
        const std::size_t count = draws_by_facing_[static_cast<std::size_t>(facing)];
        if (count == 0) continue;
        (facing == systems::Facing::both ? gl_.Disable : gl_.Enable)(GL_CULL_FACE);
        gl_.CullFace(facing == systems::Facing::clockwise ? GL_FRONT : GL_BACK);
        gl_.Uniform1ui(0, static_cast<GLuint>(first));
        gl_.MultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT,
                                      gl::as_offset(first * sizeof(kernels::DrawCommand)), static_cast<GLsizei>(count),
                                      sizeof(kernels::DrawCommand));
        first += count;
    }
    gl_.Disable(GL_CULL_FACE);
}

}  // namespace heddle::render
