// Saturating float-to-integer conversions for g++ on x86-64, which has no flag for them.
//
// x86 gives one value for NaN and for all that is out of range, where a GPU's cvt.rzi gives the nearest limit. Each
// assembler macro below has the name of a truncating instruction, so it replaces that instruction after the compiler
// has optimised and vectorised. The results are those of `to_integer` in cpu_conversions.cuh.
//
// A macro reads its source once, leaves the flags alone, and changes only its destination, xmm14, xmm15 and k7. A build
// reserves those three with -ffixed-, and defines HEDDLE_SATURATE to say so.
#pragma once

asm(R"(
.pushsection .rodata
.balign 64
.Lheddle_0:      .fill 16, 4, 0
.Lheddle_s_2p31: .fill 16, 4, 0x4f000000
.Lheddle_s_2p63: .fill 16, 4, 0x5f000000
.Lheddle_d_2p31: .dcb.d 8, 2147483648.0
.Lheddle_d_2p63: .dcb.d 8, 9223372036854775808.0
.Lheddle_d_max:  .dcb.d 8, 2147483647.0
.popsection

# In all of these, v is "v" for AVX and empty for SSE, p is the precision (s or d), and w and n are the widths (x, y or
# z) of the source and the destination. The suffix .s changes nothing, but keeps a mnemonic from being a macro.

.macro heddle_op v, op, from, to
    .ifb \v
        \op \from, \to
    .else
        v\op \from, \to, \to
    .endif
.endm

# Compares register 15 with `other`, into register 14.
.macro heddle_compare v, how, other, w
    .ifb \v
        movaps %xmm15, %xmm14
        cmp\how \other, %xmm14
    .else
        vcmp\how \other, %\w\()mm15, %\w\()mm14
    .endif
.endm

# The rules. Each takes its input in register 15, and leaves the integers there.

# Float to int. NaN becomes 0. What is too large converts to INT_MIN, whose complement is INT_MAX.
.macro heddle_s_to_int v, p, w, n
    .ifc \w,z
        vcmpordps %zmm15, %zmm15, %k7
        vcvttps2dq.s %zmm15, %zmm14{%k7}{z}
        vcmpgeps .Lheddle_s_2p31(%rip), %zmm15, %k7
        vpmovm2d %k7, %zmm15
    .else
        heddle_compare \v, ordps, %\w\()mm15, \w
        heddle_op \v, andps, %\w\()mm14, %\w\()mm15
        heddle_compare \v, nltps, .Lheddle_s_2p31(%rip), \w
        \v\()cvttps2dq.s %\w\()mm15, %\w\()mm15
    .endif
    heddle_op \v, xorps, %\w\()mm14, %\w\()mm15
.endm

# Double to int. A double holds INT_MAX exactly, and this order of operands keeps a NaN.
.macro heddle_d_to_int v, p, w, n
    \v\()movaps .Lheddle_d_max(%rip), %\w\()mm14
    heddle_op \v, minpd, %\w\()mm15, %\w\()mm14
    \v\()cvttpd2dq.s %\w\()mm14, %\n\()mm15
.endm

# The next three have only AVX-512 instructions.
.macro heddle_to_longs v, p, w, n
    vcmpgep\p .Lheddle_\p\()_2p63(%rip), %\w\()mm15, %k7
    vcvttp\p\()2qq.s %\w\()mm15, %\n\()mm15
    vpternlogq $0x55, %\n\()mm15, %\n\()mm15, %\n\()mm15{%k7}
.endm

# The unsigned instructions already give the largest value for what is too large.
.macro heddle_to_unsigned v, p, w, n
    .ifc \p,s
        vmaxps .Lheddle_0(%rip), %\w\()mm15, %\w\()mm15
    .else
        heddle_clamp \p, \w, 2p31
    .endif
    vcvttp\p\()2udq.s %\w\()mm15, %\n\()mm15
.endm

.macro heddle_to_unsigned_long v, p, w, n
    heddle_clamp \p, \w, 2p63
    vcvttp\p\()2uqq.s %\w\()mm15, %\n\()mm15
.endm

.macro heddle_clamp p, w, for_nan
    vcmpunordp\p %\w\()mm15, %\w\()mm15, %k7
    vmaxp\p .Lheddle_0(%rip), %\w\()mm15, %\w\()mm15
    vmovap\p .Lheddle_\p\()_\for_nan(%rip), %\w\()mm15{%k7}
.endm

# One number to long long, for which SSE and AVX have no packed instruction.
.macro heddle_to_long v, p, to
    \v\()cvtts\p\()2si %xmm15, \to
    \v\()movaps .Lheddle_\p\()_2p63(%rip), %xmm14
    heddle_op \v, cmplep\p, %xmm15, %xmm14
    .ifc \p,s
        \v\()pshufd $0, %xmm14, %xmm14
    .endif
    \v\()movq \to, %xmm15
    heddle_op \v, pxor, %xmm14, %xmm15
    \v\()movq %xmm15, \to
.endm

# The forms of instruction. Each loads the source, applies a rule and writes the destination.

.macro heddle_load v, move, w, from
    .if .Lheddle_is_register
        \v\()movaps \from, %\w\()mm15
    .else
        \v\move \from, %\w\()mm15
    .endif
.endm

.macro heddle_scalar v, p, rule, from, to
    heddle_load \v, movs\p, x, "\from"
    .ifc \rule,to_long
        heddle_to_long \v, \p, \to
    .else
        heddle_\rule \v, \p, x, x
        \v\()movd %xmm15, \to
    .endif
.endm

# AVX-512 has one mnemonic for both sizes of unsigned, so the destination's name tells them apart: %eax, %r8d.
.macro heddle_scalar_unsigned v, p, rule, from, to
    .set .Lheddle_is_long, 1
    .irp name, eax, ebx, ecx, edx, esi, edi, ebp, r8d, r9d, r10d, r11d, r12d, r13d, r14d, r15d
        .ifc \to,%\name
            .set .Lheddle_is_long, 0
        .endif
    .endr
    .if .Lheddle_is_long
        heddle_scalar v, \p, to_unsigned_long, "\from", \to
    .else
        heddle_scalar v, \p, to_unsigned, "\from", \to
    .endif
.endm

# q is the size of the integers (s or d), in case the destination has a mask.
.macro heddle_packed v, p, rule, from, to, move, w, n, q
    heddle_load \v, \move, \w, "\from"
    heddle_\rule \v, \p, \w, \n
    \v\()movap\q %\n\()mm15, \to
.endm

# The destination's width is the first x, y or z in its name.
.macro heddle_by_width v, p, rule, from, to, for_x, for_y, for_z
    .set .Lheddle_width, 0
    .irpc letter, \to
        .if .Lheddle_width == 0
            .ifc \letter,x
                .set .Lheddle_width, 1
            .endif
            .ifc \letter,y
                .set .Lheddle_width, 2
            .endif
            .ifc \letter,z
                .set .Lheddle_width, 3
            .endif
        .endif
    .endr
    .if .Lheddle_width == 1
        heddle_packed \v, \p, \rule, "\from", \to, \for_x
    .elseif .Lheddle_width == 2
        heddle_packed \v, \p, \rule, "\from", \to, \for_y
    .else
        heddle_packed \v, \p, \rule, "\from", \to, \for_z
    .endif
.endm

.macro heddle_same v, p, rule, from, to
    heddle_by_width \v, \p, \rule, "\from", \to, "movups,x,x,\p", "movups,y,y,\p", "movups,z,z,\p"
.endm
.macro heddle_widening v, p, rule, from, to
    heddle_by_width \v, \p, \rule, "\from", \to, "movsd,x,x,d", "movups,x,y,d", "movups,y,z,d"
.endm
.macro heddle_from_x v, p, rule, from, to
    heddle_packed \v, \p, \rule, "\from", \to, movups, x, x, s
.endm
.macro heddle_from_y v, p, rule, from, to
    heddle_packed \v, \p, \rule, "\from", \to, movups, y, x, s
.endm
.macro heddle_from_z v, p, rule, from, to
    heddle_packed \v, \p, \rule, "\from", \to, movups, z, y, s
.endm

# Defines the macro for one instruction. The assembler splits arguments at the commas of an address, too.
.macro heddle_replace mnemonic, form, p, rule, v
    .macro \v\mnemonic arg1, arg2, arg3, arg4
        .set .Lheddle_is_register, 0
        .irp number, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
            .ifc \arg1,%xmm\number
                .set .Lheddle_is_register, 1
            .endif
        .endr
        .ifb \arg3
            heddle_\form \v, \p, \rule, "\arg1", \arg2
        .else
            .ifb \arg4
                heddle_\form \v, \p, \rule, "\arg1,\arg2", \arg3
            .else
                heddle_\form \v, \p, \rule, "\arg1,\arg2,\arg3", \arg4
            .endif
        .endif
    .endm
.endm

heddle_replace cvttss2sil,   scalar,          s, s_to_int
heddle_replace cvttsd2sil,   scalar,          d, d_to_int
heddle_replace cvttss2siq,   scalar,          s, to_long
heddle_replace cvttsd2siq,   scalar,          d, to_long
heddle_replace cvttps2dq,    same,            s, s_to_int
heddle_replace cvttpd2dq,    from_x,          d, d_to_int
heddle_replace cvttss2sil,   scalar,          s, s_to_int,         v
heddle_replace cvttsd2sil,   scalar,          d, d_to_int,         v
heddle_replace cvttss2siq,   scalar,          s, to_long,          v
heddle_replace cvttsd2siq,   scalar,          d, to_long,          v
heddle_replace cvttss2usi,   scalar_unsigned, s, none,             v
heddle_replace cvttsd2usi,   scalar_unsigned, d, none,             v
heddle_replace cvttps2dq,    same,            s, s_to_int,         v
heddle_replace cvttpd2dqx,   from_x,          d, d_to_int,         v
heddle_replace cvttpd2dqy,   from_y,          d, d_to_int,         v
heddle_replace cvttpd2dq,    from_z,          d, d_to_int,         v
heddle_replace cvttps2udq,   same,            s, to_unsigned,      v
heddle_replace cvttpd2udqx,  from_x,          d, to_unsigned,      v
heddle_replace cvttpd2udqy,  from_y,          d, to_unsigned,      v
heddle_replace cvttpd2udq,   from_z,          d, to_unsigned,      v
heddle_replace cvttps2qq,    widening,        s, to_longs,         v
heddle_replace cvttpd2qq,    same,            d, to_longs,         v
heddle_replace cvttps2uqq,   widening,        s, to_unsigned_long, v
heddle_replace cvttpd2uqq,   same,            d, to_unsigned_long, v
)");
