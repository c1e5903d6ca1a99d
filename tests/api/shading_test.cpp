#include <cmath>

#include "support/pictures.h"

namespace heddle {
namespace {

using support::near, support::square;

class Shading : public support::PictureTest {
protected:
    static Material painted(float4 color, Alpha alpha = Alpha::opaque) {
        return {.base_color = color, .alpha = alpha, .unlit = true};
    }

    static Texture texture_of(Size size, std::vector<uchar4> pixels) {
        return {.image = std::make_shared<Image>(Image{size, std::move(pixels)})};
    }

    static Part ball(const Material& material) {
        Mesh mesh;
        for (unsigned ring = 0; ring <= 24; ++ring) {
            for (unsigned step = 0; step <= 48; ++step) {
                const float down = pi * ring / 24, around = pi * step / 24;
                mesh.positions.push_back(
                    {std::sin(down) * std::cos(around), std::cos(down), std::sin(down) * std::sin(around)});
                const unsigned at = ring * 49 + step;
                if (ring < 24 && step < 48)
                    mesh.indices.insert(mesh.indices.end(), {at, at + 1, at + 49, at + 1, at + 50, at + 49});
            }
        }
        mesh.normals = mesh.positions;
        return {mesh, material};
    }

    /// A wall, and a square in front of it whose shadow is centred on (2, 0).
    void add_shadow_scene() {
        engine->lighting().sun = {2, 2, 2};
        engine->lighting().towards_sun = {-1, 0, 0.5F};
        engine->lighting().shadow_distance = 20;
        add(square({.roughness = 1}), {make_transform({0, 0, 0}, {0, 0, 0, 1}, {9, 9, 1})});
        add(square(), {make_transform({-2, 0, 2}, rotation_about({0, 0, 1}, 0.3F))});
    }
};
IN_ALL_MODES(Shading);

TEST_P(Shading, MoreTexturesOfOneSizeThanAnArrayHolds) {
    std::vector<Part> parts;
    for (int i = 0; i < 2100; ++i) {
        Material material = painted({1, 1, 1, 1});
        material.base_color_texture = texture_of({1, 1}, {{0, 255, 0, 255}});
        Part& part = parts.emplace_back(square(material));
        for (float3& p : part.mesh.positions)
            p = p * 0.06F + float3{0.1F * (i % 50) - 2.5F, 0.1F * std::floor(i / 50.F) - 2.1F, 0};
    }
    engine->add_instances(engine->make_model(parts), 1);
    const Image picture = draw();
    EXPECT_GT(std::count_if(picture.pixels.begin(), picture.pixels.end(), [](uchar4 p) { return p.y > 200; }), 1000);
    EXPECT_TRUE(std::none_of(picture.pixels.begin(), picture.pixels.end(), [](uchar4 p) { return p.x > 60; }));
}

TEST_P(Shading, WhiteThingsVanishInAWhiteFurnace) {
    const Color glow{0.5F, 0.5F, 0.5F};
    engine->lighting() = {.sun = {}, .zenith = glow, .horizon = glow, .ground = glow};
    for (int column = 0; column < 5; ++column) {
        for (int row = 0; row < 3; ++row)
            add(ball({.metallic = row / 2.F, .roughness = column / 4.F}),
                {make_transform({2.5F * column - 5, 2.5F * row - 2.5F, 0})});
    }
    const auto farthest = [&] {
        int most = 0;
        for (const uchar4 pixel : draw().pixels) most = std::max(most, std::abs(pixel.y - 188));
        return most;
    };
    EXPECT_LE(farthest(), 2);
    engine->lighting().environment = std::make_shared<Environment>(Environment{{64, 32}, std::vector(64 * 32, glow)});
    EXPECT_LE(farthest(), 2);
    add(ball({.base_color = {0.8F, 0.8F, 0.8F, 1}}), {make_transform({0, 5, 0})});
    EXPECT_GT(farthest(), 10);
}

TEST_P(Shading, WhiteCoatsClothAndGlassVanishInAWhiteFurnaceToo) {
    const Color glow{0.5F, 0.5F, 0.5F};
    engine->lighting() = {.sun = {}, .zenith = glow, .horizon = glow, .ground = glow};
    const std::vector<Material> materials{{.ior = 2.4F, .specular = 0.6F},
                                          {.metallic = 0.5F, .clearcoat = 1, .clearcoat_roughness = 0.3F},
                                          {.sheen_color = {1, 1, 1}, .sheen_roughness = 0.5F},
                                          {.transmission = 1, .thickness = 1},
                                          {.clearcoat = 0.5F, .sheen_color = {0.4F, 0.4F, 0.4F}, .transmission = 0.5F}};
    for (int column = 0; column < 5; ++column) {
        for (int row = 0; row < 3; ++row) {
            Material material = materials[column];
            material.roughness = row / 2.F;
            add(ball(material), {make_transform({2.5F * column - 5, 2.5F * row - 2.5F, 0})});
        }
    }
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        for (const uchar4 pixel : draw().pixels) ASSERT_NEAR(pixel.y, 188, 2);
    }
}

TEST_P(Shading, SpecularCoatAndSheenReflectWhatTheyShouldOnBothPaths) {
    const Color glow{1, 1, 1};
    engine->lighting() = {.sun = {}, .zenith = glow, .horizon = glow, .ground = glow};
    engine->camera().orthographic_height = 12;
    const float4 black{0, 0, 0, 1};
    const std::vector<Material> materials{
        {black, 0, 0},
        {.base_color = black, .roughness = 0, .ior = 3, .specular_color = {1, 0, 0.16F}},
        {.base_color = black, .specular = 0, .clearcoat = 1},
        {.base_color = black, .specular = 0, .sheen_color = {0, 1, 0}, .sheen_roughness = 0.4F}};
    for (int i = 0; i < 4; ++i)
        add(ball(materials[i]), {make_transform({4.0F * i - 6, 0, 0}, {0, 0, 0, 1}, {1.8F, 1.8F, 1.8F})});
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        const Image image = draw();
        // Face on, an index of 1.5 reflects 4%, which is 56 in sRGB. One of 3 reflects 25%, which is 137.
        EXPECT_TRUE(near(color_at(image, -6, 0), {56, 56, 56}, 4));
        EXPECT_TRUE(near(color_at(image, -2, 0), {137, 0, 56}, 4));
        EXPECT_TRUE(near(color_at(image, 2, 0), {56, 56, 56}, 4));
        EXPECT_GT(color_at(image, 7.6F, 0).y, color_at(image, 6, 0).y + 50);
        EXPECT_LT(color_at(image, 7.6F, 0).x, 3);
    }
}

