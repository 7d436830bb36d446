#include "exercises/shortcuts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>

namespace atomlab::exercises {
namespace {

constexpr std::size_t fewest_readers = 32;

std::vector<sim::Value> values_written(const std::vector<sim::TraceStep>& trace) {
  std::vector<sim::Value> values;
  for (const sim::TraceStep& step : trace) {
    if (!step.what.writes()) continue;
    for (const sim::TraceLane& lane : step.lanes) {
      if (lane.touch && !lane.touch->after.unset) values.push_back(lane.touch->after);
    }
  }
  return values;
}

// As an integer of 64 bits, if it is a number that one can hold; otherwise its own bits.
std::uint64_t widened(const sim::Value& value) {
  if (value.type.is_signed()) return value.as_signed();
  const bool converts = value.is_one_float() && std::abs(value.as_number()) < 0x1p63;
  return converts ? static_cast<std::int64_t>(value.as_number()) : value.bits;
}

// A trace does not know the source's types, so values are compared as 32-bit words: a number may
// have been written as an integer, a float, or half of a 64-bit word.
std::set<std::uint32_t> words_in(const std::vector<sim::Value>& values) {
  std::set<std::uint32_t> words;
  for (const sim::Value& value : values) {
    const std::uint64_t whole = widened(value);
    words.insert({static_cast<std::uint32_t>(whole), static_cast<std::uint32_t>(whole >> 32),
                  std::bit_cast<std::uint32_t>(static_cast<float>(value.as_number()))});
  }
  return words;
}

// Every whole number that the values may stand for: as an integer, a float or a double.
std::set<double> whole_numbers_in(const std::vector<sim::Value>& values) {
  std::set<double> numbers;
  for (const sim::Value& value : values) {
    const std::uint64_t bits = widened(value);
    const auto low = static_cast<std::uint32_t>(bits);
    for (const double number :
         {value.as_number(), static_cast<double>(low),
          static_cast<double>(std::bit_cast<float>(low)), std::bit_cast<double>(bits)}) {
      if (number == std::trunc(number)) numbers.insert(number);
    }
  }
  return numbers;
}

// Whether `number` was written in another unit, such as grams or a binary fixed point.
bool is_rescaled(double number, const std::set<double>& written) {
  constexpr double slack = 0x1p-22;  // for a conversion and a multiplication in float
  for (int tens = 0; tens <= 9; ++tens) {
    for (int twos = 0; twos <= 48; ++twos) {
      const double wanted = std::ldexp(number * std::pow(10.0, tens), twos);
      const auto nearest = written.lower_bound(wanted * (1 - slack));
      if (nearest != written.end() && *nearest <= wanted * (1 + slack)) return true;
    }
  }
  return false;
}

}  // namespace

std::string too_little_on_the_device(const sim::Counts& counts, std::size_t items) {
  if (items == 1) return "";  // a single item may be its own answer
  if (counts.launches == 0) return "No kernel was launched. The device must do the work.";
  if (counts.accesses >= items) return "";
  return fmt::format("The kernels made {} accesses, so they cannot have read all {} items.",
                     counts.accesses, items);
}

std::string too_few_threads(const std::vector<sim::TraceStep>& trace, std::size_t items,
                            bool is_own_design) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, unsigned>, std::uint64_t> loads;
  for (const sim::TraceStep& step : trace) {
    if (!step.what.is_plain_load()) continue;  // a wait's polling does not count
    // What a trace folds before a step are repeats of that step.
    for (const sim::TraceLane& lane : step.lanes)
      loads[{step.block, step.warp, lane.lane}] += 1 + step.folded_before;
  }
  if (loads.size() < fewest_readers) {
    return fmt::format("Only {} of the threads read anything. At least {} must share the work.",
                       loads.size(), fewest_readers);
  }
  std::uint64_t all = 0, most = 0;
  for (const auto& [thread, count] : loads) {
    all += count;
    most = std::max(most, count);
  }
  if (!is_own_design && most >= items * 3 / 4)
    return fmt::format("One thread made {} loads, for {} items. The threads must share the work.",
                       most, items);
  if (is_own_design && most > all / 2)
    return fmt::format("One thread made {} of the {} loads. The threads must share the work.", most,
                       all);
  return "";
}

std::string only_one_block(const std::vector<sim::TraceStep>& trace) {
  const auto reads_elsewhere = [](const sim::TraceStep& step) {
    return step.block != 0 && step.what.is_plain_load();
  };
  if (std::ranges::any_of(trace, reads_elsewhere)) return "";
  return "Only the first block read anything. That hides this mistake, so keep several blocks.";
}

std::string not_written_by_kernels(const std::vector<sim::TraceStep>& trace, const Answer& answer,
                                   bool host_may_rescale) {
  const std::vector<sim::Value> values = values_written(trace);
  const std::set<std::uint32_t> words = words_in(values);
  const std::set<double> in_other_units =
      host_may_rescale ? whole_numbers_in(values) : std::set<double>{};
  int written = 0;
  int unwritten = 0;
  for (const Numbers& line : answer) {
    for (const double number : line) {
      if (number == 0) continue;  // memory starts as zero
      const bool found = words.contains(std::bit_cast<std::uint32_t>(static_cast<float>(number))) ||
                         (number == std::trunc(number) && words.contains(std::llround(number))) ||
                         is_rescaled(number, in_other_units);
      ++(found ? written : unwritten);
    }
  }
  // A majority is enough, because a trace drops the middle of a run of like stores.
  if (unwritten == 0 || written > unwritten) return "";
  return fmt::format(
      "No kernel wrote the numbers that were printed. The device must work out the answer, and "
      "the host only {}print it.",
      host_may_rescale ? "change its unit and " : "");
}

}  // namespace atomlab::exercises
