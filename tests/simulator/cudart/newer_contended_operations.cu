// The atomics that compute capability 9.0 adds, with many lanes and warps on one cell; and the
// writes that go to another block of a cluster.

#include "simulator/cudart/contention.cuh"

namespace atomlab::test {

// clang-format off
CONTENDED(bf16x2, 16, 16, unknown, "add.noftz.bf16") CONTENDED(bf16x2, 32, 16, unknown, "add.noftz.bf16x2")

#define HALVES_2 "{h0, h1}"
#define HALVES_4 "{h0, h1, h2, h3}"
#define HALVES_8 "{h0, h1, h2, h3, h4, h5, h6, h7}"
#define WORDS_2 "{%0, %1}"
#define WORDS_4 "{%0, %1, %2, %3}"
#define FROM_HALVES "; mov.b32 %0, {h0, h1}; mov.b32 %1, {h2, h3}; mov.b32 %2, {h4, h5}; mov.b32 %3, {h6, h7}"
#define VECTOR(format, piece_bits, mixed, rest, operand, after) \
  CONTEND("atom.global." rest, format, piece_bits, mixed, global_cells[blockIdx.x], __cvta_generic_to_global, \
          "atom.global." rest " " operand ", [%4], " operand after) \
  CONTEND("red.global." rest, format, piece_bits, mixed, global_cells[blockIdx.x], __cvta_generic_to_global, \
          "red.global." rest " [%4], " operand)
VECTOR(f32, 32, unknown, "add.v2.f32", WORDS_2, "") VECTOR(f32, 32, unknown, "add.v4.f32", WORDS_4, "")
#define OF_HALVES(format, mixed, how) \
  VECTOR(format##x2, 16, mixed, how ".noftz.v2." #format, HALVES_2, FROM_HALVES) \
  VECTOR(format##x2, 16, mixed, how ".noftz.v4." #format, HALVES_4, FROM_HALVES) \
  VECTOR(format##x2, 16, mixed, how ".noftz.v8." #format, HALVES_8, FROM_HALVES) \
  VECTOR(format##x2, 16, mixed, how ".noftz.v2." #format "x2", WORDS_2, "") \
  VECTOR(format##x2, 16, mixed, how ".noftz.v4." #format "x2", WORDS_4, "")
OF_HALVES(f16, unknown, "add") OF_HALVES(f16, commute, "min") OF_HALVES(f16, commute, "max")
OF_HALVES(bf16, unknown, "add") OF_HALVES(bf16, commute, "min") OF_HALVES(bf16, commute, "max")

#define WIDE ".reg .b128 x, y; mov.b128 x, {d0, d1}; mov.b128 y, {e0, e1}; "
#define FROM_WIDE "; mov.b128 {d0, d1}, x; mov.b64 {%0, %1}, d0; mov.b64 {%2, %3}, d1"
#define RETURNS_128(name) WIDE name " x, [%4], x" FROM_WIDE
#define ONE_WINS_128(name) WIDE name " x, [%4], y, x" FROM_WIDE
// Each adds its operand to both halves. A try fails only if another has succeeded, so the loop ends.
#define LOOP_128(name) \
  WIDE "AGAIN: add.u64 d2, e0, d0; add.u64 d3, e1, d1; mov.b128 x, {d2, d3}; " name " y, [%4], y, x; " \
  "mov.b128 {d4, d5}, y; setp.ne.b64 p, d4, e0; setp.ne.or.b64 p, d5, e1, p; mov.b64 e0, d4; mov.b64 e1, d5; @p bra AGAIN"
CONTEND_IN_BOTH(i64, 128, permute, RETURNS_128, "atom", "exch.b128")
CONTEND_IN_BOTH(i64, 128, unknown, ONE_WINS_128, "atom", "cas.b128")
CONTEND_IN_BOTH(i64, 128, commute, LOOP_128, "atom", "cas.b128")
    // clang-format on

    // The two blocks of a cluster each write `bytes` a thread to the other's cells, and wait for
    // theirs.
    template <unsigned cells, class Send>
    __device__ Word exchange_with_other_block(uint4 first, unsigned bytes, Send send) {
  __shared__ uint4 inbox[cells];
  __shared__ Word barrier;
  const unsigned cell = threadIdx.x % cells, own_barrier = __cvta_generic_to_shared(&barrier);
  const auto meet = [] {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
  };
  const auto in_other_block = [](unsigned address) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(1 - blockIdx.x % 2));
    return address;
  };
  if (threadIdx.x == cell) inbox[cell] = first;
  if (threadIdx.x == 0) {
    asm volatile(
        "mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
        :
        : "r"(own_barrier), "r"(bytes * operation_threads)
        : "memory");
  }
  meet();
  send(in_other_block(__cvta_generic_to_shared(inbox + cell)), in_other_block(own_barrier));
  unsigned has_come = 0;
  for (int tries = 0; has_come == 0 && tries < 1 << 20; ++tries) {
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.parity.acquire.cluster.shared.b64 p, [%1], 0;"
        "selp.u32 %0, 1, 0, p; }"
        : "=r"(has_come)
        : "r"(own_barrier)
        : "memory");
  }
  const Word result = has_come != 0 ? hash_of<128>(inbox[cell]) : 0;
  meet();
  return result;
}

// clang-format off
// The operand is in %2 to %5, and in %6 and %7.
#define REMOTE(format, cells, bytes, opcode, rest, operand) \
  CLUSTER_OPERATION(opcode "." rest " on " #cells, i64, format, exact, \
    const uint4 v = sixteen_bytes<format##_bits>(b, c); \
    result = exchange_with_other_block<cells>(sixteen_bytes<format##_bits>(a, b), bytes, [&](unsigned to, unsigned barrier) { \
      asm volatile(opcode ".shared::cluster.mbarrier::complete_tx::bytes." rest " [%0], " operand ", [%1];" \
                   :: "r"(to), "r"(barrier), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w), "l"(Word{b}), "l"(Word{c}) : "memory"); }))
#define STORE(format, bytes, rest, operand) REMOTE(format, operation_threads, bytes, "st.async", rest, operand)
STORE(i32, 4, "b32", "%2") STORE(f32, 8, "v2.f32", "{%2, %3}") STORE(i64, 16, "v4.u32", "{%2, %3, %4, %5}")
STORE(i64, 8, "b64", "%6") STORE(i64, 16, "v2.b64", "{%6, %7}")
#define REDUCE(cells, rest) REMOTE(i32, cells, 4, "red.async.relaxed.cluster", rest, "%2")
REDUCE(operation_threads, "inc.u32") REDUCE(operation_threads, "dec.u32")
REDUCE(contended_cells, "add.u32") REDUCE(contended_cells, "add.s32") REDUCE(contended_cells, "min.u32")
REDUCE(contended_cells, "min.s32") REDUCE(contended_cells, "max.u32") REDUCE(contended_cells, "max.s32")
REDUCE(contended_cells, "and.b32") REDUCE(contended_cells, "or.b32") REDUCE(contended_cells, "xor.b32")
REMOTE(i64, contended_cells, 8, "red.async.relaxed.cluster", "add.u64", "%6")
// clang-format on

}  // namespace atomlab::test
