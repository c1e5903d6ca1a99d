// Ray casts, sphere overlaps, and the shapes and meshes that they are tried on.
#include <heddle/random.h>

#include <algorithm>
#include <cmath>

#include "support/engines.h"

namespace heddle {
namespace {

using support::near;

class Queries : public support::ComputeTest {
protected:
    Instances add(const Mesh& mesh, const Transform& transform = identity_transform()) {
        Instances added = engine->add_instances(engine->make_model({{mesh}}));
        added.set_transform(transform);
        return added;
    }

    /// By trying every triangle.
    static float nearest_by_hand(const Mesh& mesh, const Ray& ray) {
        float nearest = INFINITY;
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            const float3 a = mesh.positions[mesh.indices[i]], b = mesh.positions[mesh.indices[i + 1]],
                         c = mesh.positions[mesh.indices[i + 2]];
            const float3 normal = cross(b - a, c - a);
            const float distance = dot(a - ray.start, normal) / dot(ray.direction, normal);
            const float3 p = ray.start + ray.direction * distance;
            const auto is_inside = [&](float3 from, float3 to) { return dot(cross(to - from, p - from), normal) >= 0; };
            if (distance >= 0 && is_inside(a, b) && is_inside(b, c) && is_inside(c, a))
                nearest = std::min(nearest, distance);
        }
        return nearest;
    }
};
ON_BOTH_BACKENDS(Queries);

TEST_P(Queries, FindAFloorAndAWallBeforeAnyFrame) {
    EXPECT_FALSE(engine->cast_ray({{}, {0, -1, 0}}));
    const Instances floor = add(make_box(), make_transform({0, -1, 0}, {0, 0, 0, 1}, {20, 0, 20}));
    const Instances wall = add(make_box({0.05F, 4, 4}), make_transform({3, 0, 0}));
    const SurfaceHit below = engine->cast_ray({{2, 5, 2}, {0, -7, 0}}).value();
    EXPECT_TRUE(near(below.position, {2, -1, 2}) && near(below.normal, {0, 1, 0}));
    EXPECT_NEAR(below.distance, 6, 1e-5);
    EXPECT_TRUE(floor.index_of(below.object));
    EXPECT_TRUE(near(engine->cast_ray({{3, 0, 0}, {1, 0, 0}}).value().normal, {-1, 0, 0}));
    EXPECT_FALSE(engine->cast_ray({{}, {1, 0, 0}}, {.max_distance = 2.9F}));
    EXPECT_FALSE(engine->cast_ray({{}, {1, 0, 0}}, {.ignored = {wall}}));

    const std::vector<SurfaceHit> hits = engine->overlap_sphere({{2.5F, -0.25F, 0}, 1});
    ASSERT_EQ(hits.size(), 2U);
    EXPECT_TRUE(near(hits[0].position, {2.975F, -0.25F, 0}) && near(hits[0].normal, {-1, 0, 0}));
    EXPECT_NEAR(hits[1].distance, 0.75F, 1e-5);
    EXPECT_TRUE(near(engine->overlap_sphere({{3, 2.3F, 2.4F}, 0.51F}).at(0).normal, {0, 0.6F, 0.8F}));
    EXPECT_TRUE(engine->overlap_sphere({{3, 2.3F, 2.4F}, 0.49F}).empty());

    wall.set_position({-3, 0, 0});
    EXPECT_TRUE(engine->cast_ray({{}, {-1, 0, 0}}));
    wall.set_node_pose(0, make_transform({0, 10, 0}));
    EXPECT_FALSE(engine->cast_ray({{}, {-1, 0, 0}}));
    EXPECT_TRUE(engine->cast_ray({{0, 10, 0}, {-1, 0, 0}}));
    floor.set_visible(false);
    EXPECT_FALSE(engine->cast_ray({{}, {0, -1, 0}}));
}

TEST_P(Queries, AgreeWithWhatIsDrawnOfPosedStretchedAndMirroredObjects) {
    Random random(3);
    const auto somewhere = [&](float reach) {
        return float3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)} * reach;
    };
    const Instances herd = engine->add_instances(engine->load_model("builtin:creature.glb"), 3);
    const Instances cans = engine->add_instances(engine->make_model({{make_cylinder(0.1F, 0.3F, 5)}}), 600);
    for (const Instances& all : {herd, cans}) {
        for (std::size_t i = 0; i < all.count(); ++i)
            all.part(i, 1).set_transform(make_transform(somewhere(2), rotation_about(normalize(somewhere(1)), 2),
                                                        {i % 2 == 0 ? 1.5F : -1, 1, 0.7F}));
    }
    herd.part(1, 2).play("Run");
    engine->set_culling(Culling::none);
    engine->set_lod(false);
    for (int i = 0; i < 9; ++i) engine->step();

    std::vector<Ray> rays(600);
    for (Ray& ray : rays) {
        ray.start = somewhere(4);
        ray.direction = normalize(somewhere(2) - ray.start);
    }
    const std::vector<std::optional<SurfaceHit>> hits = engine->cast_rays(rays);
    const Mesh drawn = engine->drawn_triangles();
    int on_creatures = 0, grazes = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const float expected = nearest_by_hand(drawn, rays[i]), got = hits[i] ? hits[i]->distance : INFINITY;
        ASSERT_LE(got, expected + 1e-3F) << i;
        grazes += got < expected - 1e-3F ? 1 : 0;
        if (!hits[i]) continue;
        on_creatures += herd.index_of(hits[i]->object) ? 1 : 0;
        EXPECT_LT(engine->overlap_sphere({hits[i]->position, 0.01F}).at(0).distance, 1e-3F);
    }
    EXPECT_LE(grazes, 2);
    EXPECT_GT(on_creatures, 20);
}

