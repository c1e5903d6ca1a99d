// Heddle within a program's own GL context.
#include <glm/gtc/matrix_transform.hpp>

#include <algorithm>

#include "support/engines.h"
#include "support/host_program.h"

namespace heddle {
namespace {

class InHost : public testing::TestWithParam<Mode> {
protected:
    void SetUp() override {
        SKIP_UNLESS_MACHINE_HAS(GetParam());
        EngineOptions options = support::options_for(GetParam(), Display::host);
        options.host.gl_loader = eglGetProcAddress;
        engine.emplace(options);
        engine->lighting() = {.sun = {}, .zenith = {}, .horizon = {}, .ground = {}};
        engine->tunables().set("picture.bloom", 0);
        host.bind_new_framebuffer(GL_DEPTH24_STENCIL8);
        gl.Viewport(20, 10, 160, 120);
    }
    void TearDown() override { EXPECT_EQ(gl.GetError(), GL_NO_ERROR); }

    void add_squares(const Material& material, const std::vector<Transform>& places) {
        engine->add_instances(engine->make_model({support::square(material)}), places.size())
            .transforms()
            .write(places);
    }
    void draw(const glm::mat4& projection) {
        engine->set_camera(&view[0][0], &projection[0][0]);
        engine->step();
    }
    /// In metres, at the origin.
    template <class T>
    T read(float x, float y, GLenum format, GLenum type) const {
        T value{};
        gl.ReadPixels(static_cast<int>(100 + 10 * x), static_cast<int>(70 + 10 * y), 1, 1, format, type, &value);
        return value;
    }
    [[nodiscard]] float3 color_at(float x, float y) const {
        return to_float3(read<uchar4>(x, y, GL_RGBA, GL_UNSIGNED_BYTE));
    }

