#include "checks/undefined/propagation.hpp"

#include <bit>

namespace atomlab::sim {
namespace {

// If an instruction only moves bits about, how many of its inputs supply the bits; otherwise 0. Its
// remaining inputs say where the bits go.
std::size_t moved_inputs(const Instruction& i) {
  switch (i.op) {
    case Op::mov:
    case Op::shl:
    case Op::shr:
    case Op::bfe:
    case Op::brev:
    case Op::szext: return 1;
    case Op::cvt: return i.type.is_float() || i.source_type.is_float() || i.saturate ? 0 : 1;
    case Op::selp:
    case Op::slct:
    case Op::prmt:
    case Op::bfi:
    case Op::shf: return 2;
    case Op::pack:
    case Op::unpack: return i.in.size();
    default: return 0;
  }
}

// Runs the instruction itself, with the undefined bits in place of the data.
std::vector<Row> move_like(const Active& a, Mask lanes, const std::vector<UndefinedRow>& inputs) {
  const Instruction& real = *a.instruction;
  Instruction copy = real;
  std::vector<Row> rows(real.out.size() + real.in.size());
  for (std::uint32_t n = 0; n < real.out.size(); ++n) copy.out[n] = {.row = n};
  for (std::size_t n = 0; n < real.in.size(); ++n) {
    copy.in[n] = {.row = static_cast<std::uint32_t>(real.out.size() + n)};
    Row& row = rows[copy.in[n].row] = a.in(n);
    for (unsigned lane = 0; lane < warp_size && n < moved_inputs(real); ++lane)
      row[lane] = inputs[n][lane].bits;
  }
  Active shadow = a;
  shadow.registers = rows.data();
  shadow.instruction = &copy;
  shadow.mask = lanes;
  real.run(shadow);
  return rows;
}

Word result_bits(const Instruction& i) {
  if (is_one_of(i.op, Op::setp, Op::testp, Op::isspacep)) return 1;
  if (i.op == Op::unpack) return low_bits(i.type.bits / i.out.size());
  if (is_one_of(i.op, Op::popc, Op::clz, Op::bfind)) return low_bits(32);
  const unsigned bits = i.type.bits * (i.type.pair || i.mode == Mode::wide ? 2 : 1);
  return bits == 0 ? ~Word{0} : low_bits(std::min(bits, 64U));
}

// One lane's inputs.
struct Inputs {
  const Active& active;
  const std::vector<UndefinedRow>& undefined;
  unsigned lane;

