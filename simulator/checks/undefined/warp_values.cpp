#include "checks/undefined/warp_values.hpp"

#include <algorithm>

namespace atomlab::sim {

UndefinedRow WarpValues::row(Operand operand) const {
  UndefinedRow values{};
  const Mask lanes = undefined_lanes(operand);
  if (lanes == 0) return values;
  const UndefinedRow& known = registers_.at(operand.row).values;
  for_each_lane(lanes, [&](unsigned lane) { values[lane] = known[lane]; });
  return values;
}

void WarpValues::set(Operand operand, unsigned lane, const Undefined& value) {
  if (value.bits == 0) return define(operand, lane_bit(lane));
  Register& target = registers_[operand.row];
  target.lanes |= lane_bit(lane);
  target.values[lane] = value;
}

void WarpValues::define(Operand operand, Mask lanes) {
  const auto found = registers_.find(operand.row);
  if (found == registers_.end()) return;
  found->second.lanes &= ~lanes;
  if (found->second.lanes == 0) registers_.erase(found);
}

void WarpValues::keep_only(const std::vector<std::uint32_t>& rows, Mask lanes) {
  for (auto each = registers_.begin(); each != registers_.end();) {
    if (std::ranges::find(rows, each->first) == rows.end()) each->second.lanes &= ~lanes;
    each = each->second.lanes == 0 ? registers_.erase(each) : std::next(each);
  }
}

Undefined WarpValues::load_local(unsigned lane, Word address, unsigned size) const {
  Undefined value;
  for (auto byte = local_.lower_bound({lane, address});
       byte != local_.end() && byte->first < std::pair(lane, address + size); ++byte)
    value.add(byte->second.with(byte->second.bits << 8 * (byte->first.second - address)));
  return value;
}

void WarpValues::store_local(unsigned lane, Word address, unsigned size, const Undefined& value) {
  local_.erase(local_.lower_bound({lane, address}), local_.lower_bound({lane, address + size}));
  for (unsigned n = 0; n < size; ++n) {
    if (const Word bits = value.bits >> 8 * n & 0xFF; bits != 0)
      local_[{lane, address + n}] = value.with(bits);
  }
}

}  // namespace atomlab::sim
