#include "render/passes/mesh_pass.h"

#include <algorithm>

#include "kernels/raster/raster_args.h"
#include "render/transforms.h"
#include "scene/shadow_view.h"

namespace heddle::render {
namespace {

using kernels::Facing, scene::Shading, visibility::CullPass;

enum Binding : GLuint { vertices, details };

const char* alpha_test_for(const visibility::Draw::Kind& kind) {
    return kind.alpha == Alpha::opaque ? "" : "#define CUTS_OUT\n";
}

}  // namespace

MeshPass::MeshPass(gl::PassContext& context)
    : materials(context), context_(context), vertex_array_(gl::make_vertex_array(gl_)) {
    gl::add_attribute(gl_, vertex_array_, {0, vertices, 4, GL_UNSIGNED_INT, 0});
    gl::add_attribute(gl_, vertex_array_, {1, details, 4, GL_FLOAT, offsetof(assets::VertexDetail, uv)});
    gl::add_attribute(gl_, vertex_array_, {2, details, 4, GL_UNSIGNED_SHORT, offsetof(assets::VertexDetail, color)});
}

void MeshPass::prepare(const visibility::World& world, std::string_view defines, float point_scale) {
    world_ = &world;
    calls_.clear();
    for (const auto& [kind, bucket] : world.draws.buckets()) {
        if (!bucket.draws.empty() && (!kind.is_faded || world.fades.is_any_faded()))
            calls_.push_back({kind, bucket.first, bucket.draws.size()});
    }
    defines_.assign(materials.defines()).append(world.draws.has_had_copies ? "#define HAS_COPIES\n" : "");
    defines_.append(world.draws.has_had_points ? "#define HAS_POINTS\n" : "").append(defines);
    defines_.append(defines_for(world.objects.transforms));
    point_scale_ = point_scale;
}

bool MeshPass::has(scene::Shading shading) const {
    return std::ranges::any_of(calls_, [&](const Call& call) { return call.kind.shading == shading; });
}

bool MeshPass::has_blended() const {
    return std::ranges::any_of(calls_, [](const Call& call) { return call.kind.alpha == Alpha::blend; });
}

bool MeshPass::has_casters_for_gl() const {
    return std::ranges::any_of(calls_,
                               [](const Call& call) { return call.kind.casts_shadow && !call.kind.has_clusters; });
}

void MeshPass::release_buffers() const {
    for (const GLuint binding : {vertices, details}) gl_.VertexArrayVertexBuffer(vertex_array_.get(), binding, 0, 0, 0);
    gl_.VertexArrayElementBuffer(vertex_array_.get(), 0);
}

void MeshPass::bind() const {
    bind_objects();
    bind_commands();
}

void MeshPass::bind_commands() const {
    gl_.BindVertexArray(vertex_array_.get());
    gl_.BindBuffer(GL_DRAW_INDIRECT_BUFFER, world_->culler.commands.gl_name());
}

void MeshPass::bind_objects() const {
    const scene::Objects& objects = world_->objects;
    const GLuint array = vertex_array_.get();
    gl_.VertexArrayVertexBuffer(array, vertices, objects.geometry.vertices.gl_name(), 0, sizeof(Vertex));
    gl_.VertexArrayVertexBuffer(array, details, objects.geometry.details.gl_name(), 0, sizeof(assets::VertexDetail));
    gl_.VertexArrayElementBuffer(array, objects.geometry.indices.gl_name());

    bind_transforms(context_, objects.transforms);
    context_.bind_buffer(gl::slot::tints_unit, GL_RGBA8, objects.tints.gl_name());
    context_.bind_buffer(gl::slot::first_skinned_unit, GL_R32UI, world_->skinned.first_skinned.gl_name());
    context_.bind_buffer(gl::slot::skinned_unit, GL_RGBA32UI, world_->skinned.vertices.gl_name());
    context_.bind_buffer(gl::slot::visible_unit, GL_R32UI, world_->culler.visible.gl_name());
    context_.bind_buffer(gl::slot::part_transforms_unit, GL_RGBA32F, objects.geometry.transforms.gl_name());
    context_.bind_storage(gl::slot::draws_block, world_->draws.shader_draws.gl_name());
    materials.bind();
}

void MeshPass::use(const char* file, const char* variant, const Call* call) {
    const scene::Characters* skinned = call != nullptr ? call->kind.skinned_in_shader : nullptr;
    variant_.assign(variant).append(call != nullptr && call->kind.is_faded ? "#define FADES\n" : "");
    if (call != nullptr && call->kind.shading != Shading::plain) variant_ += "#define LOBES\n";
    if (call != nullptr && call->kind.shading == Shading::glass) variant_ += "#define GLASS\n";
    context_.use(file, defines_, variant_.append(skinned != nullptr ? "#define SKINS\n" : ""),
                 materials.shader_files());
    if (skinned == nullptr) return;
    const scene::DeviceRig& rig = *skinned->model.rig();
    gl_.Uniform1i(2, static_cast<GLint>(rig.joints.size()));
    context_.bind_buffer(gl::slot::character_of_unit, GL_R32UI, world_->objects.character_of.gl_name());
    context_.bind_buffer(gl::slot::palette_unit, GL_RGBA32F, skinned->palette.gl_name());
    context_.bind_buffer(gl::slot::joints_unit, GL_RGBA16UI, rig.vertex_joints.gl_name());
    context_.bind_buffer(gl::slot::weights_unit, GL_RGBA32F, rig.vertex_weights.gl_name());
}

void MeshPass::draw(const Call& call, std::size_t view, visibility::CullPass pass, GLuint count_buffer) const {
    const visibility::Draw::Kind& kind = call.kind;
    if (view == 0 && kind.topology == Topology::points) gl_.Uniform1f(1, point_scale_);
    if (kind.facing != Facing::both) gl_.Enable(GL_CULL_FACE);
    gl_.CullFace(kind.facing == Facing::clockwise ? GL_FRONT : GL_BACK);
    gl_.Uniform1ui(0, static_cast<GLuint>(call.first));
    const GLenum mode = kind.topology == Topology::triangles ? GL_TRIANGLES
                        : kind.topology == Topology::lines   ? GL_LINES
                                                             : GL_POINTS;
    const void* first =
        gl::as_offset((world_->culler.first_command(pass, view) + call.first) * sizeof(kernels::DrawCommand));
    const auto count = static_cast<GLsizei>(call.count);
    if (count_buffer == 0) {
        gl_.MultiDrawElementsIndirect(mode, GL_UNSIGNED_INT, first, count, 0);
    } else {
        gl_.BindBuffer(GL_PARAMETER_BUFFER_ARB, count_buffer);
        gl_.MultiDrawElementsIndirectCountARB(mode, GL_UNSIGNED_INT, first, offsetof(kernels::RasterTotals, redraws),
                                              count, 0);
        gl_.BindBuffer(GL_PARAMETER_BUFFER_ARB, 0);  // Mesa would take every later indirect draw's count from it.
    }
    gl_.Disable(GL_CULL_FACE);
}

void MeshPass::draw_selected(const Call& call, std::size_t view, const Selection& selection) const {
    const GLuint count_buffer = call.kind.has_clusters ? selection.raster_totals : 0;
    if (count_buffer != 0 && selection.pass == CullPass::late) draw(call, view, CullPass::early, count_buffer);
    draw(call, view, selection.pass, count_buffer);
}

void MeshPass::draw_shadow(const scene::View& view, std::size_t index, const Selection& selection) {
    bind_commands();
    for (const Call& call : calls_) {
        if (!call.kind.casts_shadow || selection.defers(call.kind)) continue;
        use("mesh_shadow.glsl", alpha_test_for(call.kind), &call);
        scene::set_shadow_view(context_, view);
        Call sided = call;
        if (view.projection.is_lamp) sided.kind.facing = call.kind.lamp_facing;
        draw_selected(sided, index, selection);
    }
}

void MeshPass::draw_solid(bool with_plain_points, const Selection& selection) {
    bind();
    for (const Call& call : calls_) {
        if (call.kind.is_faded || call.kind.shading == Shading::glass ||
            (call.kind.is_plain_points && !with_plain_points) || selection.defers(call.kind))
            continue;
        use("mesh.glsl", alpha_test_for(call.kind), &call);
        constexpr std::array<GLenum, 2> both{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
        if (call.kind.shading == Shading::lobes) gl_.DrawBuffers(2, both.data());
        draw_selected(call, 0, selection);
        if (call.kind.shading == Shading::lobes) gl_.DrawBuffers(1, both.data());
    }
}

void MeshPass::draw_blended(const LightingInputs& lighting) {
    lighting.bind();
    bind();
    for (const Call& call : calls_) {
        if (call.kind.alpha != Alpha::blend) continue;
        use("mesh.glsl", "#define BLENDS\n", &call);
        draw(call, 0, CullPass::early);
        if (world_->culler.had_late_pass()) draw(call, 0, CullPass::late);
    }
}

void MeshPass::draw_ids() {
    bind();
    for (const Call& call : calls_) {
        use("mesh.glsl", call.kind.alpha == Alpha::opaque ? "#define PICKS\n" : "#define PICKS\n#define CUTS_OUT\n",
            &call);
        draw(call, 0, CullPass::early);
    }
}

void MeshPass::use_with_objects(const char* file) {
    bind();
    use(file, has(Shading::lobes) ? "#define LOBES\n" : "");
}

}  // namespace heddle::render
