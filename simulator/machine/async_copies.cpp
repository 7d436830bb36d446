#include "machine/async_copies.hpp"

#include <algorithm>

#include "machine/handlers.hpp"
#include "machine/load_store.hpp"

namespace atomlab::sim {
namespace {

// The inputs of Op::async_copy, whose mode is `arrive` if the copy has an mbarrier.
enum CopyInput { target_address, source_address, size_in_bytes, size_to_read, barrier_address };
// How far after an Op::async_copy each of its parts lies in the code.
enum PartOffset : Pc { claim_of_source = 1, claim_of_target, read_part, write_part, signal_part };

constexpr unsigned word_bytes = 4;
using Copies = std::array<AsyncCopy, warp_size>;  // by lane, and all from one instruction

// The same warp, at one of the accesses that follow a copy in the code.
Active at_part(const Active& a, Pc pc, Mask lanes) {
  Active part = a;
  part.pc = pc;
  part.instruction = &a.program().code[pc];
  part.mask = lanes;
  return part;
}

template <class AddressOf>
void run_part(const Active& part, AddressOf address_of) {
  if (part.mask == 0) return;
  if (part.warp.followed && part.instruction->op == Op::load)
    part.events.notify<&Listener::on_instruction>(part);
  Row& addresses = part.registers[part.instruction->in[0].row];
  for_each_lane(part.mask, [&](unsigned lane) { addresses[lane] = address_of(lane); });
  part.memory.access(part);
}

Word generic_address(const Instruction& part, Word address) {
  return part.space == Space::shared ? window::shared + (address & low_bits(32)) : address;
}

// The side is empty if its bytes are not all in one region. The access to them will then fault.
Copy::Side side_of(const Active& a, unsigned lane, Pc part, Word address, Word bytes) {
  address = generic_address(a.program().code[part], address);
  const Region* region =
      bytes == 0 ? nullptr : a.memory.address_space.region_at(a.block, a.warp, lane, address);
  if (region == nullptr) return {};
  const Word offset = region->owner ? address % window::shared_slot - window::shared_address(0)
                                    : address - region->base;
  if (!region->holds(region->base + offset, bytes)) return {};
  return {region, offset, bytes, part};
}

// Calls visit(offset, lanes that have a word there, the row that carries it). The parts' registers
// may be another function's, so they are saved and restored.
template <class Visit>
void for_each_word(const Active& a, const Copies& copies, Mask lanes, Visit visit) {
  if (lanes == 0) return;
  const Instruction& write = a.program().code[copies[first_lane(lanes)].pc + write_part];
  Row &addresses = a.registers[write.in[0].row], &values = a.registers[write.in[1].row];
  const std::pair saved(addresses, values);
  for (Word at = 0;
       (lanes = lanes_where(lanes, [&](unsigned n) { return at < copies[n].bytes; })) != 0;
       at += word_bytes)
    visit(at, lanes, values);
  std::tie(addresses, values) = saved;
}

Mask lanes_that_read_word(const Copies& copies, Mask lanes, Word at) {
  return lanes_where(lanes, [&](unsigned n) { return at + word_bytes <= copies[n].bytes_to_read; });
}

void require_alignment(const Active& a, const Copies& copies) {
  for_each_lane(a.mask, [&](unsigned lane) {
    const AsyncCopy& copy = copies[lane];
    const Word alignment = a.instruction->async_proxy ? 16 : std::max(copy.bytes, 1U);
    if ((copy.to | copy.bytes | (copy.bytes_to_read != 0 ? copy.from : 0)) % alignment != 0)
      a.events.stop({Fault::misaligned, {a.lane(lane)}, Cause::misaligned_copy});
  });
}

void claim_source(const Active& a, const Copies& copies) {
  for_each_word(a, copies, a.mask, [&](Word at, Mask lanes, Row& /*values*/) {
    run_part(at_part(a, a.pc + claim_of_source, lanes_that_read_word(copies, lanes, at)),
             [&](unsigned n) { return copies[n].from + at; });
  });
}

// Claims the target by storing the values that it already holds.
void claim_target(const Active& a, const Copies& copies, Mask claimants) {
  for_each_word(a, copies, claimants, [&](Word at, Mask lanes, Row& values) {
    const Active part = at_part(a, copies[first_lane(lanes)].pc + claim_of_target, lanes);
    for_each_lane(lanes, [&](unsigned n) {
      const Word address = generic_address(*part.instruction, copies[n].to + at);
      values[n] = a.memory.address_space.peek(a.block, a.warp, n, address, word_bytes).value_or(0);
    });
    run_part(part, [&](unsigned n) { return copies[n].to + at; });
  });
}

void move_data(const Active& a, const Copies& copies, Mask movers) {
  for_each_word(a, copies, movers, [&](Word at, Mask lanes, Row& values) {
    const Pc pc = copies[first_lane(lanes)].pc;
    const Active read = at_part(a, pc + read_part, lanes_that_read_word(copies, lanes, at));
    run_part(read, [&](unsigned n) { return copies[n].from + at; });
    for_each_lane(lanes & ~read.mask, [&](unsigned n) {
      const bool has_some = at < copies[n].bytes_to_read;
      values[n] =
          has_some ? a.memory.read(read, n, copies[n].from + at, copies[n].bytes_to_read - at) : 0;
    });
    run_part(at_part(a, pc + write_part, lanes), [&](unsigned n) { return copies[n].to + at; });
  });
}

// The copies that a thread waits for, and how much of them.
struct Awaited {
  bool bulk = false;
  Word least_commits = 0;
  bool only_read = false;
};

// Finishes each lane's copies in order, and the copies of one instruction together. A wait for the
// read alone moves the data too, so the final wait for such a copy only claims the target again.
void finish_copies(const Active& a, Mask lanes, Awaited awaited) {
  const auto is_due = [&](const AsyncCopy& copy) {
    return a.program().code[copy.pc].async_proxy == awaited.bulk &&
           copy.commits >= awaited.least_commits && !(awaited.only_read && copy.has_read);
  };
  while (lanes != 0 && !a.warp.threads.empty()) {
    Copies copies{};
    Mask together = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      std::vector<AsyncCopy>& own = a.warp.threads[lane].copies;
      const auto due = std::ranges::find_if(own, is_due);
      if (due == own.end()) lanes &= ~lane_bit(lane);
      if (due == own.end() || (together != 0 && due->pc != copies[first_lane(together)].pc)) return;
      copies[lane] = *due;
      due->has_read = true;
      if (!awaited.only_read) own.erase(due);
      together |= lane_bit(lane);
    });
    const Mask moved = lanes_where(together, [&](unsigned n) { return copies[n].has_read; });
    claim_target(a, copies, moved);
    move_data(a, copies, together & ~moved);
  }
}

