// Classic litmus tests, each with the PTX memory model's verdict on one outcome. All cells start at
// 0. It prints `litmus NAME VERDICT TIMES_SEEN`. A GPU may never show an allowed outcome; nothing
// may show a forbidden one.
// Each outcome must be seen if and only if it is allowed.
//@ run: --memory weak --schedule random -- 500
//@   output: (litmus \w+ (allowed [1-9]\d*|forbidden 0)\n){15}
#include "litmus.cuh"

// Message passing: the flag y is seen, and the data x is not.
#define MP(NAME, VERDICT, TOGETHER, REF, STORE, LOAD, WRITER_FENCE, READER_FENCE) \
  LITMUS(                                                                         \
      NAME, VERDICT, 2, TOGETHER, c.r[0] == 1 && c.r[1] == 0,                     \
      if (t == 0) {                                                               \
        Device(c.x).store(1, relaxed);                                            \
        WRITER_FENCE;                                                             \
        REF(c.y).store(1, STORE);                                                 \
      } if (t == 1) {                                                             \
        c.r[0] = REF(c.y).load(LOAD);                                             \
        READER_FENCE;                                                             \
        c.r[1] = Device(c.x).load(relaxed);                                       \
      })
MP(mp_relaxed, allowed, 1, Device, relaxed, relaxed, , );
MP(mp_release_acquire, forbidden, 1, Device, release, acquire, , );
MP(mp_release_only, allowed, 1, Device, release, relaxed, , );
MP(mp_fences, forbidden, 1, Device, relaxed, relaxed, __threadfence(), __threadfence());
MP(mp_writer_fence_only, allowed, 1, Device, relaxed, relaxed, __threadfence(), );
MP(mp_block_scope_two_blocks, allowed, 1, Block, release, acquire, , );
//~^ error: race (block_scope_across_blocks)
MP(mp_block_scope_one_block, forbidden, 2, Block, release, acquire, , );

// Store buffering, the heart of Dekker's lock: each stores, and neither sees the other's store.
#define SB(NAME, VERDICT, STORE, LOAD, FENCE)                                                    \
  LITMUS(NAME, VERDICT, 2, 1, c.r[0] == 0 && c.r[1] == 0, Device(t ? c.y : c.x).store(1, STORE); \
         FENCE; c.r[t] = Device(t ? c.x : c.y).load(LOAD);)
SB(sb_release_acquire, allowed, release, acquire, );
SB(sb_seq_cst, forbidden, seq_cst, seq_cst, );
SB(sb_threadfence, forbidden, relaxed, relaxed, __threadfence());
SB(sb_acq_rel_fence, allowed, relaxed, relaxed,
   cuda::atomic_thread_fence(acq_rel, cuda::thread_scope_device));

// Two relaxed loads of one cell never go back in time.
LITMUS(
    read_read_coherence, forbidden, 2, 1, c.r[0] == 1 && c.r[1] == 0,
    if (t == 0) Device(c.x).store(1, relaxed);
    if (t == 1) {
      c.r[0] = Device(c.x).load(relaxed);
      c.r[1] = Device(c.x).load(relaxed);
    });

// A read-modify-write always sees the newest value.
LITMUS(two_adds, forbidden, 2, 1, c.r[0] == c.r[1], c.r[t] = atomicAdd(&c.x, 1););

// A release passes on what its thread had only read.
LITMUS(
    write_read_causality, forbidden, 3, 1, c.r[0] == 1 && c.r[1] == 1 && c.r[2] == 0,
    if (t == 0) Device(c.x).store(1, relaxed);
    if (t == 1) {
      c.r[0] = Device(c.x).load(relaxed);
      Device(c.y).store(1, release);
    } if (t == 2) {
      c.r[1] = Device(c.y).load(acquire);
      c.r[2] = Device(c.x).load(relaxed);
    });

// Two readers disagree on the order of two independent stores.
LITMUS(
    independent_reads, allowed, 4, 1, c.r[0] == 1 && c.r[1] == 0 && c.r[2] == 1 && c.r[3] == 0,
    if (t < 2) Device(t ? c.y : c.x).store(1, release);
    if (t == 2) {
      c.r[0] = Device(c.x).load(acquire);
      c.r[1] = Device(c.y).load(acquire);
    } if (t == 3) {
      c.r[2] = Device(c.y).load(acquire);
      c.r[3] = Device(c.x).load(acquire);
    });

int main(int argc, char** argv) {
  return run_tests<mp_relaxed, mp_release_acquire, mp_release_only, mp_fences, mp_writer_fence_only,
                   mp_block_scope_two_blocks, mp_block_scope_one_block, sb_release_acquire,
                   sb_seq_cst, sb_threadfence, sb_acq_rel_fence, read_read_coherence, two_adds,
                   write_read_causality, independent_reads>(argc, argv);
}
