#include "sim/report/copy_advice.hpp"

namespace atomlab::sim {

Advice advise_on_copies(const Finding& finding) {
  if (finding.diagnosis.cause == Cause::misaligned_copy) {
    return {"an asynchronous copy has a misaligned address or size",
            "Both addresses must be multiples of the copy's size. For a bulk copy, they and the "
            "size must be multiples of 16.",
            "Copy in smaller pieces, or align both arrays, as with alignas(16)."};
  }
  return {race_message(finding.sites, finding.diagnosis),
          "The copy runs on after its call has returned. __syncthreads() does not wait for it.",
          "The thread that began the copy must commit it and wait: __pipeline_wait_prior, "
          "cooperative_groups::wait, or the wait of its pipeline or barrier. Other "
          "threads then need a __syncthreads() as well.",
          "barriers"};
}

}  // namespace atomlab::sim
