// Integer arithmetic. Operands are extended to 64 bits, so one formula serves every width; a result
// may keep spare high bits, which whatever reads it ignores.

#include <algorithm>
#include <climits>

#include "machine/floats.hpp"
#include "machine/handlers.hpp"

namespace atomlab::sim {
namespace {

using Wide = __int128_t;
using UnsignedWide = __uint128_t;

Wide value_of(Word bits, Type type) {
  const Word extended = extend(bits, type);
  return type.is_signed() ? Wide{static_cast<std::int64_t>(extended)} : Wide{extended};
}

Word product(Word a, Word b, Type type, Mode half) {
  if (half != Mode::hi) return extend(a, type) * extend(b, type);
  return UnsignedWide(value_of(a, type)) * UnsignedWide(value_of(b, type)) >> type.bits;
}

Word addend(const Active& a, unsigned lane) {
  return a.instruction->in.size() > 2 ? a.in(2)[lane] : 0;
}

void multiply_high(Active& a) {
  for_each_lane(a.mask, [&](unsigned n) {
    a.out(0)[n] = product(a.in(0)[n], a.in(1)[n], a.instruction->type, Mode::hi) + addend(a, n);
  });
}

template <int sign>
void add_saturating(Active& a) {
  each(a, [t = a.instruction->type](Word x, Word y) {
    return Word(std::clamp<Wide>(value_of(x, t) + sign * value_of(y, t), INT_MIN, INT_MAX));
  });
}

// PTX leaves the result of dividing by zero unspecified.
template <class Operation>
void divide_with(Active& a) {
  each(a, [t = a.instruction->type](Word x, Word y) {
    const Wide top = value_of(x, t), bottom = value_of(y, t);
    if (bottom == 0) return ~Word{0};
    return t.bits < 64 ? Word(Operation{}(std::int64_t(top), std::int64_t(bottom)))
                       : Word(Operation{}(top, bottom));
  });
}

// The forms of add, min and max that work on two halves, or that stop at zero.
void compute_in_parts(Active& a) {
  const Instruction& i = *a.instruction;
  const Widen widen(i.type);
  const auto part = [&](Word x, Word y) {
    const Word result = i.op == Op::add                                        ? x + y
                        : (widen.rank(x) < widen.rank(y)) == (i.op == Op::min) ? x
                                                                               : y;
    return i.relu && widen.rank(result) < 0 ? 0 : result & low_bits(i.type.bits);
  };
  each(a, [&](Word x, Word y) {
    return part(x, y) | (i.type.pair ? part(x >> 16, y >> 16) << 16 : 0);
  });
}

}  // namespace

namespace handlers {

Handler move(const Instruction& /*i*/) {
  return vectorised([](Active& a) { each_densely(a, [](Word x) { return x; }); });
}

Handler select(const Instruction& /*i*/) {
  return vectorised([](Active& a) {
    each_densely(a, [](Word x, Word y, Word p) { return y ^ ((x ^ y) & -(p & 1)); });
  });
}

Handler select_by_sign(const Instruction& /*i*/) {
  return [](Active& a) {
    const Instruction& i = *a.instruction;
    each(a, [&i, t = i.source_type](Word x, Word y, Word z) {
      return (t.is_float() ? to_double(z, t, i.flush) >= 0 : value_of(z, t) >= 0) ? x : y;
    });
  };
}

Handler add(const Instruction& i) {
  if (i.type.is_float()) return float_handlers::add(i);
  if (i.type.pair || i.relu) return compute_in_parts;
  if (i.saturate) return add_saturating<1>;
  return vectorised([](Active& a) { each_densely(a, [](Word x, Word y) { return x + y; }); });
}

Handler subtract(const Instruction& i) {
  if (i.type.is_float()) return float_handlers::subtract(i);
  if (i.saturate) return add_saturating<-1>;
  return vectorised([](Active& a) { each_densely(a, [](Word x, Word y) { return x - y; }); });
}

Handler multiply(const Instruction& i) {
  if (i.type.is_float()) return float_handlers::multiply(i);
  if (i.mode == Mode::hi) return multiply_high;
  return vectorised([](Active& a) {
    const Widen widen(a.instruction->type);
    each_densely(a, [=](Word x, Word y) { return widen(x) * widen(y); });
  });
}

Handler multiply_add(const Instruction& i) {
  if (i.type.is_float()) return float_handlers::multiply_add(i);
  if (i.mode == Mode::hi) return multiply_high;
  return vectorised([](Active& a) {
    const Widen widen(a.instruction->type);
    each_densely(a, [=](Word x, Word y, Word z) { return widen(x) * widen(y) + z; });
  });
}

Handler multiply24(const Instruction& /*i*/) {
  return [](Active& a) {
    const Type narrow{a.instruction->type.kind, 24};
    const unsigned shift = a.instruction->mode == Mode::hi ? 16 : 0;
    for_each_lane(a.mask, [&](unsigned n) {
      a.out(0)[n] =
          (extend(a.in(0)[n], narrow) * extend(a.in(1)[n], narrow) >> shift) + addend(a, n);
    });
  };
}

Handler divide(const Instruction& i) {
  return i.type.is_float() ? float_handlers::divide(i) : divide_with<std::divides<>>;
}

Handler remainder(const Instruction& /*i*/) { return divide_with<std::modulus<>>; }

Handler absolute(const Instruction& i) {
  if (i.type.is_float()) return float_handlers::absolute(i);
  return [](Active& a) {
    each(a, [t = a.instruction->type](Word x) { return value_of(x, t) < 0 ? -x : x; });
  };
}

Handler negate(const Instruction& i) {
  if (i.type.is_float()) return float_handlers::negate(i);
  return [](Active& a) { each_densely(a, [](Word x) { return -x; }); };
}

Handler minimum(const Instruction& i) {
  if (i.type.is_float()) return float_handlers::minimum(i);
  if (i.type.pair || i.relu) return compute_in_parts;
  return vectorised([](Active& a) {
    const Widen widen(a.instruction->type);
    each_densely(a, [=](Word x, Word y) { return widen.rank(x) < widen.rank(y) ? x : y; });
  });
}

Handler maximum(const Instruction& i) {
  if (i.type.is_float()) return float_handlers::maximum(i);
  if (i.type.pair || i.relu) return compute_in_parts;
  return vectorised([](Active& a) {
    const Widen widen(a.instruction->type);
    each_densely(a, [=](Word x, Word y) { return widen.rank(x) > widen.rank(y) ? x : y; });
  });
}

Handler add_difference(const Instruction& /*i*/) {
  return [](Active& a) {
    const Widen widen(a.instruction->type);
    each(a, [=](Word x, Word y, Word z) {
      return z + (widen.rank(x) < widen.rank(y) ? y - x : x - y);
    });
  };
}

Handler dot_product(const Instruction& /*i*/) {
  return [](Active& a) {
    const Instruction& i = *a.instruction;
    const unsigned terms = i.op == Op::dp4a ? 4 : 2;
    const Type of_x{i.type.kind, static_cast<std::uint8_t>(32 / terms)};
    each(a, [&](Word x, Word y, Word sum) {
      if (i.mode == Mode::hi) y >>= 16;
      for (unsigned n = 0; n < terms; ++n)
        sum += extend(x >> n * of_x.bits, of_x) * extend(y >> n * 8, {i.source_type.kind, 8});
      return sum;
    });
  };
}

// Subtracting adds the complement, so the flag is set when nothing was borrowed. nvcc's 128-bit
// division relies on that, by following a subc with an addc.
Handler with_carry(const Instruction& /*i*/) {
  return [](Active& a) {
    const Instruction& i = *a.instruction;
    const Type plain{.bits = i.type.bits};
    const bool multiplies = i.op == Op::mad_carry;
    for_each_lane(a.mask, [&](unsigned n) {
      const Word x = a.in(0)[n], y = a.in(1)[n], z = a.in(2)[n];
      const Wide left = value_of(multiplies ? product(x, y, i.type, i.mode) : x, plain);
      const Wide right = value_of(multiplies ? z : i.op == Op::sub_carry ? ~y : y, plain);
      const Wide result = left + right + ((multiplies ? a.in(3)[n] : z) & 1);
      a.out(0)[n] = result;
      if (i.out.size() > 1) a.out(1)[n] = result >> plain.bits & 1;
    });
  };
}

}  // namespace handlers
}  // namespace atomlab::sim
