// The frame pipeline, given nine shadow views in perspective, whose every texel is known.
#include <algorithm>
#include <vector>

#include "assets/load_model.h"
#include "frame/frame_pipeline.h"
#include "support/engines.h"

namespace heddle::frame {
namespace {

class ManyViews : public testing::TestWithParam<Mode> {
protected:
    static constexpr int count = 9, side = 128;

    // Square `i` has a view of its own, in which it is 8 (i + 1) pixels across. So the compute rasteriser fills the
    // first few itself, and leaves the rest to GL.
    void SetUp() override {
        SKIP_UNLESS_MACHINE_HAS(GetParam());
        EngineOptions options = support::options_for(GetParam(), Display::headless);
        options.size = camera.size;
        services.emplace(options);
        scene.emplace(*services);
        display.emplace(*services);

        assets::Progress progress;
        const assets::BakedModel baked =
            assets::bake_or_refuse("", progress, [] { return assets::from_parts({support::square()}); });
        scene->materials.upload = [this](auto added) { display->renderer->add_materials(added); };
        visibility::World& world = scene->world();
        world.add(world.objects.add_model(baked), count);

        views.push_back(camera.view());
        for (int i = 0; i < count; ++i) {
            const float3 place{100.0F * i, 0, 0};
            world.objects.transforms.write(i, std::array{make_transform(place)});
            const scene::CameraView spot(
                {.eye = place + float3{0, 0, 16.0F / (i + 1)}, .target = place, .fov_radians = pi / 2}, {side, side});
            const auto row = [&](float3 axis) { return with_w(axis, dot(axis, camera.eye - spot.eye)); };
            views.push_back({spot.frustum(),
                             spot.projection(),
                             count - 1 - i,
                             0,
                             {row(spot.right), row(spot.up), {0, 0, 0, spot.near_distance}, row(spot.forward)}});
        }
        world.prepare();
        world.set_views(views, true, -1);
    }

    void run(const FramePlan& plan) { FramePipeline(*services, *display).run(*scene, plan, {}); }

    void expect_each_square_in_its_layer(GLenum format) {
        gl::Api& gl = services->context->api();
        GLint texture = 0;
        display->renderer->shadows->bind();
        gl.ActiveTexture(GL_TEXTURE0 + gl::slot::shadow_maps_unit);
        gl.GetIntegerv(GL_TEXTURE_BINDING_2D_ARRAY, &texture);
        std::vector<float> depths(std::size_t{count} * side * side);
        gl.GetTextureImage(texture, 0, format, GL_FLOAT, static_cast<GLsizei>(depths.size() * sizeof(float)),
                           depths.data());
        for (int i = 0; i < count; ++i) {
            const std::span layer =
                std::span(depths).subspan(std::size_t{side} * side * (count - 1 - i), std::size_t{side} * side);
            EXPECT_EQ(std::count_if(layer.begin(), layer.end(), [](float depth) { return depth > 0; }),
                      64 * (i + 1) * (i + 1))
                << i;
            EXPECT_NEAR(layer[side * side / 2 + side / 2], Camera{}.near_distance * (i + 1) / 16, 1e-4) << i;
        }
        EXPECT_EQ(services->context->drain_errors(), 0U);
    }

    std::optional<Services> services;
    std::optional<Scene> scene;
    std::optional<DisplayState> display;
    scene::CameraView camera{{.eye = {0, 0, 5}, .target = {}}, {64, 64}};
    std::vector<scene::View> views;
};
IN_ALL_MODES(ManyViews);

TEST_P(ManyViews, AreEachCulledAndDrawnByGl) {
    visibility::World& world = scene->world();
    run({.camera = camera, .views = views, .world = &world});
    expect_each_square_in_its_layer(GL_DEPTH_COMPONENT);
    for (unsigned i = 0; i < count; ++i) {
        const kernels::DrawCommand command =
            world.culler.commands.read(world.culler.first_command(CullPass::early, 1 + i), 1)[0];
        EXPECT_EQ(command.instance_count, 1U);
        EXPECT_EQ(world.culler.visible.read(command.base_instance, 1)[0], i);
    }
}

TEST_P(ManyViews, AreEachDrawnByTheRasteriserThroughBothCullingPasses) {
    visibility::World& world = scene->world();
    visibility::DepthPyramid pyramid(*services->buffers, *services->kernels);
    pyramid.fit(world.views.rows);
    visibility::Rasteriser rasteriser(*services->buffers, *services->kernels, services->log, world, 100);
    for (int frame = 0; frame < 2; ++frame) {
        pyramid.begin_frame(world.views.rows);
        rasteriser.prepare(views);
        run({.camera = camera,
             .views = views,
             .world = &world,
             .occlusion = true,
             .pyramid = &pyramid,
             .rasteriser = &rasteriser});
        expect_each_square_in_its_layer(GL_RED);
    }
    const std::vector<unsigned> filled = rasteriser.shadows.read(0, rasteriser.shadows.size());
    EXPECT_EQ(std::count_if(filled.begin(), filled.end(), [](unsigned bits) { return bits != 0; }),
              64 * count * (count + 1) * (2 * count + 1) / 6);
}

}  // namespace
}  // namespace heddle::frame