TEST_P(Queries, NoRaySlipsBetweenTrianglesHoweverManyThereAre) {
    add(make_sphere(2));
    std::vector<Ray> rays;
    for (int copy = 0; copy < 3; ++copy) {
        for (const float3 corner : make_sphere(2).positions) rays.push_back({{}, corner});
    }
    for (const std::optional<SurfaceHit>& hit : engine->cast_rays(rays)) ASSERT_NEAR(hit.value().distance, 2, 1e-3);
}

TEST_P(Queries, RefuseNonsense) {
    EXPECT_REFUSED(engine->cast_ray({{}, {}}), "not zero");
    EXPECT_REFUSED(engine->cast_ray({{NAN, 0, 0}, {1, 0, 0}}), "not finite");
    EXPECT_REFUSED(engine->cast_ray({{}, {1, 0, 0}}, {.max_distance = -1}), "max_distance");
    EXPECT_REFUSED(engine->overlap_sphere({{}, -1}), "zero or more");
    engine->step([&](Frame& /*frame*/) { EXPECT_REFUSED(engine->overlap_sphere({{}, 1}), "update callback"); });
}

TEST_P(Queries, ToScreenUndoesRayThrough) {
    for (const float height : {0.0F, 5.0F}) {
        engine->camera() = {.eye = {1, 2, 3}, .target = {-4, 0, 1}, .orthographic_height = height};
        const Ray ray = engine->ray_through({31, 107});
        EXPECT_LT(length(engine->to_screen(ray.start + ray.direction * 9).value() - float2{31, 107}), 1e-2F);
        EXPECT_FALSE(engine->to_screen(ray.start - ray.direction));
    }
}

TEST_P(Queries, AModelsPartsAreReadBackAsTheFileHasThem) {
    const Model model = engine->load_model("builtin:creature.glb");
    const Mesh mesh = load_mesh("builtin:creature.glb");
    EXPECT_EQ(mesh.indices.size(), 3 * model.triangle_count);
    for (const std::vector<Part>& parts : {engine->read_parts(model), load_parts("builtin:creature.glb"), {{mesh}}}) {
        const Model again = engine->make_model(parts);
        EXPECT_EQ(again.triangle_count, model.triangle_count);
        EXPECT_TRUE(near(again.bounds.low, model.bounds.low) && near(again.bounds.high, model.bounds.high));
    }
    EXPECT_NE(engine->read_parts(model).at(0).material.base_color_texture.image, nullptr);
    EXPECT_REFUSED(load_mesh("no such.obj"), "no such.obj");
}

TEST(Shapes, AreClosedFaceOutwardsAndHaveTheirVolume) {
    for (const auto& [mesh, expected] : {std::pair(make_box({1, 2, 3}), 6.0F),
                                         {make_sphere(1, 256), 4 * pi / 3},
                                         {make_cylinder(1, 2, 256), 2 * pi},
                                         {make_plane(), 0}}) {
        double volume = 0;
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            const float3 a = mesh.positions[mesh.indices[i]], b = mesh.positions[mesh.indices[i + 1]],
                         c = mesh.positions[mesh.indices[i + 2]];
            ASSERT_GT(dot(normalize(cross(b - a, c - a)), mesh.normals[mesh.indices[i]]), 0.99F);
            volume += dot(a, cross(b, c)) / 6;
        }
        EXPECT_NEAR(volume, expected, 0.005);
    }
    EXPECT_TRUE(near(make_plane().normals[0], {0, 1, 0}));
    EXPECT_REFUSED(make_box({1, 0, 1}), "above zero");
    EXPECT_REFUSED(make_sphere(1, 2), "4,096 sides");
}

}  // namespace
}  // namespace heddle
