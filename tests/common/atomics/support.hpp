#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include "harness/harness.hpp"
#include "sim/report.hpp"
#include "sim/simulator.hpp"

namespace atomlab::test {

// Runs `body` once on a GPU. The simulator runs it under each schedule, and must find nothing.
inline void under_each_schedule(const std::function<void()>& body) {
  if (!simulated()) return body();
  for (const auto kind : {sim::Schedule::lockstep, sim::Schedule::serial, sim::Schedule::random}) {
    const sim::Schedule schedule{kind};
    SCOPED_TRACE(sim::flags_of(schedule));
    sim::begin_record({schedule});
    EXPECT_NO_THROW(body());
    const sim::Record record = sim::current_record();
    EXPECT_FALSE(record.refused);
    for (const sim::Finding& finding : record.findings)
      ADD_FAILURE() << sim::explain(finding).message;
  }
}

template <class T>
std::vector<T> random_integers(std::size_t size, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(random());
  return values;
}

}  // namespace atomlab::test
