// Pictures of glTF files.
#include "support/gltf_file.h"
#include "support/pictures.h"

namespace heddle {
namespace {

using support::GltfFile;

class ModelPictures : public support::PictureTest {
protected:
    Instances show(const GltfFile& file) {
        return engine->add_instances(engine->load_model(scratch.write("a.glb", file.glb())), 1);
    }

    support::Scratch scratch;
};
IN_ALL_MODES(ModelPictures);

TEST_P(ModelPictures, AClipThatMirrorsAMeshKeepsItsFront) {
    GltfFile file;
    file.primitive()["material"] = 0;
    file.json["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] = 0;
    file.add_clip(0, "scale", "STEP", {0, 1, 2}, {4, 4, 4, -4, 4, 4, 4, 4, -4});
    const Instances copy = show(file);
    engine->lighting().sun = {1, 1, 1};
    engine->lighting().towards_sun = {0, 0, 1};
    const auto sides_at = [&](float seconds) {
        copy.playback().write(std::vector{Playback{0, seconds, 0, 0}});
        const Image image = draw();
        return float3{color_at(image, -1, 1).x, color_at(image, 1, 1).x, 0};
    };
    const float lit = sides_at(0).y;
    EXPECT_GT(lit, 120);
    EXPECT_TRUE(support::near(sides_at(1), {lit, 0, 0}, 3));
    // Mirrored in z, it shows its back.
    EXPECT_TRUE(support::near(sides_at(2), {0, 0, 0}, 3));
}

}  // namespace
}  // namespace heddle
