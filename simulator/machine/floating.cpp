// The floating-point instructions. The approximate ones are computed accurately, which is within
// their documented error.

#include <cmath>
#include <limits>

#include "machine/floats.hpp"
#include "machine/handlers.hpp"

namespace atomlab::sim {
namespace {

template <class Formula, class Real>
Real evaluate(Real a, Real b, Real c) {
  return static_cast<Real>(Formula{}(a, b, c));
}

template <class Formula>
[[gnu::noinline]] void compute_in_general(Active& a) {
  compute_float(a, {evaluate<Formula, float>, evaluate<Formula, double>});
}

// The host's own arithmetic is the GPU's, unless it makes a NaN or meets what .ftz would flush.
template <class Formula, class Real, bool densely>
void compute_natively(Active& a) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, Word>;
  constexpr Bits magnitude = ~Bits{0} >> 1;
  constexpr auto infinity = std::bit_cast<Bits>(std::numeric_limits<Real>::infinity());
  const Bits tiny =
      a.instruction->flush ? std::bit_cast<Bits>(std::numeric_limits<Real>::min()) : 0;
  const auto is_tiny = [=](Bits bits) { return Bits{(bits & magnitude) - 1 < tiny}; };
  const std::size_t last = a.instruction->in.size() - 1;
  const Row &xs = a.in(0), &ys = a.in(std::min<std::size_t>(last, 1)), &zs = a.in(last);

  std::array<Bits, warp_size> results;
  Bits is_unusual = 0;
  const auto compute = [&, lanes = a.mask](unsigned n) {
    const Bits active = -Bits{(lanes & lane_bits<Bits>[n]) != 0};
    const Bits x = Bits(xs[n]) & active, y = Bits(ys[n]) & active, z = Bits(zs[n]) & active;
    const auto result = std::bit_cast<Bits>(
        evaluate<Formula>(std::bit_cast<Real>(x), std::bit_cast<Real>(y), std::bit_cast<Real>(z)));
    is_unusual |= (is_tiny(x) | is_tiny(y) | is_tiny(z) | is_tiny(result) |
                   Bits{(result & magnitude) > infinity}) &
                  active;
    results[n] = result;
  };
  if (densely && !std::has_single_bit(a.mask)) {
    for (unsigned n = 0; n < warp_size; ++n) compute(n);
    if (is_unusual == 0)
      return set_densely(a.out(0), a.mask, [&](unsigned n) { return results[n]; });
  } else {
    for_each_lane(a.mask, compute);
    if (is_unusual == 0)
      return for_each_lane(a.mask, [&](unsigned n) { a.out(0)[n] = results[n]; });
  }
  compute_in_general<Formula>(a);
}

// `densely` is for a formula that the host has a vector instruction for.
template <bool densely = false, class Formula>
Handler floating(const Instruction& i, Formula /*formula*/) {
  const bool is_float = i.type.bits == 32 && !(i.op == Op::div && i.mode == Mode::approx);
  const bool is_double = i.type.bits == 64 && !i.flush;
  if (i.rounding != Rounding::nearest || i.saturate || (!is_float && !is_double))
    return compute_in_general<Formula>;
  if constexpr (densely) {
    return is_float ? vectorised([](Active& a) { compute_natively<Formula, float, true>(a); })
                    : vectorised([](Active& a) { compute_natively<Formula, double, true>(a); });
  } else {
    return is_float ? compute_natively<Formula, float, false>
                    : compute_natively<Formula, double, false>;
  }
}

template <bool wants_less>
Handler min_or_max(const Instruction& i) {
  if (!i.keeps_nan)
    return floating(i, [](auto a, auto b, auto) { return extreme(a, b, wants_less); });
  return floating(i, [](auto a, auto b, auto) {
    return std::isunordered(a, b) ? a + b : extreme(a, b, wants_less);
  });
}

constexpr bool densely = true;

}  // namespace

namespace float_handlers {

Handler add(const Instruction& i) {
  return floating<densely>(i, [](auto a, auto b, auto) { return a + b; });
}
Handler subtract(const Instruction& i) {
  return floating<densely>(i, [](auto a, auto b, auto) { return a - b; });
}
Handler multiply(const Instruction& i) {
  return floating<densely>(i, [](auto a, auto b, auto) { return a * b; });
}
Handler multiply_add(const Instruction& i) {
  return floating<densely>(i, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
}
Handler divide(const Instruction& i) {
  return floating(i, [](auto a, auto b, auto) { return a / b; });
}
Handler absolute(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return std::fabs(a); });
}
Handler negate(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return -a; });
}
Handler minimum(const Instruction& i) { return min_or_max<true>(i); }
Handler maximum(const Instruction& i) { return min_or_max<false>(i); }

}  // namespace float_handlers

namespace handlers {

Handler reciprocal(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return 1 / a; });
}
Handler square_root(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return std::sqrt(a); });
}
Handler inverse_square_root(const Instruction& i) {
  return floating(i, [](double a, auto, auto) { return 1 / std::sqrt(a); });
}
Handler sine(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return std::sin(a); });
}
Handler cosine(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return std::cos(a); });
}
Handler logarithm(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return std::log2(a); });
}
Handler exponential(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return std::exp2(a); });
}
Handler hyperbolic_tangent(const Instruction& i) {
  return floating(i, [](auto a, auto, auto) { return std::tanh(a); });
}

Handler copy_sign(const Instruction& /*i*/) {
  return [](Active& a) {
    const Word sign = Word{1} << (a.instruction->type.bits - 1);
    each(a, [=](Word x, Word y) { return (x & sign) | (y & (sign - 1)); });
  };
}

Handler classify(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [&i = *a.instruction](Word x) { return has_class(x, i.type, i.mode); });
  };
}

}  // namespace handlers
}  // namespace atomlab::sim
