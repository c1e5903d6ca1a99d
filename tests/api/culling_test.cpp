#include <heddle/random.h>

#include <algorithm>
#include <set>

#include "support/engines.h"

namespace heddle {
namespace {

using Culls = support::ComputeTest;
ON_BOTH_BACKENDS(Culls);

TEST_P(Culls, KeepExactlyWhatIsInView) {
    // From the origin along -z, with slopes of 1 upwards and 4/3 across.
    engine->camera() = {.eye = {0, 0, 0}, .target = {0, 0, -1}, .fov_radians = pi / 2};
    const auto inside_by = [](float3 p) {
        return std::min({-p.z - std::abs(p.y), -p.z * 4 / 3 - std::abs(p.x), -p.z - 0.05F});
    };
    const Part speck{{.positions = {{0, 0, 0}, {1e-4F, 0, 0}, {0, 1e-4F, 0}}}};
    engine->set_lod(false);
    Random random(1);
    for (const std::size_t size : support::awkward_sizes) {
        engine->clear_scene();
        std::multiset<float> wanted, got;
        for (int group = 0; group < 2; ++group) {
            std::vector<Transform> transforms;
            while (transforms.size() < size) {
                const float3 p = random.direction() * random.uniform(1, 100);
                if (std::abs(inside_by(p)) < 0.01F) continue;
                transforms.push_back(make_transform(p, {0, 0, 0, 1}, {random.uniform() < 0.5F ? -1.F : 1.F, 1, 1}));
                if (inside_by(p) > 0) wanted.insert(p.z);
            }
            engine->add_instances(engine->make_model({speck}), size).transforms().write(transforms);
        }
        engine->step();
        engine->finish();
        const Mesh mesh = engine->drawn_triangles();
        for (std::size_t i = 0; i < mesh.positions.size(); i += 3) got.insert(mesh.positions[i].z);
        EXPECT_TRUE(got == wanted) << size;
        EXPECT_EQ(engine->counts().objects_drawn, wanted.size());
        EXPECT_EQ(engine->counts().triangles_drawn, wanted.size());
    }
}

TEST_P(Culls, CountTheSameWithoutTestingDistricts) {
    engine->camera() = {.eye = {0, 0, 0}, .target = {0, 0, -1}};
    engine->set_lod(false);
    Random random(2);
    for (const std::size_t count : {5001U, 700U}) {
        std::vector<Transform> transforms(count);
        for (Transform& each : transforms) each = make_transform(random.direction() * random.uniform(1, 500));
        transforms[count / 2] = no_transform();
        engine->add_instances(engine->make_model({support::square()}), count).transforms().write(transforms);
    }
    const auto drawn_and_outside = [&] {
        engine->step();
        engine->finish();
        const Counts counts = engine->counts();
        return std::pair(counts.objects_drawn, counts.culled.outside + counts.culled.in_outside_districts);
    };
    const auto wanted = drawn_and_outside();
    EXPECT_EQ(wanted.first + wanted.second, 5699U);
    engine->tunables().set("culling.districts", 0);
    for (const char* variant : {"cull", "cull_by_thread", "cull_by_warp"}) {
        engine->profiler().choose("cull", {variant});
        EXPECT_EQ(drawn_and_outside(), wanted) << variant;
        EXPECT_EQ(engine->counts().culled.in_outside_districts, 0U);
    }
}

TEST_P(Culls, KeepAStretchedObjectThatReachesIntoViewAndDropNaN) {
    const Instances squares = engine->add_instances(engine->make_model({support::square()}), 3);
    squares.transforms().write(std::vector{make_transform({100, 0, 0}, {0, 0, 0, 1}, {99, 1, 1}),
                                           make_transform({100, 0, 0}), make_transform({NAN, 0, 0})});
    engine->step();
    engine->finish();
    EXPECT_EQ(engine->counts().objects_drawn, 1U);
    engine->set_culling(Culling::none);
    engine->step();
    engine->finish();
    EXPECT_EQ(engine->counts().objects_drawn, 2U);
}

TEST_P(Culls, RefuseBadMeshesStaleModelsAndCountsThatCannotFit) {
    EXPECT_REFUSED(engine->make_model({{{.positions = {{0, 0, 0}}, .indices = {0, 0, 1}}}}), "uses vertex 1");
    EXPECT_REFUSED(engine->make_model({}), "no triangles");
    const Model model = engine->make_model({support::square()});
    EXPECT_REFUSED(engine->add_instances(model, std::size_t{1} << 60U), "free");
    engine->add_instances(model, 2);
    engine->step();
    EXPECT_EQ(engine->drawn_triangles().indices.size(), 12U);
    engine->clear_scene();
    EXPECT_REFUSED(engine->add_instances(model), "not part of this engine's scene");
}

}  // namespace
}  // namespace heddle
