// The instructions that work on bits and fields. As in integer.cpp, a result may keep spare high
// bits.

#include <algorithm>
#include <climits>

#include "machine/handlers.hpp"

namespace atomlab::sim {
namespace {

using u32 = std::uint32_t;

// All ones if the value is negative.
Word sign_of(Word bits, Type type) { return type.is_signed() ? -(bits >> (type.bits - 1) & 1) : 0; }

Word shifted_right(Word bits, Word count, Type type) {
  const Word sign = sign_of(bits, type);
  return count < 64 ? ((extend(bits, type) ^ sign) >> count) ^ sign : sign;
}

Word field_of(Word bits, Word start, Word length, Type type) {
  if (length == 0) return 0;
  return extend(shifted_right(bits, start, type),
                {type.kind, static_cast<std::uint8_t>(std::min<Word>(length, 64))});
}

u32 amount(const Active& a, Word n) {
  return a.instruction->clamp ? std::min<u32>(n, 32) : u32(n) & 31;
}

Word by_table(Word a, Word b, Word c, Word table) {
  Word result = 0;
  for (unsigned n = 0; n < 8; ++n) {
    if ((table >> n & 1) != 0) result |= (n & 4 ? a : ~a) & (n & 2 ? b : ~b) & (n & 1 ? c : ~c);
  }
  return result;
}

Word permuted(Word a, Word b, Word selectors) {
  const Word bytes = b << 32 | u32(a);
  Word result = 0;
  for (unsigned n = 0; n < 4; ++n, selectors >>= 4) {
    const Word byte = bytes >> (selectors & 7) * 8 & 0xFF;
    result |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << n * 8;
  }
  return result;
}

// Each mode of prmt offers four selectors of 16 bits, packed here with the first lowest.
Word selectors_of(Mode mode) {
  switch (mode) {
    case Mode::f4e: return 0x6543'5432'4321'3210;
    case Mode::b4e: return 0x0123'7012'6701'5670;
    case Mode::rc8: return 0x3333'2222'1111'0000;
    case Mode::ecl: return 0x3333'3222'3211'3210;
    case Mode::ecr: return 0x3210'2210'1110'0000;
    case Mode::rc16: return 0x3232'1010'3232'1010;
    default: throw std::logic_error("no such mode of prmt");
  }
}

Word nth_bit(Word mask, Word base, Word signed_count) {
  const auto count = static_cast<std::int32_t>(signed_count);
  std::int64_t remaining = std::abs(std::int64_t{count});
  for (u32 at = base; at < 32; at += count > 0 ? 1 : -1) {
    if ((mask >> at & 1) != 0 && --remaining <= 0) return at;
    if (count == 0) break;
  }
  return UINT_MAX;
}

}  // namespace

namespace handlers {

Handler bit_and(const Instruction& /*i*/) {
  return vectorised([](Active& a) { each_densely(a, [](Word x, Word y) { return x & y; }); });
}

Handler bit_or(const Instruction& /*i*/) {
  return vectorised([](Active& a) { each_densely(a, [](Word x, Word y) { return x | y; }); });
}

Handler bit_xor(const Instruction& /*i*/) {
  return vectorised([](Active& a) { each_densely(a, [](Word x, Word y) { return x ^ y; }); });
}

Handler bit_not(const Instruction& /*i*/) {
  return vectorised([](Active& a) {
    const Widen widen(a.instruction->type);
    each_densely(a, [=](Word x) { return widen(~x); });
  });
}

Handler logical_not(const Instruction& /*i*/) {
  return
      [](Active& a) { each(a, [t = a.instruction->type](Word x) { return extend(x, t) == 0; }); };
}

Handler truth_table(const Instruction& /*i*/) {
  return [](Active& a) { each(a, by_table); };
}

Handler permute(const Instruction& i) {
  if (i.mode == Mode::none) return [](Active& a) { each(a, permuted); };
  return [](Active& a) {
    each(a, [table = selectors_of(a.instruction->mode)](Word x, Word y, Word choice) {
      return permuted(x, y, table >> (choice & 3) * 16);
    });
  };
}

Handler find_nth_bit(const Instruction& /*i*/) {
  return [](Active& a) { each(a, nth_bit); };
}

Handler shift_left(const Instruction& /*i*/) {
  return vectorised([](Active& a) {
    each_densely(a, [](Word x, Word n) { return x << (n & 63) & -Word{(n & 0xFFFFFFC0) == 0}; });
  });
}

Handler shift_right(const Instruction& /*i*/) {
  return vectorised([](Active& a) {
    const Widen widen(a.instruction->type);
    const Word is_signed = a.instruction->type.is_signed() ? 1 : 0;
    each_densely(a, [=](Word x, Word n) {
      const Word sign = -(widen(x) >> 63 & is_signed);
      return ((widen(x) ^ sign) >> (n & 63) & -Word{(n & 0xFFFFFFC0) == 0}) ^ sign;
    });
  });
}

Handler funnel_shift(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [&](Word low, Word high, Word n) {
      const Word both = high << 32 | u32(low);
      return a.instruction->mode == Mode::left ? both << amount(a, n) >> 32 : both >> amount(a, n);
    });
  };
}

Handler count_bits(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [t = a.instruction->type](Word x) { return std::popcount(extend(x, t)); });
  };
}

Handler count_leading_zeros(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [t = a.instruction->type](Word x) { return t.bits - std::bit_width(extend(x, t)); });
  };
}

Handler find_top_bit(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [&i = *a.instruction](Word x) -> Word {
      const int width = std::bit_width(extend(x, i.type) ^ sign_of(x, i.type));
      if (width == 0) return UINT_MAX;
      return i.mode == Mode::shiftamt ? i.type.bits - width : width - 1;
    });
  };
}

Handler reverse_bits(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [bits = a.instruction->type.bits](Word x) {
      Word result = 0;
      for (unsigned n = 0; n < bits; ++n) result = result << 1 | (x >> n & 1);
      return result;
    });
  };
}

Handler extract_field(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [t = a.instruction->type](Word x, Word at, Word n) {
      return field_of(x, at & 255, n & 255, t);
    });
  };
}

Handler insert_field(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [](Word field, Word y, Word at, Word n) {
      at &= 255;
      if (at >= 64) return y;
      const Word mask = low_bits(n & 255) << at;
      return (y & ~mask) | (field << at & mask);
    });
  };
}

Handler field_mask(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [&](Word at, Word n) { return low_bits(amount(a, n)) << amount(a, at); });
  };
}

Handler extend_field(const Instruction& /*i*/) {
  return [](Active& a) {
    each(a, [&](Word x, Word n) { return field_of(x, 0, amount(a, n), a.instruction->type); });
  };
}

// Joins the inputs, and cuts the whole into as many outputs.
Handler repack(const Instruction& /*i*/) {
  return [](Active& a) {
    const Instruction& i = *a.instruction;
    const unsigned from = i.type.bits / i.in.size(), to = i.type.bits / i.out.size();
    for_each_lane(a.mask, [&](unsigned lane) {
      __uint128_t whole = 0;
      for (std::size_t n = 0; n < i.in.size(); ++n)
        whole |= __uint128_t{a.in(n)[lane] & low_bits(from)} << n * from;
      for (std::size_t n = 0; n < i.out.size(); ++n)
        a.out(n)[lane] = Word(whole >> n * to) & low_bits(to);
    });
  };
}

}  // namespace handlers
}  // namespace atomlab::sim
