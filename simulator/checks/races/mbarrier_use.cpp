#include "checks/races/mbarrier_use.hpp"

#include "checks/evidence.hpp"
#include "machine/active.hpp"
#include "ptx/mbarrier.hpp"

namespace atomlab::sim {

std::optional<Finding> find_mbarrier_misuse(const Launch& launch, const Access& access) {
  const Instruction& i = *access.active->instruction;
  const Mask wrong = lanes_where(access.lanes.mask & ~access.stale(), [&](unsigned lane) {
    const Word state = access.before[lane];
    if (access.region(lane).written_space() != Space::shared) return true;
    if (i.op == Op::store) return false;
    if (!mbarrier::is_valid(state)) return true;
    if (i.op == Op::load) return false;
    const Word arrivals = access.active->in(1)[lane] & low_bits(mbarrier::drop_bit);
    return arrivals > mbarrier::pending(state) ||
           (i.must_not_complete && mbarrier::parity(access.after[lane]) != mbarrier::parity(state));
  });
  if (wrong == 0) return std::nullopt;
  const unsigned lane = first_lane(wrong);
  return finding_in(launch,
                    {.cause = Cause::bad_mbarrier_use,
                     .kernel_went_on = true,
                     .cell = cell_of(access, lane),
                     .value = Value{access.before[lane], i.type}},
                    {site_of(launch, access.lanes.pc, access.lanes.thread(lane))});
}

}  // namespace atomlab::sim
