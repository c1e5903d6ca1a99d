#include <heddle/overlay.h>
#include <malloc.h>

#include <algorithm>

#include "samples.h"
#include "support/engines.h"

namespace heddle {
namespace {

class Switching : public support::DrawingTest {};
IN_ALL_MODES(Switching);

TEST_P(Switching, AHundredSamplesInTurnLeaveMemoryFlat) {
    add_overlay(*engine);
    engine->tunables().set("picture.shadows", 0);
    engine->set_raster(Raster::gl);
    const auto held = [&] {
        engine->profiler().await_explanations();  // The lab's window asks for them.
        std::size_t size_bytes = 0;
        for (const MemoryUse& use : engine->inspector().memory()) size_bytes += use.size_bytes;
        return size_bytes;
    };
    // Software GL keeps a sample's buffers for a few frames, so it is the least of a round that must stay flat.
    const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
    std::size_t early_held = 0, early_heap = 0, least_heap = 0;
    for (int round = 0; round < 12; ++round) {
        least_heap = ~std::size_t{0};
        for (const samples::Sample& sample : samples::all()) {
            engine->restart();
            engine->step(sample.set_up(*engine, {.count = 1024}));
            engine->clear_scene();
            least_heap = std::min(least_heap, heap());
        }
        if (round != 2) continue;
        early_held = held();
        early_heap = least_heap;
    }
    EXPECT_EQ(held(), early_held);
    EXPECT_LT(least_heap, early_heap + (16U << 20U));
}

}  // namespace
}  // namespace heddle