void issue_copy(Active& a) {
  Copies copies{};
  for_each_lane(a.mask, [&](unsigned n) {
    copies[n] = {a.pc, a.in(target_address)[n], a.in(source_address)[n],
                 std::uint32_t(a.in(size_in_bytes)[n]), std::uint32_t(a.in(size_to_read)[n])};
  });
  require_alignment(a, copies);
  const bool has_barrier = a.instruction->mode == Mode::arrive;
  for_each_lane(a.mask, [&](unsigned lane) {
    const AsyncCopy& copy = copies[lane];
    a.events.notify<&Listener::on_copy>(
        Copy{a.lanes().thread(lane), a.pc,
             side_of(a, lane, a.pc + read_part, copy.from, copy.bytes_to_read),
             side_of(a, lane, a.pc + write_part, copy.to, copy.bytes)});
    if (!has_barrier) return a.warp.thread(lane).copies.push_back(copy);
    move_data(a, copies, lane_bit(lane));
    const Active signal = at_part(a, a.pc + signal_part, lane_bit(lane));
    a.registers[signal.instruction->in[2].row][lane] = copy.bytes;
    run_part(signal, [&](unsigned n) { return a.in(barrier_address)[n]; });
  });
  if (has_barrier) return;
  claim_source(a, copies);
  claim_target(a, copies, a.mask);
}

void wait_for_copies(Active& a) {
  const Instruction& i = *a.instruction;
  if (i.mode == Mode::arrive) {
    finish_copies(a, a.mask, {});
    return a.memory.access(at_part(a, a.pc + 1, a.mask));
  }
  const Word pending = a.in(0)[first_lane(a.mask)];
  finish_copies(a, a.mask, {i.async_proxy, pending + 1, i.mode == Mode::only_read});
  a.events.notify<&Listener::on_copies_awaited>(a.lanes(), pending);
}

}  // namespace

void finish_copies_at_exit(const Active& a, Mask leaving) {
  finish_copies(a, leaving, {.bulk = true});
}

Handler handlers::async_copy(const Instruction& /*i*/) { return issue_copy; }
Handler handlers::async_wait(const Instruction& /*i*/) { return wait_for_copies; }

// The store's write and then its signal follow it in the code.
Handler handlers::async_store(const Instruction& /*i*/) {
  return [](Active& a) {
    for_each_lane(a.mask, [&](unsigned lane) {
      const Active write = at_part(a, a.pc + 1, lane_bit(lane));
      const Word bytes = write.instruction->type.bytes() * write.instruction->elements();
      a.events.notify<&Listener::on_copy>(
          Copy{a.lanes().thread(lane), a.pc, {}, side_of(a, lane, write.pc, a.in(0)[lane], bytes)});
      a.memory.access(write);
      a.memory.access(at_part(a, a.pc + 2, lane_bit(lane)));
    });
  };
}

Handler handlers::async_commit(const Instruction& /*i*/) {
  return [](Active& a) {
    for_each_lane(a.warp.threads.empty() ? 0 : a.mask, [&](unsigned lane) {
      for (AsyncCopy& copy : a.warp.threads[lane].copies)
        copy.commits += a.program().code[copy.pc].async_proxy == a.instruction->async_proxy ? 1 : 0;
    });
    a.events.notify<&Listener::on_copies_committed>(a.lanes());
  };
}

Handler handlers::proxy_fence(const Instruction& i) {
  if (!i.async_proxy) return nothing(i);
  return [](Active& a) { a.events.notify<&Listener::on_proxy_fence>(a.lanes()); };
}

}  // namespace atomlab::sim
