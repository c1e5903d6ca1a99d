#include <heddle/random.h>
#include <heddle/shapes.h>
#include <meshoptimizer.h>
#include <webp/encode.h>

#include <cstdint>

#include "assets/bake/bake.h"
#include "assets/gltf/gltf.h"
#include "assets/load_model.h"
#include "support/checks.h"
#include "support/gltf_file.h"

namespace heddle::assets {
namespace {

using support::GltfFile;

class Gltf : public testing::Test {
protected:
    ModelData load(const std::string& bytes) {
        load_model(scratch.write("model.glb", bytes), progress);
        return read_model(bytes, scratch / "", progress);
    }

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
    Progress progress;
};

TEST_F(Gltf, RefusesBrokenReferencesCountsAndTypes) {
    EXPECT_EQ(load(full_file().glb()).placements.size(), 1U);
    expect_refused("/nodes/0/mesh", 5, "nodes[0].mesh is 5");
    expect_refused("/nodes/0/mesh", -1, "nodes[0].mesh is -1");
    expect_refused("/nodes/2/children", {1}, "cycle");
    expect_refused("/nodes/0/children", {2}, "child of both");
    expect_refused("/nodes/2/translation", {1, 2}, "not 3 finite numbers");
    expect_refused("/accessors/0/count", 2000000000, "accessor 0 needs");
    expect_refused("/accessors/0/count", 2, "uses vertex 2, and has 2");
    expect_refused("/accessors/0/byteOffset", "4", "not a whole number");
    expect_refused("/accessors/0/type", "VEC2", "where 3 belong");
    expect_refused("/accessors/1/componentType", 5126, "unsigned integers");
    expect_refused("/bufferViews/0/byteLength", 100000, "buffer view 0 ends");
    expect_refused("/skins/0/joints", {1}, "uses joint 1");
    expect_refused("/animations/0/channels/0/sampler", 3, "sampler is 3");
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

TEST_F(Gltf, MendsBadOptionalAttributes) {
    GltfFile file;
    const int normals = file.add_floats("VEC3", {1, 0, 0, NAN, 0, 0, 1, 0, 0});
    const int fours = file.add_floats("VEC4", {0, 0, 0, 1, 0, INFINITY, 0, 1, 0, 0, 0, 1});
    const int uvs = file.add_floats("VEC2", {0.5F, 0, NAN, 1, 0, 0});
    file.primitive()["attributes"].update(
        {{"NORMAL", normals}, {"TANGENT", fours}, {"COLOR_0", fours}, {"TEXCOORD_0", uvs}});
    file.primitive()["targets"][0]["NORMAL"] = normals;
    const ModelData model = load(file.glb());
    const Mesh& mesh = model.primitives.at(0).mesh;
    EXPECT_TRUE(support::near(mesh.normals.at(0), {1, 0, 0}));
    EXPECT_TRUE(support::near(mesh.normals.at(1), {0, 0, 1}));
    EXPECT_TRUE(mesh.tangents.empty());
    EXPECT_TRUE(support::near(xyz(mesh.colors.at(1)), {1, 1, 1}));
    EXPECT_EQ(mesh.uvs.at(0).x + mesh.uvs.at(1).x, 0.5F);
    EXPECT_EQ(model.primitives[0].deltas.size(), 2U);
    EXPECT_EQ(model.warnings.size(), 5U);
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
            EXPECT_FALSE(bake(read_gltf(bytes, scratch / "", progress), progress).parts.empty());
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
    EXPECT_NE(model.primitives[0].material.base_color_texture.image, nullptr);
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

TEST_F(Gltf, TellsWhereAClipGoes) {
    GltfFile file;
    file.add_clip(0, "translation", "LINEAR", {0, 1}, {20, 0, 0, 50, 0, 0});
    const Bounds swept = bake(load(file.glb()), progress).description.clips.at(0).bounds;
    EXPECT_NEAR(swept.low.x, 20, 1);
    EXPECT_NEAR(swept.high.x, 51, 1);
}

TEST_F(Gltf, TakesOutAFarOffsetWhereverItIs) {
    const auto expect_corner_at = [&](const char* nodes, double x, const char* animated = nullptr,
                                      const std::vector<float>& keys = {}) {
        GltfFile file;
        file.json["nodes"] = nlohmann::json::parse(nodes);
        if (animated != nullptr) file.add_clip(1, animated, "LINEAR", {0}, keys);
        const Model model = bake(load(file.glb()), progress).description;
        const Bounds bounds = animated != nullptr ? model.clips.at(0).bounds : model.bounds;
        EXPECT_NEAR(model.origin[0] + (bounds.low.x + bounds.high.x) / 2, x + 0.5, 1e-4) << nodes;
        EXPECT_LT(length(bounds.low), 100) << nodes;
    };
    expect_corner_at(R"([{"children": [1]}, {"mesh": 0, "translation": [5000000.25, 0, 0]}])", 5000000.25);
    expect_corner_at(R"([{"children": [1], "translation": [5000000.25, 0, 0]}, {"mesh": 0}])", 5000000.25, "scale",
                     {1, 1, 1});
    expect_corner_at(R"([{"children": [1], "translation": [0.25, 0, 0]}, {"mesh": 0}])", 5000000.25, "translation",
                     {5e6F, 0, 0});
    expect_corner_at(
        R"([{"children": [1], "translation": [-5e6, 0, 0]}, {"mesh": 0, "translation": [5000000.25, 0, 0]}])", 0.25);
    expect_corner_at(R"([{"children": [1], "translation": [3e6, 0, 0], "rotation": [0, 1, 0, 0], "scale": [2, 2, 2]},
                         {"mesh": 0, "translation": [-1000000.125, 0, 0], "rotation": [0, 1, 0, 0], "scale": [0.5, 0.5, 0.5]}])",
                     5000000.25);
}

TEST_F(Gltf, GivesThePathOfACameraThatAClipMoves) {
    GltfFile file;
    file.json["nodes"] =
        nlohmann::json::parse(R"([{"mesh": 0, "children": [1]}, {"camera": 0, "translation": [0, 0, 5]}])");
    file.json["cameras"] =
        nlohmann::json::parse(R"([{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}])");
    file.add_clip(0, "translation", "LINEAR", {0, 2}, {2, 0, 0, 6, 0, 0});
    const auto path = bake(load(file.glb()), progress).description.cameras.at(0).path;
    EXPECT_TRUE(support::near(position_of(path(0, 0.5F)), {3, 0, 5}));
    EXPECT_TRUE(support::near(position_of(path(-1, 0.5F)), {0, 0, 5}));
}

TEST_F(Gltf, TakesClipsFromOtherFilesByTheNamesOfNodes) {
    GltfFile character, walk;
    character.json["nodes"][0]["name"] = "mixamorig7:Hips";
    walk.json["nodes"] = {{{"name", "Root"}}, {{"name", "mixamorig:Hips"}}};
    walk.add_clip(1, "translation", "LINEAR", {0, 2}, {0, 0, 0, 50, 0, 0});
    walk.json["animations"][0]["name"] = "mixamo.com";
    const auto load_both = [&] {
        return load_model(scratch.write("a.glb", character.glb()), progress,
                          {.clip_files = {scratch.write("Walk.glb", walk.glb())}})
            .description;
    };
    const Model model = load_both();
    EXPECT_EQ(model.clips.at(0).name, "Walk");
    EXPECT_GT(model.clips[0].bounds.high.x, 50);
    EXPECT_EQ(model.side_files, std::vector{scratch / "Walk.glb"});
    // This character is in centimetres, under a root that turns x into y.
    walk.json["nodes"][1]["translation"] = {1, 0, 0};
    character.json["nodes"] = nlohmann::json::parse(
        R"([{"name": "Armature", "children": [1], "rotation": [0, 0, 1, 1], "scale": [0.01, 0.01, 0.01]},
        {"name": "Hips", "mesh": 0, "translation": [0, -100, 0], "rotation": [0, 0, -1, 1]}])");
    EXPECT_NEAR(load_both().clips.at(0).bounds.high.x, 50, 0.1);
    EXPECT_REFUSED(load(walk.glb()), "--clips");
    character.json["nodes"][1]["name"] = "Pelvis";
    EXPECT_REFUSED(load_both(), "Walk.glb: none of the nodes");
}

TEST_F(Gltf, ReadsWhicheverTextureCoordinatesAMaterialUses) {
    GltfFile file;
    file.primitive()["material"] = 0;
    for (const float set : {0.F, 1.F, 2.F, 3.F}) {
        const int accessor =
            set == 3 ? file.add_floats("VEC3", std::vector(9, set)) : file.add_floats("VEC2", std::vector(6, set));
        file.primitive()["attributes"]["TEXCOORD_" + std::to_string(static_cast<int>(set))] = accessor;
    }
    file.json.update(nlohmann::json::parse(R"({"images": [{"uri": "a.png"}], "textures": [{"source": 0}]})"));
    for (const auto& [first, second] : {std::pair(2, 0), {1, 3}, {3, 2}, {2, 2}, {1, 0}}) {
        file.json["materials"][0] = {{"emissiveTexture", {{"index", 0}, {"texCoord", first}}},
                                     {"normalTexture", {{"index", 0}, {"texCoord", second}}}};
        const Primitive read = load(file.glb()).primitives.at(0);
        const auto set_of = [&](const Texture& t) {
            return (t.uses_second_uvs ? read.mesh.second_uvs : read.mesh.uvs).at(0).x;
        };
        EXPECT_EQ(set_of(read.material.emissive_texture), first);
        EXPECT_EQ(set_of(read.material.normal_texture), second);
    }
}

TEST_F(Gltf, ChoosesAVariantByNameOrIndex) {
    GltfFile file;
    const auto load_variant = [&](const char* variant) {
        return load_model(scratch.write("a.glb", file.glb()), progress, {.variant = variant}).description;
    };
    EXPECT_REFUSED(load_variant("0"), "it has none");
    file.primitive().update(nlohmann::json::parse(
        R"({"material": 0, "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}}})"));
    file.json.update(nlohmann::json::parse(R"({"materials": [{"name": "oak"}, {"name": "ebony"}],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "light"}, {"name": "dark"}]}}})"));
    EXPECT_EQ(load_variant("").variants, (std::vector<std::string>{"light", "dark"}));
    for (const char* variant : {"", "light"}) EXPECT_EQ(load_variant(variant).material_names.at(0), "oak");
    for (const char* variant : {"1", "dark"}) EXPECT_EQ(load_variant(variant).material_names.at(0), "ebony");
    EXPECT_REFUSED(load_variant("pink"), "0 (light), 1 (dark)");
}

