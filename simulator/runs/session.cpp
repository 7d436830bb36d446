#include "runs/session.hpp"

#include "sim/search.hpp"

#include <algorithm>
#include <utility>

namespace atomlab::sim {
namespace {

std::string without_parameters(std::string kernel) {
  int depth = 0;
  for (std::size_t at = kernel.ends_with(')') ? kernel.size() : 0; at-- > 0;) {
    depth += int{kernel[at] == ')'} - int{kernel[at] == '('};
    if (depth == 0) return kernel.erase(at);
  }
  return kernel;
}

}  // namespace

bool Session::is_chosen(const Launch& launch) {
  if (settings.launch != 0) return settings.launch == counter.counts.launches + 1;
  return launch.grid.count() * launch.block.count() > 1 && !std::exchange(chose_launch, true);
}

bool Session::is_checked(const Launch& launch) {
  const auto is_in_name = [&](const std::string& part) {
    return without_parameters(demangle(launch.kernel.name)).find(part) != std::string::npos;
  };
  const std::int64_t most = settings.launches_per_kernel;
  const bool is_wanted =
      (settings.kernels.empty() || std::ranges::any_of(settings.kernels, is_in_name)) &&
      (most == 0 || ++launches_of[&launch.kernel] <= most);
  if (!is_wanted) ++unchecked_launches;
  return is_wanted;
}

// A search has its own replays, which start from what lockstep leaves.
Schedule Session::schedule(bool chosen) const {
  const Schedule& asked = settings.schedule;
  if (chosen && settings.rerun != 0)
    return Search({.weak = settings.weak_reruns}).numbered(settings.rerun);
  const bool is_for_another = asked.kind == Schedule::replay && !chosen;
  const bool is_for_the_search =
      is_one_of(asked.kind, Schedule::lockstep, Schedule::late) && settings.explore;
  return is_for_another || is_for_the_search ? Schedule{} : asked;
}

}  // namespace atomlab::sim
