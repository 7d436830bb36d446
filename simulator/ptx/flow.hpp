// What can be known about a function before it runs: its loops, and how its values flow.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "ptx/program.hpp"

namespace atomlab::sim {

// Fills in Program::live and Program::wait_loops, and marks the instructions.
void analyse_flow(Program& program);

std::vector<Pc> successors(const Program& program, Pc pc);
std::set<Pc> reachable_from(const Program& program, Pc start, const std::set<Pc>& stops);
std::vector<std::uint32_t> registers_read(const Instruction& instruction);

// Whether two memory accesses are written with the same base and offset.
inline bool same_address(const Instruction& a, const Instruction& b) {
  return a.in[0] == b.in[0] && a.offset == b.offset;
}

inline bool reads_clock(const Instruction& i) {
  return i.op == Op::special && i.special == Special::clock;
}

inline bool has_block_barrier(const Program& program, const WaitLoop& loop) {
  return std::ranges::any_of(loop.body, [&](Pc pc) { return program.code[pc].op == Op::barrier; });
}

struct Loop {
  Pc header;
  std::set<Pc> body;
};
std::vector<Loop> find_loops(const Program& program, const Function& function);

// Which instructions of a set feed which, through registers. The order of execution is ignored.
class DataFlow {
 public:
  using Stop = std::function<bool(Pc)>;
  DataFlow(const Program& program, const std::set<Pc>& instructions);

  const std::vector<Pc>& writers(std::uint32_t reg) const;
  const std::vector<Pc>& readers(std::uint32_t reg) const;
  // `from`, and all that feeds it (backward) or that it feeds (forward). An instruction for which
  // `stop` is true is included, but not followed.
  std::set<Pc> backward(const std::vector<Pc>& from, const Stop& stop = {}) const;
  std::set<Pc> forward(const std::vector<Pc>& from, const Stop& stop = {}) const;

 private:
  std::set<Pc> follow(std::vector<Pc> pending, const Stop& stop, bool forwards) const;

  const Program& program_;
  std::map<std::uint32_t, std::vector<Pc>> writers_;
  std::map<std::uint32_t, std::vector<Pc>> readers_;
};

// Adds `loop` to Program::wait_loops if a thread could go round it without getting anywhere.
void classify_loop(Program& program, const Loop& loop, const DataFlow& whole_function);

const Function& function_at(const Program& program, Pc pc);
std::set<Pc> instructions_of(const Function& function);

}  // namespace atomlab::sim