TEST_F(Gltf, LodErrorsAreInTheModelsUnitsHoweverItsJointsScaleIt) {
    const auto first_error = [&](float at_rest, float in_clip) {
        ModelData model =
            from_parts({{make_sphere(1, 32), {}, make_transform({}, {0, 0, 0, 1}, {at_rest, at_rest, at_rest})}});
        model.clips.push_back(
            {"", 0, {{0, Property::scale, kernels::Interpolation::step, {0}, {{in_clip, in_clip, in_clip, 0}}}}});
        return bake(std::move(model), progress).lods.at(1).error;
    };
    EXPECT_NEAR(first_error(100, 100) / first_error(1, 1), 100, 0.1);
    EXPECT_NEAR(first_error(0.01F, 0.01F) / first_error(1, 1), 0.01, 1e-5);
    EXPECT_NEAR(first_error(0.001F, 2) / first_error(1, 1), 2, 0.01);
}

TEST_F(Gltf, ReadsEveryMode) {
    const std::vector<std::vector<unsigned>> expected{{0, 1, 2}, {0, 2}, {0, 1, 1, 2, 2, 0}, {0, 1, 1, 2}, {0, 1, 2}};
    for (std::size_t mode = 0; mode < expected.size(); ++mode) {
        GltfFile file;
        file.primitive()["mode"] = mode;
        if (mode == 1) file.primitive()["indices"] = file.add_integers("SCALAR", {0, 2});
        const BakedModel baked = bake(load(file.glb()), progress);
        EXPECT_EQ(baked.indices, expected[mode]) << mode;
        EXPECT_EQ(baked.parts.at(0).topology, mode == 0  ? Topology::points
                                              : mode < 4 ? Topology::lines
                                                         : Topology::triangles);
    }
}

