// Every atomic that compute capability 7.5 has, with many lanes and warps on one cell.

#include "contention.cuh"

namespace atomlab::test {

// clang-format off
#define INTEGERS(bits) \
  CONTENDED(i##bits, bits, bits, commute, "add.u" #bits) \
  CONTENDED(i##bits, bits, bits, commute, "min.u" #bits) CONTENDED(i##bits, bits, bits, commute, "min.s" #bits) \
  CONTENDED(i##bits, bits, bits, commute, "max.u" #bits) CONTENDED(i##bits, bits, bits, commute, "max.s" #bits) \
  CONTENDED(i##bits, bits, bits, commute, "and.b" #bits) CONTENDED(i##bits, bits, bits, commute, "or.b" #bits) \
  CONTENDED(i##bits, bits, bits, commute, "xor.b" #bits) \
  CONTEND_IN_BOTH(i##bits, bits, permute, RETURNS_##bits, "atom", "exch.b" #bits)
INTEGERS(32) INTEGERS(64)
CONTENDED(i32, 32, 32, commute, "add.s32")
CONTENDED(i32, 32, 32, unknown, "inc.u32") CONTENDED(i32, 32, 32, unknown, "dec.u32")
CONTENDED(f32, 32, 32, unknown, "add.f32") CONTENDED(f64, 64, 64, unknown, "add.f64")
CONTENDED(f16x2, 16, 16, unknown, "add.noftz.f16") CONTENDED(f16x2, 32, 16, unknown, "add.noftz.f16x2")

// All expect the first value, and one finds it.
#define ONE_WINS_16(name) "mov.b32 {h2, h3}, %5; " name " h0, [%4], h2, h0; mov.b32 %0, {h0, h1}"
#define ONE_WINS_32(name) name " %0, [%4], %5, %0"
#define ONE_WINS_64(name) name " d0, [%4], e0, d0; mov.b64 {%0, %1}, d0"
// Each adds its operand. A try fails only if another has succeeded, so the loop ends.
#define ADDS_IN_LOOP(name, bits, operand, expected, sum, found) \
  "AGAIN: add.u" bits " " sum ", " expected ", " operand "; " name " " found ", [%4], " expected ", " sum "; " \
  "setp.ne.b" bits " p, " found ", " expected "; mov.b" bits " " expected ", " found "; @p bra AGAIN"
#define LOOP_16(name) "mov.b32 {h2, h3}, %5; " ADDS_IN_LOOP(name, "16", "h0", "h2", "h3", "h4")
#define LOOP_32(name) "mov.b32 w0, %5; " ADDS_IN_LOOP(name, "32", "%0", "w0", "w1", "w2")
#define LOOP_64(name) ADDS_IN_LOOP(name, "64", "d0", "e0", "d2", "d3")
#define CAS(format, bits) \
  CONTEND_IN_BOTH(format, bits, unknown, ONE_WINS_##bits, "atom", "cas.b" #bits) \
  CONTEND_IN_BOTH(format, bits, commute, LOOP_##bits, "atom", "cas.b" #bits)
CAS(i32, 16) CAS(i32, 32) CAS(i64, 64)

// Half the lanes of each warp reach global memory, and half shared memory.
CONTEND("generic atom.add.u32", i32, 32, commute, threadIdx.x % 2 == 0 ? shared_cells : global_cells[blockIdx.x], ,
        RETURNS_32("atom.add.u32"))
CONTEND("generic atom.add.f32", f32, 32, unknown, threadIdx.x % 2 == 0 ? shared_cells : global_cells[blockIdx.x], ,
        RETURNS_32("atom.add.f32"))
// clang-format on

}  // namespace atomlab::test
