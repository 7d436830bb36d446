#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "types/numbers.hpp"

namespace atomlab::sim {

using Mask = std::uint32_t;  // a set of lanes

inline constexpr Mask all_lanes = ~Mask{0};

constexpr Mask lane_bit(unsigned lane) { return Mask{1} << lane; }
constexpr bool has_lane(Mask lanes, unsigned lane) { return (lanes & lane_bit(lane)) != 0; }
constexpr unsigned first_lane(Mask lanes) { return std::countr_zero(lanes); }

template <class Action>
void for_each_lane(Mask lanes, Action action) {
  for (; lanes != 0; lanes &= lanes - 1) action(first_lane(lanes));
}

// Each lane's bit, as a table that a vectorised loop can load.
template <class Bits>
inline constexpr auto lane_bits = [] {
  std::array<Bits, warp_size> bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

// for_each_lane() for a hot path: a whole warp takes a counted loop, which may vectorise.
template <class Action>
[[gnu::always_inline]] inline void for_all_lanes(Mask lanes, Action action) {
  if (lanes == all_lanes) {
    for (unsigned lane = 0; lane < warp_size; ++lane) action(lane);
  } else {
    for (; lanes != 0; lanes &= lanes - 1) action(first_lane(lanes));
  }
}

template <class Test>
[[gnu::always_inline]] inline Mask lanes_where(Mask among, Test test) {
  Mask found = 0;
  for_all_lanes(among, [&](unsigned lane) { found |= lane_bits<Mask>[lane] & -Mask{test(lane)}; });
  return found;
}

// extend() without a branch or a variable shift, for loops that are to vectorise.
class Widen {
 public:
  explicit Widen(Type type)
      : kept_(low_bits(type.bits)),
        sign_(type.is_signed() ? Word{1} << (type.bits - 1) : 0),
        bias_(type.is_signed() ? 0 : Word{1} << 63) {}
  Word operator()(Word value) const { return ((value & kept_) ^ sign_) - sign_; }
  // A number that compares as the value does.
  std::int64_t rank(Word value) const { return static_cast<std::int64_t>((*this)(value) ^ bias_); }

 private:
  Word kept_;
  Word sign_;
  Word bias_;
};

static_assert(std::endian::native == std::endian::little, "the host must match the GPU");

// The common sizes are spelled out so that each compiles to one move.
inline Word load_bytes(const std::byte* from, unsigned size) {
  if (size == 4) {
    std::uint32_t value = 0;
    std::memcpy(&value, from, 4);
    return value;
  }
  if (size == 1) return Word(*from);
  Word value = 0;
  size == 8 ? std::memcpy(&value, from, 8) : std::memcpy(&value, from, size);
  return value;
}

inline void store_bytes(std::byte* to, unsigned size, Word value) {
  size == 4   ? std::memcpy(to, &value, 4)
  : size == 8 ? std::memcpy(to, &value, 8)
              : std::memcpy(to, &value, size);
}

// Adds `value` to a running 64-bit hash, with the finaliser of SplitMix64.
constexpr Word mix(Word hash, Word value) {
  Word x = (std::rotl(hash, 23) ^ value) + hash * 0x9E3779B97F4A7C15 + 1;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

}  // namespace atomlab::sim
