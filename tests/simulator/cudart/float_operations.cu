// Not compared: which NaN comes from abs, neg or arithmetic on doubles, and sin and cos beyond one
// turn, where PTX's bound is looser. The bits of other NaNs, and div.approx of a subnormal divisor,
// follow the H100: PTX does not promise them.

#include "define_operation.cuh"

namespace atomlab::test {

// clang-format off
#define ROUNDINGS(each, ...) \
  each(".rn", __VA_ARGS__) each(".rz", __VA_ARGS__) each(".rm", __VA_ARGS__) each(".rp", __VA_ARGS__)

#define SUMS(rounding, format, suffix) \
  BINARY(format, "add" rounding suffix) BINARY(format, "sub" rounding suffix) \
  BINARY(format, "mul" rounding suffix) TERNARY(format, "fma" rounding suffix)
#define QUOTIENTS(rounding, format, suffix) \
  BINARY(format, "div" rounding suffix) UNARY(format, "rcp" rounding suffix) \
  UNARY(format, "sqrt" rounding suffix)
ROUNDINGS(SUMS, f32, ".f32") ROUNDINGS(SUMS, f32, ".ftz.f32") ROUNDINGS(SUMS, f64, ".f64")
ROUNDINGS(QUOTIENTS, f32, ".f32") ROUNDINGS(QUOTIENTS, f32, ".ftz.f32") ROUNDINGS(QUOTIENTS, f64, ".f64")
SUMS(".rn", f32, ".sat.f32") SUMS(".rm", f32, ".ftz.sat.f32")
SUMS(".rn", f16, ".f16") SUMS(".rn", f16, ".ftz.f16") SUMS(".rn", f16, ".sat.f16")
SUMS(".rn", f16x2, ".f16x2") SUMS(".rn", f16x2, ".ftz.sat.f16x2")

#define SIGNS(format, suffix) \
  PTX_WITHIN(any_nan, format, format, "abs" suffix " %0, %1") \
  PTX_WITHIN(any_nan, format, format, "neg" suffix " %0, %1")
#define EXTREMES(format, suffix) BINARY(format, "min" suffix) BINARY(format, "max" suffix)
SIGNS(f16, ".f16") SIGNS(f16, ".ftz.f16") SIGNS(f32, ".f32") SIGNS(f32, ".ftz.f32") SIGNS(f64, ".f64")
UNARY(f16x2, "abs.f16x2") UNARY(f16x2, "neg.f16x2")
EXTREMES(f32, ".f32") EXTREMES(f32, ".ftz.f32") EXTREMES(f64, ".f64")
BINARY(f32, "copysign.f32") BINARY(f64, "copysign.f64")

#define ORDERINGS(format, suffix) \
  COMPARE(format, "eq" suffix) COMPARE(format, "ne" suffix) COMPARE(format, "lt" suffix) \
  COMPARE(format, "le" suffix) COMPARE(format, "gt" suffix) COMPARE(format, "ge" suffix)
#define COMPARISONS(format, type) \
  ORDERINGS(format, type) ORDERINGS(format, "u" type) COMPARE(format, "num" type) COMPARE(format, "nan" type)
COMPARISONS(f16, ".f16") COMPARISONS(f32, ".f32") COMPARISONS(f64, ".f64")
COMPARE(f32, "eq.ftz.f32") COMPARE(f16, "lt.ftz.f16")
PTX(i32, f16x2, "setp.lt.f16x2 p|q, %1, %2; selp.u32 t, 2, 0, q; selp.u32 %0, 1, 0, p; or.b32 %0, %0, t")
BINARY(f32, "set.ltu.f32.f32") BINARY(f32, "set.gt.ftz.s32.f32") BINARY(f16, "set.le.f16.f16")
BINARY(f16x2, "set.ge.f16x2.f16x2") BINARY(f16x2, "set.neu.u32.f16x2")
TERNARY(f32, "slct.f32.f32") TERNARY(f32, "slct.ftz.f32.f32")

#define CLASS(name) \
  PTX(i32, f32, "testp." name ".f32 p, %1; selp.u32 %0, 1, 0, p") \
  PTX(i32, f64, "testp." name ".f64 p, %1; selp.u32 %0, 1, 0, p")
CLASS("finite") CLASS("infinite") CLASS("number") CLASS("notanumber") CLASS("normal") CLASS("subnormal")

#define CONVERT(rounding, to, from, suffix) PTX(to, from, "cvt" rounding suffix " %0, %1")
#define WITH_INTEGER(real, integer, type) \
  ROUNDINGS(CONVERT, real, integer, "." #real type) ROUNDINGS(CONVERT, integer, real, "i" type "." #real)
#define WITH_INTEGERS(real) \
  WITH_INTEGER(real, i32, ".s32") WITH_INTEGER(real, i32, ".u32") \
  WITH_INTEGER(real, i64, ".s64") WITH_INTEGER(real, i64, ".u64") \
  WITH_INTEGER(real, i16, ".s16") WITH_INTEGER(real, i16, ".u16") \
  CONVERT(".rn", real, i16, "." #real ".s8") CONVERT(".rn", real, i16, "." #real ".u8") \
  CONVERT(".rzi", i16, real, ".s8." #real) CONVERT(".rni", i16, real, ".u8." #real) \
  ROUNDINGS(CONVERT, real, real, "i." #real "." #real) CONVERT(".sat", real, real, "." #real "." #real)
WITH_INTEGERS(f16) WITH_INTEGERS(f32) WITH_INTEGERS(f64)
ROUNDINGS(CONVERT, f16, f32, ".f16.f32") ROUNDINGS(CONVERT, f16, f64, ".f16.f64")
ROUNDINGS(CONVERT, f32, f64, ".f32.f64") ROUNDINGS(CONVERT, f32, f64, ".ftz.f32.f64")
CONVERT("", f32, f16, ".f32.f16") CONVERT("", f64, f16, ".f64.f16") CONVERT("", f64, f32, ".f64.f32")
CONVERT(".ftz", f64, f32, ".f64.f32") CONVERT(".ftz", f32, f32, ".f32.f32")
CONVERT(".rpi.ftz", i32, f32, ".s32.f32") CONVERT(".rmi.ftz", f32, f32, ".f32.f32")
CONVERT(".rn.sat", f32, f64, ".f32.f64") CONVERT(".rn.sat", f16, f32, ".f16.f32")
CONVERT(".rn.sat", f32, i32, ".f32.s32")

#define NEAR_ZERO "abs.f32 t, %1; setp.gt.f32 p, t, 6.28; @p mov.b32 %0, 0"
#define APPROXIMATE(suffix) \
  PTX_WITHIN(within(2), f32, f32, "div.approx" suffix " %0, %1, %2") \
  PTX_WITHIN(within(2), f32, f32, "div.full" suffix " %0, %1, %2") \
  PTX_WITHIN(within(1), f32, f32, "rcp.approx" suffix " %0, %1") \
  PTX_WITHIN(within(2), f32, f32, "sqrt.approx" suffix " %0, %1") \
  PTX_WITHIN(within(3), f32, f32, "rsqrt.approx" suffix " %0, %1") \
  PTX_WITHIN(within(2), f32, f32, "ex2.approx" suffix " %0, %1") \
  PTX_WITHIN(within(4, 0x1p-22), f32, f32, "lg2.approx" suffix " %0, %1") \
  PTX_WITHIN(within(0, 6.8e-7), f32, f32, "sin.approx" suffix " %0, %1; " NEAR_ZERO) \
  PTX_WITHIN(within(0, 6.8e-7), f32, f32, "cos.approx" suffix " %0, %1; " NEAR_ZERO)
APPROXIMATE(".f32") APPROXIMATE(".ftz.f32")
PTX_WITHIN(within(1 << 13), f32, f32, "tanh.approx.f32 %0, %1")
PTX_WITHIN(within(0, 4.93e-4), f16, f16, "tanh.approx.f16 %0, %1")
PTX_WITHIN(within(3), f16, f16, "ex2.approx.f16 %0, %1")
// These two work on the upper 32 bits alone. PTX gives no bound, so the tolerance is our own. A GPU
// clears the lower 32 bits of the result, which the simulator computes.
PTX_WITHIN(within(Word{1} << 34), f64, f64, "rcp.approx.ftz.f64 %0, %1")
PTX_WITHIN(within(Word{1} << 34), f64, f64, "rsqrt.approx.ftz.f64 %0, %1")
// clang-format on

}  // namespace atomlab::test
