// Macros that define an operation's kernel and add it to operations().
#pragma once

#include "operations.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and string literals.
namespace atomlab::test {

using i16_bits = std::uint16_t;
using i32_bits = std::uint32_t;
using i64_bits = std::uint64_t;
using f16_bits = std::uint16_t;
using f16x2_bits = std::uint32_t;
using bf16_bits = std::uint16_t;
using bf16x2_bits = std::uint32_t;
using f32_bits = std::uint32_t;
using f64_bits = std::uint64_t;
#define REGISTER_i16 "h"
#define REGISTER_i32 "r"
#define REGISTER_i64 "l"
#define REGISTER_f16 "h"
#define REGISTER_f16x2 "r"
#define REGISTER_bf16 "h"
#define REGISTER_bf16x2 "r"
#define REGISTER_f32 "r"
#define REGISTER_f64 "l"

inline constexpr Tolerance exact{};
inline constexpr Tolerance any_nan{.any_nan = true};
constexpr Tolerance within(Word ulps, double absolute = 0) { return {ulps, absolute, true}; }

// Doubles pass on a NaN's payload, but nothing says whose: on an H100, atom.add differs between
// global and shared memory.
constexpr Tolerance arithmetic(Format format) { return format == Format::f64 ? any_nan : exact; }

// The statements set `result` from the bits `a`, `b` and `c`.
#define OPERATION(...) NUMBERED_OPERATION(__COUNTER__, , __VA_ARGS__)
#define CLUSTER_OPERATION(...) NUMBERED_OPERATION(__COUNTER__, __cluster_dims__(2), __VA_ARGS__)
#define NUMBERED_OPERATION(...) DEFINE_OPERATION(__VA_ARGS__)
#define DEFINE_OPERATION(number, attribute, name, to, from, tolerance, ...)           \
  static __global__ void attribute operation##number(const Operands* in, Word* out) { \
    const unsigned n = blockIdx.x * operation_threads + threadIdx.x;                  \
    [[maybe_unused]] const from##_bits a = in[n].a, b = in[n].b, c = in[n].c;         \
    to##_bits result;                                                                 \
    __VA_ARGS__;                                                                      \
    out[n] = result;                                                                  \
  }                                                                                   \
  [[maybe_unused]] static const bool added##number =                                  \
      add_operation(name, operation##number, Format::to, Format::from, tolerance);

// %0 is the result, %1 to %3 are the operands, and %4 and %5 are the last two cut to 32 bits.
// The predicates p and q and the 32-bit t and u are spare.
#define PTX_WITHIN(tolerance, to, from, text)                              \
  OPERATION(                                                               \
      text, to, from, tolerance,                                           \
      asm volatile("{ .reg .pred p, q; .reg .b32 t, u; " text              \
                   "; }" : "=" REGISTER_##to(result) : REGISTER_##from(a), \
                   REGISTER_##from(b), REGISTER_##from(c), "r"(i32_bits(b)), "r"(i32_bits(c))))
#define PTX(to, from, text) PTX_WITHIN(exact, to, from, text)

#define ON(format, text) PTX_WITHIN(arithmetic(Format::format), format, format, text)
#define UNARY(format, name) ON(format, name " %0, %1")
#define BINARY(format, name) ON(format, name " %0, %1, %2")
#define TERNARY(format, name) ON(format, name " %0, %1, %2, %3")
#define COMPARE(format, name) PTX(i32, format, "setp." name " p, %1, %2; selp.u32 %0, 1, 0, p")

// Each thread works on a cell of its own, which starts as `a`. A wrong old value spoils the result.
#define ON_CELL(name, format, cell, address, text)                                    \
  OPERATION(name, format, format, arithmetic(Format::format),                         \
            [[maybe_unused]] __shared__ Word own[operation_threads];                  \
            auto* place = reinterpret_cast<format##_bits*>(cell); *place = a;         \
            format##_bits old = a;                                                    \
            asm volatile(text ";" : "+" REGISTER_##format(old) : "l"(address(place)), \
                         REGISTER_##format(b), REGISTER_##format(c) : "memory");      \
            result = old == a ? *place : ~*place)
#define IN_GLOBAL(format, text) ON_CELL(text, format, out + n, __cvta_generic_to_global, text)
#define IN_SHARED(format, text) \
  ON_CELL(text, format, own + threadIdx.x, __cvta_generic_to_shared, text)

// clang-format off
#define ATOM(format, name, operands) \
  IN_GLOBAL(format, "atom.global." name " %0, [%1], " operands) \
  IN_SHARED(format, "atom.shared.cta." name " %0, [%1], " operands) \
  ON_CELL("generic to global: atom." name, format, out + n, , "atom.acq_rel.sys." name " %0, [%1], " operands) \
  ON_CELL("generic to shared: atom." name, format, own + threadIdx.x, , "atom.acquire.gpu." name " %0, [%1], " operands)
#define ATOM_AND_RED(format, name) \
  ATOM(format, name, "%2") \
  IN_GLOBAL(format, "red.release.gpu.global." name " [%1], %2") IN_SHARED(format, "red.shared." name " [%1], %2")
// clang-format on

}  // namespace atomlab::test
// NOLINTEND(bugprone-macro-parentheses)
