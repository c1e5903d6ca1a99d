// The simulator's tensor core instructions: which lane holds which element, and the products that follow.
#include <heddle/error.h>

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "support/simulation.h"

namespace heddle::simulator {
namespace {

constexpr const char* registers = ".reg .b32 %a<8>, %b<4>, %c<4>, %lane, %at; .reg .b16 %half; mov.u32 %lane, %laneid;";

/// Fills `tile` with 512 elements of 16 bits, each of which `convert` makes from its index.
std::string fill_tile(const std::string& convert) {
    return registers + std::string(R"(
        .shared .align 32 .b16 tile[512];
        mov.u32 %r1, %lane;
    fill:)") +
           convert + R"( %half, %r1;
        mov.u32 %at, tile;
        mad.lo.u32 %at, %r1, 2, %at;
        st.shared.b16 [%at], %half;
        add.u32 %r1, %r1, 32;
        setp.lt.u32 %p1, %r1, 512;
        @%p1 bra fill;
        bar.warp.sync -1;
        mov.u32 %at, tile;
        mad.lo.u32 %at, %lane, 16, %at;)";
}

std::vector<std::uint64_t> run_warp(const std::string& body) {
    support::Simulation simulation(support::ptx_kernel(body));
    EXPECT_TRUE(simulation.run({.block = {32}}).faults.empty()) << body;
    return simulation.out;
}

using Four = std::array<std::uint16_t, 4>;

/// The indices of the elements that `code` leaves in lane 5's %a1 and %a2.
Four held(const std::string& code) {
    return std::bit_cast<Four>(run_warp(fill_tile("cvt.u16.u32") + code + "st.v2.b32 [%own], {%a1, %a2};").at(5));
}

TEST(SimulatedMatrices, WmmaGivesALaneTheElementsThatAnH100Does) {
    const auto load = [](const std::string& what) {
        return held("wmma.load." + what + ".sync.aligned.row.shared.f16 {%a0, %a1, %a2, %a3" +
                    (what[0] == 'c' ? "" : ", %a4, %a5, %a6, %a7") + "}, [tile];");
    };
    EXPECT_EQ(load("a.m16n16k16"), (Four{146, 147, 26, 27}));
    EXPECT_EQ(load("b.m16n16k16"), (Four{161, 177, 41, 57}));
    EXPECT_EQ(load("c.m16n16k16"), (Four{146, 147, 26, 27}));
    EXPECT_EQ(load("b.m32n8k16"), (Four{81, 89, 17, 25}));
    EXPECT_EQ(load("c.m32n8k16"), (Four{74, 75, 138, 139}));
    EXPECT_EQ(load("a.m8n32k16"), (Four{26, 27, 18, 19}));
    EXPECT_EQ(load("b.m8n32k16"), (Four{73, 105, 321, 353}));
    EXPECT_EQ(load("c.m8n32k16"), (Four{73, 105, 81, 113}));
}

TEST(SimulatedMatrices, AreLoadedTransposedAndStoredByRows) {
    const std::string load = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%a0, %a1, %a2, %a3}, [%at];";
    EXPECT_EQ(held(load), (Four{74, 75, 138, 139}));
    EXPECT_EQ(held(load + "movmatrix.sync.aligned.m8n8.trans.b16 %a1, %a1;"), (Four{81, 89, 138, 139}));
    EXPECT_EQ(held(load + "stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%at], {%a0, %a3};" + load),
              (Four{209, 217, 138, 139}));
}

TEST(SimulatedMatrices, MmaMultipliesWhatLdmatrixLoads) {
    const std::vector<std::uint64_t> out = run_warp(fill_tile("cvt.rn.f16.u32") + R"(
        ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%a0, %a1, %a2, %a3}, [%at];
        ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%b0, %b1}, [%at];
        mov.f32 %c0, 0.5;
        mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
            {%c0, %c1, %c2, %c3}, {%a0, %a1, %a2, %a3}, {%b0, %b1}, {%c0, %c0, %c0, %c0};
        st.v2.b32 [%own], {%c0, %c3};)");
    // The tile holds A's left half, and then its right. The first is B too.
    const auto product = [](unsigned row, unsigned column) {
        unsigned sum = 0;
        for (unsigned k = 0; k < 16; ++k) sum += (k / 8 * 128 + row * 8 + k % 8) * (k * 8 + column);
        return static_cast<float>(sum) + 0.5F;
    };
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        EXPECT_EQ((std::bit_cast<std::array<float, 2>>(out[lane])),
                  (std::array{product(lane / 4, lane % 4 * 2), product(lane / 4 + 8, lane % 4 * 2 + 1)}));
    }
}

TEST(SimulatedMatrices, OfOtherLayoutsAndTypesAreRefused) {
    for (const std::string kind : {"m8n8k4.row.col.f32.f16.f16.f32", "m16n8k16.col.row.f32.f16.f16.f32",
                                   "m8n8k16.row.col.s8.s8.s8.s8", "m16n8k4.row.col.s32.s32.s32.s32"}) {
        const std::string code = "mma.sync.aligned." + kind +
                                 " {%r0, %r1, %r2, %r3}, {%r0, %r1, %r2, %r3}, {%r0, %r1}, {%r0, %r1, %r2, %r3};";
        EXPECT_THROW(support::Simulation(support::ptx_kernel(code)), Error) << kind;
    }
}

TEST(SimulatedMatrices, NeedTheWholeWarpAndAlignedRows) {
    const auto fault = [](const std::string& address, std::uint32_t threads) {
        support::Simulation simulation(support::ptx_kernel(
            ".shared .align 16 .b16 tile[64]; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [" + address + "];"));
        return simulation.run({.block = {threads}}).faults.at(0).kind;
    };
    EXPECT_EQ(fault("tile", 31), Fault::Kind::bad_warp_mask);
    EXPECT_EQ(fault("tile+8", 32), Fault::Kind::misaligned);
    EXPECT_EQ(fault("tile+128", 32), Fault::Kind::out_of_range);
}

}  // namespace
}  // namespace heddle::simulator
