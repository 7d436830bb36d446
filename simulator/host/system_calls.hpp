// What the stand-ins for the C library's functions tell the watch.
#pragma once

#include <sys/uio.h>
#include <span>

#include "sim/export.hpp"
#include "sim/operation.hpp"
#include "types/function_ref.hpp"

namespace atomlab::sim {

struct SystemCall {
  FunctionRef<long> run;  // returns how many whole items it moved
  std::size_t unit;       // the bytes of one item
  bool writes;            // to the buffers
  const void* returns_to;
};

// Runs the call with its buffers open, and checks the bytes that it moved as accesses of the host.
ATOMLAB_EXPORT long on_buffers(std::span<const iovec> buffers, const SystemCall& call);

// For a call that does not say what it fills, or fills it later. All of the allocation that holds
// the address counts as written.
ATOMLAB_EXPORT void give_up_memory_at(Word address);

// The program has put a signal handler of its own in place. It is called for all other faults.
ATOMLAB_EXPORT void keep_catching_host_faults();

}  // namespace atomlab::sim
