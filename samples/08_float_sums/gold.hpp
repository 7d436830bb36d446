// The gold model for float_sums.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "gold/serial_order.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

inline std::size_t big_index(const Run& run) { return run.total_threads() / 2; }

// Every item is a multiple of 2^-30, so no sum is subnormal, and atomicAdd has nothing to flush.
inline std::vector<float> items(const Run& run) {
  std::vector<float> values(run.total_threads(), run.get<float>("hundredths") / 100);
  values[big_index(run)] = run.get<float>("big");
  return values;
}

// What the lesson calls the exact sum. It is exact unless it needs more than a double's 53 bits.
inline double reference_sum(std::span<const float> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Rounding multiplies a sum by some 1 + d, with |d| <= u. In whatever order or tree n items are
// added, each goes through at most n - 1 roundings, and so changes by at most this part of itself.
template <std::floating_point T>
double worst_change(std::size_t n) {
  const double u = std::numeric_limits<T>::epsilon() / 2;
  return std::expm1(static_cast<double>(n - 1) * std::log1p(u));  // (1 + u)^(n - 1) - 1
}

// How far a sum made in T can be from reference_sum, which has rounding errors of its own.
template <std::floating_point T>
double error_bound(std::span<const float> values) {
  double magnitude = 0;
  for (const float value : values) magnitude += std::abs(value);
  return (worst_change<T>(values.size()) + worst_change<double>(values.size())) * magnitude;
}

// Asks "is it near?", because NaN would pass by answering no to "is it far?".
template <std::floating_point T>
bool within_bound(std::span<const float> values, T sum) {
  return std::abs(sum - reference_sum(values)) <= error_bound<T>(values);
}

inline Facts describe(const Run& run, double sum) {
  return {main_fact("sum", sum), Fact("error", sum - reference_sum(items(run))).shown_as("off by")};
}

// Only the exact sum is a plain pass. Any other gets the caveat `if_inexact`.
inline Outcome compare_with_exact(const Run& run, double sum, Caveat if_inexact) {
  Outcome outcome{describe(run, sum)};
  const double exact = reference_sum(items(run));
  if (sum != exact) {
    outcome.caveat = if_inexact;
    outcome.wanted = {main_fact("sum", exact)};
  }
  return outcome;
}

// Where the order is open, gold can predict only a range.

template <std::floating_point T>
Facts predict_bound(const Run& run) {
  const std::vector<float> values = items(run);
  return {Fact("true_sum", reference_sum(values)).shown_as("exact sum"),
          Fact("error_bound", error_bound<T>(values)).shown_as("off by at most")};
}

template <std::floating_point T>
Outcome judge_by_bound(const Run& run, T sum, Caveat if_inexact) {
  Outcome outcome = compare_with_exact(run, sum, if_inexact);
  if (!within_bound(items(run), sum)) outcome.require("rounding cannot explain so large an error");
  return outcome;
}

// A lost small item can hide inside the bound, but not from the values that atomicAdd returned.
inline Outcome judge_any_order(const Run& run, float sum, const std::vector<float>& replaced) {
  const std::vector<float> values = items(run);
  const auto bits = [](float value) { return std::bit_cast<unsigned>(value); };
  const auto add = [&](unsigned old, std::size_t t) {
    return bits(std::bit_cast<float>(old) + values[t]);
  };
  std::vector<unsigned> returned(replaced.size());
  std::ranges::transform(replaced, returned.begin(), bits);

  Outcome outcome = judge_by_bound(run, sum, Caveat::logic_bug);
  outcome.require(explain(bits(0), returned, bits(sum), add), "the bits of the sum");
  return outcome;
}

// Where the order is fixed or makes no difference, gold predicts every bit.

inline double with_big_at(const Run& run, std::size_t place) {
  std::vector<float> values = items(run);
  std::swap(values[big_index(run)], values[place]);
  return std::accumulate(values.begin(), values.end(), 0.0F);
}

inline double big_first(const Run& run) { return with_big_at(run, 0); }
inline double big_last(const Run& run) { return with_big_at(run, run.total_threads() - 1); }

inline float pairwise(std::span<const float> values) {
  if (values.size() == 1) return values.front();
  const std::size_t left = std::bit_floor(values.size() - 1);
  return pairwise(values.first(left)) + pairwise(values.subspan(left));
}

inline double fixed_tree(const Run& run) {
  const std::vector<float> values = items(run);
  float sum = 0;
  for (std::size_t first = 0; first < values.size(); first += run.threads) {
    sum += pairwise(std::span(values).subspan(first, run.threads));
  }
  return sum;
}

inline double fixed_point(const Run& run) {
  constexpr int fraction_bits = 20;
  long long units = 0;
  for (const float value : items(run)) units += std::llrint(std::ldexp(value, fraction_bits));
  return std::ldexp(static_cast<double>(units), -fraction_bits);
}

inline Facts predict_big_first(const Run& run) { return describe(run, big_first(run)); }
inline Facts predict_big_last(const Run& run) { return describe(run, big_last(run)); }
inline Facts predict_fixed_tree(const Run& run) { return describe(run, fixed_tree(run)); }
inline Facts predict_fixed_point(const Run& run) { return describe(run, fixed_point(run)); }

inline Outcome judge_bits(const Run& run, double sum, double predicted, Caveat if_inexact) {
  Outcome outcome = compare_with_exact(run, sum, if_inexact);
  outcome.require_equal("the sum's bit pattern as a double", std::bit_cast<std::int64_t>(sum),
                        std::bit_cast<std::int64_t>(predicted));
  return outcome;
}

}  // namespace atomlab::gold
