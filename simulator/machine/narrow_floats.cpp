// The floating-point formats that PTX only converts to and from: tf32, and the two of 8 bits.

#include <algorithm>
#include <cmath>

#include "machine/floats.hpp"
#include "machine/handlers.hpp"

namespace atomlab::sim {
namespace {

// e4m3 has no infinity, and spends all of its top exponent but one NaN on numbers.
class ByteFloat {
 public:
  explicit ByteFloat(Type type)
      : has_infinity_(type.kind == Type::e5m2),
        fraction_bits_(has_infinity_ ? 2 : 3),
        least_exponent_(has_infinity_ ? -14 : -6),
        largest_(has_infinity_ ? 0x7B : 0x7E) {}

  double value_of(Word bits) const {
    const Word magnitude = bits & (sign - 1);
    const int above_least = std::max(static_cast<int>(magnitude >> fraction_bits_) - 1, 0);
    double value = std::ldexp(magnitude - (Word(above_least) << fraction_bits_),
                              least_exponent_ + above_least - fraction_bits_);
    if (magnitude > largest_) value = has_infinity_ && magnitude == largest_ + 1 ? INFINITY : NAN;
    return (bits & sign) != 0 ? -value : value;
  }

  // The nearest finite number.
  Word bits_of(double value) const {
    if (std::isnan(value)) return sign - 1;
    const double magnitude = std::min(std::fabs(value), value_of(largest_));
    const int exponent = std::max(std::ilogb(magnitude), least_exponent_);
    const auto significand = Word(std::nearbyint(std::ldexp(magnitude, fraction_bits_ - exponent)));
    return (std::signbit(value) ? sign : 0) |
           ((Word(exponent - least_exponent_) << fraction_bits_) + significand);
  }

 private:
  static constexpr Word sign = 0x80;
  bool has_infinity_;
  int fraction_bits_;
  int least_exponent_;
  Word largest_;
};

double rectified(const Instruction& i, double value) { return i.relu && value <= 0 ? 0 : value; }

void to_bytes(Active& a) {
  const Instruction& i = *a.instruction;
  const auto one = [&, to = ByteFloat(i.type)](Word bits) {
    return to.bits_of(rectified(i, to_double(bits, i.source_type)));
  };
  if (i.source_type.pair) return each(a, [&](Word x) { return one(x >> 16) << 8 | one(x); });
  each(a, [&](Word x, Word y) { return one(x) << 8 | one(y); });
}

void from_bytes(Active& a) {
  const Instruction& i = *a.instruction;
  const auto one = [&, from = ByteFloat(i.source_type)](Word bits) {
    return round_to(rectified(i, from.value_of(bits)), i.type);
  };
  each(a, [&](Word x) { return one(x >> 8) << 16 | one(x); });
}

// A tf32 is a float whose last 13 bits do not count.
Word to_tf32(const Instruction& i, Word bits) {
  constexpr Word unit = 1 << 13;
  const FloatFormat format(i.source_type);
  if (format.is_nan(bits)) return format.sign - unit;
  const Word increment = i.mode == Mode::ties_away      ? unit / 2
                         : i.rounding == Rounding::zero ? 0
                                                        : unit / 2 - 1 + bits / unit % 2;
  bits = (bits + increment) & low_bits(32) & -unit;
  if (i.stays_finite && has_class(bits, i.source_type, Mode::infinite)) bits -= unit;
  return i.relu ? not_below_zero(bits, i.source_type) : bits;
}

}  // namespace

Handler convert_narrow_float(const Instruction& instruction) {
  if (instruction.type.kind == Type::tf32)
    return [](Active& a) { each(a, [&](Word x) { return to_tf32(*a.instruction, x); }); };
  return instruction.type.is_narrow_float() ? to_bytes : from_bytes;
}

}  // namespace atomlab::sim
