#include "machine/events.hpp"

namespace atomlab::sim {

void Events::stop(const Fault& fault) const {
  report(fault);
  throw KernelStopped{fault.kind};
}

void Events::refuse(Pc pc, const std::string& what, Limit limit) const {
  const std::string line = launch_->program.line_of(pc).text();
  throw CannotSimulate(
      (line.empty() ? "" : line + ": ") + demangle(launch_->kernel.name) + " " + what, limit);
}

}  // namespace atomlab::sim