    support::HostProgram host;
    const GladGLContext& gl = host.gl;
    std::optional<Engine> engine;
    const glm::mat4 view = glm::lookAt(glm::vec3(0, 0, 6), {0, 0, 0}, {0, 1, 0});
    const glm::mat4 usual = glm::perspective(pi / 2, 4.0F / 3, 0.5F, 50.0F);
    const Material green{.base_color = {0, 0, 0, 1}, .emissive = {0, 0.6F, 0}};
};
IN_ALL_MODES(InHost);

TEST_P(InHost, AnImageGivesNoDepthThatKernelsDrewBeforeIt) {
    add_squares(green, {identity_transform()});
    engine->set_raster(Raster::compute);
    const auto depth_after_a_frame = [&] {
        gl.Clear(GL_DEPTH_BUFFER_BIT);
        draw(usual);
        return read<float>(0, 0, GL_DEPTH_COMPONENT, GL_FLOAT);
    };
    EXPECT_LT(depth_after_a_frame(), 1);
    engine->add_field({.data = engine->make_grid<float>({4, 3})});
    EXPECT_EQ(depth_after_a_frame(), 1);
}

TEST_P(InHost, DepthGoesBothWaysInEachConvention) {
    add_squares(green, {make_transform({-3, 2, 0}), make_transform({3, 2, 0}), make_transform({2, -2, 2})});
    glm::mat4 infinite = usual;
    infinite[2][2] = 0;
    infinite[3][2] = 0.5F;
    const struct {
        glm::mat4 projection;
        GLenum clipping, format;
        int samples;
        double farthest;
    } conventions[] = {
        {usual, GL_NEGATIVE_ONE_TO_ONE, GL_DEPTH24_STENCIL8, 0, 1},
        {usual, GL_NEGATIVE_ONE_TO_ONE, GL_DEPTH_COMPONENT24, 4, 1},
        {glm::perspectiveZO(pi / 2, 4.0F / 3, 0.5F, 50.0F), GL_ZERO_TO_ONE, GL_DEPTH_COMPONENT16, 0, 1},
        {infinite, GL_ZERO_TO_ONE, GL_DEPTH_COMPONENT32F, 0, 0},
        {glm::ortho(-8.0F, 8.0F, -6.0F, 6.0F, -10.0F, 20.0F), GL_NEGATIVE_ONE_TO_ONE, GL_DEPTH32F_STENCIL8, 0, 1}};
    for (const auto& each : conventions) {
        SCOPED_TRACE(&each - conventions);
        const auto depth_of = [&](float z) {
            const glm::vec4 clip = each.projection * view * glm::vec4(0, 0, z, 1);
            return each.clipping == GL_ZERO_TO_ONE ? clip.z / clip.w : clip.z / clip.w / 2 + 0.5F;
        };
        gl.ClipControl(GL_LOWER_LEFT, each.clipping);
        const GLuint drawn = host.bind_new_framebuffer(each.format, each.samples);
        host.fill(0, {0, 0, 0.4F, 1}, each.farthest);
        host.fill(100, {0.8F, 0, 0, 1}, depth_of(1));
        draw(each.projection);
        gl.BlitNamedFramebuffer(drawn, host.bind_new_framebuffer(each.format), 0, 0, 200, 150, 0, 0, 200, 150,
                                GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT, GL_NEAREST);

        EXPECT_TRUE(support::near(color_at(-3, 2), {0, 203, 0}, 3));
        EXPECT_TRUE(support::near(color_at(2.5F, -2.5F), {0, 203, 0}, 3));
        EXPECT_TRUE(support::near(color_at(3, 2), {204, 0, 0}, 0));
        EXPECT_TRUE(support::near(color_at(-3, -2), {0, 0, 102}, 0));
        EXPECT_NEAR(read<float>(-3, 2, GL_DEPTH_COMPONENT, GL_FLOAT), depth_of(0), 1e-4);
        EXPECT_NEAR(read<float>(2.5F, -2.5F, GL_DEPTH_COMPONENT, GL_FLOAT), depth_of(2), 1e-4);
        EXPECT_NEAR(read<float>(3, 2, GL_DEPTH_COMPONENT, GL_FLOAT), depth_of(1), 1e-4);
        EXPECT_EQ(read<float>(-3, -2, GL_DEPTH_COMPONENT, GL_FLOAT), each.farthest);
    }
}

TEST_P(InHost, TheHostShowsThroughGlassAndLightAndHidesThem) {
    add_squares({.base_color = {0, 0, 0, 0.5F}, .alpha = Alpha::blend},
                {make_transform({-3, 2, 0}), make_transform({3, 2, 0})});
    engine->add_points({2, {.colors = {{0, 1, 0}}, .sizes = {1}}})
        .positions()
        .write(std::vector<float4>{{-3, -2, 0, 0}, {3, -2, 0, 0}});
    for (const Raster raster : {Raster::gl, Raster::compute}) {
        engine->set_raster(raster);
        host.fill(0, {0.8F, 0, 0, 1}, 1);
        host.fill(100, {0.8F, 0, 0, 1}, 0.1);
        draw(usual);
        EXPECT_TRUE(support::near(color_at(-3, 2), {102, 0, 0}, 4));
        EXPECT_GT(color_at(-3, -2).y, 150);
        EXPECT_GE(color_at(-3, -2).x, 204);
        EXPECT_TRUE(support::near(color_at(3, 2), {204, 0, 0}, 0));
        EXPECT_TRUE(support::near(color_at(3, -2), {204, 0, 0}, 0));
    }
}

TEST_P(InHost, AnyStateIsCopedWithAndLeftAsFound) {
    const auto state = [&] {
        std::vector<GLint> all;
        // Whatever this driver will say, by trying every name. These few change by themselves.
        for (GLenum name = 0x0B00; name < 0x9400; name = name == 0x3FFF ? 0x8000 : name + 1) {
            if (name == GL_TIMESTAMP || name == GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH ||
                name == GL_DEBUG_LOGGED_MESSAGES || (name >= 0x9047 && name <= 0x904B) ||
                (name >= 0x87FB && name <= 0x87FD))
                continue;
            std::array<GLint, 1024> values{};
            gl.GetIntegerv(name, values.data());
            if (gl.GetError() != GL_NO_ERROR) continue;
            all.insert(all.end(), {static_cast<GLint>(name), values[0], values[1], values[2], values[3]});
            for (GLuint index = 0; index < 32; ++index) {
                gl.GetIntegeri_v(name, index, values.data());
                if (gl.GetError() != GL_NO_ERROR) break;
                all.insert(all.end(), {static_cast<GLint>(name), values[0], values[1]});
            }
        }
        return all;
    };
    host.fill(0, {0, 0, 0, 1}, 1);
    GLuint buffer = 0, texture = 0, sampler = 0;
    gl.CreateBuffers(1, &buffer);
    gl.NamedBufferData(buffer, 1024, nullptr, GL_STATIC_DRAW);
    gl.CreateTextures(GL_TEXTURE_2D, 1, &texture);
    gl.CreateSamplers(1, &sampler);
    for (const GLenum target :
         {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_PACK_BUFFER, GL_QUERY_BUFFER, GL_DRAW_INDIRECT_BUFFER, GL_ARRAY_BUFFER})
        gl.BindBuffer(target, buffer);
    gl.BindBufferRange(GL_UNIFORM_BUFFER, 0, buffer, 256, 256);
    gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, buffer);
    gl.BindTextureUnit(4, texture);
    gl.BindSampler(4, sampler);
    gl.ActiveTexture(GL_TEXTURE4);
    gl.PixelStorei(GL_UNPACK_ROW_LENGTH, 7);
    for (const GLenum on :
         {GL_RASTERIZER_DISCARD, GL_SCISSOR_TEST, GL_STENCIL_TEST, GL_CULL_FACE, GL_BLEND, GL_CLIP_DISTANCE0})
        gl.Enable(on);
    gl.Scissor(0, 0, 1, 1);
    gl.FrontFace(GL_CW);
    gl.BlendEquation(GL_MIN);
    gl.ColorMask(GL_TRUE, GL_FALSE, GL_TRUE, GL_FALSE);
    gl.PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    const std::vector<GLint> before = state();

