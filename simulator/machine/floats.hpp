// Floating point in every format and rounding mode, bit for bit, and slowly.
#pragma once

#include "machine/active.hpp"

namespace atomlab::sim {

// The inverse of to_double().
Word round_to(long double value, Type type, Rounding rounding = Rounding::nearest);
// Applies .ftz and .sat to a result, and gives a NaN the bits that the GPU does.
Word finish_float(Word bits, Type type, bool flush, bool saturate);
Word not_below_zero(Word bits, Type type);  // .relu
bool has_class(Word bits, Type type, Mode wanted);

// A NaN loses to a number, and -0 is less than +0.
template <class Real>
Real extreme(Real a, Real b, bool wants_less) {
  if (std::isnan(a) && std::isnan(b)) return a + b;
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(a) : a < b) == wants_less ? a : b;
}

// One operation in the host's two precisions. It ignores the operands that it does not have.
struct FloatFormula {
  float (*in_float)(float, float, float);
  double (*in_double)(double, double, double);
};
void compute_float(const Active& active, const FloatFormula& formula);

Word float_sum(Word a, Word b, Type type, bool flush);
Word float_extreme(Word a, Word b, Type type, bool wants_less);

// The floating-point forms of the opcodes that also take integers.
namespace float_handlers {
Handler add(const Instruction& i);
Handler subtract(const Instruction& i);
Handler multiply(const Instruction& i);
Handler multiply_add(const Instruction& i);
Handler divide(const Instruction& i);
Handler absolute(const Instruction& i);
Handler negate(const Instruction& i);
Handler minimum(const Instruction& i);
Handler maximum(const Instruction& i);
}  // namespace float_handlers
Handler convert_narrow_float(const Instruction& instruction);

}  // namespace atomlab::sim
