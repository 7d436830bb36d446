#include "sim/undefined/unwritten_results.hpp"

#include <algorithm>
#include <utility>

#include "sim/analysis/evidence.hpp"
#include "sim/ptx/flow.hpp"

namespace atomlab::sim {
namespace {

// No structure ends in this much padding.
constexpr std::size_t least_tail_bytes = 16;

bool can_end_without(const Program& program, Pc start, Pc avoided) {
  return std::ranges::any_of(reachable_from(program, start, {avoided}),
                             [&](Pc pc) { return program.code[pc].op == Op::ret; });
}

bool has_fixed_places(const WrittenBytes::Store& store) {
  const Program& program = *store.program;
  const Function& function = function_at(program, store.pc);
  if (!function.is_kernel || program.locations[program.code[store.pc].location].all_library)
    return false;
  const DataFlow flow(program, instructions_of(function));
  const auto is_data = [&](Pc pc) {
    const Instruction& i = program.code[pc];
    const bool is_parameter = i.space == Space::param && i.in[0].constant;
    return (i.reads_memory() && !is_parameter) || i.is_collective();
  };
  const auto is_data_branch = [&](Pc pc) {
    return successors(program, pc).size() > 1 && std::ranges::any_of(flow.backward({pc}), is_data);
  };
  // A register with several writers takes its value by the way that the thread came.
  const auto depends_on_path = [&](Pc pc) {
    const std::vector<Operand>& outputs = program.code[pc].out;
    return !outputs.empty() && flow.writers(outputs[0].index).size() > 1;
  };
  const auto may_skip_store = [&](Pc branch) {
    const std::vector<Pc> ways = successors(program, branch);
    const auto avoids = [&](Pc way) { return can_end_without(program, way, store.pc); };
    const auto leads = [&](Pc way) { return reachable_from(program, way, {}).contains(store.pc); };
    return std::ranges::any_of(ways, avoids) && std::ranges::any_of(ways, leads);
  };
  const Instruction& i = program.code[store.pc];
  if (i.in[0].constant) return false;
  std::vector<Pc> inputs = flow.writers(i.in[0].index), data_branches;
  if (i.guard) std::ranges::copy(flow.writers(i.guard->index), std::back_inserter(inputs));
  const std::set<Pc> sources = flow.backward(inputs);
  std::ranges::copy_if(instructions_of(function), std::back_inserter(data_branches),
                       is_data_branch);
  return std::ranges::any_of(sources, [&](Pc pc) { return program.code[pc].op == Op::special; }) &&
         std::ranges::none_of(sources, is_data) &&
         (data_branches.empty() || std::ranges::none_of(sources, depends_on_path)) &&
         std::ranges::none_of(data_branches, may_skip_store);
}

struct Gaps {
  std::size_t first = 0;
  std::size_t bytes = 0;
};

bool was_never_stored(const WrittenBytes& written, std::size_t from, std::size_t size = 1) {
  if (written.has_any_written(from, from + size)) return false;
  for (std::size_t at = from; at < from + size && written.has_results(); ++at) {
    if (written.byte(at).origin != 0) return false;
  }
  return true;
}

// The size of the array's elements, or 0 if nothing shows it.
std::size_t element_bytes(const WrittenBytes& written, const Region& region) {
  return region.number_bytes.value_or(0) != 0 ? *region.number_bytes : written.structure_bytes;
}

Gaps gaps_among_elements(const WrittenBytes& written, std::size_t from, std::size_t end,
                         std::size_t unit) {
  Gaps gaps;
  for (std::size_t at = (from + unit - 1) / unit * unit; at + unit <= end; at += unit) {
    if (!was_never_stored(written, at, unit)) continue;
    if (gaps.bytes == 0) gaps.first = at;
    gaps.bytes += unit;
  }
  return gaps;
}

// Structures have padding, and members that nobody needs. Those gaps repeat, so with no size to go
// by, only a last one that is longer than the others counts.
Gaps gap_after_structures(const WrittenBytes& written, std::size_t from, std::size_t end) {
  std::size_t longest = 0, run = 0;
  for (std::size_t at = from; at < end; ++at) {
    if (!was_never_stored(written, at))
      longest = std::max(longest, std::exchange(run, 0));
    else
      ++run;
  }
  if (run <= longest || run < least_tail_bytes || run == end - from) return {};
  return {end - run, run};
}

}  // namespace

bool may_lack_results(WrittenBytes& written) {
  if (written.is_full() || !written.first_store) return false;
  return std::ranges::all_of(written.stores, [](WrittenBytes::Store& store) {
    if (!store.has_fixed_places) store.has_fixed_places = has_fixed_places(store);
    return store.has_fixed_places == true;
  });
}

std::optional<Finding> find_unwritten_results(WrittenBytes& written, const Region& region,
                                              std::size_t offset, std::size_t size) {
  const std::size_t from = std::max(offset, written.reported_to), end = offset + size;
  if (from >= end || !may_lack_results(written)) return std::nullopt;
  const std::size_t unit = element_bytes(written, region);
  const unsigned number = region.number_bytes.value_or(0);
  Gaps gaps = unit != 0 ? gaps_among_elements(written, from, end, unit) : Gaps{};
  if (gaps.bytes == 0 && number == 0) gaps = gap_after_structures(written, from, end);
  if (gaps.bytes == 0) return std::nullopt;
  written.reported_to = end;
  Finding finding = *written.first_store;
  finding.diagnosis.cell = cell_at(region, gaps.first, std::max(number, 1U), 0);
  finding.diagnosis.cell->is_element = number != 0;
  finding.count = gaps.bytes / std::max(number, 1U);
  return finding;
}

bool may_be_unwritten_result(const WrittenBytes& written, const Region& region,
                             std::size_t offset) {
  const std::size_t unit = element_bytes(written, region);
  if (unit != 0) return was_never_stored(written, offset / unit * unit, unit);
  return offset >= least_tail_bytes &&
         was_never_stored(written, offset - least_tail_bytes, least_tail_bytes + 1);
}

}  // namespace atomlab::sim
