#include "assets/assimp/assimp.h"

#include <cstdlib>

#include "assets/load_model.h"
#include "assets/poses.h"
#include "core/os/process.h"
#include "support/checks.h"

namespace heddle::assets {
namespace {

using support::near;

class Assimp : public testing::Test {
protected:
    void SetUp() override {
        if (!os::find_program("assimp")) GTEST_SKIP() << "there is no assimp program";
    }

    /// A triangle that is 2 wide and 3 high, as assimp writes it in that format.
    std::string triangle_as(const std::string& format) {
        const os::Path in = scratch.write("in.obj", "v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n"), out = scratch / "out";
        EXPECT_TRUE(os::run_program({os::find_program("assimp").value(), "export", in, out, "-f" + format},
                                    progress.cancelled, 60)
                        .succeeded)
            << format;
        return scratch.read("out");
    }

    Model load(const std::string& bytes) {
        return load_model(scratch.write("no extension", bytes), progress).description;
    }

    support::Scratch scratch;
    Progress progress;
};

TEST_F(Assimp, OpensEachFormatByItsContents) {
    // FBX is in centimetres, and 3MF has z up. assimp 5.2 cannot read the binary FBX that it writes.
    for (const auto& [format, size] : {std::pair("stl", float3{2, 3, 0}),
                                       {"stlb", {2, 3, 0}},
                                       {"collada", {2, 3, 0}},

                                       {"fbxa", {0.02F, 0.03F, 0}},
                                       {"3mf", {2, 0, 3}}}) {
        const Model model = load(triangle_as(format));
        EXPECT_EQ(model.triangle_count, 1U) << format;
        EXPECT_TRUE(near(model.bounds.high - model.bounds.low, size)) << format;
        EXPECT_EQ(model.warnings, std::vector<std::string>()) << format;
    }
}

TEST_F(Assimp, RefusesADamagedFileWithItsCause) {
    EXPECT_REFUSED(load(triangle_as("fbx").substr(0, 900)), "assimp could not convert it from .fbx: Failed to load");
    EXPECT_REFUSED(load("<COLLADA"), "from .dae");
}

TEST_F(Assimp, SaysHowToGetItWhenItIsMissing) {
    const std::string path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
    ::setenv("PATH", "", 1);                       // NOLINT(concurrency-mt-unsafe)
    EXPECT_REFUSED(load("solid a\nendsolid a\n"), "apt install assimp-utils");
    ::setenv("PATH", path.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}

TEST(FbxPivots, AreFoldedIntoTheirNodeAndCountOnce) {
    const float4 quarter = rotation_about({0, 0, 1}, pi / 2), still{0, 0, 0, 1}, one{1, 1, 1, 0};
    ModelData model;
    model.node_names = {"arm_$AssimpFbx$_Translation", "arm_$AssimpFbx$_PreRotation", "arm", "hand"};
    model.nodes = {{make_transform({0, 5, 0}), {0, 5, 0, 0}, still, one, -1},
                   {make_transform({}, quarter), {}, quarter, one, 0},
                   {identity_transform(), {}, still, one, 1},
                   {make_transform({1, 0, 0}), {1, 0, 0, 0}, still, one, 2}};
    const auto linear = kernels::Interpolation::linear;
    model.clips = {{"whole", 0, {{2, Property::translation, linear, {0}, {{0, 7, 0, 0}}}}},
                   {"helper", 1, {{0, Property::translation, linear, {0, 1}, {{0, 5, 0, 0}, {4, 5, 0, 0}}}}}};
    fold_pivots(model);
    ASSERT_EQ(model.node_names, (std::vector<std::string>{"arm", "hand"}));
    const NodePaths paths(model);
    EXPECT_TRUE(near(position_of(paths.at(1, -1, 0)), {0, 6, 0}));
    EXPECT_TRUE(near(position_of(paths.at(1, 0, 0)), {0, 8, 0}));
    EXPECT_TRUE(near(position_of(paths.at(1, 1, 0.5F)), {2, 6, 0}));
}

}  // namespace
}  // namespace heddle::assets
