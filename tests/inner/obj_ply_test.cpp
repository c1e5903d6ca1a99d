#include <heddle/random.h>

#include <bit>
#include <tuple>

#include "assets/load_model.h"
#include "support/checks.h"
#include "support/reader_seeds.h"

namespace heddle::assets {
namespace {

using support::near;

class MeshFiles : public testing::Test {
protected:
    ModelData load(const std::string& bytes) {
        load_model(scratch.write("model", bytes), progress);
        return read_model(bytes, scratch / "", progress);
    }
    Mesh mesh_of(const std::string& bytes) { return load(bytes).primitives.at(0).mesh; }

    /// Twice the signed area, as seen from +z, and twice the unsigned.
    static std::pair<float, float> areas(const Mesh& mesh) {
        std::pair<float, float> sums;
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            const auto corner = [&](std::size_t k) { return mesh.positions[mesh.indices[i + k]]; };
            const float area = cross(corner(1) - corner(0), corner(2) - corner(0)).z;
            sums = {sums.first + area, sums.second + std::abs(area)};
        }
        return sums;
    }

    static std::string ply(const std::string& format, const std::string& elements, const std::string& end = "\n") {
        return "ply" + end + "format " + format + " 1.0" + end + elements + "end_header" + end;
    }
    static std::string vertices(const std::string& count, const std::string& type = "float") {
        return "element vertex " + count + "\nproperty " + type + " x\nproperty " + type + " y\nproperty " + type +
               " z\n";
    }
    template <class T>
    static std::string binary(const std::vector<T>& values, bool is_big) {
        std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
        for (auto at = bytes.begin(); is_big && at != bytes.end(); at += sizeof(T)) std::reverse(at, at + sizeof(T));
        return bytes;
    }

