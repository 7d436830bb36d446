// What scatter_add learns about the values' exponents before it adds anything. It is all integers,
// so the order of the values cannot matter.
#pragma once

#include "exact_sum.cuh"

namespace atomlab::atomics::detail {

// Of the values other than zero. With the sign shifted out, floats compare as unsigned integers do.
// Subtracting 1 wraps zero around to the top, and adding 2^24 wraps infinities and NaNs to the
// bottom.
class ExponentRange {
 public:
  __device__ void add(float value) {
    const unsigned magnitude = __float_as_uint(value) << 1;
    least_ = min(least_, magnitude - 1);
    greatest_finite_ = max(greatest_finite_, magnitude + (1 << 24));
    greatest_ = max(greatest_, magnitude);
  }
  __device__ ExponentRange operator+(ExponentRange more) const {
    more.least_ = min(least_, more.least_);
    more.greatest_finite_ = max(greatest_finite_, more.greatest_finite_);
    more.greatest_ = max(greatest_, more.greatest_);
    return more;
  }

  __device__ int bottom() const { return max(int((least_ + 1) >> 24), 1); }
  __device__ int top() const { return max(int(greatest_finite_ >> 24) - 1, 1); }
  __device__ bool has_others() const { return greatest_ >> 24 == not_finite; }

  __device__ Bands bands(int width) const {
    return Bands::covering(bottom(), top(), has_others(), width);
  }

 private:
  unsigned least_ = ~0U, greatest_finite_ = 0, greatest_ = 0;
};

// The range, and where in it most of the values lie.
struct Survey {
  ExponentRange range;
  unsigned count = 0;                       // of the values other than zeros and subnormals
  unsigned long long sum = 0, squares = 0;  // of their exponents

  __device__ void add(float value) {
    const unsigned exponent = __float_as_uint(value) << 1 >> 24;
    range.add(value);
    count += min(exponent, 1U);
    sum += exponent;
    squares += static_cast<unsigned long long>(exponent) * exponent;
  }
  __device__ Survey operator+(const Survey& more) const {
    return {range + more.range, count + more.count, sum + more.sum, squares + more.squares};
  }

  __device__ int mean() const { return (sum + count / 2) / max(count, 1U); }

  // Whether the exponents' standard deviation is at most a quarter of a band.
  __device__ bool is_clustered(int width) const {
    const unsigned long long middle = mean(), all = count;
    return 16 * (squares + all * middle * middle - 2 * middle * sum) <= all * width * width;
  }

  // Bands that cover the range, of which one is laid over the mean. It reaches further down than
  // up, since values near zero have a long tail of exponents.
  __device__ Bands centred_bands(int width) const {
    const int above = range.top() - (mean() + width / 3);
    const int raised = above <= 0 ? 0 : width - 1 - (above - 1) % width;
    return Bands::covering(range.bottom(), range.top() + raised, range.has_others(), width);
  }
};

struct Plus {
  template <class T>
  __device__ T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

}  // namespace atomlab::atomics::detail
