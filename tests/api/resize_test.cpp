#include <heddle/random.h>

#include <fstream>

#include "support/pictures.h"

namespace heddle {
namespace {

class Resize : public support::PictureTest {
protected:
    /// Something for every pass that has a target of its own, over the whole picture.
    void open(Size size) {
        EngineOptions options = support::options_for(GetParam(), Display::headless);
        options.size = size;
        engine = std::make_unique<Engine>(options);
        engine->camera() = {.eye = {0, 0, 5}, .target = {}};
        engine->set_raster(Raster::compute);
        engine->set_culling(Culling::occlusion);
        Random random(1);
        const auto somewhere = [&] {
            return float3{random.uniform(-5, 5), random.uniform(-4, 4), random.uniform(-1, 0)};
        };
        for (const Material& material :
             {Material{}, glowing({9, 4, 1}), Material{.base_color = {0, 1, 0, 0.5F}, .alpha = Alpha::blend}}) {
            std::vector<Transform> transforms(40);
            for (Transform& each : transforms)
                each = make_transform(somewhere(), rotation_about(random.direction(), 0.7F), {0.4F, 0.4F, 0.4F});
            add(support::square(material), transforms);
        }
        for (const PointStyle style : {PointStyle::glow, PointStyle::sphere, PointStyle::liquid}) {
            std::vector<float4> places(60);
            for (float4& place : places) place = with_w(somewhere(), 0);
            engine->add_points({60, {.style = style, .colors = {{0.2F, 0.5F, 2}}, .sizes = {0.5F}}})
                .positions()
                .write(places);
        }
        std::ofstream(scratch / "shift.glsl")
            << "vec3 effect(vec2 pixel) { return color_at(pixel + vec2(2.3, -1.6)); }";
        engine->add_effect(scratch / "shift.glsl");
    }

    Image draw_at(Size size) {
        engine->set_margins({.right = 200 - size.width, .bottom = 150 - size.height});
        engine->step();
        return engine->screenshot({.overlay = false});
    }

    std::size_t bytes_of(std::string_view name) {
        std::size_t bytes = 0;
        for (const MemoryUse& use : engine->inspector().memory()) bytes += use.name == name ? use.size_bytes : 0;
        return bytes;
    }

    support::Scratch scratch;
};
IN_ALL_MODES(Resize);

TEST_P(Resize, APictureIsTheSameWhateverSizesCameBefore) {
    const std::vector<Size> sizes{{200, 150}, {151, 123}, {40, 30}, {47, 33}, {55, 31}};
    std::vector<Image> resized;
    open(sizes[0]);
    for (const Size size : sizes) resized.push_back(draw_at(size));
    for (std::size_t i = 1; i < sizes.size(); ++i) {
        open(sizes[i]);
        ASSERT_EQ(resized[i].size, sizes[i]);
        EXPECT_LE(support::count_differences(resized[i], draw(), 2), 2) << sizes[i].width;
    }
}

TEST_P(Resize, ASmallChangeAllocatesNoTargetAndALargeOneGivesMemoryBack) {
    open({200, 150});
    for (const Size size : {Size{200, 150}, {170, 150}, {190, 120}}) {
        engine->set_margins({.right = 200 - size.width, .bottom = 150 - size.height});
        engine->step();
        EXPECT_EQ(bytes_of("the G-buffer"), 16U * 200 * 150) << size.width;
    }
    engine->set_margins({.right = 160, .bottom = 120});
    engine->step();
    EXPECT_EQ(bytes_of("the G-buffer"), 16U * 40 * 30);
}

}  // namespace
}  // namespace heddle