  KnownBits operator[](std::size_t n) const {
    return n < undefined.size() ? KnownBits{active.in(n)[lane], undefined[n][lane].bits}
                                : KnownBits{};
  }
};

// The halves of a pair are independent: each is undefined if any bit that it is made from is.
Word by_halves(Word high, Word low, Type pair) {
  const Word half = low_bits(pair.bits);
  return (high != 0 ? half << pair.bits : 0) | (low != 0 ? half : 0);
}

bool has_known_product(KnownBits x, KnownBits y) {
  return (x.unknown | y.unknown) == 0 || x.most() == 0 || y.most() == 0;
}

bool has_known_terms(const Instruction& dot_product, KnownBits x, KnownBits y) {
  const auto part = [](KnownBits whole, unsigned from, unsigned bits) {
    return KnownBits{whole.value >> from & low_bits(bits), whole.unknown >> from & low_bits(bits)};
  };
  const unsigned terms = dot_product.op == Op::dp4a ? 4 : 2, width = 32 / terms;
  const unsigned first = dot_product.mode == Mode::hi ? 16 : 0;
  for (unsigned n = 0; n < terms; ++n) {
    if (!has_known_product(part(x, n * width, width), part(y, first + n * 8, 8))) return false;
  }
  return true;
}

// The undefined bits of a computed result: all of them, unless a rule says better.
Word undefined_bits(const Instruction& i, const Inputs& in) {
  constexpr Word all = ~Word{0};
  const Word any = in[0].unknown | in[1].unknown | in[2].unknown;
  if (i.type.pair && i.op == Op::cvt && i.in.size() == 2)
    return by_halves(in[0].unknown, in[1].unknown, i.type);
  if (i.type.pair && i.source_type.pair && !is_one_of(i.op, Op::setp, Op::set))
    return by_halves(any >> i.source_type.bits, any & low_bits(i.source_type.bits), i.type);
  if (i.source_type.is_float() || i.source_type.pair || i.saturate) return all;
  if (is_one_of(i.op, Op::setp, Op::set)) {
    const unsigned possible = possible_relations(in[0], in[1], i.source_type);
    return in[2].unknown == 0 && is_one_of(possible & i.relations, 0U, possible) ? 0 : all;
  }
  if (i.op == Op::bit_not) return in[0].unknown;
  if (i.op == Op::neg) return unknown_bits(Op::sub, {}, in[0]).value();
  if (is_one_of(i.op, Op::dp4a, Op::dp2a))
    return has_known_terms(i, in[0], in[1]) ? in[2].unknown | -in[2].unknown : all;
  if (!is_one_of(i.op, Op::mul, Op::mad)) return unknown_bits(i.op, in[0], in[1]).value_or(all);
  if (in[0].most() == 0 || in[1].most() == 0) return in[2].unknown;
  return i.mode == Mode::hi ? all : any | -any;
}

// Whether the undefined bits pass through unchanged, as the bits below a bit-field do when the
// field is increased.
bool keeps_undefined_bits(const Instruction& i, const Inputs& in) {
  if (is_one_of(i.op, Op::bit_and, Op::bit_or, Op::bit_xor, Op::bit_not)) return true;
  if (i.op != Op::add || i.type.is_float()) return false;
  const auto lies_below = [&](KnownBits x, KnownBits y) {
    const unsigned reach = std::bit_width(x.unknown);
    return reach < i.type.bits && y.unknown == 0 && (y.value & low_bits(reach)) == 0;
  };
  return lies_below(in[0], in[1]) || lies_below(in[1], in[0]);
}

}  // namespace

std::vector<UndefinedRow> propagate(const Active& a, Mask lanes,
                                    const std::vector<UndefinedRow>& inputs) {
  const Instruction& i = *a.instruction;
  const std::size_t moved = moved_inputs(i);
  const std::vector<Row> rows = moved > 0 ? move_like(a, lanes, inputs) : std::vector<Row>{};
  std::vector<UndefinedRow> outputs(i.out.size());
  for_each_lane(lanes, [&](unsigned lane) {
    Undefined any, steering;
    for (std::size_t n = 0; n < inputs.size(); ++n) {
      any.add(inputs[n][lane]);
      if (n >= moved) steering.add(inputs[n][lane]);
    }
    const Inputs in{a, inputs, lane};
    for (std::size_t n = 0; n < outputs.size(); ++n) {
      Undefined& result = outputs[n][lane];
      if (steering.bits == 0) {
        result = any.with(moved > 0 ? rows[n][lane] : 0);
      } else if (moved > 0) {
        result = {~Word{0}, steering.origin};
      } else {
        result = {undefined_bits(i, in), any.origin,
                  any.may_be_padding && keeps_undefined_bits(i, in)};
      }
      result.bits &= result_bits(i);
    }
  });
  return outputs;
}

Word undefined_after_atomic(const Instruction& i, KnownBits cell, KnownBits operand) {
  const Word any = cell.unknown | operand.unknown, whole = any != 0 ? ~Word{0} : 0;
  if (i.type.pair) return by_halves(any >> i.type.bits, any & low_bits(i.type.bits), i.type);
  if (i.type.is_float()) return whole;
  switch (i.mode) {
    case Mode::bit_and: return unknown_bits(Op::bit_and, cell, operand).value();
    case Mode::bit_or: return unknown_bits(Op::bit_or, cell, operand).value();
    case Mode::bit_xor: return unknown_bits(Op::bit_xor, cell, operand).value();
    case Mode::add: return unknown_bits(Op::add, cell, operand).value();
    default: return whole;
  }
}

}  // namespace atomlab::sim
