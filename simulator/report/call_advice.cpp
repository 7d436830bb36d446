#include "report/advice.hpp"

#include <fmt/format.h>

namespace atomlab::sim {

Advice advise_on_call(const Finding& finding) {
  const Diagnosis& found = finding.diagnosis;
  const std::string& call = finding.sites.at(0).agent.value().name;
  const bool writes = finding.sites[0].what.writes();
  const char* const verb = writes ? "writes" : "reads";
  const std::string mind_copies =
      " If a destructor frees it, each copy of the object does so, even one that a kernel takes by "
      "value.";
  if (found.cause == Cause::copy_direction) {
    return {fmt::format("{} needs device memory as its {}, and is given the host's", call,
                        writes ? "destination" : "source"),
            "The call fails with cudaErrorInvalidValue, and does nothing.",
            "Check a copy's direction, and that the destination comes first. Pass the pointer from "
            "cudaMalloc, and not its address. For a __device__ or __constant__ variable, use "
            "cudaMemcpyToSymbol or cudaMemcpyFromSymbol."};
  }
  const Cell& cell = found.cell.value();
  switch (found.cause) {
    case Cause::use_after_free:
      return {fmt::format("{} {} {}, which has been freed", call, verb, cell.region),
              "The memory may already belong to another allocation.",
              "Free it after its last use." + mind_copies};
    case Cause::freed_twice:
      return {fmt::format("{} frees {}, which has been freed already", call, cell.region),
              "The memory may already belong to another allocation, which this would free.",
              "Free it once." + mind_copies};
    case Cause::never_written:
      return {fmt::format("{} gives the host {}, which nothing has written", call, cell.region),
              "Allocations are not cleared. A fresh one often happens to hold zeros, and a reused "
              "one does not.",
              "Check that this is the buffer which the kernel fills. If the kernel writes it only "
              "sometimes, set it before the launch, with cudaMemset."};
    default:
      return {fmt::format("{} {} past the end of {}, which has {} bytes", call, verb, cell.region,
                          cell.region_size),
              fmt::format(
                  "It needs {} bytes. The call fails with cudaErrorInvalidValue, and does nothing.",
                  found.quoted),
              "Check the size and the offset against the allocation. All three count bytes."};
  }
}

}  // namespace atomlab::sim
