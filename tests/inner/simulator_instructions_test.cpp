// Single instructions on the values where they are easiest to get wrong, against the PTX manual's definitions. The ones
// that CUDA's built-in functions reach are compared with an H100 in simulator_cuda_test.cpp.
#include <cmath>
#include <cstdint>
#include <string>

#include "compute/simulator/small_floats.h"
#include "support/simulation.h"

namespace heddle::simulator {
namespace {

struct Case {
    const char* code;  ///< It leaves its result in %h0, %r0 or %d0, whichever it names.
    std::uint64_t wanted;
};

// clang-format off
constexpr Case cases[]{
    {"add.sat.s32 %r0, 2147483647, 1;", 0x7fffffff},
    {"mul.hi.s16 %h0, -2, 30000;", 0xffff},
    {"mad.hi.sat.s32 %r0, 2147483647, 2147483647, 2147483647;", 0x7fffffff},
    {"mad24.hi.s32 %r0, 0xffffff, 0x10000, 5;", 4},
    {"div.s16 %h0, -32768, -1;", 0x8000},
    {"div.u64 %d0, 7, 0;", 0xffffffff},
    {"rem.s64 %d0, -7, 0;", ~0ULL},
    {"add.cc.u64 %d1, -1, 1; addc.cc.u64 %d1, -1, 0; addc.u64 %d0, 5, 0;", 6},
    {"sub.cc.u32 %r1, 0, 1; subc.cc.u32 %r1, 3, 3; subc.u32 %r0, 5, 0;", 4},
    {"shr.s16 %h0, 0x8000, 99;", 0xffff},
    {"shl.b32 %r0, 1, 32;", 0},
    {"not.b32 %r1, 0; shr.u32 %r0, %r1, 4;", 0x0fffffff},
    {"bfe.s32 %r0, 0x80000000, 28, 8;", 0xfffffff8},
    {"bfe.s32 %r0, -1, 4, 0;", 0},
    {"bfe.u64 %d0, 0xabcd000000000000, 52, 200;", 0xabc},
    {"bfi.b32 %r0, 0xff, 0, 28, 8;", 0xf0000000},
    {"bfind.s32 %r0, -9;", 3},
    {"bfind.shiftamt.u64 %r0, 0;", 0xffffffff},
    {"bmsk.clamp.b32 %r0, 4, 40;", 0xfffffff0},
    {"szext.wrap.s32 %r0, 0x18, 37;", 0xfffffff8},
    {"prmt.b32 %r0, 0x33221180, 0x77665544, 0x7481;", 0x7744ff11},
    {"prmt.b32.f4e %r0, 0x33221100, 0x77665544, 3;", 0x66554433},
    {"prmt.b32.b4e %r0, 0x33221100, 0x77665544, 1;", 0x66770011},
    {"prmt.b32.ecr %r0, 0x33221100, 0, 2;", 0x22221100},
    {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1e;", 0x1e},
    {"vadd4.s32.s32.s32.sat %r0, 0x7f80ff01, 0x01ff0101, 0;", 0x7f800002},
    {"vavrg2.s32.s32.s32 %r0, 0xffff0001, 0xfffe0002, 0;", 0xfffe0002},
    {"max.relu.s16x2 %r0, 0xffff0001, 0xfffe0002;", 2},
    {"add.u16x2 %r0, 0x0001ffff, 0x00010001;", 0x20000},
    {"mov.b64 {%h1, %h2, %h3, %h4}, 0x4444333322221111; mov.b32 %r0, {%h4, %h2};", 0x22224444},
    {"cvt.sat.u8.s32 %r0, -5;", 0},
    {"cvt.sat.s8.u64 %r0, -5;", 127},
    {"cvt.s8.u32 %r0, 0x180;", 0xffffff80},
    {"cvt.u64.s16 %d0, 0x8000;", 0xffffffffffff8000},
    {"cvt.rzi.s16.f32 %h0, 1e9;", 0x7fff},
    {"cvt.rmi.ftz.s32.f32 %r0, 0f80000001;", 0},
    {"cvt.rmi.s32.f32 %r0, 0f80000001;", 0xffffffff},
    {"cvt.rn.f16.f32 %h0, 65520.0;", 0x7c00},
    {"cvt.rz.f16.f32 %h0, 1e9;", 0x7bff},
    {"cvt.rp.f16.f64 %h0, 1e-300;", 1},
    {"cvt.rn.f16.s32 %h0, 2049;", 0x6800},
    {"cvt.rn.relu.bf16x2.f32 %r0, 1.0, -1.0;", 0x3f800000},
    {"cvt.rna.tf32.f32 %r0, 0f3F801000;", 0x3f802000},
    {"cvt.rn.satfinite.e4m3x2.f32 %h0, 1e9, -1.0;", 0x7eb8},
    {"cvt.rn.f16x2.e5m2x2 %r0, 0x3cc0;", 0x3c00c000},
    {"mul.f32 %r0, 0f00800000, 0.5;", 0x00400000},
    {"mul.ftz.f32 %r0, 0f80800000, 0.5;", 0x80000000},
    {"add.ftz.f32 %r0, 0f00400000, 0f00400000;", 0},
    {"sub.f32 %r0, 0f7F800000, 0f7F800000;", 0x7fffffff},
    {"sub.sat.f32 %r0, 0f7F800000, 0f7F800000;", 0},
    {"min.NaN.f32 %r0, 1.0, 0fFFC00000;", 0x7fffffff},
    // The manual leaves these open. They are an H100's.
    {"abs.f32 %r0, 0f7FF64ABF;", 0x7fffffff},
    {"neg.f32 %r0, 0f7FFFFFFF;", 0x7fffffff},
    {"neg.f64 %d0, 0dFFFFFFFF0141638D;", 0xffffffff0141638d},
    {"cvt.rn.f32.f64 %r0, 0dFFFFFFFF7F800000;", 0xfffffffb},
    {"cvt.rna.tf32.f32 %r0, 0fFFFFFFFF;", 0xffffe000},
    {"bfe.s64 %d0, 0xe734ddca045b, 0x80000000, 0xddca045b;", 0},

    {"add.f16x2 %r0, 0x3c007bff, 0x3c007bff;", 0x40007c00},
    {"fma.rn.bf16 %h0, 0x3f88, 0x3f88, 0x0080;", 0x3f91},  // A tie, which only the tiny addend breaks.
    {"fma.rn.relu.f16 %h0, 0xbc00, 0x3c00, 0;", 0},
    {"set.gtu.f16x2.f16x2 %r0, 0x7fff0000, 0;", 0x3c000000},
    {"set.lo.u32.u32 %r0, 1, -1;", 0xffffffff},
    {"setp.eq.ftz.f32 %p1, 0f00000001, 0.0; selp.u32 %r0, 1, 2, %p1;", 1},
    {"setp.ne.f64 %p1|%p2, 0dFFF8000000000000, 0.0; selp.u32 %r0, 1, 2, %p2;", 1},
    {"testp.subnormal.f32 %p1, 0f00000001; selp.u32 %r0, 1, 2, %p1;", 1},
    {"slct.u32.f32 %r0, 1, 2, 0f80000000;", 1},
    {"st.u8 [%own], 0x80; ld.s8 %d0, [%own];", 0xffffffffffffff80},
    {"atom.add.f32 %r1, [%own], 0f00000001; ld.u32 %r0, [%own];", 0},
    {".shared .f32 s; atom.shared.add.f32 %r1, [s], 0f00000001; ld.shared.u32 %r0, [s];", 1},
    {"st.u64 [%own], -1; .shared .u64 s; cp.async.ca.shared.global [s], [%own], 8, 5; ld.shared.u64 %d0, [s];", 0xffffffffff},
    {".local .u32 a; cvta.local.u64 %d1, a; isspacep.local %p1, %d1; isspacep.global %p2, %d1;"
     "selp.u32 %r0, 1, 2, %p1; @%p2 mov.u32 %r0, 3;", 1},
    {"stacksave.u64 %d1; alloca.u64 %d2, 20, 16; st.local.u32 [%d2+16], 1; stackrestore.u64 %d1; stacksave.u64 %d3;"
     "sub.u64 %d0, %d3, %d2;", 32},
};
// clang-format on

TEST(SimulatedInstructions, GiveWhatTheManualSays) {
    for (const Case& each : cases) {
        const std::string code = each.code;
        const char* store = code.find("%h0") != code.npos   ? "st.u16 [%own], %h0;"
                            : code.find("%r0") != code.npos ? "st.u32 [%own], %r0;"
                                                            : "st.u64 [%own], %d0;";
        support::Simulation simulation(support::ptx_kernel(code + "st.u64 [%own], 0;" + store));
        // A whole warp takes the vectorised loop, and the lane after it the other.
        EXPECT_TRUE(simulation.run({.block = {code.find(".shared") == code.npos ? 33U : 1U}}).faults.empty()) << code;
        EXPECT_EQ(simulation.out.front(), each.wanted) << code << " gives " << std::hex << simulation.out.front();
        EXPECT_EQ(simulation.out.back(), each.wanted) << code;
    }
}

TEST(SmallFloats, RoundBetweenEachNumberAndTheNext) {
    for (const FloatFormat format : {f16_format, bf16_format, e5m2_format, e4m3_format}) {
        for (std::uint64_t bits = 0; std::isfinite(widen(bits + 1, format)); ++bits) {
            const double low = widen(bits, format), middle = (low + widen(bits + 1, format)) / 2;
            ASSERT_TRUE(narrow(low, format, Rounding::up) == bits && narrow(middle, format) == bits + bits % 2 &&
                        narrow(std::nextafter(middle, 0), format) == bits &&
                        narrow(middle, format, Rounding::zero) == bits &&
                        narrow(-middle, format, Rounding::down) == (format.sign() | (bits + 1)))
                << bits;
        }
    }
    EXPECT_EQ(widen(0x3555, f16_format), 0.333251953125);
    EXPECT_EQ(widen(0x7e, e4m3_format), 448);
}

}  // namespace
}  // namespace heddle::simulator
