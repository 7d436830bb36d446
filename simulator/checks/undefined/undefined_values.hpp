// Follows undefined values through registers and memory, bit by bit, and reports those that are
// used. They come from memory and variables that nothing has set, and from shuffles that read an
// absent lane.
//
// A warp is followed, instruction by instruction, only while it holds such a value. For any other
// warp the cost is one test of each access against the bytes that have been written.
#pragma once

#include <map>
#include <set>

#include "checks/findings.hpp"
#include "checks/undefined/warp_values.hpp"
#include "checks/undefined/written_stacks.hpp"

namespace atomlab::sim {

class UndefinedValues : public Listener {
 public:
  UndefinedValues(Findings& findings, WrittenMemory& global)
      : findings_(findings), global_(global) {}

  void on_launch(const Launch& launch) override;
  void on_access(const Access& access) override;
  void on_local_access(const Active& active, Mask lanes, const Row& addresses) override;
  void on_instruction(const Active& active) override;
  void on_exchange(const Active& active, Mask group, const Row& sources) override;
  void on_print(const Active& active, unsigned lane, Word address) override;
  void on_block_end(std::uint32_t block) override;
  void on_launch_end() override;
  std::any save() const override;
  void restore(const std::any& saved) override;

  std::size_t uses_found() const { return found_.size(); }  // restore() does not lower it

 private:
  struct State {
    RecentMap<std::uint32_t, WrittenMemory> shared;                       // by block
    std::map<std::pair<std::uint32_t, std::uint32_t>, WarpValues> warps;  // by block and warp
    RecentMap<std::uint32_t, std::vector<WrittenStacks>> stacks;  // by block, and then by warp
    std::map<Word, const Region*> host_results;  // where the host may find an undefined value
  };

  WarpValues& values_of(const Active& a) { return state_.warps[{a.block.index, a.warp.index}]; }
  WrittenMemory& memory_of(const Region& region, std::uint32_t block);
  void note_store(const Access& access, unsigned lane, WrittenBytes& written) const;
  void follow(const Access& access, unsigned lane);
  Undefined read(const Access& access, unsigned lane, const WrittenBytes& written);
  void write(const Access& access, unsigned lane, Undefined value);
  void load_unset_local(const Active& active, unsigned lane, Word unwritten, bool may_be_spare);
  void begin_thread(const Active& active, WarpValues& values);
  void settle_swapped_padding(const Active& active, WarpValues& values);
  void run(const Active& active, Mask lanes, WarpValues& values);
  void access_local(const Active& active, Mask lanes, WarpValues& values);
  std::uint32_t new_origin(Pc pc, ThreadId thread, Cause cause, const Access* access);
  bool sets_a_field(Pc load);
  void report(const Undefined& value, Use use, const Lanes& user);
  void report_any(const Active& active, Operand operand, Mask lanes, Use use);

  Findings& findings_;
  WrittenMemory& global_;
  const Launch* launch_ = nullptr;
  State state_;
  std::map<const Function*, std::set<std::uint32_t>> swapped_registers_;
  std::map<const Instruction*, bool> field_loads_;
  std::vector<std::pair<const Instruction*, Finding>> found_;  // by the origin's instruction
};

}  // namespace atomlab::sim