TEST_P(Shading, GlassIsSortedEvenWhereItCrosses) {
    add(square(painted({0.6F, 0, 0, 0.5F}, Alpha::blend)),
        {make_transform({0, 0, 0}, rotation_about({0, 1, 0}, 0.4F), {4, 4, 1})});
    add(square(painted({0, 0, 0.6F, 0.5F}, Alpha::blend)),
        {make_transform({0, 0, 0}, rotation_about({0, 1, 0}, -0.4F), {4, 4, 1})});
    add(square(painted({0, 0.5F, 0, 1})), {make_transform({0, 1.5F, 2}, {0, 0, 0, 1}, {1, 0.3F, 1})});
    draw();
    const Image image = draw();
    // The nearer gives 0.3 and the farther 0.15, which are 149 and 108 in sRGB.
    EXPECT_TRUE(near(color_at(image, -2, 0), {149, 0, 108}, 3));
    EXPECT_TRUE(near(color_at(image, 2, 0), {108, 0, 149}, 3));
    EXPECT_TRUE(near(color_at(image, 0.5F, 2.25F), {0, 188, 0}, 3));
}

TEST_P(Shading, MasksCutAtTheCutoffAndOpaqueIgnoresAlpha) {
    add(square(painted({0.5F, 0, 0, 0.4F}, Alpha::mask)), {make_transform({-3, 0, 0})});
    add(square(painted({0.5F, 0, 0, 0.6F}, Alpha::mask)));
    add(square(painted({0.5F, 0, 0, 0})), {make_transform({3, 0, 0})});
    const Image image = draw();
    for (const float x : {-3.F, 0.F, 3.F}) EXPECT_NEAR(color_at(image, x, 0).x, x < 0 ? 0 : 188, 2);
}

TEST_P(Shading, SamplersWrapAndUseEitherUvs) {
    Material material = painted({1, 1, 1, 1});
    material.base_color_texture = texture_of({2, 1}, {{180, 0, 0, 255}, {0, 180, 0, 255}});
    material.base_color_texture.nearest = material.base_color_texture.uses_second_uvs = true;
    material.base_color_texture.scale = {2, 1};
    for (const auto wrap : {Texture::Wrap::repeat, Texture::Wrap::clamp, Texture::Wrap::mirror}) {
        material.base_color_texture.wrap_u = wrap;
        Part part = square(material);
        part.mesh.second_uvs = std::exchange(part.mesh.uvs, {});
        add(part, {make_transform({0, 3.F * static_cast<int>(wrap) - 3, 0}, {0, 0, 0, 1}, {4, 1, 1})});
    }
    const Image image = draw();
    std::string seen;
    for (const float y : {-3.F, 0.F, 3.F}) {
        for (const float x : {-2.5F, -1.5F, 1.5F, 2.5F})
            seen += near(color_at(image, x, y), {180, 0, 0}, 4)   ? 'r'
                    : near(color_at(image, x, y), {0, 180, 0}, 4) ? 'g'
                                                                  : '?';
    }
    EXPECT_EQ(seen, "rgrgrgggrggr");
}

