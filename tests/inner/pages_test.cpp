// Transforms that GL reads from several buffers. The pages here hold five objects, in place of 44 million.
#include "interop/buffer_manager.h"
#include "support/pictures.h"

namespace heddle {
namespace {

class TransformPages : public support::PictureTest {
protected:
    /// Each step adds, moves or removes objects. The last group holds a lamp's carrier.
    std::vector<Image> play(std::size_t page_objects, Raster raster) {
        engine->clear_scene();
        engine->set_raster(raster);
        engine->camera() = {.eye = {0, 0, 6}, .target = {}, .fov_radians = pi / 2};
        engine->lighting() = {.sun = {}, .zenith = {0.1F, 0.1F, 0.1F}, .horizon = {}, .ground = {}};
        const auto row = [&](int count, float y) {
            std::vector<Transform> transforms;
            for (int i = 0; i < count; ++i)
                transforms.push_back(make_transform({2.F * i - 6, y, 0}, {0, 0, 0, 1}, {0.6F, 0.6F, 0.6F}));
            return add(support::square({.emissive = {0.2F, 0, 0}}), transforms);
        };
        const Instances first = row(3, 4);
        interop::Storage& storage = interop::storage_of(first.transforms().bytes());
        if (page_objects > 0) storage.page_bytes = page_objects * sizeof(Transform);
        std::vector pictures{draw()};
        const Instances second = row(4, 2);
        pictures.push_back(draw());
        const Instances third = row(5, 0);
        engine->attach(engine->add_light({.position = {0, 0, 2}, .intensity = {0, 9, 0}}), third.part(4, 1));
        pictures.push_back(draw());
        EXPECT_EQ(storage.pages.size(), page_objects > 0 ? 3U : 0U);
        third.part(4, 1).transforms().write(std::vector{make_transform({3, -3, 0})});
        second.part(1, 2).transforms().write(std::vector{make_transform({-5, -3, 0}), make_transform({-1, -3, 0})});
        engine->compute([](Frame& /*frame*/) {});
        pictures.push_back(draw());
        engine->remove(second);
        pictures.push_back(draw());
        return pictures;
    }
};
IN_ALL_MODES(TransformPages);

TEST_P(TransformPages, GiveThePicturesThatOneBufferDoes) {
    for (const Raster raster : {Raster::gl, Raster::compute}) {
        const std::vector<Image> whole = play(0, raster), paged = play(5, raster);
        for (std::size_t i = 0; i < whole.size(); ++i) {
            EXPECT_EQ(support::count_differences(whole[i], paged[i]), 0) << i;
            EXPECT_GT(support::count_differences(whole[i], whole[(i + 1) % whole.size()]), 100) << i;
        }
    }
}

}  // namespace
}  // namespace heddle
