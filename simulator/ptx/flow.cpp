#include "ptx/flow.hpp"

#include <algorithm>

#include "ptx/registers.hpp"

namespace atomlab::sim {
namespace {

class Predecessors {
 public:
  Predecessors(const Program& program, const Function& function)
      : begin_(function.begin), lists_(function.end - function.begin) {
    for (Pc pc = function.begin; pc < function.end; ++pc) {
      for (const Pc next : successors(program, pc)) lists_[next - begin_].push_back(pc);
    }
  }
  const std::vector<Pc>& of(Pc pc) const { return lists_[pc - begin_]; }
  // For each of the function's instructions, whether it is in `pending` or can lead there.
  std::vector<bool> leading_to(std::vector<Pc> pending) const {
    std::vector<bool> leads(lists_.size());
    while (!pending.empty()) {
      const Pc pc = pending.back();
      pending.pop_back();
      if (leads[pc - begin_]) continue;
      leads[pc - begin_] = true;
      pending.insert(pending.end(), of(pc).begin(), of(pc).end());
    }
    return leads;
  }

 private:
  Pc begin_;
  std::vector<std::vector<Pc>> lists_;
};

bool overwrites(const Instruction& instruction, std::uint32_t reg) {
  return !instruction.guard && std::ranges::count(instruction.out, reg, &Operand::index) > 0;
}

// A register is live from each use back to the writes that reach it.
void find_live_registers(Program& program, const Function& function, const DataFlow& flow) {
  const Predecessors predecessors(program, function);
  for (std::uint32_t reg = 0; reg < function.registers; ++reg) {
    for (std::vector<Pc> pending = flow.readers(reg); !pending.empty();) {
      const Pc pc = pending.back();
      pending.pop_back();
      auto& live = program.live[pc];
      if (!live.empty() && live.back() == reg) continue;
      live.push_back(reg);
      for (const Pc before : predecessors.of(pc)) {
        if (!overwrites(program.code[before], reg)) pending.push_back(before);
      }
    }
  }
}

// The edges that a depth-first search finds to lead back to an instruction it is still inside.
std::map<Pc, std::vector<Pc>> back_edges_by_header(const Program& program, Pc entry) {
  std::map<Pc, std::vector<Pc>> latches;
  std::map<Pc, bool> open{{entry, true}};
  std::vector<std::pair<Pc, std::vector<Pc>>> path{{entry, successors(program, entry)}};
  while (!path.empty()) {
    auto& [pc, untried] = path.back();
    if (untried.empty()) {
      open[pc] = false;
      path.pop_back();
      continue;
    }
    const Pc next = untried.back();
    untried.pop_back();
    if (open.try_emplace(next, true).second) {
      path.emplace_back(next, successors(program, next));
    } else if (open[next]) {
      latches[next].push_back(pc);
    }
  }
  return latches;
}

// CUDA promises no order of memory for a shuffle. But the tiles of cooperative groups let one lane
// acquire and then shuffle the result, and the toolkit's own code may know more than it promises.
void mark_ordering_shuffles(Program& program, const Function& function, const DataFlow& flow) {
  const auto reads = [&](Pc pc) { return program.code[pc].reads_memory(); };
  const auto is_acquire = [&](Pc pc) { return reads(pc) && acquires(program.code[pc].order); };
  const auto is_opaque = [&](Pc pc) { return program.code[pc].effect() != Effect::move; };
  for (Pc pc = function.begin; pc < function.end; ++pc) {
    Instruction& i = program.code[pc];
    if (i.op != Op::shuffle || i.in[0].constant || !program.is_deep_in_library(pc)) continue;
    i.orders_memory =
        std::ranges::any_of(flow.backward(flow.writers(i.in[0].index), is_opaque), is_acquire);
  }
}

StandsFor plain_counterpart(const Program& program, const Instruction& i, const DataFlow& flow) {
  if (i.order == Order::plain || !(i.reads_memory() || i.writes_memory()) || i.tests_barrier ||
      (i.op == Op::atomic && i.elements() > 1))
    return StandsFor::nothing;
  if (i.op != Op::atomic) return i.op == Op::load ? StandsFor::load : StandsFor::store;
  const auto is_zero = [&](Operand o) { return o.constant && program.constants[o.index][0] == 0; };
  const auto sets_zero = [&](Pc pc) {
    return program.code[pc].op == Op::mov && is_zero(program.code[pc].in[0]);
  };
  const Operand operand = i.in[1];
  if (is_one_of(i.mode, Mode::add, Mode::bit_or, Mode::bit_xor) &&
      (operand.constant ? is_zero(operand)
                        : std::ranges::all_of(flow.writers(operand.index), sets_zero)))
    return StandsFor::load;
  const bool is_asked = !i.out.empty() && !flow.readers(i.out[0].index).empty();
  return i.mode == Mode::exch && !is_asked ? StandsFor::store : StandsFor::nothing;
}

// Leaves out a library's registers, and those whose value is only passed on, as when one lane sets
// a value and then shares it. Following them would cost time.
std::vector<UnsetRegister> find_unset_registers(const Program& program, const DataFlow& flow,
                                                const std::vector<std::uint32_t>& live_at_entry) {
  const auto passes_on = [&](Pc pc) {
    const Instruction& i = program.code[pc];
    return is_one_of(i.op, Op::mov, Op::selp) || (i.op == Op::shuffle && i.mode != Mode::idx);
  };
  const auto computes = [&](Pc pc) {
    const Instruction& i = program.code[pc];
    return !passes_on(pc) && (i.only_computes() || i.op == Op::atomic) &&
           !program.is_deep_in_library(pc);
  };
  std::vector<UnsetRegister> found;
  for (const std::uint32_t reg : live_at_entry) {
    const Instruction& reader = program.code[flow.readers(reg).front()];
    if (reg <= carry_register.index || reader.copy_part != CopyPart::none)
      continue;  // the simulator's own registers
    const std::set<Pc> reached = flow.forward(flow.readers(reg), std::not_fn(passes_on));
    const auto use = std::ranges::find_if(reached, computes);
    const std::vector<Operand>& inputs = reader.in;
    const auto operand = std::ranges::find_if(
        inputs, [=](Operand input) { return !input.constant && input.index == reg; });
    if (use != reached.end() && operand != inputs.end()) found.push_back({*operand, *use});
  }
  return found;
}

std::vector<Pc> find_nan_arithmetic(const Program& program, const Function& kernel) {
  std::vector<Pc> found;
  for (Pc pc = kernel.begin; pc < kernel.end; ++pc) {
    const Instruction& i = program.code[pc];
    const Word nan = i.type.bits == 64 ? 0x7FF8'0000'0000'0000 : 0x7FC0'0000;
    const auto is_nan = [&](Operand o) {
      return o.constant && program.constants[o.index][0] == nan;
    };
    if (is_one_of(i.op, Op::add, Op::sub, Op::mul, Op::mad, Op::div) && i.type.is_float() &&
        std::ranges::any_of(i.in, is_nan) && !program.is_deep_in_library(pc))
      found.push_back(pc);
  }
  return found;
}

// A thread may return before a barrier. If every way out of the kernel meets a test that follows
// the barrier, then a thread that has exited did not return: it went round the barrier. A straight
// tail proves nothing, since nvcc merges the last stores of an early return with those of the
// kernel.
void mark_barriers_with_no_return_before(Program& program, const Function& kernel) {
  const Predecessors predecessors(program, kernel);
  const auto is_test = [&](Pc pc) { return program.code[pc].guard.has_value(); };
  for (Pc barrier = kernel.begin; barrier < kernel.end; ++barrier) {
    if (program.code[barrier].op != Op::barrier || program.is_deep_in_library(barrier)) continue;
    std::vector<Pc> tests;
    std::ranges::copy_if(reachable_from(program, barrier, {}), std::back_inserter(tests), is_test);
    const std::vector<bool> is_before = predecessors.leading_to({barrier});
    const std::vector<bool> leads_to_test = predecessors.leading_to(tests);
    bool may_return = false;
    for (Pc pc = kernel.begin; pc < kernel.end && !may_return; ++pc) {
      const Instruction& i = program.code[pc];
      const auto returns = [&](Pc next) { return !leads_to_test[next - kernel.begin]; };
      may_return =
          is_before[pc - kernel.begin] && i.takes_control() &&
          (i.effect() == Effect::end || std::ranges::any_of(successors(program, pc), returns));
    }
    program.code[barrier].exits_pass_by = !may_return;
  }
}

const std::vector<Pc>& entry_or_empty(const std::map<std::uint32_t, std::vector<Pc>>& table,
                                      std::uint32_t reg) {
  static const std::vector<Pc> none;
  const auto found = table.find(reg);
  return found == table.end() ? none : found->second;
}

}  // namespace

std::vector<Pc> successors(const Program& program, Pc pc) {
  const Instruction& i = program.code[pc];
  std::vector<Pc> next = i.targets;
  const bool diverts = !next.empty() || i.effect() == Effect::end;
  if (!diverts || i.guard) next.push_back(pc + 1);
  return next;
}

std::set<Pc> reachable_from(const Program& program, Pc start, const std::set<Pc>& stops) {
  std::set<Pc> seen;
  for (std::vector<Pc> pending{start}; !pending.empty();) {
    const Pc pc = pending.back();
    pending.pop_back();
    if (!stops.contains(pc) && seen.insert(pc).second)
      std::ranges::copy(successors(program, pc), std::back_inserter(pending));
  }
  return seen;
}

std::vector<std::uint32_t> registers_read(const Instruction& instruction) {
  std::vector<std::uint32_t> registers;
  for (const Operand input : instruction.in) {
    if (!input.constant) registers.push_back(input.index);
  }
  if (instruction.guard && !instruction.guard->constant) {
    registers.push_back(instruction.guard->index);
  }
  return registers;
}

const Function& function_at(const Program& program, Pc pc) {
  return *std::ranges::find_if(program.functions,
                               [=](const Function& f) { return f.begin <= pc && pc < f.end; });
}

std::set<Pc> instructions_of(const Function& function) {
  std::set<Pc> all;
  for (Pc pc = function.begin; pc < function.end; ++pc) all.insert(all.end(), pc);
  return all;
}

std::vector<Loop> find_loops(const Program& program, const Function& function) {
  const Predecessors predecessors(program, function);
  std::vector<Loop> loops;
  for (auto [header, pending] : back_edges_by_header(program, function.begin)) {
    Loop loop{header, {header}};
    while (!pending.empty()) {
      const Pc pc = pending.back();
      pending.pop_back();
      if (!loop.body.insert(pc).second) continue;
      pending.insert(pending.end(), predecessors.of(pc).begin(), predecessors.of(pc).end());
    }
    const bool is_irreducible = header != function.begin && loop.body.contains(function.begin);
    if (!is_irreducible) loops.push_back(std::move(loop));
  }
  return loops;
}

DataFlow::DataFlow(const Program& program, const std::set<Pc>& instructions) : program_(program) {
  for (const Pc pc : instructions) {
    for (const Operand output : program.code[pc].out) writers_[output.index].push_back(pc);
    for (const auto reg : registers_read(program.code[pc])) readers_[reg].push_back(pc);
  }
}

const std::vector<Pc>& DataFlow::writers(std::uint32_t reg) const {
  return entry_or_empty(writers_, reg);
}

const std::vector<Pc>& DataFlow::readers(std::uint32_t reg) const {
  return entry_or_empty(readers_, reg);
}

std::set<Pc> DataFlow::backward(const std::vector<Pc>& from, const Stop& stop) const {
  return follow(from, stop, false);
}

std::set<Pc> DataFlow::forward(const std::vector<Pc>& from, const Stop& stop) const {
  return follow(from, stop, true);
}

std::set<Pc> DataFlow::follow(std::vector<Pc> pending, const Stop& stop, bool forwards) const {
  std::set<Pc> reached;
  const auto add = [&](const auto& more) {
    pending.insert(pending.end(), more.begin(), more.end());
  };
  while (!pending.empty()) {
    const Pc pc = pending.back();
    pending.pop_back();
    if (!reached.insert(pc).second || (stop && stop(pc))) continue;
    if (forwards) {
      for (const Operand output : program_.code[pc].out) add(readers(output.index));
    } else {
      for (const auto reg : registers_read(program_.code[pc])) add(writers(reg));
    }
  }
  return reached;
}

void analyse_flow(Program& program) {
  program.live.resize(program.code.size());
  for (Instruction& instruction : program.code) {
    if (instruction.may_touch_shared_data() || instruction.op == Op::call) {
      instruction.starts_step = StepStart::always;
    } else if (instruction.is_sc_fence()) {
      instruction.starts_step = std::max(instruction.starts_step, StepStart::under_weak_memory);
    }
    for (const Pc target : instruction.targets)
      program.code[target].starts_step = StepStart::always;
  }
  for (Function& function : program.functions) {
    if (!function.defined()) continue;
    const DataFlow flow(program, instructions_of(function));
    find_live_registers(program, function, flow);
    for (const Loop& loop : find_loops(program, function)) classify_loop(program, loop, flow);
    mark_ordering_shuffles(program, function, flow);
    for (Pc pc = function.begin; pc < function.end; ++pc)
      program.code[pc].stands_for = plain_counterpart(program, program.code[pc], flow);
    const std::vector<std::uint32_t> live_at_entry = program.live[function.begin];
    assign_rows(program, function);
    if (!function.is_kernel) continue;
    function.unset_registers = find_unset_registers(program, flow, live_at_entry);
    function.nan_arithmetic = find_nan_arithmetic(program, function);
    mark_barriers_with_no_return_before(program, function);
  }
}

}  // namespace atomlab::sim