TEST_P(Shading, TexturesKeepTheirOwnTexelsAndWrapAtTheirOwnEdges) {
    engine->tunables().set("picture.anti_aliasing", 0);
    for (const Size size : {Size{222, 1}, {1024, 32}, {3, 700}, {126, 126}}) {
        std::vector<uchar4> texels;
        for (int i = 0; i < size.width * size.height; ++i)
            texels.push_back(i % size.width == size.width - 1 ? uchar4{0, 188, 0, 255} : uchar4{188, 0, 0, 255});
        const float texel = 1.0F / size.width;
        for (const auto& [u, wanted] : {std::pair(1 - texel / 2, float3{0, 188, 0}),
                                        {-texel / 2, {0, 188, 0}},
                                        {1 - 1.5F * texel, {188, 0, 0}},
                                        {3.0F, {137, 137, 0}}}) {
            engine->clear_scene();
            Part part = square(painted({1, 1, 1, 1}));
            part.material.base_color_texture = texture_of(size, texels);
            part.mesh.uvs.assign(4, {u, 0.3F});
            add(part);
            EXPECT_TRUE(near(color_at(draw(), 0, 0), wanted, 4)) << size.width << " wide, at " << u;
        }
    }
}

TEST_P(Shading, AThinTextureIsNotBlurredByItsShapeAndMipmapsCanBeTurnedOff) {
    engine->tunables().set("picture.anti_aliasing", 0);
    const auto contrast = [&](int stripe, Texture::Minify minify) {
        std::vector<uchar4> texels;
        for (int i = 0; i < 1024 * 32; ++i)
            texels.push_back({i / stripe % 2 == 0 ? std::uint8_t{200} : std::uint8_t{0}, 0, 0, 255});
        Material material = painted({1, 1, 1, 1});
        material.base_color_texture = texture_of({1024, 32}, texels);
        material.base_color_texture.minify = minify;
        engine->clear_scene();
        add(square(material), {make_transform({}, {0, 0, 0, 1}, {6.5F, 6.5F / 32, 1})});
        const Image image = draw();
        const auto [low, high] = std::minmax_element(&image.pixels[60 * 160 + 20], &image.pixels[60 * 160 + 140],
                                                     [](uchar4 a, uchar4 b) { return a.x < b.x; });
        return high->x - low->x;
    };
    EXPECT_GT(contrast(32, Texture::Minify::mipmaps), 190);
    EXPECT_LT(contrast(1, Texture::Minify::mipmaps), 10);
    EXPECT_GT(contrast(1, Texture::Minify::nearest), 190);
}

TEST_P(Shading, NormalMapsLeanTheSameWayWithAndWithoutTangents) {
    Material material{.roughness = 1};
    material.normal_texture = texture_of({1, 1}, {{128, 218, 218, 255}});
    Part part = square(material);
    part.mesh.normals.assign(4, {0, 0, 1});
    add(part, {make_transform({-3, 0, 0}), make_transform({-3, 3, 0}, {0, 0, 0, 1}, {-1, 1, 1})});
    part.mesh.tangents.assign(4, {1, 0, 0, 1});
    add(part, {make_transform({3, 0, 0}), make_transform({3, 3, 0}, {0, 0, 0, 1}, {-1, 1, 1})});
    engine->lighting().sun = {1, 1, 1};
    for (const float up : {1.F, -1.F}) {
        engine->lighting().towards_sun = {0, up, 1};
        const Image image = draw();
        for (const float2 at : {float2{-3, 0}, {3, 0}, {-3, 3}, {3, 3}})
            EXPECT_NEAR(color_at(image, at.x, at.y).x, up > 0 ? 153 : 5, 8) << at.x << ", " << at.y;
    }
}

TEST_P(Shading, PointLightsFallOffAndSpotsStayInTheirCone) {
    add(square({.roughness = 1}), {make_transform({0, 0, 0}, {0, 0, 0, 1}, {9, 9, 1})});
    for (const float distance : {1.F, 3.F}) {
        engine->lighting().lights = {{.position = {0, 0, distance}, .intensity = Color{1, 1, 1} * distance * distance}};
        EXPECT_NEAR(color_at(draw(), 0, 0).x, 153, 4);
    }
    EXPECT_GT(color_at(draw(), 2, 0).x, 100);
    engine->lighting().lights = {{{0, 0, 3}, {9, 9, 9}, Light::Kind::spot, {0, 0, -1}, 0.2F, 0.4F}};
    const Image image = draw();
    EXPECT_NEAR(color_at(image, 0, 0).x, 153, 4);
    EXPECT_LE(color_at(image, 2, 0).x, 1);
}

