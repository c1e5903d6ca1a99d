// Direct volume rendering. A kernel writes each voxel's level, GL copies those into a 3D texture, and a compute shader
// marches rays through that as far as the depth buffer. So the texture unit filters, and no further phase is needed.
#include "fields/drawing.h"

namespace heddle::fields {
namespace {

class Volume final : public Drawing {
public:
    Volume(Services services, Description described) : Drawing(services, std::move(described)) {}

    void extract(const Moment& /*moment*/) override {
        write_levels({}, levels_);
        is_stale_ = true;
    }

    [[nodiscard]] bool is_drawn_in(Stage stage) const override {
        return stage == Stage::volumes || Drawing::is_drawn_in(stage);
    }

    void draw(gl::PassContext& context, Stage stage, const scene::View& view, Pictures pictures) const override {
        if (stage != Stage::volumes) return Drawing::draw(context, stage, view, pictures);
        gl::Api& gl = context.gl;
        const auto [x, y, z] = description.shape;
        if (const double limit = 4.0 * gl::get_integer(gl, GL_MAX_TEXTURE_BUFFER_SIZE); 1.0 * x * y * z > limit)
            throw refusal(fmt::format("this GL takes at most {} voxels", limit), "Draw a part of it, or a slice.");
        if (!voxels_) voxels_ = gl::make_volume(gl, "the voxels of " + name(), GL_R16_SNORM, {x, y}, std::max(z, 1));
        if (std::exchange(is_stale_, false)) {
            context.use("volume_upload.glsl");
            context.bind_buffer(gl::slot::drawable_unit, GL_RGBA16I, levels_.gl_name());
            context.fill(voxels_, GL_WRITE_ONLY, GL_R16_SNORM, {x, y});
        }
        const float3 corner = box().low, size = box_size();
        context.use("volume.glsl");
        gl.Uniform3f(0, corner.x, corner.y, corner.z);
        gl.Uniform3f(1, size.x, size.y, size.z);
        gl.Uniform1f(2, box().cell);
        gl.Uniform1f(3, clamp(look().density, 0.0F, 1e9F));
        context.bind_texture(gl::slot::drawable_unit, voxels_);
        context.bind_texture(gl::slot::depth_unit, pictures.depth);
        bind_table(context);
        context.fill(pictures.shown, GL_READ_WRITE, GL_RGBA8, {view.projection.size.x, view.projection.size.y});
    }

private:
    interop::Pool<kernels::Level> levels_ =
        pool<kernels::Level>("levels", interop::Role::to_gl, std::size_t{shape().x} * shape().y * shape().z);
    mutable gl::Object voxels_;
    mutable bool is_stale_ = true;
};

}  // namespace

std::shared_ptr<Drawing> make_volume(Drawing::Services services, Description description) {
    return std::make_shared<Volume>(services, std::move(description));
}

}  // namespace heddle::fields
