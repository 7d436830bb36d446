#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace atomlab {

// Numbers by flag name: "blocks", "threads", and the lesson's own.
using Numbers = std::map<std::string, std::int64_t>;

// The launch shape and the numbers for one run of one variant. Each is within its range.
struct Run {
  explicit Run(const Numbers& values)
      : numbers(values), blocks(get<unsigned>("blocks")), threads(get<unsigned>("threads")) {}

  std::int64_t number(const std::string& name) const { return numbers.at(name); }
  template <class T = int>
  T get(const std::string& name) const {
    return static_cast<T>(number(name));
  }
  std::size_t total_threads() const { return std::size_t{blocks} * threads; }

  Numbers numbers;
  unsigned blocks;
  unsigned threads;
};

}  // namespace atomlab