TEST_F(Gltf, ReadsInterleavedQuantisedPositions) {
    GltfFile file;
    const int packed = file.add_integers("VEC3", {0, 0, 0, 7, 65535, 0, 0, 7, 0, 13107, 0, 7});
    file.json["accessors"][packed].update({{"count", 3}, {"normalized", true}});
    file.json["bufferViews"][packed]["byteStride"] = 8;
    file.json["extensionsRequired"] = {"KHR_mesh_quantization"};
    file.primitive()["attributes"]["POSITION"] = packed;
    EXPECT_TRUE(support::near(load(file.glb()).primitives.at(0).mesh.positions.at(2), {0, 0.2F, 0}));
}

TEST_F(Gltf, UnpacksMeshopt) {
    const std::vector<float> positions{0, 0, 0, 3, 0, 0, 0, 7, 0};
    std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(3, 12));
    packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), positions.data(), 3, 12));
    GltfFile file;
    nlohmann::json& extension = file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"];
    extension = {{"buffer", 0},
                 {"byteOffset", file.binary.size()},
                 {"byteLength", packed.size()},
                 {"byteStride", 12},
                 {"count", 3},
                 {"mode", "ATTRIBUTES"}};
    file.binary.append(packed.begin(), packed.end()).append(-packed.size() % 4, '\0');
    file.json["buffers"][0]["byteLength"] = file.binary.size();
    EXPECT_TRUE(support::near(load(file.glb()).primitives.at(0).mesh.positions.at(2), {0, 7, 0}));
    extension["byteLength"] = packed.size() - 1;
    EXPECT_REFUSED(load(file.glb()), "damaged");
    expect_refused("/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/bufferView", 0, "Draco data");
}

