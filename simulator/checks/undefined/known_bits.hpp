// Arithmetic on integers of which only some bits are known. Each rule is exact: a bit of the result
// is unknown only if the inputs' unknown bits can change it.
#pragma once

#include <optional>

#include "ptx/instruction.hpp"
#include "types/numbers.hpp"

namespace atomlab::sim {

struct KnownBits {
  Word value = 0;
  Word unknown = 0;

  Word least() const { return value & ~unknown; }
  Word most() const { return value | unknown; }
};

// The unknown bits of the result, if the operation has a rule.
inline std::optional<Word> unknown_bits(Op op, KnownBits x, KnownBits y) {
  const Word either = x.unknown | y.unknown;
  switch (op) {
    case Op::bit_and: return either & x.most() & y.most();
    case Op::bit_or: return either & ~x.least() & ~y.least();
    case Op::bit_xor: return either;
    // A carry is unknown if it differs between the two extremes.
    case Op::add: return either | ((x.least() + y.least()) ^ (x.most() + y.most()));
    case Op::sub: return either | ((x.least() - y.most()) ^ (x.most() - y.least()));
    default: return std::nullopt;
  }
}

// The set of Relations that may hold between x and y.
inline unsigned possible_relations(KnownBits x, KnownBits y, Type type) {
  for (KnownBits* side : {&x, &y}) {
    if (type.is_signed()) side->value ^= Word{1} << (type.bits - 1);  // into the unsigned order
    *side = {side->value & low_bits(type.bits), side->unknown & low_bits(type.bits)};
  }
  const bool differ = ((x.value ^ y.value) & ~(x.unknown | y.unknown)) != 0;
  return (x.least() < y.most() ? less : 0) | (differ ? 0 : equal) |
         (x.most() > y.least() ? greater : 0);
}

}  // namespace atomlab::sim