    const auto image = std::make_shared<Image>(Image{{2, 2}, std::vector<uchar4>(4, {0, 200, 0, 255})});
    add_squares({.base_color_texture = {image}, .unlit = true}, {identity_transform()});
    add_squares({.base_color = {1, 1, 1, 0.5F}, .alpha = Alpha::blend}, {make_transform({4, 0, 0})});
    engine->add_instances(engine->load_model("builtin:creature.glb"))
        .transforms()
        .write(std::vector{make_transform({-4, 0, 0})});
    engine->add_points({1, {.style = PointStyle::liquid}}).positions().write(std::vector<float4>{{0, 4, 0, 0}});
    engine->lighting().sun = {1, 1, 1};
    engine->set_culling(Culling::occlusion);
    engine->set_raster(Raster::compute);
    draw(usual);
    EXPECT_TRUE(engine->pick({80, 60}));
    EXPECT_EQ(engine->screenshot().at(2, 2).w, 0);
    engine->finish();
    ASSERT_EQ(gl.GetError(), GL_NO_ERROR);
    const std::vector<GLint> after = state();
    const auto at = std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first;
    EXPECT_TRUE(at == before.end()) << std::hex << at[-2] << ' ' << at[-1] << ' ' << at[0];
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    EXPECT_TRUE(support::near(color_at(0, 0), {0, 200, 0}, 4));
}

TEST_P(InHost, KernelsReadAndWriteTheHostsBuffer) {
    GLuint name = 0;
    std::array values{1.0F, 1.0F, 1.0F};
    gl.CreateBuffers(1, &name);
    gl.NamedBufferData(name, sizeof(values), values.data(), GL_DYNAMIC_DRAW);
    Buffer<float> borrowed = engine->borrow_gl_buffer<float>(name);
    const Kernel step = engine->load_kernel("test_kernels.cu", "step");
    const auto add = [&](Frame& frame) { frame.launch(step, 3, frame.span(borrowed)); };
    engine->compute(add);
    const float own = 5;
    gl.NamedBufferSubData(name, 0, sizeof(own), &own);
    engine->step(add);
    gl.GetNamedBufferSubData(name, 0, sizeof(values), values.data());
    EXPECT_EQ(values, (std::array{105.0F, 205.0F, 209.0F}));
    EXPECT_EQ(borrowed.read()[2], 209);

    EXPECT_REFUSED(engine->borrow_gl_buffer<float>(name), "already has it");
    EXPECT_REFUSED(engine->borrow_gl_buffer<float>(9999), "no such buffer");
    gl.NamedBufferData(name, 64, nullptr, GL_DYNAMIC_DRAW);
    EXPECT_REFUSED(engine->compute(add), "deleted or resized");
    borrowed = {};
    EXPECT_EQ(engine->borrow_gl_buffer<float>(name).size(), 16U);
    engine.reset();
    EXPECT_TRUE(gl.IsBuffer(name));
}

TEST(InACompatibilityProfile, PointsAreRound) {
    const support::HostProgram host(EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT);
    EngineOptions options = support::options_for(Mode::host, Display::host);
    options.host.gl_loader = eglGetProcAddress;
    Engine engine(options);
    engine.tunables().set("picture.bloom", 0);
    engine.set_raster(Raster::gl);
    engine.camera() = {.eye = {0, 0, 5}, .target = {}};
    engine.add_points({1, {.sizes = {0.5F}}});
    host.bind_new_framebuffer(GL_DEPTH24_STENCIL8);
    host.gl.Viewport(0, 0, 200, 150);
    host.fill(0, {0, 0, 0, 1}, 1);
    engine.step();
    std::array<uchar4, 30> row{};
    host.gl.ReadPixels(100, 75, 30, 1, GL_RGBA, GL_UNSIGNED_BYTE, row.data());
    EXPECT_GT(row[0].x, row[5].x);
    EXPECT_GT(row[5].x, row[29].x);
    EXPECT_FALSE(host.gl.IsEnabled(0x8861));  // GL_POINT_SPRITE
}

TEST_P(InHost, MistakesSayWhatToDo) {
    EXPECT_REFUSED(draw(glm::frustum(0.0F, 1.0F, 0.0F, 1.0F, 1.0F, 9.0F)), "off centre");
    EXPECT_REFUSED(draw(glm::scale(usual, {1, -1, 1})), "mirrors");
    EXPECT_REFUSED(engine->set_camera(&usual[0][0], &view[0][0]), "the view first");
    EXPECT_REFUSED(Engine({.display = Display::host}), "gl_loader");
    gl.BindFramebuffer(GL_FRAMEBUFFER, 0);
    EXPECT_REFUSED(engine->step(), "not complete");
    host.set_current(false);
    EXPECT_REFUSED(engine->step(), "not current");
    host.set_current(true);
}

}  // namespace
}  // namespace heddle
