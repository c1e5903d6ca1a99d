#include <heddle/random.h>
#include <heddle/transform.h>
#include <heddle/vertex.h>

#include <cmath>

#include "support/checks.h"

namespace heddle {
namespace {

float degrees_between(float3 a, float3 b) {
    return std::atan2(length(cross(a, b)), dot(a, b)) * 180 / pi;
}

TEST(Slerp, TurnsEvenlyWithinItsArcAndPastItsEnds) {
    const float3 axis = normalize(float3{1, 2, -3});
    for (const float radians : {0.07F, 1.F, 3.14F}) {
        for (const float t : {-1.5F, 0.F, 0.01F, 0.5F, 0.99F, 1.F, 2.5F}) {
            const float4 turned = slerp({0, 0, 0, 1}, rotation_about(axis, radians), t);
            EXPECT_LT(length(turned - rotation_about(axis, t * radians)), 1e-6F) << radians << ' ' << t;
        }
    }
}

TEST(Vertex, FramesSurvivePackingWithinTheStatedError) {
    Random random(1);
    for (int i = 0; i < 100000; ++i) {
        float3 normal = random.direction();
        if (i % 3 == 0) normal = normalize(normal * float3{1, 1, i % 2 * 1e-4F});  // On the octahedron's fold.
        if (i < 6)
            normal = float3{i / 2 == 0 ? 1.F : 0.F, i / 2 == 1 ? 1.F : 0.F, i / 2 == 2 ? 1.F : 0.F} *
                     (i % 2 == 0 ? 1.F : -1.F);
        const float3 tangent = normalize(cross(normal, random.direction()));
        const TangentFrame back = unpack_frame(pack_frame({normal * 7.0F, tangent * 0.1F, i % 2 == 0}));
        ASSERT_LT(degrees_between(back.normal, normal), 0.15F);
        ASSERT_LT(degrees_between(back.tangent, tangent), 0.5F);
        ASSERT_EQ(back.flipped, i % 2 == 0);
    }
}

TEST(Transform, SpheresAndNormalsHoldUnderShearAndMirroring) {
    Random random(2);
    const auto any = [&] {
        return make_transform(random.direction(), rotation_about(random.direction(), random.uniform(0, 6)),
                              random.direction() * 3.0F);
    };
    for (int i = 0; i < 2000; ++i) {
        const Transform t = combine(any(), any());
        const float4 sphere = transform_sphere(t, {1, 2, 3, 2});
        const float3 normal = random.direction();
        ASSERT_LE(length(transform_point(t, float3{1, 2, 3} + normal * 2.0F) - xyz(sphere)), sphere.w * 1.0001F);
        if (std::abs(determinant(t)) < 1) continue;
        const float3 turned = normalize(transform_normal(t, normal));
        ASSERT_NEAR(dot(turned, transform_direction(t, cross(normal, random.direction()))), 0, 1e-3);
        ASSERT_GT(dot(turned, transform_direction(t, normal)), 0);
    }
}

TEST(Random, NeighbouringItemsAreUniformAndUncorrelated) {
    constexpr int count = 200000;
    double sum = 0, product = 0, squares = 0;
    for (unsigned i = 0; i < count; ++i) {
        sum += Random(1, i).uniform();
        product += (Random(1, i).uniform() - 0.5) * (Random(1, i + 1).uniform() - 0.5);
        squares += std::pow(Random(1, 0, i).normal(), 2);
    }
    EXPECT_NEAR(sum / count, 0.5, 0.003);
    EXPECT_NEAR(product / count, 0, 0.001);
    EXPECT_NEAR(squares / count, 1, 0.015);
}

TEST(Math, OperatorsLeaveOtherTypesAlone) {
    enum { three = 3 };
    int count = 7 / three;
    count *= three;
    EXPECT_EQ(three * count, 18);
}

}  // namespace
}  // namespace heddle
