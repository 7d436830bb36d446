// A PTX instruction, decoded once so that running it looks at no text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/operation.hpp"

namespace atomlab::sim {

using Pc = std::uint32_t;  // an index into Program::code
// What an opcode does besides writing its outputs.
enum class Effect : std::uint8_t {
  arithmetic,
  move,  // it passes a value on, perhaps in another form
  load,
  store,
  atomic,
  fence,
  sync,        // it waits for other threads
  lane_query,  // its result depends on which lanes run it together
  jump,
  end,  // of a call, a thread or the kernel
  none
};

inline constexpr std::array effects{
#define OPCODE(op, spellings, effect, ...) Effect::effect,
#include "sim/opcodes.def"
};

// clang-format off
enum class Special : std::uint8_t {
  tid, ntid, ctaid, nctaid, laneid, warpid, nwarpid, smid, nsmid, lanemask_eq, lanemask_lt,
  lanemask_le, lanemask_gt, lanemask_ge, clock, dynamic_smem_size, envreg1, envreg2, gridid,
  cluster_ctaid, cluster_nctaid, cluster_ctarank, cluster_nctarank, clusterid, nclusterid,
  is_explicit_cluster, total_smem_size, aggr_smem_size, zero
};
// clang-format on

enum class Rounding : std::uint8_t { nearest, zero, down, up };

// When a schedule may switch threads before an instruction.
enum class StepStart : std::uint8_t { never, under_weak_memory, always };

// What an atomic or volatile access amounts to, if it does no more than a plain one would.
enum class StandsFor : std::uint8_t { nothing, load, store };

// The accesses of an asynchronous copy follow it in the code. They do nothing there, and
// machine/async_copies.cpp runs them when their time comes.
enum class CopyPart : std::uint8_t {
  none,
  claim,  // it touches the source or the target, and moves nothing
  read,
  write,
  signal,  // it tells an mbarrier of one copy's bytes
  arrival  // it tells an mbarrier of all the thread's cp.async so far
};

// A comparison is the set of relations for which it is true.
enum Relation : std::uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

// A register, or an entry of Program::constants.
struct Operand {
  std::uint32_t index = 0;
  bool constant = false;
  std::uint32_t row = 0;  // where the machine keeps it; see registers.hpp
  bool operator==(const Operand&) const = default;
};

struct Active;
using Handler = void (*)(Active&);

struct Instruction {
  Op op = Op::unsupported;
  Mode mode = Mode::none;
  Type type;
  Type source_type;  // the second type of cvt, set, slct and dp4a; otherwise the same as `type`
  Type third_type;   // of a video instruction's second operand
  Space space = Space::generic;  // of a fence: the only space that it orders
  Order order = Order::plain;
  Scope scope = Scope::device;
  Rounding rounding = Rounding::nearest;
  Special special = Special::tid;
  std::uint8_t axis = 0;  // of a special register such as %tid.y; 1 for the clock's high half
  std::uint8_t relations = 0;
  bool to_integer = false;    // cvt.rni and its kin
  bool flush = false;         // .ftz
  bool saturate = false;      // .sat
  bool stays_finite = false;  // .satfinite
  bool clamp = false;
  bool relu = false;
  bool keeps_nan = false;          // min.NaN and max.NaN
  bool on_mbarrier = false;        // an mbarrier access, or a fence that orders only mbarrier.init
  bool tests_barrier = false;      // the load of an mbarrier.test_wait
  bool must_not_complete = false;  // an arrival with .noComplete
  bool async_proxy = false;        // it makes, waits for or fences bulk copies
  CopyPart copy_part = CopyPart::none;
  bool is_volatile = false;
  bool non_coherent = false;  // ld.global.nc, which __ldg is: it need not see this kernel's stores
  bool aligned = false;       // a barrier that all threads must reach by the same instruction

  // Set by the flow analysis.
  StepStart starts_step = StepStart::never;
  StandsFor stands_for = StandsFor::nothing;
  bool orders_memory = false;  // a shuffle by which a library hands on what one lane has acquired
  bool polled = false;         // a read that a wait loop's course depends on
  bool counts_tries = false;   // a write in a wait loop that only counts the tries
  bool leaves_wait = false;    // the first instruction after a wait loop
  bool exits_pass_by = false;  // a barrier that a thread misses only by going round it
  std::optional<std::uint32_t> wait_loop;  // the index of the wait loop that begins here

  Handler run = nullptr;  // set when the machine loads the program
  std::optional<Operand> guard;
  bool guard_negated = false;
  std::vector<Operand> out;
  // A 128-bit value is two operands, the low half first.
  std::vector<Operand> in;  // a memory access has its address first
  Word offset = 0;          // added to that address
  std::vector<Pc> targets;
  std::uint32_t call = 0;      // index into Program::calls
  std::uint32_t location = 0;  // index into Program::locations
  std::string name;            // as written, such as "atom.global.add.u32"

  Effect effect() const { return effects[static_cast<std::size_t>(op)]; }
  bool reads_memory() const { return is_one_of(effect(), Effect::load, Effect::atomic); }
  bool writes_memory() const { return is_one_of(effect(), Effect::store, Effect::atomic); }
  bool is_cas() const { return op == Op::atomic && mode == Mode::cas; }
  bool is_sc_fence() const { return op == Op::fence && order == Order::sc; }
  bool is_collective() const { return is_one_of(effect(), Effect::sync, Effect::lane_query); }
  bool only_computes() const { return is_one_of(effect(), Effect::arithmetic, Effect::move); }
  std::size_t elements() const {  // more than 1 for a vector, or for 128 bits
    if (op == Op::atomic)
      return (in.size() - 1) / (is_one_of(mode, Mode::cas, Mode::count_down) ? 2 : 1);
    return op == Op::load ? out.size() : op == Op::store ? in.size() - 1 : 1;
  }
  // Whether the handler, and not the machine, moves the lanes on.
  bool takes_control() const {
    return is_one_of(effect(), Effect::sync, Effect::jump, Effect::end);
  }
  bool may_touch_shared_data() const {
    if (is_one_of(op, Op::async_copy, Op::async_store, Op::async_wait)) return true;
    if (copy_part != CopyPart::none) return false;
    return (reads_memory() || writes_memory()) &&
           is_one_of(space, Space::generic, Space::global, Space::shared);
  }
};

}  // namespace atomlab::sim
