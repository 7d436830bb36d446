// The instructions that work on the halves or the bytes of a word side by side, and cvt.pack, which
// makes such words.

#include <algorithm>
#include <cstdlib>

#include "machine/handlers.hpp"

namespace atomlab::sim {
namespace {

using Number = std::int64_t;

Number clamped_to(Number value, Type type) {
  const auto highest = Number(low_bits(type.bits - (type.is_signed() ? 1 : 0)));
  return std::clamp(value, type.is_signed() ? -highest - 1 : 0, highest);
}

Number video_result(const Instruction& i, Number x, Number y) {
  switch (i.op) {
    case Op::vadd: return x + y;
    case Op::vsub: return x - y;
    case Op::vavrg: return (x + y + (x + y >= 0 ? 1 : 0)) >> 1;
    case Op::vabsdiff: return std::abs(x - y);
    case Op::vmin: return std::min(x, y);
    case Op::vmax: return std::max(x, y);
    default: return (i.relations & (x < y ? less : x > y ? greater : equal)) != 0 ? 1 : 0;
  }
}

template <std::uint8_t bits>
void compute_side_by_side(Active& a) {
  const Instruction& i = *a.instruction;
  const bool compares = i.op == Op::vset;  // which names no type for its result
  const Type of_x{(compares ? i.type : i.source_type).kind, bits};
  const Type of_y{(compares ? i.source_type : i.third_type).kind, bits};
  each(a, [&](Word x, Word y, Word sum) {
    Word merged = 0;
    for (unsigned at = 0; at < 32; at += bits) {
      Number part = video_result(i, Number(extend(x >> at, of_x)), Number(extend(y >> at, of_y)));
      if (i.saturate) part = clamped_to(part, {i.type.kind, bits});
      sum += part;
      merged |= (part & low_bits(bits)) << at;
    }
    return i.mode == Mode::add ? sum : merged;
  });
}

}  // namespace

Handler handlers::video(const Instruction& i) {
  const bool on_halves = i.name[i.name.find('.') - 1] == '2';
  return on_halves ? compute_side_by_side<16> : compute_side_by_side<8>;
}

Handler handlers::convert_and_pack(const Instruction& /*i*/) {
  return [](Active& a) {
    const Instruction& i = *a.instruction;
    const auto narrowed = [&](Word x) {
      return clamped_to(Number(extend(x, i.source_type)), i.type) & low_bits(i.type.bits);
    };
    for_each_lane(a.mask, [&](unsigned n) {
      const Word earlier = i.in.size() > 2 ? a.in(2)[n] : 0;
      a.out(0)[n] =
          (earlier << i.type.bits | narrowed(a.in(0)[n])) << i.type.bits | narrowed(a.in(1)[n]);
    });
  };
}

}  // namespace atomlab::sim
