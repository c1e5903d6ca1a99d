#include "render/passes/point_pass.h"

#include "scene/shadow_view.h"

namespace heddle::render {
namespace {

using particles::PointBatch;

/// `PointMaterial` in shaders/include/point_material.glsl.
struct ShaderPointMaterial {
    kernels::Ramp ramp;
    std::array<float4, kernels::Ramp::key_count> opacities;
    float3 centre;
    float speed_unit;
    float3 unit;
    float lead_seconds;
    float fade_distance, streak_seconds, spin_radians;
    unsigned is_mortal;
    float packed_aging;
};
static_assert(offsetof(ShaderPointMaterial, centre) == 416 && sizeof(ShaderPointMaterial) == 480);

}  // namespace

PointPass::PointPass(gl::PassContext& context)
    : textures(context.gl, "a sprite", GL_SRGB8_ALPHA8),
      context_(context),
      material_(gl::make_buffer(gl_, "a point material", sizeof(ShaderPointMaterial))) {}

void PointPass::bind_material(const PointBatch& batch) {
    const particles::PointMaterial& material = batch.material;
    const detail::PackedScales scales = batch.scales.value_or(detail::PackedScales{});
    ShaderPointMaterial block{material.ramp,
                              {},
                              scales.centre,
                              scales.speed_unit,
                              scales.unit,
                              batch.lead_seconds,
                              material.fade_distance,
                              material.streak_seconds,
                              material.spin_radians,
                              batch.is_mortal ? 1U : 0U,
                              scales.aging};
    for (std::size_t key = 0; key < block.opacities.size(); ++key) block.opacities[key].x = material.opacities[key];
    gl_.NamedBufferSubData(material_.get(), 0, sizeof(block), &block);
    gl_.BindBufferBase(GL_UNIFORM_BUFFER, gl::slot::point_material_block, material_.get());
}

void PointPass::bind(const PointBatch& batch) {
    const PointStyle style = batch.material.style;
    const bool is_round = batch.is_solid() || batch.is_liquid();
    variant_.clear();
    for (const auto& [holds, define] : {std::pair(batch.scales.has_value(), "#define PACKED\n"),
                                        {batch.reads_velocities(), "#define MOVING\n"},
                                        {batch.material.fade_distance > 0 && !is_round, "#define FADES\n"},
                                        {batch.material.texture != nullptr, "#define TEXTURED\n"},
                                        {style == PointStyle::blended, "#define SORTED\n"},
                                        {style == PointStyle::streak, "#define STREAKS\n"},
                                        {batch.is_liquid(), "#define LIQUID\n"}}) {
        if (holds) variant_ += define;
    }
    bind_material(batch);
    context_.bind_buffer(gl::slot::points_unit, GL_RGBA32I, batch.points->gl_name());
    if (batch.reads_velocities())
        context_.bind_buffer(gl::slot::velocities_unit, GL_RGBA32F, batch.velocities->gl_name());
    if (batch.order != nullptr) context_.bind_buffer(gl::slot::order_unit, GL_R32UI, batch.order->gl_name());
    if (batch.material.texture) context_.bind_texture(gl::slot::sprite_unit, textures.get(batch.material.texture));
}

void PointPass::draw(const PointBatch& batch, const char* variant) {
    bind(batch);
    variant_ += variant;
    const PointStyle style = batch.material.style;
    const bool is_round = batch.is_solid() || batch.is_liquid();
    const auto count = static_cast<GLsizei>(batch.count);
    if (batch.is_plain_glow() || style == PointStyle::line) {
        context_.use(style == PointStyle::line ? "lines.glsl" : "points.glsl", {}, variant_);
        context_.draw(style == PointStyle::line ? GL_LINES : GL_POINTS, count);
    } else {
        context_.use(is_round ? "spheres.glsl" : "sprites.glsl", {}, variant_);
        context_.draw(GL_TRIANGLES, 6 * count);
    }
}

void PointPass::draw_spheres(Batches batches) {
    for (const PointBatch& batch : batches) {
        if (batch.is_solid() && !batch.is_splatted) draw(batch);
    }
}

void PointPass::draw_shadows(Batches batches, const scene::View& view) {
    for (const PointBatch& batch : batches) {
        if (!batch.casts_shadow() || batch.is_splatted) continue;
        bind(batch);
        context_.use("sphere_shadows.glsl", {}, variant_);
        scene::set_shadow_view(context_, view);
        context_.draw(GL_TRIANGLES, 6 * static_cast<GLsizei>(batch.count));
    }
}

void PointPass::draw_liquids(Batches batches) {
    gl_.Enable(GL_BLEND);
    gl_.BlendEquation(GL_MAX);
    for (const PointBatch& batch : batches) {
        if (batch.is_liquid() && !batch.is_splatted) draw(batch);
    }
    gl_.BlendEquation(GL_FUNC_ADD);
    gl_.Disable(GL_BLEND);
}

// These shaders may sample the depth buffer that they are tested against, since none writes it.
void PointPass::read_depth(const gl::Object& depth) {
    gl_.DepthMask(GL_FALSE);
    gl_.TextureBarrier();
    context_.bind_texture(gl::slot::depth_unit, depth);
}

void PointPass::draw_sprites(Batches batches, const gl::Object& depth, bool into_lists) {
    read_depth(depth);
    if (!into_lists) gl_.Enable(GL_BLEND);
    gl_.BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    for (const PointBatch& batch : batches) {
        if (batch.is_blended()) draw(batch, into_lists ? "#define LISTED\n" : "");
    }
    gl_.Disable(GL_BLEND);
}

void PointPass::draw_additive(Batches batches, const gl::Object& depth, const gl::Object* transmittances) {
    read_depth(depth);
    if (transmittances != nullptr) context_.bind_texture(gl::slot::transmittance_unit, *transmittances);
    gl_.Enable(GL_BLEND);
    gl_.BlendFuncSeparate(GL_ONE, GL_ONE, GL_ZERO, GL_ONE);
    for (const PointBatch& batch : batches) {
        if (batch.is_additive() && !batch.is_splatted)
            draw(batch, transmittances != nullptr ? "#define BEHIND_LAYERS\n" : "");
    }
    gl_.Disable(GL_BLEND);
}

void PointPass::draw_outlines(interop::Storage& ends) {
    draw({&ends, static_cast<unsigned>(ends.used_bytes / sizeof(float4)),
          particles::PointMaterial::glowing({0, 0.1F, 0.7F}, {0.9F, 0.6F, 0}, 0, PointStyle::line)});
}

}  // namespace heddle::render