    const std::string triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    const std::string one_face = "element face 1\nproperty list uchar int vertex_indices\n";
    support::Scratch scratch;
    Progress progress;
};

TEST_F(MeshFiles, ObjIsReadHoweverItWasSaved) {
    for (const std::string& text :
         {triangle + "f 1 2 3", triangle + "f -3 -2 -1\nv 9 9 9\n", "f 1 2 3\n" + triangle,
          "\xEF\xBB\xBF" + triangle + "f 1 \\\n2 3 # note\n",
          std::string("v\t0 0 0\r\n  v +1 0 0\r\nv 0 1e0 0\r\nf\t1  2 3 \r\n"),
          std::string("v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3\r"), triangle + "vn 0 0 1\nvt 0 0\nf 1/1/1 2//1 3/1\n"})
        EXPECT_EQ(areas(mesh_of(text)).first, 1) << text;
}

TEST_F(MeshFiles, ConcavePolygonsKeepTheirOutline) {
    const auto [signed_area, area] = areas(mesh_of("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n"));
    EXPECT_EQ(signed_area, 8);
    EXPECT_EQ(area, 8);
}

TEST_F(MeshFiles, ObjTakesItsMaterialsOrWarns) {
    const std::string text = "mtllib my paints.mtl\n" + triangle + "usemtl red glass\nf 1 2 3\n";
    EXPECT_NE(load(text).warnings.at(0).find("my paints.mtl"), std::string::npos);
    scratch.write("my paints.mtl", "newmtl red glass\r\nKd 1 0 0\r\nd 0.25\r\n");
    const ModelData model = load(text);
    const Material& material = model.primitives.at(0).material;
    EXPECT_TRUE(model.warnings.empty());
    EXPECT_TRUE(near(xyz(material.base_color), {1, 0, 0}));
    EXPECT_EQ(material.base_color.w, 0.25F);
    EXPECT_EQ(material.alpha, Alpha::blend);
    scratch.write("my paints.mtl", "newmtl red glass\nmap_Kd -s 2 2 1 maps\\gone away.png\n");
    EXPECT_NE(load(text).warnings.at(0).find("gone away.png"), std::string::npos);
}

TEST_F(MeshFiles, MapsAreFoundAsWindowsNamedThemAndMasksApply) {
    scratch.write("mats/m.mtl", "newmtl a\nmap_Kd C:\\work\\maps\\Hölz.PNG # colour\nmap_d mask.png\n");
    std::filesystem::create_directories(scratch / "mats/maps");
    save_png({{2, 1}, {{9, 9, 9, 255}, {9, 9, 9, 255}}}, scratch / "mats/maps/hölz.png");
    save_png({{2, 1}, {{0, 0, 0, 255}, {200, 200, 200, 255}}}, scratch / "mats/mask.png");
    const ModelData model = load("mtllib mats\\m.mtl\n" + triangle + "usemtl a\nf 1 2 3\nusemtl b\nf 3 2 1\n");
    ASSERT_EQ(model.warnings.size(), 1U);
    EXPECT_NE(model.warnings[0].find("material b"), std::string::npos);
    const Image& image = *model.primitives.at(0).material.base_color_texture.image;
    EXPECT_EQ(std::tuple(image.at(0, 0).x, image.at(0, 0).w, image.at(1, 0).w), std::tuple(9, 0, 200));
}

TEST_F(MeshFiles, PlyFacesTakeTheirOwnTextures) {
    save_png({{1, 1}, {{1, 0, 0, 255}}}, scratch / "a.png");
    save_png({{1, 1}, {{2, 0, 0, 255}}}, scratch / "b.png");
    const ModelData model = load(ply("ascii", "comment TextureFile a.png\ncomment TextureFile b.png\n" + vertices("3") +
                                                  "element face 2\nproperty list uchar int vertex_indices\nproperty "
                                                  "list uchar float texcoord\nproperty int texnumber\n") +
                                 "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 1 1\n3 2 1 0 6 0 0 1 0 0 1 0\n");
    for (const int i : {0, 1}) {
        EXPECT_EQ(model.primitives.at(i).material.base_color_texture.image->at(0, 0).x, i + 1);
        EXPECT_EQ(areas(model.primitives[i].mesh).first, 2 * i - 1);
    }
}

TEST_F(MeshFiles, ObjectsPastTheLimitShareANodeWithAWarning) {
    std::string text = triangle;
    for (int i = 0; i < 5000; ++i) text += "o " + std::to_string(i) + "\nf 1 2 3\n";
    const ModelData model = load(text + "o 0\nf 1 2 3\n");
    ASSERT_EQ(model.primitives.size(), 4097);
    EXPECT_EQ(model.node_names.back(), "(the rest)");
    EXPECT_EQ(model.primitives[0].mesh.indices.size(), 3 * 2);
    EXPECT_EQ(model.primitives[4095].mesh.indices.size(), 3);
    EXPECT_EQ(model.primitives[4096].mesh.indices.size(), 3 * 904);
    EXPECT_EQ(model.warnings.size(), 1);
}

TEST_F(MeshFiles, BadOptionalAttributesAreMendedWithAWarning) {
    for (const char* bad : {"nan", "-inf", "-1.#IND00", "1e30"}) {
        const ModelData model = load(triangle + "vn " + bad + " 0 0\nvt " + bad + " 0\nf 1/1/1 2/1/1 3/1/1\n");
        const Mesh& mesh = model.primitives.at(0).mesh;
        EXPECT_TRUE(near(mesh.normals.at(2), {0, 0, 1})) << bad;
        EXPECT_EQ(mesh.uvs.at(2).x, 0) << bad;
        EXPECT_EQ(model.warnings.size(), 2U) << bad;
    }
    EXPECT_TRUE(near(xyz(mesh_of("v 0 0 0 nan 0 0\n").colors.at(0)), {1, 1, 1}));
    const ModelData without = load(triangle + "f 1//1 2//2 3//3\n");
    EXPECT_EQ(without.primitives.at(0).mesh.indices.size(), 3U);
    EXPECT_NE(without.warnings.at(0).find("name normals"), std::string::npos);
}

TEST_F(MeshFiles, AModelThatWouldShowNothingSaysWhy) {
    scratch.write("a.mtl", "newmtl clear\nd 0\nnewmtl plain\n");
    const auto warnings = [&](const std::string& faces) {
        const Model model =
            load_model(scratch.write("a.obj", "mtllib a.mtl\n" + triangle + faces), progress).description;
        return model.warnings.empty() ? "" : model.warnings[0];
    };
    EXPECT_NE(warnings("usemtl clear\nf 1 2 3\n").find("fully transparent"), std::string::npos);
    EXPECT_NE(warnings("f 1 2 2\n").find("no area"), std::string::npos);
    EXPECT_EQ(warnings("usemtl clear\nf 1 2 3\nusemtl plain\nf 1 2 3\n"), "");
}

TEST_F(MeshFiles, BrokenObjIsRefused) {
    EXPECT_REFUSED(load(triangle + "f 1 2 4\n"), "vertex 4");
    EXPECT_REFUSED(load(triangle + "f 1 2 0\n"), "line 4");
    EXPECT_REFUSED(load(triangle + "f 1 2 -4\n"), "line 4");
    EXPECT_REFUSED(load(triangle + "v 1,5 0 0\n"), "'1,5'");
    EXPECT_REFUSED(load(triangle + "v nan 0 0\n"), "not a finite number");
    EXPECT_REFUSED(load("<!DOCTYPE html>\n"), "not a model");
}

TEST_F(MeshFiles, BinaryPlyStartsWhereItsHeaderEnds) {
    // Its first byte is a line feed in one order, and its last in the other.
    const auto x = std::bit_cast<float>(0x3F80000AU);
    for (const bool is_big : {false, true}) {
        for (const char* end : {"\n", "\r\n"}) {
            const Mesh mesh =
                mesh_of(ply(is_big ? "binary_big_endian" : "binary_little_endian", vertices("3") + one_face, end) +
                        binary<float>({x, 0, 0, 2, 0, 0, 2, 1, 0}, is_big) + '\3' + binary<int>({0, 1, 2}, is_big));
            EXPECT_EQ(mesh.positions.at(0).x, x);
            EXPECT_NEAR(areas(mesh).first, 1, 1e-5);
        }
    }
}

// Rows of one size are read in pieces, side by side. One row of another size, however late, must prevent that.
TEST_F(MeshFiles, ALargeBinaryPlyIsReadInOrderWhateverItsFacesSizes) {
    constexpr int count = 140'001;
    std::vector<float> places;
    for (int i = 0; i < count + 3; ++i) places.insert(places.end(), {float(i % 1000), float(i % 2), float(i >> 10)});
    for (const bool is_big : {false, true}) {
        for (const bool ends_with_a_square : {false, true}) {
            std::string file = ply(is_big ? "binary_big_endian" : "binary_little_endian",
                                   vertices(std::to_string(count + 3)) + "element face " + std::to_string(count) +
                                       "\nproperty uchar flags\nproperty list ushort int vertex_indices\n") +
                               binary(places, is_big);
            for (int i = 0; i < count; ++i) {
                std::vector<int> corners{i, i + 1, i + 2};
                if (ends_with_a_square && i + 1 == count) corners = {i, i + 2, i + 3, i + 1};
                file +=
                    char(i) + binary<std::uint16_t>({std::uint16_t(corners.size())}, is_big) + binary(corners, is_big);
            }
            const Mesh mesh = mesh_of(file);
            ASSERT_EQ(mesh.indices.size(), 3U * (count + (ends_with_a_square ? 1 : 0)));
            for (const unsigned i : {0U, 65'535U, 65'536U, 139'999U}) {
                EXPECT_EQ(mesh.indices[3 * i + 2], i + 2);
                EXPECT_EQ(length(mesh.positions[i] - float3{places[3 * i], places[3 * i + 1], places[3 * i + 2]}), 0);
            }
        }
    }
}

TEST_F(MeshFiles, SurveysKeepTheirMillimetresAndColours) {
    const ModelData model =
        load(ply("ascii", vertices("2", "double") + "property uchar red\nproperty uchar green\nproperty uchar blue\n") +
             "596000.001 5243000.002 80 255 128 0\n596000.004 5243010.002 80 0 0 0\n");
    const Mesh& mesh = model.primitives.at(0).mesh;
    EXPECT_EQ(mesh.topology, Topology::points);
    EXPECT_TRUE(near(mesh.positions.at(1) - mesh.positions[0], {0.003F, 10, 0}, 1e-5F));
    EXPECT_NEAR(model.origin[1] + mesh.positions[0].y, 5243000.002, 1e-5);
    EXPECT_TRUE(near(xyz(mesh.colors.at(0)), {1, 0.2159F, 0}, 1e-3F));
}

TEST_F(MeshFiles, StrayPointsDoNotDecideACloudsOriginBoundsOrPointSize) {
    std::string rows;
    for (int i = 0; i < 900; ++i)
        rows += std::to_string(5000000 + i % 30 / 8.0) + ' ' + std::to_string(i / 30) + " 0\n";
    const auto bake_cloud = [&](const char* count, const std::string& more) {
        return bake(load(ply("ascii", vertices(count, "double")) + more + rows), progress);
    };
    const BakedModel clean = bake_cloud("900", ""), strays = bake_cloud("902", "0 0 0\n9000000 70000 -70000\n");
    const Model& model = strays.description;
    EXPECT_NEAR(model.origin[0], 5000002, 1);
    EXPECT_TRUE(near(model.core_bounds.high - model.core_bounds.low, {3.625F, 29, 0}));
    EXPECT_GT(model.bounds.high.x, 3e6F);
    EXPECT_NEAR(strays.parts.at(0).point_size, clean.parts.at(0).point_size, 1e-3);
}

TEST_F(MeshFiles, CompressedSplatsAreColouredPoints) {
    std::string text = support::packed_splats();
    const Mesh cloud = mesh_of(text);
    EXPECT_EQ(cloud.topology, Topology::points);
    EXPECT_TRUE(near(cloud.positions.at(0), {4, 2, 6}));
    EXPECT_TRUE(near(xyz(cloud.colors.at(0)), {0.214F, 0, 0}, 1e-3F));
    EXPECT_REFUSED(load(text.replace(text.find("min_x"), 5, "other")), "need a chunk");
}

TEST_F(MeshFiles, BrokenPlyIsRefused) {
    const std::string corners = "0 0 0\n1 0 0\n0 1 0\n";
    EXPECT_REFUSED(load(ply("ascii", vertices("3") + one_face) + corners + "3 0 1 3\n"), "vertex 3");
    EXPECT_REFUSED(load(ply("ascii", vertices("3") + one_face) + corners + "4000000000 0 1 2\n"), "face");
    EXPECT_REFUSED(load(ply("ascii", vertices("2")) + corners), "more numbers");
    EXPECT_REFUSED(load(ply("binary_little_endian", vertices("4000000000")) + corners), "cut short");
    EXPECT_REFUSED(load(ply("ascii", vertices("3", "quad")) + corners), "'quad'");
    EXPECT_REFUSED(load(ply("binary_little_endian", vertices("1")) + corners), "6 more bytes");
    EXPECT_REFUSED(load("ply\nformat ascii 1.0\n"), "end_header");
}

TEST_F(MeshFiles, AnyChangedByteGivesAModelOrACause) {
    Random random(5);
    for (const std::string& whole :
         {triangle + "vt 0 1\nvn 0 0 1\ns 1\nf 1/1/1 2/1/1 -1/1/1\nl 1 2\np 3\n",
          ply("ascii", vertices("3") + one_face) + "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
          ply("binary_big_endian", vertices("3") + one_face) + binary<float>({0, 0, 0, 2, 0, 0, 2, 1, 0}, true) + '\3' +
              binary<int>({0, 1, 2}, true)}) {
        int refused = 0;
        for (int trial = 0; trial < 2000; ++trial) {
            std::string bytes = whole;
            bytes[random.bits() % bytes.size()] =
                static_cast<char>(trial % 2 == 0 ? random.bits() : '0' + random.bits() % 10);
            try {
                const BakedModel baked = bake(read_model(bytes, scratch / "", progress), progress);
                for (const unsigned index : baked.indices) ASSERT_LT(index, baked.vertices.size());
            } catch (const Invalid&) {
                ++refused;
            }
        }
        EXPECT_GT(refused, 200);
    }
}

}  // namespace
}  // namespace heddle::assets