TEST_F(Gltf, ReadsTheNewerMeshoptOrNamesTheRemedy) {
    const std::vector<float> positions{0, 0, 0, 3, 0, 0, 0, 7, 0};
    std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(3, 12));
    packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), positions.data(), 3, 12));
    GltfFile file;
    const std::size_t start = file.binary.size();
    file.json["extensionsRequired"] = {"KHR_meshopt_compression"};
    file.json["bufferViews"][0]["extensions"]["KHR_meshopt_compression"] = {
        {"buffer", 0},      {"byteOffset", start}, {"byteLength", packed.size()},
        {"byteStride", 12}, {"count", 3},          {"mode", "ATTRIBUTES"}};
    file.binary.append(packed.begin(), packed.end()).append(-packed.size() % 4, '\0');
    file.json["buffers"][0]["byteLength"] = file.binary.size();
    EXPECT_TRUE(support::near(load(file.glb()).primitives.at(0).mesh.positions.at(2), {0, 7, 0}));
    if (MESHOPTIMIZER_VERSION >= 230) return;
    file.binary[start] = '\xA1';
    EXPECT_REFUSED(load(file.glb()), "gltfpack");
}

TEST_F(Gltf, ReadsWebpAndNamesTheRemedyForKtx2) {
    const std::array<std::uint8_t, 8> pixels{10, 20, 30, 255, 40, 50, 60, 128};
    std::uint8_t* encoded = nullptr;
    const std::size_t size = WebPEncodeLosslessRGBA(pixels.data(), 2, 1, 8, &encoded);
    const std::string webp(encoded, encoded + size);
    WebPFree(encoded);
    GltfFile file;
    file.primitive()["material"] = 0;
    file.json.update(nlohmann::json::parse(R"({
        "extensionsRequired": ["EXT_texture_webp"], "images": [{"uri": "a.webp"}],
        "textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]})"));
    scratch.write("a.webp", webp);
    const uchar4 texel = load(file.glb()).primitives.at(0).material.base_color_texture.image->at(1, 0);
    EXPECT_EQ((std::array<int, 4>{texel.x, texel.y, texel.z, texel.w}), (std::array{40, 50, 60, 128}));
    scratch.write("a.webp", webp.substr(0, size - 6));
    EXPECT_NE(load(file.glb()).warnings.at(0).find("chequerboard"), std::string::npos);
    expect_refused("/extensionsRequired", {"KHR_texture_basisu"}, "ktxdecompress");
}

