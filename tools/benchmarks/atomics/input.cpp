#include <fmt/format.h>

#include "bench.hpp"

namespace atomlab::bench {
namespace {

constexpr unsigned multiplier = 0x2C9277B5;

constexpr unsigned inverse_of(unsigned odd) {
  unsigned inverse = odd;  // Newton's iteration doubles the correct bits each time
  for (int n = 0; n < 4; ++n) inverse *= 2 - odd * inverse;
  return inverse;
}

// With the inverse multiplier, this undoes itself.
constexpr unsigned scramble(unsigned x, unsigned odd) {
  for (int round = 0; round < 2; ++round) x = (x ^ x >> 16) * odd;
  return x ^ x >> 16;
}
constexpr unsigned unscrambler = inverse_of(multiplier);
static_assert(scramble(scramble(123456789, multiplier), unscrambler) == 123456789);

}  // namespace

std::vector<unsigned> scrambled_items(std::size_t n) {
  std::vector<unsigned> items(n);
  for (std::size_t i = 0; i < n; ++i) items[i] = scramble(i, multiplier);
  return items;
}

Problem check_selection(const std::vector<unsigned>& items, std::size_t n, unsigned low,
                        unsigned high, std::size_t expected) {
  if (items.size() != expected)
    return fmt::format("{} items, but gold says {}", items.size(), expected);
  std::vector<unsigned char> seen(n);
  for (const unsigned item : items) {
    const unsigned origin = scramble(item, unscrambler);
    if (item < low || item > high || origin >= n)
      return fmt::format("{} does not belong in the list", item);
    if (seen[origin]++ != 0) return fmt::format("{} is in the list twice", item);
  }
  return std::nullopt;
}

}  // namespace atomlab::bench
