// What is undefined in one warp's registers and local memory.
#pragma once

#include <map>

#include "checks/undefined/propagation.hpp"

namespace atomlab::sim {

class WarpValues {
 public:
  bool empty() const { return registers_.empty() && local_.empty(); }
  bool has_local() const { return !local_.empty(); }

  Mask undefined_lanes(Operand operand) const {
    const auto found = operand.constant ? registers_.end() : registers_.find(operand.row);
    return found == registers_.end() ? 0 : found->second.lanes;
  }
  Undefined get(Operand operand, unsigned lane) const {
    return has_lane(undefined_lanes(operand), lane) ? registers_.at(operand.row).values[lane]
                                                    : Undefined{};
  }
  UndefinedRow row(Operand operand) const;
  void set(Operand operand, unsigned lane, const Undefined& value);
  void define(Operand operand, Mask lanes);
  // Marks every register outside `rows` as defined, in these lanes.
  void keep_only(const std::vector<std::uint32_t>& rows, Mask lanes);

  Undefined load_local(unsigned lane, Word address, unsigned size) const;
  void store_local(unsigned lane, Word address, unsigned size, const Undefined& value);

 private:
  struct Register {
    Mask lanes = 0;
    UndefinedRow values;
  };
  std::map<std::uint32_t, Register> registers_;           // by row
  std::map<std::pair<unsigned, Word>, Undefined> local_;  // by lane and byte
};

}  // namespace atomlab::sim
