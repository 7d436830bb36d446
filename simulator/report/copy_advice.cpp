#include "report/advice.hpp"

#include <fmt/format.h>

#include "ptx/mbarrier.hpp"
#include "report/names.hpp"

namespace atomlab::sim {
namespace {

// `copy` is the read or the write of a copy, in memory of this space.
const char* how_to_wait(const Operation& copy, Space space) {
  if (copy.mnemonic == "cp.async") {
    return "The thread that began the copy must commit it and wait: __pipeline_wait_prior, "
           "cooperative_groups::wait, or the wait of its pipeline or barrier. Other threads then "
           "need a __syncthreads() as well.";
  }
  if (copy.writes() && space == Space::global) {
    return "The thread that began the copy must commit it and wait with cp.async.bulk.wait_group, "
           "without .read, which waits only until the source has been read. Other threads then "
           "need a barrier as well.";
  }
  if (!copy.writes() && space == Space::shared) {
    return "If the copy goes to global memory, its thread must commit it and wait with "
           "cp.async.bulk.wait_group.read. Otherwise wait for its mbarrier's phase. Other threads "
           "then need a barrier as well.";
  }
  return "Wait for the phase of the copy's mbarrier: in each thread that uses the memory, or in "
         "one, with a barrier after it.";
}

Advice advise_on_proxy(const Finding& finding) {
  const bool is_shared = finding.diagnosis.cell.value().space == Space::shared;
  return {race_message(finding.sites, finding.diagnosis),
          fmt::format("A bulk copy reaches memory by another path than stores do, the async proxy. "
                      "Neither program order nor a barrier orders the two paths, so the copy may "
                      "{}.",
                      finding.sites.at(1).what.writes() ? "be overwritten by the earlier store"
                                                        : "read what was there before the store"),
          fmt::format("Put fence.proxy.async.{} after the store, in the thread that makes it, and "
                      "before any barrier that leads to the copy. In C++ that is "
                      "cuda::ptx::fence_proxy_async(cuda::ptx::space_{}).",
                      is_shared ? "shared::cta" : "global", is_shared ? "shared" : "global")};
}

Advice advise_on_mbarrier(const Finding& finding) {
  const Operation& what = finding.sites.at(0).what;
  const Cell& cell = finding.diagnosis.cell.value();
  const Word state = finding.diagnosis.value.value().bits;
  const std::string use = fmt::format("{} on {}", name_of(what), name_of(cell));
  if (cell.space != Space::shared) {
    return {use + ", which is not in shared memory", "An mbarrier can live nowhere else.",
            "Declare it __shared__."};
  }
  if (!mbarrier::is_valid(state)) {
    return {use + ", which holds no mbarrier",
            "An mbarrier exists only from its mbarrier.init to its mbarrier.inval.",
            "Initialise it in one thread, and put __syncthreads() between that and its first use, "
            "or cluster.sync() if other blocks use it. Invalidate it only after its last use, with "
            "such a barrier between."};
  }
  if (what.mnemonic.ends_with("noComplete")) {
    return {use + " makes the last arrival of a phase",
            "An arrival with .noComplete promises that it will not end the phase.",
            "Make the arrival that can be the last without .noComplete."};
  }
  return {fmt::format("{} makes more arrivals than the {} that its phase still awaits", use,
                      mbarrier::pending(state)),
          "The count of pending arrivals cannot go below zero. A phase that awaits only bytes is "
          "not over yet, so an arrival then does not count for the next one.",
          "Initialise the mbarrier with the number of arrivals in one phase, and wait for each "
          "phase before arriving for the next."};
}

}  // namespace

Advice advise_on_copies(const Finding& finding) {
  const Cause cause = finding.diagnosis.cause;
  if (cause == Cause::misaligned_copy) {
    return {"an asynchronous copy has a misaligned address or size",
            "Both addresses must be multiples of the copy's size. For a bulk copy, they and the "
            "size must be multiples of 16.",
            "Copy in smaller pieces, or align both arrays, as with alignas(16)."};
  }
  if (cause == Cause::bad_mbarrier_use) return advise_on_mbarrier(finding);
  if (cause == Cause::no_proxy_fence) return advise_on_proxy(finding);

  const std::string message = race_message(finding.sites, finding.diagnosis);
  const std::string wait =
      how_to_wait(finding.sites.at(0).what, finding.diagnosis.cell.value().space);
  if (cause == Cause::copy_source_changed) {
    return {message,
            "The copy may read its source at any time until it has been waited for, so it can get "
            "the old value or the new.",
            "Change the source only after the wait. " + wait};
  }
  if (cause == Cause::copies_overlap) {
    return {
        message,
        "Two copies to the same bytes are in flight. They may arrive in either order, even if "
        "one thread began both.",
        "Give each copy a slot of its own, or wait for the first before beginning the second. " +
            wait};
  }
  return {message,
          "The copy runs on after its call has returned. __syncthreads() does not wait for it.",
          wait};
}

}  // namespace atomlab::sim
