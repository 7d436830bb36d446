__device__ void bump(int* total) {
#ifdef BUG
  ++*total;  //~[bug] error: race (split_addition)
#else
  atomicAdd(total, 1);
#endif
}
