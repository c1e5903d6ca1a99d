#include "render/renderer.h"

namespace heddle::render {
namespace {

/// `FrameUniforms` in shaders/frame.glsl.
struct FrameUniforms {
    float3 eye;
    float near_distance;
    float3 right;
    float slope_x;
    float3 up;
    float slope_y;
    float3 forward;
    float exposure;
    float3 towards_sun;
    float fog_per_metre;
    float4 sun, zenith, horizon, ground;
    float2 size;
    int point_light_count;
    float4 point_lights[Lighting::max_point_lights][2];
};
static_assert(offsetof(FrameUniforms, sun) == 80 && offsetof(FrameUniforms, size) == 144 &&
              offsetof(FrameUniforms, point_lights) == 160);

}  // namespace

Renderer::Renderer(gl::Api& gl, core::Profiler& profiler, Tunables& tunables, core::Workspace& workspace,
                   const core::Log& log)
    : gl_(gl),
      exposure_(tunables.declare(
          {.name = "render.exposure", .help = "Multiplies the light before tone mapping", .initial = {1}, .high = 4})),
      timer_(gl, profiler),
      shaders_(gl, workspace, log),
      drawings_(gl, shaders_),
      canvas_(gl, shaders_),
      uniforms_(gl::make_buffer(gl, "frame uniforms", sizeof(FrameUniforms))) {
    gl.ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    gl.DepthFunc(GL_GREATER);
    gl.Enable(GL_PROGRAM_POINT_SIZE);
    gl.Disable(GL_DITHER);
}

void Renderer::resize(Size size) {
    if (size == targets_.size) return;
    Targets made{size,
                 gl::make_texture(gl_, "the HDR picture", GL_RGBA16F, size),
                 gl::make_texture(gl_, "the depth buffer", GL_DEPTH_COMPONENT32F, size),
                 gl::make_texture(gl_, "the picture", GL_RGBA8, size),
                 gl::make_framebuffer(gl_),
                 gl::make_framebuffer(gl_)};
    gl_.NamedFramebufferTexture(made.scene_framebuffer.get(), GL_COLOR_ATTACHMENT0, made.hdr.get(), 0);
    gl_.NamedFramebufferTexture(made.scene_framebuffer.get(), GL_DEPTH_ATTACHMENT, made.depth.get(), 0);
    gl_.NamedFramebufferTexture(made.shown_framebuffer.get(), GL_COLOR_ATTACHMENT0, made.shown.get(), 0);
    gl_.ClearTexImage(made.shown.get(), 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    targets_ = std::move(made);
}

void Renderer::upload_uniforms(const Picture& picture) {
    const systems::View& view = picture.view;
    const Lighting& lighting = picture.lighting;
    const std::size_t lights = std::min(lighting.point_lights.size(), Lighting::max_point_lights);
    FrameUniforms uniforms{view.eye,
                           view.near_distance,
                           view.right,
                           view.slope.x,
                           view.up,
                           view.slope.y,
                           view.forward,
                           static_cast<float>(exposure_.value[0]),
                           normalize(lighting.towards_sun),
                           lighting.fog_per_metre,
                           with_w(lighting.sun, 0),
                           with_w(lighting.zenith, 0),
                           with_w(lighting.horizon, 0),
                           with_w(lighting.ground, 0),
                           {static_cast<float>(view.size.width), static_cast<float>(view.size.height)},
                           static_cast<int>(lights),
                           {}};
    for (std::size_t i = 0; i < lights; ++i) {
        uniforms.point_lights[i][0] = with_w(lighting.point_lights[i].position, 0);
        uniforms.point_lights[i][1] = with_w(lighting.point_lights[i].intensity, 0);
    }
    gl_.NamedBufferSubData(uniforms_.get(), 0, sizeof(uniforms), &uniforms);
    gl_.BindBufferBase(GL_UNIFORM_BUFFER, 0, uniforms_.get());
}

// Colour is never cleared: the sky pass writes every pixel that no mesh did.
void Renderer::draw_meshes(const Picture& picture) {
    constexpr float farthest = 0;
    gl_.DepthMask(GL_TRUE);
    gl_.ClearNamedFramebufferfv(targets_.scene_framebuffer.get(), GL_DEPTH, 0, &farthest);
    drawings_.draw_meshes(picture.drawings);
    if (picture.objects == nullptr) return;
    if (!meshes_) meshes_.emplace(gl_, shaders_);
    meshes_->draw(*picture.objects);
}

// Full-screen work is done in compute passes: a data-centre GPU runs fragment shaders on only a few multiprocessors.
void Renderer::run_per_pixel(const char* shader, const gl::Object& source, const gl::Object& target,
                             GLenum target_format) {
    shaders_.use(shader);
    gl_.BindTextureUnit(4, source.get());
    gl_.BindImageTexture(0, target.get(), 0, GL_FALSE, 0, GL_WRITE_ONLY, target_format);
    gl::dispatch_per_pixel(gl_, targets_.size);
}

void Renderer::draw(const Picture& picture) {
    upload_uniforms(picture);
    gl_.Viewport(0, 0, targets_.size.width, targets_.size.height);
    gl_.BindFramebuffer(GL_FRAMEBUFFER, targets_.scene_framebuffer.get());
    gl_.Enable(GL_DEPTH_TEST);
    timer_.time("meshes", [&] { draw_meshes(picture); });
    timer_.time("sky", [&] { run_per_pixel("sky.glsl", targets_.depth, targets_.hdr, GL_RGBA16F); });
    using Kind = systems::Drawing::Kind;
    const auto has = [&](Kind kind) {
        return std::any_of(picture.drawings.begin(), picture.drawings.end(),
                           [&](const auto& d) { return d.kind == kind; });
    };
    if (!picture.clouds.empty() || has(Kind::points) || has(Kind::lines))
        timer_.time("points", [&] { drawings_.draw_glowing(picture.clouds, picture.drawings); });
    gl_.Disable(GL_DEPTH_TEST);

    gl_.BindFramebuffer(GL_FRAMEBUFFER, targets_.shown_framebuffer.get());
    timer_.time("tone map", [&] { run_per_pixel("tone_map.glsl", targets_.hdr, targets_.shown, GL_RGBA8); });
    if (has(Kind::image))
        timer_.time("image", [&] { drawings_.draw_images(picture.drawings, targets_.shown, targets_.size); });
    if (!picture.canvas.batches.empty()) timer_.time("overlay", [&] { canvas_.draw(picture.canvas, targets_.size); });
}

void Renderer::present() {
    const Size size = targets_.size;
    // Mesa notices that the window has been resized only when its framebuffer is bound and given a viewport.
    gl_.BindFramebuffer(GL_FRAMEBUFFER, 0);
    gl_.Viewport(0, 0, size.width, size.height);
    timer_.time("present", [&] {
        gl_.BlitNamedFramebuffer(targets_.shown_framebuffer.get(), 0, 0, 0, size.width, size.height, 0, 0, size.width,
                                 size.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    });
}

Image Renderer::read_pixels() const {
    const std::ptrdiff_t width = targets_.size.width, height = targets_.size.height;
    Image image{targets_.size, std::vector<uchar4>(static_cast<std::size_t>(width * height))};
    gl_.GetTextureImage(targets_.shown.get(), 0, GL_RGBA, GL_UNSIGNED_BYTE, static_cast<GLsizei>(width * height * 4),
                        image.pixels.data());
    const auto row = [&](std::ptrdiff_t y) { return image.pixels.begin() + y * width; };
    for (std::ptrdiff_t y = 0; y < height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(height - 1 - y));
    return image;
}

}  // namespace heddle::render
