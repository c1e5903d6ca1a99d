// PTX for tests, which need no compiler.
#pragma once

#include <string>

namespace support {

/// A kernel `k(out)` with registers of each size. %out is its parameter, %t the thread and %own the address of out[%t],
/// for elements of 8 bytes.
inline std::string ptx_kernel(const std::string& body, const std::string& before = {}) {
    return ".version 8.0\n.target sm_90\n.address_size 64\n" + before +
           ".visible .entry k(.param .u64 out) { .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<8>, %t; "
           ".reg .b64 %d<8>, %out, %own; ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 8, "
           "%out;\n" +
           body + "\n}\n";
}

/// Some of each part of the grammar and of each family of instructions. It runs with no fault.
inline constexpr const char* varied_ptx = R"(.version 8.0
.target sm_90
.address_size 64
.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
.extern .func (.param .b64 r) malloc(.param .b64 n);
.func (.param .b32 r) twice(.param .b32 a);
.global .align 1 .b8 format[] = {37, 53, 100, 37, 42, 46, 50, 102, 0};
.const .f32 weights[2][2] = {{1.5}, {0f40000000, -2.5e-1}};
.global .u64 pointers[2] = {generic(weights)+4, twice};
.global .u8 packed[2] = {0xFF(generic(format)+1), 0xFF00(generic(format)+1)};
.extern .shared .align 16 .b8 dynamic[];
.func (.param .b32 r) twice(.param .b32 a) {
    .reg .b32 %r<3>;
    ld.param.u32 %r1, [a];
    shl.b32 %r2, %r1, 1;
    st.param.b32 [r+0], %r2;
    ret;
}
.visible .entry k(.param .u64 .ptr .align 16 out, .param .align 8 .b8 pair[16]) .maxntid 64, 1, 1
{
    .local .align 16 .b8 depot[32];
    .shared .align 16 .b8 tile[256];
    .reg .pred %p<3>;
    .reg .b16 %h;
    .reg .b32 %r<9>;
    .reg .b64 %d<9>;
    .loc 1 10 3
    ld.param.u64 %d1, [pair+8];
    mov.u32 %r1, %tid.x; // heddle items
    .loc 2 20 5, function_name $L__info_string0, inlined_at 1 10 3
    .loc 2 30 7, function_name $L__info_string0+4, inlined_at 2 20 5
    { .reg .pred p; again: add.s32 %r2, %r2, 1; setp.lt.and.s32 p|%p1, %r2, %r1, !%p2; @p bra again; }
    { .reg .pred p; again: shfl.sync.bfly.b32 %r3|p, %r1, 1, 31, -1; @!p bra again; }
    mad.wide.u32 %d2, %r1, 16, %d1;
    st.global.v2.u32 [%d2+8], {%r1, %r3};
    ld.volatile.s8 %r4, [%d2+(4*2-1)];
    atom.shared::cta.cas.b32 %r5, [tile+4], 0, %r1;
    red.release.gpu.global.add.f32 [%d1], 0f3F800000;
    bar.red.popc.u32 %r6, 0, %p1;
    cp.async.cg.shared.global [dynamic+16], [%d1], 16, 5;
    cp.async.bulk.global.shared::cta.bulk_group [%d1+1024], [tile], 32;
    mbarrier.arrive.shared.b64 %d8, [tile+8];
    ld.const.f32 %r7, [weights+12];
    fma.rz.ftz.sat.f32 %r7, %r7, %r7, 0.25;
    cvt.rn.f16x2.f32 %r8, %r7, %r7;
    cvt.rni.s16.f32 %h, %r7;
    mov.b32 {%h, _}, %r8;
    div.s32 %r8, %r8, %r4;
    bfe.s32 %r8, %r8, 3, 9;
    vabsdiff4.u32.u32.u32.add %r8, %r1, %r3, %r8;
    mov.u64 %d0, 1;
    tex.2d.v4.f32.f32 {%r4, %r5, %r7, %r8}, [%d0, {%r7, %r7}];
    stacksave.u64 %d6;
    alloca.u64 %d7, 24, 8;
    stackrestore.u64 %d6;
    and.b32 %r4, %r1, 1;
    table: .branchtargets even, odd;
    brx.idx %r4, table;
odd:
    ld.global.u64 %d3, [pointers+8];
    {
        .param .b32 a;
        .param .b32 r;
        st.param.b32 [a], %r1;
        shape: .callprototype (.param .b32 _) _ (.param .b32 _);
        call (r), %d3, (a), shape;
    }
    call.uni (%d5), malloc, (%r1);
even:
    .pragma "nounroll";
    cvta.local.u64 %d4, depot;
    st.local.v2.u64 [depot], {7, 0};
    call.uni (%r5), vprintf, (format, %d4);
    membar.gl;
    ret;
}
.file 1 "/a b/k.cu"
.file 2 "caf\303\251.h", 12, 34
.section .debug_str { $L__info_string0: .b8 102, 0 }
)";

}  // namespace support
