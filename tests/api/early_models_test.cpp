// Large models that are shown before their LODs are built.
#include <heddle/shapes.h>

#include <chrono>
#include <thread>

#include "support/pictures.h"
#include "support/private_home.h"

namespace heddle {
namespace {

class EarlyModels : public support::PictureTest {
protected:
    /// A ball of over 250,000 triangles.
    std::filesystem::path write_ball() const {
        const Mesh ball = make_sphere(3, 560);
        std::ostringstream text;
        for (const float3 p : ball.positions) text << "v " << p.x << ' ' << p.y << ' ' << p.z << '\n';
        for (std::size_t i = 0; i < ball.indices.size(); ++i)
            text << (i % 3 == 0 ? "\nf " : " ") << ball.indices[i] + 1;
        return home.folder.write("ball.obj", text.str());
    }

    Model load_early(const std::filesystem::path& file) {
        engine->lighting().sun = {2, 2, 2};
        engine->lighting().towards_sun = {0, 0, 1};
        return engine->load_model(file, {.shows_early = true});
    }

    support::PrivateHome home;
};
IN_ALL_MODES(EarlyModels);

TEST_P(EarlyModels, GainTheirLodsInALaterFrameAndHaveThemAtOnceTheNextTime) {
    const std::filesystem::path file = write_ball();
    const Model early = load_early(file);
    ASSERT_EQ(early.level_errors.size(), 1U);
    engine->add_instances(early);
    EXPECT_GT(color_at(draw(), 0, 0).x, 100);
    for (int frame = 0; frame < 6000 && support::counts_now(*engine).triangles_drawn > early.triangle_count / 4;
         ++frame) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        engine->step();
    }
    EXPECT_LT(engine->counts().triangles_drawn, early.triangle_count / 4);
    engine->set_raster(Raster::compute);
    const Image refined = draw();
    EXPECT_GT(support::counts_now(*engine).clusters_rasterised, 0U);

    engine->remove(early);
    const Model cached = load_early(file);
    EXPECT_GT(cached.level_errors.size(), 3U);
    engine->add_instances(cached);
    EXPECT_EQ(support::count_differences(draw(), refined), 0);
}

TEST_P(EarlyModels, CanBeRemovedWhileTheirLodsAreBuilt) {
    const Model early = load_early(write_ball());
    engine->add_instances(early);
    engine->remove(early);
    EXPECT_EQ(color_at(draw(), 0, 0).x, 0);
}

}  // namespace
}  // namespace heddle
