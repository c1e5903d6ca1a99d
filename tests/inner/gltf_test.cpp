#include <heddle/random.h>

#include "assets/bake.h"
#include "assets/gltf/gltf.h"
#include "assets/load_model.h"
#include "support/checks.h"
#include "support/gltf_file.h"

namespace heddle::assets {
namespace {

using support::GltfFile;

class Gltf : public testing::Test {
protected:
    ModelData load(const std::string& bytes) { return load_model(scratch.write("model.glb", bytes)); }

    /// Each change to a good, skinned, animated file must be refused with `cause`.
    void expect_refused(const char* pointer, const nlohmann::json& value, const char* cause) {
        GltfFile file = full_file();
        file.json[nlohmann::json::json_pointer(pointer)] = value;
        EXPECT_REFUSED(load(file.glb()), cause) << pointer;
    }

    static GltfFile full_file() {
        GltfFile file;
        file.add_skin({0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0}, {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
        file.add_clip(2, "translation", "LINEAR", {0, 1}, {0, 1, 0, 0, 2, 0});
        return file;
    }

    support::Scratch scratch;
};

TEST_F(Gltf, RefusesBrokenReferencesCountsAndTypes) {
    EXPECT_EQ(load(full_file().glb()).placements.size(), 1U);
    expect_refused("/nodes/0/mesh", 5, "nodes[0].mesh is 5");
    expect_refused("/nodes/0/mesh", -1, "nodes[0].mesh is -1");
    expect_refused("/nodes/2/children", {1}, "cycle");
    expect_refused("/nodes/0/children", {2}, "child of both");
    expect_refused("/nodes/2/translation", {1, 2}, "not 3 finite numbers");
    expect_refused("/accessors/0/count", 2000000000, "accessor 0 needs");
    expect_refused("/accessors/0/count", 2, "has 2 positions");
    expect_refused("/accessors/0/byteOffset", "4", "not a whole number");
    expect_refused("/accessors/0/type", "VEC2", "where 3 belong");
    expect_refused("/accessors/1/componentType", 5126, "unsigned integers");
    expect_refused("/bufferViews/0/byteLength", 100000, "buffer view 0 ends");
    expect_refused("/skins/0/joints", {1}, "uses joint 1");
    expect_refused("/animations/0/channels/0/sampler", 3, "sampler 3");
    expect_refused("/animations/0/samplers/0/interpolation", "CUBICSPLINE", "2 key times but 2 values");
    expect_refused("/extensionsRequired", {"EXT_unheard_of"}, "EXT_unheard_of");
    expect_refused("/asset/version", "1.0", "version");
}

TEST_F(Gltf, RefusesBrokenData) {
    GltfFile index, number;
    index.primitive()["indices"] = index.add_integers("SCALAR", {0, 1, 3});
    number.primitive()["attributes"]["POSITION"] = number.add_floats("VEC3", {0, 0, 0, 1, 0, 0, 0, NAN, 0});
    EXPECT_REFUSED(load(index.glb()), "uses vertex 3");
    EXPECT_REFUSED(load(number.glb()), "NaN");
    EXPECT_REFUSED(load(""), "empty");
    EXPECT_REFUSED(load("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
    EXPECT_REFUSED(load("{\"a\":" + std::string(100000, '[')), "nested");
    const std::string whole = GltfFile().glb();
    for (std::size_t size = 4; size < whole.size(); size += 7) EXPECT_REFUSED(load(whole.substr(0, size)), "cut short");
}

TEST_F(Gltf, AnyChangedByteGivesAModelOrACause) {
    const std::string whole = full_file().glb();
    Random random(3);
    int refused = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        std::string bytes = whole;
        bytes[random.bits() % bytes.size()] =
            trial % 2 == 0 ? static_cast<char>(random.bits()) : static_cast<char>('0' + random.bits() % 10);
        try {
            EXPECT_FALSE(bake(read_gltf(bytes, scratch / "")).indices.empty());
        } catch (const Invalid&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 1000);
}

TEST_F(Gltf, FindsEscapedNamesBesideATextFileWithAByteOrderMark) {
    GltfFile file;
    file.json["buffers"][0]["uri"] = "mes%20donn%C3%A9es.bin";
    file.json["images"][0]["uri"] = "gone.png";
    file.json["textures"][0]["source"] = 0;
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
    file.primitive()["material"] = 0;
    EXPECT_REFUSED(load(file.json.dump()), "mes données.bin");

    scratch.write("mes données.bin", file.binary);
    const ModelData model = load("\xEF\xBB\xBF" + file.json.dump(2));
    EXPECT_TRUE(support::near(model.primitives.at(0).mesh.positions.at(2), {0, 1, 0}));
    EXPECT_NE(model.primitives[0].material.base_color_texture, nullptr);
    EXPECT_NE(model.warnings.at(0).find("gone.png"), std::string::npos);
}

TEST_F(Gltf, ReadsSparseAccessorsAndStrips) {
    GltfFile file;
    const int positions = file.add_floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, 9, 9, 9});
    const int places = file.add_integers("SCALAR", {3}), values = file.add_floats("VEC3", {1, 1, 0});
    file.json["accessors"][positions]["sparse"] = {{"count", 1},
                                                   {"indices", {{"bufferView", places}, {"componentType", 5123}}},
                                                   {"values", {{"bufferView", values}}}};
    file.primitive() = {{"attributes", {{"POSITION", positions}}}, {"mode", 5}};
    const Mesh mesh = load(file.glb()).primitives.at(0).mesh;
    EXPECT_TRUE(support::near(mesh.positions.at(3), {1, 1, 0}));
    EXPECT_EQ(mesh.indices, (std::vector<unsigned>{0, 1, 2, 1, 3, 2}));
}

TEST(Creature, HasTheSizeAndClipsThatSamplesRelyOn) {
    const ModelData data = load_model("builtin:creature.glb");
    EXPECT_TRUE(data.warnings.empty());
    ASSERT_EQ(data.clips.size(), 3U);
    EXPECT_EQ(data.clips[0].name + data.clips[1].name + data.clips[2].name, "IdleWalkRun");
    const BakedModel baked = bake(data);
    EXPECT_GE(baked.vertices.size(), 3000U);
    EXPECT_GE(baked.rig->joints.size(), 24U);
}

}  // namespace
}  // namespace heddle::assets
