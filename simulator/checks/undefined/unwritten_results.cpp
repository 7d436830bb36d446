#include "checks/undefined/unwritten_results.hpp"

#include <algorithm>
#include <utility>

#include "checks/evidence.hpp"
#include "ptx/flow.hpp"

namespace atomlab::sim {
namespace {

// No structure ends in this much padding.
constexpr std::size_t least_tail_bytes = 16;

// What decides where a kernel's stores go, and whether they are made.
class StorePlaces {
 public:
  StorePlaces(const Program& program, const Function& kernel)
      : program_(program), code_(instructions_of(kernel)), flow_(program, code_) {
    std::ranges::copy_if(code_, std::back_inserter(data_branches_), [&](Pc pc) {
      return successors(program, pc).size() > 1 && takes_data(flow_.backward({pc}));
    });
  }

  bool has_fixed_address(Pc store) const { return is_fixed(sources_of(at(store).in[0])); }

  // Whether thread indices decide the store's address, and no data can make a thread skip it.
  bool is_made_by_number(Pc store) const {
    const Instruction& i = at(store);
    const auto is_special = [&](Pc pc) { return at(pc).op == Op::special; };
    std::set<Pc> sources = sources_of(i.in[0]);
    if (i.guard) sources.merge(sources_of(*i.guard));
    // The two arms of an if may each have their own store to the one place.
    std::set<Pc> alike{store};
    std::ranges::copy_if(code_, std::inserter(alike, alike.end()), [&](Pc pc) {
      return at(pc).op == Op::store && !at(pc).guard && at(pc).offset == i.offset &&
             have_one_value(at(pc).in[0], i.in[0]);
    });
    return std::ranges::any_of(sources, is_special) && is_fixed(sources) &&
           std::ranges::none_of(data_branches_, [&](Pc branch) { return may_skip(branch, alike); });
  }

 private:
  const Instruction& at(Pc pc) const { return program_.code[pc]; }
  std::set<Pc> sources_of(Operand operand) const {
    return operand.constant ? std::set<Pc>{} : flow_.backward(flow_.writers(operand.index));
  }
  bool takes_data(const std::set<Pc>& sources) const {
    return std::ranges::any_of(sources, [&](Pc pc) {
      const Instruction& i = at(pc);
      const bool is_parameter = i.space == Space::param && i.in[0].constant;
      return (i.reads_memory() && !is_parameter) || i.is_collective();
    });
  }
  // A register with several writers takes its value from the path that the thread took.
  bool is_fixed(const std::set<Pc>& sources) const {
    const auto depends_on_path = [&](Pc pc) {
      return !at(pc).out.empty() && flow_.writers(at(pc).out[0].index).size() > 1;
    };
    return !takes_data(sources) &&
           (data_branches_.empty() || std::ranges::none_of(sources, depends_on_path));
  }
  bool have_one_value(Operand a, Operand b, int depth = 6) const {
    if (a.constant || b.constant || a.index == b.index) return a == b;
    const std::vector<Pc>&of_a = flow_.writers(a.index), &of_b = flow_.writers(b.index);
    if (depth == 0 || of_a.size() != 1 || of_b.size() != 1) return false;
    const Instruction &x = at(of_a[0]), &y = at(of_b[0]);
    return (x.only_computes() || x.space == Space::param) && x.name == y.name &&
           x.special == y.special && x.axis == y.axis && x.offset == y.offset &&
           std::ranges::equal(
               x.in, y.in, [&](Operand p, Operand q) { return have_one_value(p, q, depth - 1); });
  }
  bool may_skip(Pc branch, const std::set<Pc>& stores) const {
    const auto ends = [&](Pc pc) { return at(pc).op == Op::ret; };
    const auto is_store = [&](Pc pc) { return stores.contains(pc); };
    const std::vector<Pc> ways = successors(program_, branch);
    return std::ranges::any_of(ways,
                               [&](Pc way) {
                                 return std::ranges::any_of(reachable_from(program_, way, stores),
                                                            ends);
                               }) &&
           std::ranges::any_of(reachable_from(program_, branch, {}), is_store);
  }

  const Program& program_;
  std::set<Pc> code_;
  DataFlow flow_;
  std::vector<Pc> data_branches_;
};

bool has_fixed_places(const WrittenBytes::Store& store) {
  const Program& program = *store.program;
  const Function& function = function_at(program, store.pc);
  return function.is_kernel && !program.locations[program.code[store.pc].location].all_library &&
         StorePlaces(program, function).is_made_by_number(store.pc);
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
  for (std::size_t at = round_up(from, unit); at + unit <= end; at += unit) {
    if (!was_never_stored(written, at, unit)) continue;
    if (gaps.bytes == 0) gaps.first = at;
    gaps.bytes += unit;
  }
  return gaps;
}

// Structures have padding, and members that nobody needs. Those gaps repeat, so with no size to go
// by, only a final gap that is longer than the others counts.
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

bool may_fill_a_list(const Program& program, const Function& kernel) {
  const auto has_body = [&](std::size_t callee) { return program.functions[callee].defined(); };
  if (kernel.calls_indirectly || std::ranges::any_of(kernel.callees, has_body)) return true;
  const StorePlaces places(program, kernel);
  return std::ranges::any_of(instructions_of(kernel), [&](Pc pc) {
    const Instruction& i = program.code[pc];
    return i.op == Op::store && is_one_of(i.space, Space::global, Space::generic) &&
           !places.has_fixed_address(pc);
  });
}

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
