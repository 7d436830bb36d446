// Clusters: their barrier, and the shared memory that their blocks can all reach.
//
// If a kernel maps another block's shared memory, each block's variables become regions of global
// memory for that launch. The analyses then see the blocks meet there, as they would anywhere else.
#pragma once

#include "machine/active.hpp"

namespace atomlab::sim {

// Fills in Launch::distributed, if the kernel needs it. Throws CannotSimulate.
void distribute_shared_memory(Launch& launch, Memory& memory, std::size_t max_bytes);

// The region behind a slot of the shared window, as this block sees it; or null.
const Region* distributed_region(const Launch& launch, std::uint32_t block, Word slot);

// Completes the cluster's barrier if it can. Call when threads of the active block arrive or exit.
void open_cluster_barrier(const Active& active);

}  // namespace atomlab::sim
