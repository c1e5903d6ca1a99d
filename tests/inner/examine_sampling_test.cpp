// The check study samples a launch that is over its budget.
#include <algorithm>
#include <vector>

#include "support/examined.h"

namespace heddle {
namespace {

using support::Examined;
using Kind = Defect::Kind;

TEST(Examine, SamplesALargeLaunchWithinItsBudget) {
    SKIP_WITHOUT_NVRTC();
    Examined k(R"(
        #define BLOCK ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
        KERNEL(visits) { if (T == 0) b[BLOCK] += 1; }
        KERNEL(overruns) { b[I + 1] = 1; }  // here
        KERNEL(layers) { if (T == 0) b[BLOCK] = b[BLOCK + gridDim.x * gridDim.y] + 1; }  // here
        KERNEL(grid_too_large) {
            if (I > 1 << 22) return;
            b[I] = a[I / 2] * a[I / 3];  // here
        }
        KERNEL(mostly_idle) {
            if (blockIdx.x >= 4) return;
            for (int k = 0; k < a[150]; ++k) b[I] += a[k];
        }
        KERNEL(looks_back) {
            volatile int* ready = b;
            if (T != 0) return;
            if (blockIdx.x > 0) while (ready[blockIdx.x - 1] == 0) {}
            a[blockIdx.x + 1] += a[blockIdx.x];
            __threadfence();
            ready[blockIdx.x] = 1;
        }
        KERNEL(long_blocks) { for (int k = 0; k < a[4000] * 8; ++k) b[I] += a[k % 64]; }
        KERNEL(endless) { while (*(volatile int*)b == 0) {} }
    )");
    k.elements = 1 << 22;
    k.budget = 50'000;
    const auto visit = [&](unsigned seed) {
        const Examination found = k.examine("visits", {.grid = {50, 40, 30}, .block = {32}}, seed);
        std::vector<int> visits(k.b.begin(), k.b.begin() + 60'000);
        EXPECT_EQ(found.blocks, 60'000);
        EXPECT_EQ(std::ranges::count(visits, 1), found.blocks_run);
        EXPECT_TRUE(found.blocks_run > 1000 && found.blocks_run < 10'000) << found.blocks_run;
        for (const int corner : {0, 49, 1950, 58'000, 59'999}) EXPECT_EQ(visits[corner], 1) << corner;
        return visits;
    };
    EXPECT_EQ(visit(1), visit(1));
    EXPECT_NE(visit(1), visit(2));
    EXPECT_TRUE(k.finds(Kind::bad_access, "overruns", {"block 32767"}, {.grid = {32768}, .block = {128}}));
    EXPECT_TRUE(k.finds(Kind::race, "layers", {}, {.grid = {200, 200, 20}, .block = {32}}));
    EXPECT_TRUE(k.finds(Kind::bad_access, "grid_too_large", {"block 32768"}, {.grid = {100'001}, .block = {128}}));
    EXPECT_TRUE(k.passes("mostly_idle", {.grid = {800}, .block = {128}}));

    const Examination chained = k.examine("looks_back", {.grid = {100'000}, .block = {32}});
    EXPECT_EQ(Examined::text_of(chained), "");
    EXPECT_GT(chained.blocks_run, 500);
    EXPECT_EQ(k.examine("long_blocks", {.grid = {100}, .block = {32}}).blocks_run, 2);
    const Examination endless = k.examine("endless", {.grid = {100}, .block = {32}});
    EXPECT_TRUE(endless.defects.empty() && endless.blocks_run == 0 && !endless.passed());
}

}  // namespace
}  // namespace heddle