TEST_P(Shading, ShadowsFallAwayFromTheSunEvenFromOutOfView) {
    add_shadow_scene();
    add(square(), {make_transform({-18, 4, 10})});
    const Image image = draw();
    // The glow that the sun gives the sky still reaches them.
    EXPECT_LT(color_at(image, 2, 0).x, 40);
    EXPECT_LT(color_at(image, 2, 4).x, 40);
    for (int x = -60; x < 60; ++x) ASSERT_NEAR(color_at(image, x / 10.F, -4).x, 145, 6);
    engine->tunables().set("picture.shadows", 0);
    EXPECT_GT(color_at(draw(), 2, 0).x, 130);
}

TEST_P(Shading, ShadowsStayPutWhenTheCameraMoves) {
    add_shadow_scene();
    engine->tunables().set("picture.anti_aliasing", 0);
    const Image first = draw();
    // One pixel at the wall, which is no whole number of a shadow map's texels.
    engine->camera().eye.x = engine->camera().target.x = 0.1F;
    const Image second = draw();
    int soft = 0;
    for (int y = 40; y < 80; ++y) {
        for (int x = 82; x < 120; ++x) {
            ASSERT_NEAR(first.at(x, y).x, second.at(x - 1, y).x, 8) << x << ", " << y;
            soft += first.at(x, y).x > 45 && first.at(x, y).x < 125 ? 1 : 0;
        }
    }
    EXPECT_GT(soft, 10);
}

TEST_P(Shading, OnlyWhatIsTooBrightBlooms) {
    engine->tunables().set("picture.bloom", 0.3);
    add(square(glowing({0.6F, 0, 0})), {make_transform({-4, 0, 0})});
    add(square(glowing({0, 30, 0})), {make_transform({4, 0, 0})});
    const Image image = draw();
    EXPECT_LE(color_at(image, -4, 1.4F).x, 1);
    EXPECT_GT(color_at(image, 4, 1.4F).y, 40);
}

TEST_P(Shading, SupersamplingJoinsUpThinThingsAndLeavesNoGhost) {
    // A wire a quarter of a pixel wide.
    const Instances wire =
        add(square(glowing({0.6F, 0, 0})), {make_transform({}, rotation_about({0, 0, 1}, 0.1F), {7, 0.0125F, 1})});
    const auto gaps = [](const Image& image) {
        int count = 0;
        for (int x = 20; x < 140; ++x) {
            int brightest = 0;
            for (int y = 50; y < 70; ++y) brightest = std::max<int>(brightest, image.at(x, y).x);
            count += brightest < 40 || brightest > 140 ? 1 : 0;
        }
        return count;
    };
    EXPECT_GT(gaps(draw()), 60);
    int calls = 0;
    engine->tunables().set("picture.supersample", 4);
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        EXPECT_EQ(gaps(draw([&](Frame&) { ++calls; })), 0);
    }
    EXPECT_EQ(calls, 2);

    engine->tunables().set("picture.supersample", 1);
    engine->tunables().set("picture.refine", 1);
    for (int frame = 0; frame < 20; ++frame) engine->step();
    EXPECT_EQ(gaps(draw()), 0);
    wire.set_visible(false);
    add(square(glowing({0, 0.5F, 0})), {make_transform({}, {0, 0, 0, 1}, {1, 3, 1})});
    const Image after = draw();
    EXPECT_TRUE(near(color_at(after, 0, 0), {0, 188, 0}, 2));
    EXPECT_TRUE(std::ranges::none_of(after.pixels, [](uchar4 p) { return p.x > 2; }));
}

TEST_P(Shading, EdgesAreSmoothed) {
    add(square(glowing({0.6F, 0.6F, 0.6F})), {make_transform({0, 0, 0}, rotation_about({0, 0, 1}, 0.2F), {3, 3, 1})});
    const auto count_greys = [&] {
        const Image image = draw();
        return std::count_if(image.pixels.begin(), image.pixels.end(), [](uchar4 p) { return p.x > 20 && p.x < 180; });
    };
    EXPECT_GT(count_greys(), 100);
    engine->tunables().set("picture.anti_aliasing", 0);
    EXPECT_EQ(count_greys(), 0);
}

}  // namespace
}  // namespace heddle
