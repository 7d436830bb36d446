#include "machine/machine.hpp"

#include <algorithm>

#include "machine/cycle_detection.hpp"

namespace atomlab::sim {
namespace {

constexpr Word steps_between_limit_checks = 4096;

}  // namespace

Machine::Machine(const Launch& launch, Memory& memory, std::vector<Listener*> listeners,
                 StaleReads* weak)
    : launch_(&launch),
      weak_(weak),
      step_start_(weak != nullptr ? StepStart::under_weak_memory : StepStart::always),
      events_(launch, std::move(listeners)),
      memory_(launch, memory, weak),
      monitor_(launch) {}

void Machine::start_block(std::uint32_t index) {
  Block& block = blocks_.emplace_back(Block{index, static_cast<unsigned>(launch_->block.count())});
  monitor_.note_start();
  if (launch_->distributed.empty()) {
    block.shared.assign(launch_->shared_bytes, fresh_byte);
    for (const std::size_t slot : launch_->shared_slots) {
      const Region& variable = launch_->shared[slot];
      if (variable.internal)
        std::fill_n(&block.shared[variable.block_offset], variable.size, std::byte{0});
    }
  }
  block.warps.resize((block.alive + warp_size - 1) / warp_size);
  for (unsigned w = 0; w < block.warps.size(); ++w) {
    Warp& warp = block.warps[w];
    warp.index = w;
    warp.alive = low_bits(std::min(block.alive - w * warp_size, warp_size));
    warp.pc.fill(launch_->kernel.begin);
    warp.followed = !launch_->kernel.unset_registers.empty();
    warp.registers.resize(launch_->rows);
    warp.registers[frame_register.row].fill(window::local);
    if (launch_->kernel.frame_size == 0) continue;
    for_each_lane(warp.alive, [&](unsigned lane) {
      warp.thread(lane).stack.assign(launch_->kernel.frame_size, fresh_byte);
    });
  }
}

std::size_t Machine::retire_blocks() {
  return std::erase_if(blocks_, [&](const Block& block) {
    if (block.alive > 0) return false;
    ended_hash_ += mix(0, block.index);
    events_.notify<&Listener::on_block_end>(block.index);
    return true;
  });
}

bool Machine::step(Block& block, Warp& warp, Mask lanes) {
  const Program& program = launch_->program;
  Pc pc = warp.pc[first_lane(lanes)];
  const Instruction* i = &program.code[pc];
  if (i->leaves_wait) HangMonitor::leave_loops(program, warp, lanes, pc);
  if (i->wait_loop) lanes &= ~monitor_.park_idle_lanes(memory_, block, warp, lanes, *i->wait_loop);
  if (lanes == 0) return false;

  Active a{*launch_, events_, memory_, output_, steps_, blocks_, block, warp};
  for (bool goes_on = true; goes_on; ++pc, goes_on = (++i)->starts_step < step_start_) {
    if (++steps_ > next_limit_check_) enforce_limits(pc);
    a.mask = lanes;
    a.pc = pc;
    a.instruction = i;
    if (warp.followed) [[unlikely]]
      events_.notify<&Listener::on_instruction>(a);
    if (i->guard) {
      const Row& guard = a.row(*i->guard);
      const Mask holds =
          lanes_where(lanes, [&](unsigned lane) { return (Mask(guard[lane]) & 1) != 0; });
      a.mask &= i->guard_negated ? ~holds : holds;
      if (a.mask == 0) continue;
    }
    if (!i->takes_control()) {
      i->run(a);
      continue;
    }
    warp.move(a.mask, pc);
    warp.move(lanes & ~a.mask, pc + 1);
    i->run(a);
    if (a.looped) count_back_edge(program, warp, a.mask, memory_.writes());
    return a.looped;
  }
  warp.move(lanes, pc);
  return false;
}

void Machine::enforce_limits(Pc pc) {
  if (steps_ > launch_->max_steps) {
    events_.refuse(pc,
                   "ran for " + std::to_string(launch_->max_steps) +
                       " steps without ending, and is not provably stuck",
                   Limit::steps);
  }
  if (next_limit_check_ != 0 && launch_->deadline.has_passed()) {
    const auto [reason, limit] = launch_->deadline.refusal("the program");
    events_.refuse(pc, "was running, and " + reason, limit);
  }
  next_limit_check_ = std::min(steps_ + steps_between_limit_checks, launch_->max_steps);
}

bool Machine::resolve_stall(bool may_wait) {
  const auto awaits_predecessor = [](const Block& block) {
    return std::ranges::any_of(block.warps, [](const Warp& w) { return w.at_dependency != 0; });
  };
  if (may_wait && std::ranges::any_of(blocks_, awaits_predecessor)) return false;
  return monitor_.resolve_stall(memory_, blocks_, events_, hash_threads(), may_wait);
}

bool Machine::is_at_choice(const Warp& warp, unsigned lane) const {
  const Instruction& i = launch_->program.code[warp.pc[lane]];
  if (!i.leaves_wait && HangMonitor::is_giving_up(warp, lane)) return false;
  return i.may_touch_shared_data() || i.op == Op::call;
}

}  // namespace atomlab::sim
