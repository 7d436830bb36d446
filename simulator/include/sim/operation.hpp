// The terms of PTX in which findings and traces describe an operation.
#pragma once

#include <cstdint>

namespace atomlab::sim {

using Word = std::uint64_t;  // every register, whatever its declared width
inline constexpr unsigned warp_size = 32;

enum class Op : std::uint8_t {
#define OPCODE(op, ...) op,
#include "sim/opcodes.def"
};

// clang-format off
// The modifier that picks an operation's form: mul.HI, atom.CAS, shfl.DOWN, setp.lt.AND.
enum class Mode : std::uint8_t {
  none, lo, hi, wide, add, exch, cas, inc, dec, min, max, bit_and, bit_or, bit_xor, popc, arrive,
  all, any, uni, ballot, up, down, bfly, idx, left, right, shiftamt, to, approx,
  finite, infinite, number, notanumber, normal, subnormal,
  f4e, b4e, rc8, ecl, ecr, rc16, ties_away, count_down, only_read
};
// clang-format on

enum class Space : std::uint8_t { generic, global, shared, local, constant, param };
enum class Order : std::uint8_t { plain, relaxed, acquire, release, acq_rel, sc };
enum class Scope : std::uint8_t { block, cluster, device, system };

template <class Value, class... Others>
constexpr bool is_one_of(Value value, Others... others) {
  return ((value == others) || ...);
}

constexpr bool acquires(Order o) { return is_one_of(o, Order::acquire, Order::acq_rel, Order::sc); }
constexpr bool releases(Order o) { return is_one_of(o, Order::release, Order::acq_rel, Order::sc); }

constexpr bool spans_blocks(Scope s) { return s != Scope::block; }

struct Type {
  enum Kind : std::uint8_t { unsigned_int, signed_int, ieee, bfloat, tf32, e4m3, e5m2 };
  Kind kind = unsigned_int;
  std::uint8_t bits = 0;  // of one element; a predicate has 1
  bool pair = false;      // f16x2 and its kin

  constexpr bool is_float() const { return kind >= ieee; }
  // Only a conversion has such a type.
  constexpr bool is_narrow_float() const { return kind >= tf32; }
  constexpr bool is_signed() const { return kind == signed_int; }
  unsigned bytes() const { return (pair ? 2U : 1U) * bits / 8; }
};

}  // namespace atomlab::sim
