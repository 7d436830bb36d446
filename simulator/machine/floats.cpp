// Floats and doubles use the host's IEEE arithmetic in the instruction's rounding mode. The 16-bit
// types are computed in double precision and rounded once.

#include "machine/floats.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace atomlab::sim {
namespace {

class RoundingMode {
 public:
  explicit RoundingMode(Rounding rounding) : changed_(rounding != Rounding::nearest) {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (changed_) std::fesetround(modes[static_cast<int>(rounding)]);
  }
  RoundingMode(const RoundingMode&) = delete;
  RoundingMode& operator=(const RoundingMode&) = delete;
  ~RoundingMode() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool changed_;
};

// x + y, with its last bit set if it is not exact. That rounds to 16 bits as the exact sum would.
double sum_rounded_to_odd(double x, double y) {
  const double sum = x + y, part = sum - x, error = (x - (sum - part)) + (y - part);
  const bool stays = error == 0 || !std::isfinite(sum) || std::bit_cast<Word>(sum) % 2 == 1;
  return stays ? sum : std::nextafter(sum, error * INFINITY);
}

Word evaluate_element(const Instruction& i, const FloatFormula& formula, Word a, Word b, Word c) {
  const Type t = i.type;
  if (t.bits == 32) {
    const auto real = [&](Word bits) {
      if (i.flush && (bits & 0x7F800000) == 0) bits &= 0x80000000;
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    };
    // div.approx multiplies by the reciprocal, which is zero for a divisor above 2^126.
    if (i.mode == Mode::approx && i.op == Op::div && std::fabs(real(b)) > 0x1p126F) {
      return std::bit_cast<std::uint32_t>(real(a) * std::copysign(0.0F, real(b)));
    }
    return std::bit_cast<std::uint32_t>(formula.in_float(real(a), real(b), real(c)));
  }
  if (i.mode == Mode::approx && t.bits == 64 && i.flush) a &= ~low_bits(32);
  const double x = to_double(a, t, i.flush), y = to_double(b, t, i.flush),
               z = to_double(c, t, i.flush);
  const double result =
      t.bits == 16 && i.op == Op::mad ? sum_rounded_to_odd(x * y, z) : formula.in_double(x, y, z);
  return t.bits == 64 ? std::bit_cast<Word>(result) : round_to(result, t, i.rounding);
}

// .ftz also flushes a result that reached the smallest normal number only because subnormals are
// rounded more coarsely. The same calculation at twice the scale tells.
Word flush_if_tiny(const Instruction& i, const FloatFormula& formula, Word result, Word a, Word b,
                   Word c) {
  const FloatFormat format(i.type);
  const Word smallest = Word{1} << format.fraction_bits;
  const bool scales = i.op == Op::mul || i.op == Op::mad || i.op == Op::div;
  if (!scales || (result & ~format.sign) != smallest) return result;
  const auto twice = [&](Word x) { return round_to(2 * to_double(x, i.type, true), i.type); };
  const Word doubled = evaluate_element(i, formula, twice(a), b, twice(c));
  return (doubled & ~format.sign) < 2 * smallest ? result & format.sign : result;
}

}  // namespace

Word round_to(long double value, Type type, Rounding rounding) {
  const FloatFormat format(type);
  if (std::isnan(value)) return format.sign - 1;
  const Word sign = std::signbit(value) ? format.sign : 0;
  if (std::isinf(value)) return sign | format.infinity;
  if (value == 0) return sign;

  // Scale so that the last bit kept is worth 1. A carry out of the significand raises the exponent.
  const int exponent = std::max(std::ilogb(value), 1 - format.bias);
  const long double scaled = std::ldexp(std::fabs(value), format.fraction_bits - exponent);
  const bool outwards = rounding == (sign != 0 ? Rounding::down : Rounding::up);
  const bool nearest = rounding == Rounding::nearest;
  const auto significand = static_cast<Word>(nearest    ? std::nearbyint(scaled)
                                             : outwards ? std::ceil(scaled)
                                                        : std::floor(scaled));
  const Word magnitude = (Word(exponent + format.bias - 1) << format.fraction_bits) + significand;
  return sign | std::min(magnitude, nearest || outwards ? format.infinity : format.infinity - 1);
}

Word finish_float(Word bits, Type type, bool flush, bool saturate) {
  const FloatFormat format(type);
  if (flush && format.is_subnormal(bits)) bits &= format.sign;
  if (saturate) {
    const Word one = Word(format.bias) << format.fraction_bits;
    return format.is_nan(bits) || (bits & format.sign) != 0 ? 0 : std::min(bits, one);
  }
  return type.bits < 64 && format.is_nan(bits) ? format.sign - 1 : bits;
}

Word not_below_zero(Word bits, Type type) {
  const FloatFormat format(type);
  return (bits & format.sign) != 0 && !format.is_nan(bits) ? 0 : bits;
}

bool has_class(Word bits, Type type, Mode wanted) {
  const double value = to_double(bits, type);
  const bool subnormal = FloatFormat(type).is_subnormal(bits);
  switch (wanted) {
    case Mode::finite: return std::isfinite(value);
    case Mode::infinite: return std::isinf(value);
    case Mode::number: return !std::isnan(value);
    case Mode::notanumber: return std::isnan(value);
    case Mode::normal: return std::isfinite(value) && !subnormal;
    case Mode::subnormal: return subnormal;
    default: throw std::logic_error("no such class of floats");
  }
}

void compute_float(const Active& a, const FloatFormula& formula) {
  const Instruction& i = *a.instruction;
  const RoundingMode mode(i.rounding);
  const auto element = [&](Word x, Word y, Word z) {
    Word result = evaluate_element(i, formula, x, y, z);
    if (i.flush) result = flush_if_tiny(i, formula, result, x, y, z);
    result = finish_float(result, i.type, i.flush, i.saturate);
    return i.relu ? not_below_zero(result, i.type) : result;
  };
  for_each_lane(a.mask, [&](unsigned lane) {
    const auto input = [&](std::size_t n) { return n < i.in.size() ? a.in(n)[lane] : 0; };
    const Word x = input(0), y = input(1), z = input(2);
    a.out(0)[lane] =
        element(x, y, z) | (i.type.pair ? element(x >> 16, y >> 16, z >> 16) << 16 : 0);
  });
}

Word float_extreme(Word a, Word b, Type type, bool wants_less) {
  const auto one = [=](Word x, Word y) {
    return round_to(extreme(to_double(x, type), to_double(y, type), wants_less), type);
  };
  return type.pair ? one(a, b) | one(a >> 16, b >> 16) << 16 : one(a, b);
}

Word float_sum(Word a, Word b, Type type, bool flush) {
  const auto sum = [=](Word x, Word y) {
    const double left = to_double(x, type, flush), right = to_double(y, type, flush);
    const Word bits = type.bits == 32   ? std::bit_cast<std::uint32_t>(float(left) + float(right))
                      : type.bits == 64 ? std::bit_cast<Word>(left + right)
                                        : round_to(left + right, type);
    return finish_float(bits, type, flush, false);
  };
  return type.pair ? sum(a, b) | sum(a >> 16, b >> 16) << 16 : sum(a, b);
}

}  // namespace atomlab::sim
