// What each exercise must answer, in the order of the lessons.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <numeric>

#include "exercises/catalogue.hpp"

namespace atomlab::exercises {

inline double sum(const Input& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

inline std::vector<Input> groups_of(std::size_t size, const Input& input) {
  std::vector<Input> groups((input.size() + size - 1) / size);
  for (std::size_t i = 0; i < input.size(); ++i) groups[i / size].push_back(input[i]);
  return groups;
}

inline Answer seats_sold_and_muddled(const Input& parties) { return {{sum(parties), 0}}; }

inline Answer boxes_and_loose_eggs(const Input& farms) {
  Numbers numbers;
  for (int farm = 0; farm < 3; ++farm) {
    const auto [boxes, loose] = std::div(static_cast<int>(std::ranges::count(farms, farm)), 12);
    numbers.push_back(boxes);
    numbers.push_back(loose);
  }
  return {numbers};
}

inline Answer balance_and_postage(const Input& prices) {
  const double postage = 5.0 * groups_of(32, prices).size();
  return {{1'000'000 - sum(prices) - postage, postage}};
}

inline Answer converted_total(const Input& amounts) {
  double total = 0;
  for (const Input& block : groups_of(64, amounts)) total += sum(block) * (2 + block[0] % 7);
  return {{total}};
}

inline Answer low_and_high_readings(const Input& readings) {
  Answer lists(2);
  for (const int reading : readings) {
    if (reading < 200) lists[0].push_back(reading);
    if (reading >= 800) lists[1].push_back(reading);
  }
  return lists;
}

inline Answer fingerprint(const Input& words) {
  std::int64_t product = 1;
  for (const int word : words) product = product * word % 1'000'003;
  return {{static_cast<double>(product)}};
}

inline Answer money_in_and_out(const Input& payments) {
  Numbers totals(2);
  for (const int payment : payments) totals[payment < 0 ? 1 : 0] += std::abs(payment);
  return {totals};
}

inline Answer students_by_band(const Input& marks) {
  Numbers bands(10);
  for (const int mark : marks) ++bands[mark / 10];
  return {bands};
}

inline Answer kilograms(const Input& grams) { return {{sum(grams) / 1000}}; }

// In any order of summing, a weight meets one division and at most n - 1 additions, each with a
// relative error of at most u. Together those are at most nu / (1 - nu), and no weight is negative.
// For a few parcels that is too tight for other honest arithmetic, so half a gram is allowed too.
inline double rounding_bound(const Input& grams) {
  const double nu = grams.size() * 0x1p-24;
  return std::max(nu / (1 - nu) * sum(grams), 0.5) / 1000;
}

inline Answer lowest_bid_and_bidder(const Input& bids) {
  const auto lowest = std::ranges::min_element(bids);
  return {{static_cast<double>(*lowest), static_cast<double>(lowest - bids.begin())}};
}

inline Answer record_takings(const Input& sales) {
  double record = 0;
  for (const Input& day : groups_of(64, sales)) record = std::max(record, sum(day));
  return {{record}};
}

inline Answer top_two(const Input& scores) {
  Numbers top(2);
  std::ranges::partial_sort_copy(scores, top, std::greater<double>{});
  return {top};
}

inline Answer smoothed(const Input& degrees) {
  Numbers all;
  for (Input block : groups_of(64, degrees)) {
    for (int round = 0; round < 3; ++round) {
      for (std::size_t i = block.size() - 1; i > 0; --i) block[i] = (block[i] + block[i - 1]) / 2;
    }
    all.insert(all.end(), block.begin(), block.end());
  }
  return {all};
}

inline Answer total_of_bills(const Input& bills) { return {{sum(bills)}}; }

inline Answer loads_of_lorries(const Input& grams) {
  Numbers loads(8);
  for (const int parcel : grams) loads[parcel % 20 < 8 ? parcel % 20 : 0] += parcel / 1000.0;
  return {loads};
}

inline Answer times_of_each_word(const Input& words) {
  Numbers times;
  for (const int word : words)
    times.push_back(static_cast<double>(std::ranges::count(words, word)));
  return {times};
}

inline Answer floods_in_order(const Input& levels) {
  Numbers floods;
  std::ranges::copy_if(levels, std::back_inserter(floods), [](int level) { return level >= 500; });
  return {floods};
}

inline Answer days_heard(const Input& third_friends) {
  const std::size_t n = third_friends.size();
  Numbers day(n);
  day[0] = 1;
  std::vector<std::size_t> order{0};
  for (std::size_t next = 0; next < order.size(); ++next) {
    const std::size_t teller = order[next];
    for (const std::size_t told :
         {2 * teller + 1, 2 * teller + 2, std::size_t(third_friends[teller])}) {
      if (day[told % n] != 0) continue;
      day[told % n] = day[teller] + 1;
      order.push_back(told % n);
    }
  }
  return {day, {static_cast<double>(order.size())}};
}

}  // namespace atomlab::exercises
