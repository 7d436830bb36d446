// The number that some bits of a PTX type stand for.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "sim/operation.hpp"

namespace atomlab::sim {

constexpr Word low_bits(Word count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

constexpr Word repeated(std::byte byte, unsigned times) {
  return 0x0101010101010101 * Word(byte) & low_bits(8 * times);
}

// A register's value as `type`, sign- or zero-extended to 64 bits.
constexpr Word extend(Word value, Type type) {
  const unsigned spare = 64 - type.bits;
  return type.is_signed() ? static_cast<Word>(static_cast<std::int64_t>(value << spare) >> spare)
                          : value << spare >> spare;
}

struct FloatFormat {
  explicit FloatFormat(Type type)
      : fraction_bits(type.kind == Type::bfloat ? 7
                      : type.bits == 16         ? 10
                      : type.bits == 32         ? 23
                                                : 52),
        sign(Word{1} << (type.bits - 1)),
        infinity((sign - 1) & ~low_bits(fraction_bits)),
        bias(static_cast<int>(infinity >> fraction_bits) / 2) {}

  bool is_nan(Word bits) const { return (bits & (sign - 1)) > infinity; }
  bool is_subnormal(Word bits) const { return (bits & infinity) == 0 && (bits & (sign - 1)) != 0; }

  int fraction_bits;
  Word sign;
  Word infinity;
  int bias;
};

// A double holds any floating-point type exactly.
inline double to_double(Word bits, Type type, bool flush = false) {
  const FloatFormat format(type);
  if (flush && format.is_subnormal(bits)) bits &= format.sign;
  if (type.bits == 64) return std::bit_cast<double>(bits);
  if (type.bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));

  const int exponent = static_cast<int>((bits & format.infinity) >> format.fraction_bits);
  const Word significand = (bits & low_bits(format.fraction_bits)) | Word{exponent != 0}
                                                                         << format.fraction_bits;
  double value =
      std::ldexp(significand, std::max(exponent, 1) - format.bias - format.fraction_bits);
  if ((bits & format.infinity) == format.infinity) value = format.is_nan(bits) ? NAN : INFINITY;
  return (bits & format.sign) != 0 ? -value : value;
}

}  // namespace atomlab::sim
