#include <algorithm>
#include <random>

#include "operations.hpp"

namespace atomlab::test {
namespace {

constexpr std::size_t case_count = 4096;

Word low_bits(unsigned count) { return count == 64 ? ~Word{0} : (Word{1} << count) - 1; }

struct Integers {
  unsigned bits;

  std::vector<Word> edges() const {
    std::vector<Word> values{0, 2, 3, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 65, ~Word{1}};
    for (const unsigned power : {1, 7, 8, 15, 16, 23, 24, 31, 32, 53, 63}) {
      if (power >= bits) break;
      const Word bit = Word{1} << power;
      values.insert(values.end(), {bit - 1, bit + 1, -bit});
    }
    values.push_back(~Word{0});
    for (Word& value : values) value &= low_bits(bits);
    return values;
  }

  Word random(std::mt19937_64& next) const {
    const Word choice = next();
    const Word value = choice % 2 == 0 ? next() : next() >> (63 - choice / 4 % bits);
    return (choice % 8 == 1 ? ~value : value) & low_bits(bits);
  }
};

struct Reals {
  unsigned bits;
  unsigned fraction;

  Word sign() const { return Word{1} << (bits - 1); }
  Word infinity() const { return (sign() - 1) & ~low_bits(fraction); }
  Word power(int exponent) const {
    const int bias = static_cast<int>(infinity() >> fraction) / 2;
    return Word(std::clamp(bias + exponent, 1, 2 * bias)) << fraction;
  }

  std::vector<Word> edges() const {
    const Word normal = Word{1} << fraction;
    const Word half = normal / 2;
    std::vector<Word> values{0, 1, normal - 1, normal, infinity() - 1, infinity()};
    values.insert(values.end(), {infinity() + 1, infinity() + half + 5});  // NaNs
    values.insert(values.end(), {power(-1), power(0) - 1, power(0), power(0) + 1, power(0) + half,
                                 power(1) + half / 2, power(-1 - static_cast<int>(fraction))});
    for (const int limit : {-126, -14, 16, 128}) values.push_back(power(limit) - 1);
    for (const int limit : {7, 15, 31, 32, 63, 64}) values.push_back(power(limit));
    for (const Word value : std::vector(values)) values.push_back(value | sign());
    return values;
  }

  // Mostly of moderate size, so that sums round, and often short, so that they tie.
  Word random(std::mt19937_64& next) const {
    const Word choice = next();
    const Word raw = next() & low_bits(bits);
    if (choice % 4 == 0) return raw;
    const int reach = choice % 4 == 1 ? 40 : 4;
    const Word dropped = choice / 4 % 2 == 0 ? 0 : low_bits(choice / 8 % fraction);
    return (raw & ~infinity() & ~dropped) | power(int((choice >> 32) % (2 * reach)) - reach);
  }
};

template <class Values>
std::vector<Operands> combine(const Values& values) {
  std::mt19937_64 next(1);  // NOLINT(bugprone-random-generator-seed): the digests depend on it
  std::vector<Operands> cases;
  const std::vector<Word> edges = values.edges();
  for (const Word a : edges) {
    for (const Word b : edges) cases.push_back({a, b, edges[next() % edges.size()]});
  }
  while (cases.size() < case_count) {
    cases.push_back({values.random(next), values.random(next), values.random(next)});
  }
  return cases;
}

std::vector<Operands> in_pairs(const std::vector<Operands>& halves) {
  std::vector<Operands> pairs;
  auto high = halves.rbegin();
  for (const Operands& low : halves) {
    pairs.push_back({low.a | high->a << 16, low.b | high->b << 16, low.c | high->c << 16});
    ++high;
  }
  return pairs;
}

}  // namespace

std::vector<Operands> operands_of(Format format) {
  switch (format) {
    case Format::i16: return combine(Integers{16});
    case Format::i32: return combine(Integers{32});
    case Format::i64: return combine(Integers{64});
    case Format::f16: return combine(Reals{16, 10});
    case Format::f16x2: return in_pairs(operands_of(Format::f16));
    case Format::bf16: return combine(Reals{16, 7});
    case Format::bf16x2: return in_pairs(operands_of(Format::bf16));
    case Format::f32: return combine(Reals{32, 23});
    default: return combine(Reals{64, 52});
  }
}

}  // namespace atomlab::test
