// NOLINTNEXTLINE(misc-use-internal-linkage): caller.cu calls it
__device__ unsigned count_lanes() { return __reduce_add_sync(~0U, 1U); }