TEST_F(Gltf, ReadsCamerasLightsAndMaterialExtensions) {
    GltfFile file;
    file.primitive()["material"] = 0;
    file.json.update(nlohmann::json::parse(R"({
        "extensionsUsed": ["EXT_unheard_of"],
        "nodes": [{"mesh": 0, "camera": 0, "translation": [1, 2, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "cameras": [{"type": "orthographic", "orthographic": {"xmag": 6, "ymag": 2, "znear": 1, "zfar": 9}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 5, "spot": {}}]}},
        "materials": [{"emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_unlit": {},
                       "KHR_materials_emissive_strength": {"emissiveStrength": 4}}}]})"));
    const BakedModel baked = bake(load(file.glb()), progress);
    const Model& model = baked.description;
    EXPECT_NE(model.warnings.at(0).find("EXT_unheard_of"), std::string::npos);
    EXPECT_EQ(model.cameras.at(0).value.orthographic_height, 4);
    EXPECT_EQ(model.cameras[0].value.aspect, 3);
    EXPECT_EQ(model.lights.at(0).value.kind, Light::Kind::spot);
    EXPECT_TRUE(support::near(transform_point(model.lights[0].rest, model.lights[0].value.position), {1, 2, 3}));
    EXPECT_TRUE(support::near(baked.materials.at(0).emissive, {4, 2, 0}));
    EXPECT_TRUE(baked.materials[0].unlit);
}

TEST_F(Gltf, ReadsGlassCoatsAndSheenAndShowsWhatRequiresAnotherMaterial) {
    GltfFile file;
    file.primitive()["material"] = 0;
    file.json.update(
        nlohmann::json::parse(R"({"extensionsRequired": ["KHR_materials_volume", "KHR_materials_iridescence"],
        "materials": [{"doubleSided": true, "extensions": {"KHR_materials_ior": {"ior": 2}, "KHR_materials_transmission": {"transmissionFactor": 0.5},
            "KHR_materials_volume": {"thicknessFactor": 3, "attenuationDistance": 4, "attenuationColor": [1, 0, 0]},
            "KHR_materials_specular": {"specularFactor": 0.25, "specularColorFactor": [2, 1, 0]},
            "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.75},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.125}}}]})"));
    const ModelData model = load(file.glb());
    const Material& m = model.primitives.at(0).material;
    EXPECT_EQ((std::array{m.ior, m.transmission, m.thickness, m.attenuation_distance, m.attenuation_color.y, m.specular,
                          m.specular_color.x, m.clearcoat, m.clearcoat_roughness, m.sheen_color.y, m.sheen_roughness}),
              (std::array<float, 11>{2, 0.5F, 3, 4, 0, 0.25F, 2, 1, 0.75F, 1, 0.125F}));
    EXPECT_FALSE(m.double_sided);
    EXPECT_EQ(model.warnings, std::vector<std::string>{"the extension KHR_materials_iridescence is ignored"});
}

TEST_F(Gltf, ConvertsSpecularGlossiness) {
    GltfFile file;
    file.primitive()["material"] = 0;
    save_png({{1, 1}, {{10, 20, 30, 200}}}, scratch / "a.png");
    file.json.update(nlohmann::json::parse(R"({"images": [{"uri": "a.png"}], "textures": [{"source": 0}],
        "materials": [{"extensions": {"KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [1, 0, 0, 1], "glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0}}}}]})"));
    const Material m = load(file.glb()).primitives.at(0).material;
    EXPECT_EQ((std::array{m.base_color.y, m.metallic, m.ior, m.roughness}), (std::array<float, 4>{0, 0, 0, 1}));
    EXPECT_EQ(m.specular_color_texture.image->at(0, 0).z, 30);
    EXPECT_EQ(m.metallic_roughness_texture.image->at(0, 0).y, 155);
}

TEST_F(Gltf, FetchesNothingAndRefusesWhatIsPastALimit) {
    expect_refused("/buffers/0/uri", "https://example.invalid/a.bin", "fetches nothing");
    expect_refused("/accessors/0", {{"componentType", 5126}, {"count", 4000000000U}, {"type", "VEC3"}}, "limit");
    GltfFile deep;
    for (int node = 0; node < 2000; ++node) {
        deep.json["nodes"][node]["children"] = {node + 1};
        deep.json["nodes"].push_back(nlohmann::json::object());
    }
    EXPECT_REFUSED(load(deep.glb()), "1024");
}

TEST(Creature, HasTheSizeAndClipsThatSamplesRelyOn) {
    Progress progress;
    const BakedModel baked = load_model("builtin:creature.glb", progress);
    const Model& data = baked.description;
    EXPECT_TRUE(data.warnings.empty());
    ASSERT_EQ(data.clips.size(), 3U);
    EXPECT_EQ(data.clips[0].name + data.clips[1].name + data.clips[2].name, "IdleWalkRun");

    EXPECT_GE(baked.vertices.size(), 3000U);
    EXPECT_GE(baked.rig->joints.size(), 24U);
}

}  // namespace
}  // namespace heddle::assets
