#include "exercises/atomics_cap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "sim/device_model.hpp"
#include "sim/source_line.hpp"

namespace atomlab::exercises {
namespace {

// A cap is on how the count grows with the input, which one block's worth of items cannot show.
constexpr std::size_t most_uncapped_items = 128;
constexpr std::uint64_t largest_block = sim::default_device.threads_per_block;

std::uint64_t groups(std::uint64_t count, std::uint64_t size) { return (count + size - 1) / size; }

bool is_on_shared_memory(const sim::TraceStep& step) {
  const std::optional<sim::Touch>& touch = step.lanes.front().touch;
  return touch && touch->cell.space == sim::Space::shared;
}

}  // namespace

std::string over_the_cap(const AtomicsCap& cap, const sim::Counts& counts, std::size_t items) {
  if (cap.atomics == 0 || items <= most_uncapped_items) return "";
  // The idle warps of the last block may add their zeros too.
  const std::uint64_t places = std::clamp<std::uint64_t>(
      counts.threads, items, groups(items, largest_block) * largest_block);
  const std::uint64_t allowed = cap.atomics * groups(places, cap.items);
  if (counts.global_atomics <= allowed) return "";
  return fmt::format(
      "The answer is right, but took {} global atomics, and {} are allowed: {} for every {} items, "
      "counting idle threads as items.",
      counts.global_atomics, allowed, cap.atomics, cap.items);
}

std::vector<AtomicsOnLine> global_atomics_by_line(const std::vector<sim::TraceStep>& trace) {
  std::map<sim::SourceLine, std::uint64_t> counts;
  for (const sim::TraceStep& step : trace) {
    if (step.what.access != sim::AccessKind::atomic || is_on_shared_memory(step)) continue;
    // What a trace folds before a step are repeats of that step.
    counts[{step.file, step.line}] += step.lanes.size() * (1 + step.folded_before);
  }
  std::vector<AtomicsOnLine> lines;
  lines.reserve(counts.size());
  for (const auto& [place, count] : counts) lines.push_back({place.file, place.line, count});
  std::ranges::stable_sort(lines, std::greater{}, &AtomicsOnLine::count);
  return lines;
}

}  // namespace atomlab::exercises
