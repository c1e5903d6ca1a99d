#include <heddle/random.h>
#include <heddle/shapes.h>

#include "support/pictures.h"

namespace heddle {
namespace {

using support::square;

class Lights : public support::PictureTest {
protected:
    /// It fills the view, at z = 0.
    void add_wall() {
        add(square({.base_color = {0.5F, 0.5F, 0.5F, 1}, .roughness = 1}),
            {make_transform({}, {0, 0, 0, 1}, {9, 9, 1})});
    }
};
IN_ALL_MODES(Lights);

TEST_P(Lights, CullingThousandsByDepthChangesNothing) {
    add(square({.roughness = 1}), {make_transform({}, rotation_about({1, 0, 0}, -0.9F), {12, 12, 1})});
    engine->tunables().set("picture.shadows", 0);
    Random random(5);
    std::vector<Light>& lights = engine->lighting().lights;
    const auto spread = [&](float half) { return (2 * random.uniform() - 1) * half; };
    for (int i = 0; i < 1500; ++i)
        lights.push_back({{spread(9), spread(7), spread(8)},
                          {0.2F, 0.1F * (i % 3), 0.05F},
                          i % 2 == 0 ? Light::Kind::point : Light::Kind::spot,
                          {spread(1), spread(1), spread(1)},
                          0,
                          0.2F + 1.3F * random.uniform(),
                          0.5F + 3 * random.uniform()});
    // With the near plane this close, every pixel is in the last slice of depth.
    for (const float height : {0.0F, 12.0F}) {
        engine->camera().orthographic_height = height;
        engine->camera().near_distance = 0.05F;
        const Image culled = draw();
        engine->camera().near_distance = 1e-9F;
        EXPECT_LE(support::count_differences(culled, draw(), 2), 10);
        EXPECT_GT(std::ranges::count_if(culled.pixels, [](uchar4 p) { return p.x > 60; }), 2000);
    }
}

TEST_P(Lights, EachLightsAllOfItsRangeAndTheLastIsNotDropped) {
    add_wall();
    std::vector<Light>& lights = engine->lighting().lights;
    lights.assign(4000, {.position = {0, 0, -50}, .intensity = {1, 1, 1}, .range = 1});
    lights.push_back({.position = {3, 1, 0.6F}, .intensity = {300, 300, 300}, .range = 2});
    const Image image = draw();
    for (int step = 0; step < 32; ++step) {
        const auto at = [&](float radius) {
            return color_at(image, 3 + radius * std::cos(step * pi / 16), 1 + radius * std::sin(step * pi / 16)).x;
        };
        EXPECT_GT(at(1.75F), 100) << step;
        EXPECT_LT(at(2.15F), 3) << step;
    }
    lights.resize(Lighting::max_lights + 1);
    EXPECT_REFUSED(draw(), "the limit is 16384");
}

}  // namespace
}  // namespace heddle
