__device__ void bump(int* total) {
#ifdef BUG
  ++*total;  // <-- fault
#else
  atomicAdd(total, 1);
#endif
}
