// Functions that the toolkit builds from many instructions. Where some of those are approximate,
// each back end may be the given number of ulps from the correctly rounded value, so the two may
// differ by twice that.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "define_operation.cuh"

namespace atomlab::test {

template <class To, class From>
__device__ To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

constexpr Tolerance library(Format result, Word ulps) {
  return {.ulps = 2 * ulps, .any_nan = result >= Format::f32, .by_toolkit = true};
}

#define CALL(to, from, Type, ulps, ...)                                           \
  OPERATION(#Type ": " #__VA_ARGS__, to, from, library(Format::to, ulps),         \
            [[maybe_unused]] Type x = same_bits<Type>(a), y = same_bits<Type>(b), \
            z = same_bits<Type>(c);                                               \
            result = same_bits<to##_bits>(__VA_ARGS__))
#define MATH(float_ulps, double_ulps, ...)       \
  CALL(f32, f32, float, float_ulps, __VA_ARGS__) \
  CALL(f64, f64, double, double_ulps, __VA_ARGS__)

// clang-format off
MATH(0, 0, x / y) MATH(0, 0, sqrt(x)) MATH(0, 0, fmod(x, y)) MATH(0, 0, remainder(x, y))
MATH(0, 0, round(x)) MATH(0, 0, fdim(x, y)) MATH(0, 0, nextafter(x, y)) MATH(0, 0, ldexp(x, int(b % 512) - 256))
MATH(2, 1, exp(x)) MATH(2, 1, exp2(x)) MATH(1, 1, expm1(x)) MATH(4, 2, pow(x, y))
MATH(1, 1, log(x)) MATH(1, 1, log2(x)) MATH(2, 1, log10(x)) MATH(1, 1, log1p(x))
MATH(2, 2, sin(x)) MATH(2, 2, cos(x)) MATH(4, 2, tan(x)) MATH(2, 2, asin(x)) MATH(2, 2, acos(x))
MATH(3, 2, atan2(x, y)) MATH(3, 2, sinh(x)) MATH(2, 1, tanh(x)) MATH(2, 2, erf(x))
MATH(2, 1, rsqrt(x)) MATH(1, 1, cbrt(x)) MATH(3, 2, hypot(x, y))

#define SMALL_FLOAT(Type, format) \
  CALL(format, format, Type, 0, x + y) CALL(format, format, Type, 0, x - y) CALL(format, format, Type, 0, x * y) \
  CALL(format, format, Type, 0, __hmin(x, y)) CALL(i32, format, Type, 0, int(x < y)) \
  CALL(f32, format, Type, 0, float(x)) CALL(i32, format, Type, 0, int(x)) \
  CALL(format, f32, float, 0, Type(x)) CALL(format, f64, double, 0, Type(x)) CALL(format, i32, int, 0, Type(x)) \
  CALL(format, format, Type, 0, (*reinterpret_cast<Type*>(out + n) = x, atomicAdd(reinterpret_cast<Type*>(out + n), y), *reinterpret_cast<Type*>(out + n)))
SMALL_FLOAT(__half, f16) SMALL_FLOAT(__nv_bfloat16, f16)
CALL(f16, f16, __half, 1, x / y) CALL(f16, f16, __half, 1, hexp(x)) CALL(f16, f16, __half, 1, hsqrt(x))
CALL(i32, f16x2, __half2, 0, __hfma2(x, y, z)) CALL(i32, f16x2, __half2, 0, __hgt2(x, y))
CALL(i32, f16x2, __half2, 0, __lowhigh2highlow(x)) CALL(i32, f32, float, 0, __floats2half2_rn(x, y))
CALL(i32, f16x2, __nv_bfloat162, 0, __hadd2(x, y)) CALL(i32, f32, float, 0, __floats2bfloat162_rn(x, y))

CALL(i32, i32, int, 0, __ffs(x)) CALL(i32, i32, int, 0, __rhadd(x, y)) CALL(i32, i32, int, 0, x / 7 + y % 10)
CALL(i32, i32, unsigned, 0, __byte_perm(x, y, z)) CALL(i32, i32, unsigned, 0, x << (y & 31) | x >> (-y & 31))
CALL(i64, i64, Word, 0, Word((__uint128_t{x} << 64 | y) / (z | 1)))
// clang-format on

}  // namespace atomlab::test
