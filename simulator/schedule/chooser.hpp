// Takes the decisions that a schedule leaves to chance. The same seed gives the same run.
#pragma once

#include <cstdint>
#include <optional>
#include <random>

namespace atomlab::sim {

class Chooser {
 public:
  explicit Chooser(std::uint64_t seed) : seed_(seed) {}

  // A number below `count`, which is at most 2^32.
  std::uint32_t below(std::uint64_t count) {
    if (!random_) random_.emplace(seed_);  // seeding is slow, and most launches never draw
    return (*random_)() % count;
  }

 private:
  std::uint64_t seed_;
  std::optional<std::mt19937_64> random_;
};

}  // namespace atomlab::sim
