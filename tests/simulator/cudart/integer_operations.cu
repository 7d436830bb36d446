// Left out: division by zero and fns with a base above 31, which PTX leaves open; and two cases in
// which an H100 and the simulator differ, fns with an offset of INT_MIN and a 64-bit bfe or bfi
// with a position or length above 255. The sign of rem follows the H100: PTX does not promise it.

#include "define_operation.cuh"

namespace atomlab::test {

// clang-format off
#define DIVIDE(format, name, type) \
  PTX(format, format, name "." type " %0, %1, %2; setp.eq." type " p, %2, 0; @p mov." type " %0, 0")
#define ARITHMETIC(format, type) \
  BINARY(format, "add." type) BINARY(format, "sub." type) \
  BINARY(format, "mul.lo." type) BINARY(format, "mul.hi." type) \
  TERNARY(format, "mad.lo." type) TERNARY(format, "mad.hi." type) TERNARY(format, "sad." type) \
  BINARY(format, "min." type) BINARY(format, "max." type) \
  DIVIDE(format, "div", type) DIVIDE(format, "rem", type) \
  PTX(format, format, "shr." type " %0, %1, %4") \
  COMPARE(format, "eq." type) COMPARE(format, "ne." type) COMPARE(format, "lt." type) \
  COMPARE(format, "le." type) COMPARE(format, "gt." type) COMPARE(format, "ge." type)
#define WIDTH(bits) \
  ARITHMETIC(i##bits, "s" #bits) ARITHMETIC(i##bits, "u" #bits) \
  UNARY(i##bits, "abs.s" #bits) UNARY(i##bits, "neg.s" #bits) \
  UNARY(i##bits, "not.b" #bits) UNARY(i##bits, "cnot.b" #bits) \
  BINARY(i##bits, "and.b" #bits) BINARY(i##bits, "or.b" #bits) BINARY(i##bits, "xor.b" #bits) \
  PTX(i##bits, i##bits, "shl.b" #bits " %0, %1, %4") \
  PTX(i##bits, i##bits, "slct.b" #bits ".s32 %0, %1, %2, %5")
WIDTH(16) WIDTH(32) WIDTH(64)

#define LOW_BYTES "and.b32 t, %4, 255; and.b32 u, %5, 255; "
#define SIGNEDNESS(s) \
  PTX(i32, i16, "mul.wide." s "16 %0, %1, %2") PTX(i32, i16, "mad.wide." s "16 %0, %1, %2, %5") \
  PTX(i64, i32, "mul.wide." s "32 %0, %1, %2") PTX(i64, i64, "mad.wide." s "32 %0, %4, %5, %1") \
  BINARY(i32, "mul24.lo." s "32") BINARY(i32, "mul24.hi." s "32") \
  TERNARY(i32, "mad24.lo." s "32") TERNARY(i32, "mad24.hi." s "32") \
  TERNARY(i32, "dp4a." s "32.u32") TERNARY(i32, "dp4a." s "32.s32") \
  TERNARY(i32, "dp2a.lo." s "32.u32") TERNARY(i32, "dp2a.hi." s "32.s32") \
  BINARY(i32, "szext.clamp." s "32") BINARY(i32, "szext.wrap." s "32") \
  PTX(i32, i32, "bfind." s "32 %0, %1") PTX(i32, i32, "bfind.shiftamt." s "32 %0, %1") \
  PTX(i32, i64, "bfind." s "64 %0, %1") PTX(i32, i64, "bfind.shiftamt." s "64 %0, %1") \
  TERNARY(i32, "bfe." s "32") PTX(i64, i64, LOW_BYTES "bfe." s "64 %0, %1, t, u")
SIGNEDNESS("s") SIGNEDNESS("u")
BINARY(i32, "add.sat.s32") BINARY(i32, "sub.sat.s32")

#define BIT_FIELDS(format, type) \
  PTX(i32, format, "popc." type " %0, %1") PTX(i32, format, "clz." type " %0, %1") \
  UNARY(format, "brev." type)
BIT_FIELDS(i32, "b32") BIT_FIELDS(i64, "b64")
PTX(i32, i32, "not.b32 %0, %3; bfi.b32 %0, %1, %0, %2, %3")
PTX(i64, i64, LOW_BYTES "not.b64 %0, %3; bfi.b64 %0, %1, %0, t, u")
TERNARY(i32, "shf.l.wrap.b32") TERNARY(i32, "shf.l.clamp.b32")
TERNARY(i32, "shf.r.wrap.b32") TERNARY(i32, "shf.r.clamp.b32")
BINARY(i32, "bmsk.clamp.b32") BINARY(i32, "bmsk.wrap.b32") TERNARY(i32, "prmt.b32")
PTX(i32, i32, "and.b32 t, %2, 31; max.s32 u, %3, -2147483647; fns.b32 %0, %1, t, u")
PTX(i32, i32, "lop3.b32 %0, %1, %2, %3, 0x96") PTX(i32, i32, "lop3.b32 %0, %1, %2, %3, 0x1B")
PTX(i32, i16, "mov.b32 %0, {%1, %2}") PTX(i64, i16, "mov.b64 %0, {%1, %2, %3, %1}")
PTX(i16, i32, "mov.b32 {_, %0}, %1") PTX(i32, i64, "mov.b64 {t, %0}, %1")

// The result and the carry out both go into %0.
#define CARRY(format, type) \
  PTX(format, format, "add.cc." type " %0, %1, %2; addc.cc." type " %0, %0, %3; addc." type " %0, %0, %0") \
  PTX(format, format, "sub.cc." type " %0, %1, %2; subc.cc." type " %0, %0, %3; subc." type " %0, %0, %1") \
  PTX(format, format, "sub.cc." type " %0, %1, %2; addc.cc." type " %0, %0, %3; subc." type " %0, %0, %1") \
  PTX(format, format, "mad.lo.cc." type " %0, %1, %2, %3; madc.hi.cc." type " %0, %1, %2, %0; madc.lo." type " %0, %1, %3, %0")
CARRY(i32, "u32") CARRY(i32, "s32") CARRY(i64, "u64") CARRY(i64, "s64")

COMPARE(i32, "lo.u32") COMPARE(i32, "ls.u32") COMPARE(i32, "hi.u32") COMPARE(i32, "hs.u32")
#define PREDICATES(logic) \
  PTX(i32, i32, "setp.lt.s32 p, %3, 0; setp.lt." logic ".s32 p|q, %1, %2, !p; selp.u32 t, 2, 0, q; selp.u32 %0, 1, t, p") \
  PTX(i32, i32, "setp.lt.s32 p, %1, 0; setp.lt.s32 q, %2, 0; " logic ".pred p, p, q; not.pred q, p; selp.u32 %0, 1, 0, q")
PREDICATES("and") PREDICATES("or") PREDICATES("xor")
BINARY(i32, "set.lt.u32.s32") PTX(f32, i64, "set.ge.f32.u64 %0, %1, %2")

#define CONVERT(to, to_type, from, from_type) PTX(to, from, "cvt." to_type "." from_type " %0, %1")
#define FROM(format, type) \
  CONVERT(i32, "s8", format, type) CONVERT(i32, "u8", format, type) \
  CONVERT(i16, "s16", format, type) CONVERT(i32, "u16", format, type) \
  CONVERT(i32, "s32", format, type) CONVERT(i32, "u32", format, type) \
  CONVERT(i64, "s64", format, type) CONVERT(i64, "u64", format, type)
FROM(i16, "s8") FROM(i32, "u8") FROM(i32, "s16") FROM(i16, "u16")
FROM(i32, "s32") FROM(i32, "u32") FROM(i64, "s64") FROM(i64, "u64")
CONVERT(i32, "sat.s8", i32, "s32") CONVERT(i32, "sat.u8", i32, "s32") CONVERT(i16, "sat.s16", i32, "u32")
CONVERT(i32, "sat.u32", i32, "s32") CONVERT(i32, "sat.s32", i32, "u32") CONVERT(i32, "sat.s32", i64, "s64")
CONVERT(i64, "sat.u64", i64, "s64") CONVERT(i64, "sat.s64", i64, "u64") CONVERT(i64, "sat.u64", i16, "s16")

#define PACK(type) TERNARY(i32, "cvt.pack.sat." type ".s32.b32")
BINARY(i32, "cvt.pack.sat.u16.s32") BINARY(i32, "cvt.pack.sat.s16.s32")
PACK("u8") PACK("s8") PACK("u4") PACK("s4") PACK("u2") PACK("s2")
TERNARY(i32, "prmt.b32.f4e") TERNARY(i32, "prmt.b32.b4e") TERNARY(i32, "prmt.b32.rc8")
TERNARY(i32, "prmt.b32.ecl") TERNARY(i32, "prmt.b32.ecr") TERNARY(i32, "prmt.b32.rc16")

#define VIDEO(name) \
  TERNARY(i32, name ".u32.u32.u32") TERNARY(i32, name ".s32.s32.s32.sat") TERNARY(i32, name ".u32.s32.u32.sat") \
  TERNARY(i32, name ".u32.u32.u32.add") TERNARY(i32, name ".s32.u32.s32.add")
#define SIDE_BY_SIDE(parts) \
  VIDEO("vadd" parts) VIDEO("vsub" parts) VIDEO("vavrg" parts) VIDEO("vabsdiff" parts) VIDEO("vmin" parts) \
  VIDEO("vmax" parts) TERNARY(i32, "vset" parts ".u32.u32.lt") TERNARY(i32, "vset" parts ".s32.u32.ge.add") \
  TERNARY(i32, "vset" parts ".s32.s32.ne")
SIDE_BY_SIDE("2") SIDE_BY_SIDE("4")

// Two arrays of a size that the operands decide. The second is given back, and another takes its place.
PTX(i32, i32, ".reg .b64 size, top, x, y; and.b32 t, %1, 60; cvt.u64.u32 size, t; add.u64 size, size, 4; "
              "alloca.u64 x, size, 16; st.local.u32 [x], %2; stacksave.u64 top; alloca.u64 y, size; st.local.u32 [y], %1; "
              "stackrestore.u64 top; alloca.u64 y, 8; st.local.u32 [y], %3; ld.local.u32 t, [x]; ld.local.u32 u, [y]; "
              "sub.u32 %0, t, u; cvt.u32.u64 t, x; and.b32 t, t, 15; add.u32 %0, %0, t")
// clang-format on

}  // namespace atomlab::test
