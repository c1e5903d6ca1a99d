#include <heddle/random.h>
#include <heddle/shapes.h>

#include "support/pictures.h"

namespace heddle {
namespace {

using support::near, support::square;

class Transparency : public support::PictureTest {
protected:
    void SetUp() override {
        PictureTest::SetUp();
        if (engine) engine->camera().orthographic_height = 12;
    }

    static Part pane(float4 color, float z, float size = 3) {
        Part part = square({.base_color = color, .alpha = Alpha::blend, .unlit = true});
        part.transform = make_transform({0, 0, z}, {0, 0, 0, 1}, {size, size, 1});
        return part;
    }

    /// Even squares of one colour.
    void add_sprites(Color color, float opacity, const std::vector<float4>& places) {
        const auto white = std::make_shared<Image>(Image{{1, 1}, {{255, 255, 255, 255}}});
        engine
            ->add_points({.count = places.size(),
                          .look = {.style = PointStyle::blended,
                                   .colors = {color},
                                   .sizes = {1.5F},
                                   .opacities = {opacity},
                                   .texture = white}})
            .positions()
            .write(places);
    }

    static float3 encoded(Color light) {
        const auto encode = [](float x) {
            return 255 * (x < 0.0031308F ? 12.92F * x : 1.055F * std::pow(x, 1 / 2.4F) - 0.055F);
        };
        return {encode(light.x), encode(light.y), encode(light.z)};
    }
};
IN_ALL_MODES(Transparency);

TEST_P(Transparency, SpritesOfTwoSystemsAndSurfacesAreSortedTogether) {
    add_sprites({0.6F, 0, 0}, 0.5F, {{-2, 0, 1, 0}, {2, 0, -1, 0}});
    add_sprites({0, 0, 0.6F}, 0.5F, {{-2, 0, -1, 0}, {2, 0, 1, 0}});
    const Image sprites = draw();
    EXPECT_TRUE(near(color_at(sprites, -2, 0), encoded({0.3F, 0, 0.15F}), 3));
    EXPECT_TRUE(near(color_at(sprites, 2, 0), encoded({0.15F, 0, 0.3F}), 3));
    add(pane({0, 0.6F, 0, 0.99F}, 0));
    EXPECT_TRUE(near(color_at(draw(), -2, 0), encoded({0.3F, 0.297F, 0.0015F}), 3));
}

// A hundred layers over this picture are also more than the lists have room for.
TEST_P(Transparency, ManyLayersGiveTheSameColourInAnyOrder) {
    Random random(2);
    for (const int count : {20, 60, 100}) {
        engine->clear_scene();
        std::vector<Part> panes;
        Color wanted{};
        for (int i = 0; i < count; ++i) {
            const float4 color{i % 2 == 0 ? 0.6F : 0, i >= count - 3 ? 0.6F : 0, i < count / 2 ? 0.6F : 0, 0.06F};
            panes.push_back(pane(color, 0.04F * i, 9));
            wanted = mix(wanted, xyz(color), color.w);
        }
        for (std::size_t i = 1; i < panes.size(); ++i) std::swap(panes[i], panes[random.bits() % (i + 1)]);
        engine->add_instances(engine->make_model(panes), 1);
        const Image image = draw();
        for (const float y : {-5.5F, 0.0F, 5.5F})
            EXPECT_TRUE(near(color_at(image, 0, y), encoded(wanted), 3)) << count << " at " << y;
    }
}

TEST_P(Transparency, GlassTintsAbsorbsRefractsAndBlursWhatIsBehindIt) {
    // White to the left of x = 0, and black to the right.
    add(square(glowing({0.5F, 0.5F, 0.5F})), {make_transform({-8, 0, -6}, {0, 0, 0, 1}, {8, 8, 1})});
    const auto through = [&](const Material& glass, float turn, float x) {
        const Model model = engine->make_model({square(glass)});
        engine->add_instances(model, 1).transforms().write(
            std::vector{make_transform({}, rotation_about({0, 1, 0}, turn), {4, 4, 4})});
        const float3 color = color_at(draw(), x, 0);
        engine->remove(model);
        return color;
    };
    EXPECT_TRUE(near(through({.base_color = {1, 0.5F, 0, 1}, .roughness = 0, .transmission = 1}, 0, -1),
                     encoded({0.48F, 0.24F, 0}), 3));
    // Its thickness is scaled with it, to 2 metres.
    const Material thick{.roughness = 0, .transmission = 1, .thickness = 0.5F, .attenuation_color = {1, 0.5F, 0.1F}};
    EXPECT_TRUE(near(through(thick, 0, -1), encoded({0.48F, 0.12F, 0.0048F}), 3));
    // By Snell's law, at 45 degrees a ray turns by 16.9, and 2 metres take it 0.58 aside.
    EXPECT_GT(through(thick, pi / 4, 0.4F).x, 170);
    EXPECT_LT(through(thick, pi / 4, 0.7F).x, 5);
    EXPECT_LT(through({.roughness = 0, .transmission = 1}, pi / 4, 0.2F).x, 5);
    EXPECT_NEAR(through({.roughness = 0.6F, .transmission = 1}, 0, 0.3F).x, 110, 40);
}

TEST_P(Transparency, ColouredGlassTintsTheGlowBehindIt) {
    add(square({.base_color = {1, 0.25F, 0, 1}, .roughness = 0, .transmission = 1}));
    engine->add_points({.count = 1, .look = {.colors = {{0.15F, 0.15F, 0.15F}}, .sizes = {2}}})
        .positions()
        .write(std::vector<float4>{{0, 0, -1, 0}});
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        EXPECT_TRUE(near(color_at(draw(), 0, 0), encoded(Color{1, 0.25F, 0} * (0.96F * 0.15F * 3.82F)), 5));
    }
}

TEST_P(Transparency, GlowIsDimmedByWhatIsInFrontOfItAndNothingElse) {
    add(pane({0, 0, 0, 0.5F}, 0, 5));
    add_sprites({}, 0.8F, {{-3, 0, -2, 0}, {0, 0, -2, 0}, {3, 0, -2, 0}});
    engine->add_points({.count = 3, .look = {.colors = {{0.15F, 0, 0}}, .sizes = {2}}})
        .positions()
        .write(std::vector<float4>{{-3, 0, 1, 0}, {0, 0, -1, 0}, {3, 0, -3, 0}});
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        const Image image = draw();
        for (const auto& [x, left] : {std::pair(-3.0F, 1.0F), {0.0F, 0.5F}, {3.0F, 0.1F}})
            EXPECT_NEAR(color_at(image, x, 0).x, encoded({0.15F * 3.82F * left, 0, 0}).x, 4) << x;
    }
}

}  // namespace
}  // namespace heddle
