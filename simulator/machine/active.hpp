#pragma once

#include <string>

#include "machine/state.hpp"

namespace atomlab::sim {

class LoadStoreUnit;

// The lanes that are running one instruction, and all that its handler may touch.
struct Active {
  const Launch& launch;
  const Events& events;
  LoadStoreUnit& memory;
  std::string& output;
  const Word& steps;
  std::vector<Block>& blocks;  // all the running blocks
  Block& block;
  Warp& warp;
  const Row* constants = launch.program.constants.data();
  Row* registers = warp.registers.data();

  Mask mask = 0;
  Pc pc = 0;
  const Instruction* instruction = nullptr;
  bool looped = false;  // a handler sets this when it sends the lanes backwards

  const Program& program() const { return launch.program; }
  const Instruction& instruction_of(unsigned lane) const { return program().code[warp.pc[lane]]; }
  const Row& row(Operand operand) const {
    return (operand.constant ? constants : registers)[operand.row];
  }
  const Row& in(std::size_t n) const { return row(instruction->in[n]); }
  Row& out(std::size_t n) const { return registers[instruction->out[n].row]; }
  Lanes lanes() const { return {block.index, warp.index, mask, pc}; }
  Lanes lane(unsigned n) const { return {block.index, warp.index, lane_bit(n), pc}; }
};

}  // namespace atomlab::sim
