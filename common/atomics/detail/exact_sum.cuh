// Adding floats with no rounding, as 64-bit integers, in any order.
//
// A finite float is a whole number of 24 bits, times a power of two. The exponents are cut into
// bands, and each band has an integer sum in units of its lowest power. A band is narrow enough
// that its sum cannot overflow. Only the total of the bands is rounded.
#pragma once

#include <cstddef>

namespace atomlab::atomics::detail {

using Sum = unsigned long long;  // signed, but atomicAdd takes only this

// Exponents are a float's own 8 bits, with 1 for a subnormal.
inline constexpr int greatest_exponent = 254;
inline constexpr int not_finite = 255;

__device__ inline int exponent_of(float value) { return max(__float_as_int(value) >> 23 & 255, 1); }

// A finite value's magnitude is this times 2^(exponent - 150).
__device__ inline int digits_of(float value) {
  return (__float_as_int(value) & 0x7FFFFFFF) - ((exponent_of(value) - 1) << 23);
}

// By its bits, since a comparison may flush subnormals.
__device__ inline bool is_zero(float value) { return __float_as_uint(value) << 1 == 0; }

// How many exponents a band can span, if it may have to add up so many values.
constexpr int band_width(std::size_t values) {
  int width = 40;
  while (std::size_t{1} << (40 - width) < values) --width;
  return width;
}

// With the one that counts infinities.
constexpr int most_bands(int width) { return (greatest_exponent + width - 1) / width + 1; }

struct Term {
  unsigned band;
  Sum amount;
};

// The bits of the float that is nearest to whole * 2^(exponent - 150), which must be a multiple of
// the least float. Integers do the scaling, since -use_fast_math would flush a subnormal.
__device__ inline unsigned scaled_to_float(long long whole, int exponent) {
  if (whole == 0) return 0;
  const unsigned bits = __float_as_uint(__ll2float_rn(whole)), sign = bits & 0x80000000;
  const unsigned digits = (bits & 0x7FFFFF) | 0x800000;
  const int scaled = int(bits >> 23 & 255) + exponent - 150;
  if (scaled >= not_finite) return sign | 0x7F800000;
  return sign | (scaled > 0 ? ((scaled - 1) << 23) + digits : digits >> (1 - scaled));
}

// Band 0 has the greatest exponents.
struct Bands {
  int width;
  int top;     // the greatest exponent of band 0
  int finite;  // how many bands hold finite values
  int count;   // one more, if there are infinities or NaNs

  __device__ static Bands covering(int bottom, int top, bool has_others, int width) {
    const int finite = max(top - bottom, 0) / width + 1;
    return {width, top, finite, finite + (has_others ? 1 : 0)};
  }

  // As many bands, from one bin's own greatest exponent down. Beside an infinity or a NaN, finite
  // values do not matter.
  __device__ Bands from(int own_top) const {
    return own_top == not_finite ? Bands{width, own_top, 0, 1}
                                 : Bands{width, own_top, finite, finite};
  }

  // Exact for what it divides.
  __device__ unsigned reciprocal() const { return 65535 / width + 1; }

  // For a value that the bands cover. The extra band counts +infinity in its low half and -infinity
  // in its high. A NaN is both.
  __device__ Term term_of(float value, unsigned reciprocal) const {
    const int bits = __float_as_int(value), exponent = exponent_of(value);
    if (exponent == not_finite) {
      const bool is_nan = (bits & 0x7FFFFF) != 0;
      return {unsigned(finite),
              (is_nan || bits > 0 ? 1 : 0) + (is_nan || bits < 0 ? Sum{1} << 32 : 0)};
    }
    const int below_top = top - exponent, band = below_top * reciprocal >> 16;
    const int digits = digits_of(value);
    return {unsigned(band), Sum(bits < 0 ? -digits : digits)
                                << ((band + 1) * width - 1 - below_top)};
  }

  // Also for a value below the last band, which is cut to that band's unit. What is left of it is
  // made odd if anything was cut off, so that a sum of two values is never taken for a tie.
  __device__ Term cut_term_of(float value, unsigned reciprocal) const {
    const int exponent = exponent_of(value), cut = top - exponent + 1 - finite * width;
    if (exponent == not_finite || cut <= 0) return term_of(value, reciprocal);
    const int digits = digits_of(value);
    if (finite == 0 || cut >= 24 || digits >> cut == 0) return {0, 0};
    const int kept = digits >> cut | (digits % (1 << cut) != 0 ? 1 : 0);
    return {unsigned(finite - 1), Sum(__float_as_int(value) < 0 ? -kept : kept)};
  }

  // The bits of the float that is nearest to the total of sums[0], sums[stride] and so on.
  __device__ unsigned total(const Sum* sums, std::size_t stride) const {
    const auto sum_of = [=](int band) {
      return static_cast<long long>(__ldcs(&sums[band * stride]));
    };
    // These loads do not wait for one another, and most bins use only one band.
    int band = count, last = 0;
    long long first_sum = 0, last_sum = 0;
#pragma unroll 4
    for (int n = 0; n < count; ++n) {
      const long long sum = sum_of(n);
      if (sum == 0) continue;
      if (n < band) band = n, first_sum = sum;
      last = n, last_sum = sum;
    }
    if (last_sum != 0 && last == finite) {
      const Sum others = last_sum;
      return others >> 32 == 0 ? 0x7F800000 : others << 32 == 0 ? 0xFF800000 : 0x7FFFFFFF;
    }
    if (band >= last) return scaled_to_float(first_sum, bottom_of(band));

    // From the top, until there are far more bits than a float has. Of the bands below, only their
    // carry matters then, and whether they leave a fraction.
    constexpr __int128 plenty = __int128{1} << 80;
    __int128 whole = first_sum;
    while (band < last && whole < plenty && whole > -plenty)
      whole = whole * (1LL << width) + sum_of(++band);
    __int128 carry = 0;
    bool has_fraction = false;
    for (; last > band; --last) {
      carry += sum_of(last);
      has_fraction |= Sum(carry) << (64 - width) != 0;
      carry >>= width;
    }
    whole += carry;

    // Its lowest bit stands for all that is dropped, which is enough to round rightly.
    int exponent = bottom_of(band);
    for (; whole != static_cast<long long>(whole); whole >>= 16, exponent += 16)
      has_fraction |= (whole & 0xFFFF) != 0;
    return scaled_to_float(static_cast<long long>(whole) | (has_fraction ? 1 : 0), exponent);
  }

  __device__ int bottom_of(int band) const { return top - (band + 1) * width + 1; }
};

}  // namespace atomlab::atomics::detail
