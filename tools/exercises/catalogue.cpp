#include "exercises/catalogue.hpp"

#include "exercises/gold.hpp"

namespace atomlab::exercises {

std::vector<std::string> Exercise::first_hints(std::size_t count) const {
  std::vector<std::string> all = further_hints;
  all.insert(all.begin(), hint);
  if (count < all.size()) all.resize(count);
  return all;
}

const std::vector<Exercise>& catalogue() {
  using enum sim::Cause;
  static const std::vector<Exercise> all{
      {.folder = "00_lost_update",
       .least = 1,
       .most = 6,
       .gold = seats_sold_and_muddled,
       .legend = "seats sold, and how many of them went to two parties or to none",
       .hint = "Two threads can read seats_sold at the same moment, and both take the same "
               "seats. atomicAdd(&x, k) adds k to x in one step that no other thread can "
               "interrupt. It also returns the value that x had just before, so one call can do "
               "the work of both lines.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire}},
      {.folder = "01_inc_rollover",
       .most = 2,
       .gold = boxes_and_loose_eggs,
       .legend = "boxes and loose eggs, for each farm",
       .hint = "The second argument of atomicInc is not the amount to add. It is the last value "
               "that the counter reaches before it goes back to 0. Also, do not read the counter"
               " a second time, because another thread may have changed it. atomicInc returns "
               "the value from before your egg, and that tells you whether your egg filled the "
               "box.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire}},
      {.folder = "02_add_sub_warp",
       .least = 1,
       .most = 400,
       .gold = balance_and_postage,
       .legend = "balance, postage",
       .hint = "An atomic does not happen once for a warp. Each of the warp's 32 threads "
               "performs it. So let only one thread of each warp pay the postage. A thread's "
               "place in its warp is threadIdx.x % 32. Which place is filled even in a parcel of"
               " one item?"},
      {.folder = "03_spin_wait",
       .least = 1,
       .most = 9999,
       .gold = converted_total,
       .legend = "the total",
       .hint = "The compiler does not know that another thread writes to the board, so it may "
               "read *board once and reuse that value. An atomic load reads memory every time. "
               "Include <cuda/atomic>, declare cuda::atomic_ref<int, cuda::thread_scope_device> "
               "posted(*board), and read with posted.load(cuda::memory_order_relaxed). The keyword "
               "volatile is not enough, because it does not make a read atomic.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire, plain_cas_seed, plain_filter}},
      {.folder = "04_atomic_append",
       .most = 999,
       .gold = low_and_high_readings,
       .legend = "the low list, then the high one, each sorted by the judge",
       .hint = "The line that appends is right. But __syncthreads() makes a thread wait only for"
               " its own block, so another block may append before thread 0 sets length to 0. "
               "Empty the list at a time when no block is running. The CPU can write to a "
               "__managed__ variable too.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire, equal_stores},
       .any_order = true,
       .needs_blocks = true},
      {.folder = "05_racy_divide",
       .least = 2,
       .most = 1'000'002,
       .gold = fingerprint,
       .legend = "the fingerprint",
       .hint = "atomicCAS(&x, expected, wanted) stores wanted only if x still equals expected, "
               "and it returns the value that it found in x. Start with a guess at the "
               "fingerprint, such as 1. Mix your word into the guess, and offer the result with "
               "atomicCAS. If it returns something other than your guess, take that as your new "
               "guess and try again.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire}},
      {.folder = "06_contention",
       .least = -5000,
       .most = 5000,
       .gold = money_in_and_out,
       .legend = "money in, money out",
       .hint = "Combine first. Let each block add up its payments in two __shared__ words, or each "
               "warp with shuffles, and send only those sums to global memory.",
       .cap = {.atomics = 2, .items = 32}},
      {.folder = "07_histogram",
       .most = 99,
       .gold = students_by_band,
       .legend = "students in each band",
       .hint = "Shared bins are shared too, so ++ loses counts there as it does in global memory. "
               "And the kernel has three phases, of which none may overtake the one before.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire},
       .cap = {.atomics = 10, .items = 64}},
      {.folder = "08_float_sums",
       .least = 1,
       .most = 30'000,
       .gold = kilograms,
       .legend = "the load",
       .hint = "Either fix the order, with a tree in each block and then the blocks by index, or "
               "add something whose order cannot matter, such as whole grams. Then main, or a "
               "second kernel, can turn the sum into kilograms.",
       .host_may_rescale = true,
       .tolerance = rounding_bound},
      {.folder = "09_min_max",
       .least = 5000,
       .most = 5099,  // so narrow that the lowest bid is often tied
       .gold = lowest_bid_and_bidder,
       .legend = "price, winner",
       .hint = "A better bid can arrive between the atomicMin and the store. Put the bid and the "
               "bidder in one unsigned long long, so that one atomicMin settles both.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire}},
      {.folder = "10_publish",
       .least = 1,
       .most = 999,
       .gold = record_takings,
       .legend = "the record",
       .hint = "atomicAdd is relaxed: it does not order the takings. The writers need a "
               "__threadfence(), and so does the reader. On which side of the atomic does each go?",
       .fails_on = {volatile_for_atomic, volatile_without_acquire},
       .needs_blocks = true,
       .hands_over = true},
      {.folder = "11_locks",
       .least = 1,
       .most = 1'000'000,
       .gold = top_two,
       .legend = "the highest score, the second highest",
       .hint =
           "atomicCAS and atomicExch keep others out, but order no other access. Taking a lock "
           "must acquire, and freeing it must release: add two fences, or use cuda::atomic_ref.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire},
       .hands_over = true},
      {.folder = "12_barriers",
       .most = 999,
       .gold = smoothed,
       .legend = "the smoothed temperatures",
       .hint = "A thread reads a slot that its neighbour writes. So each round needs two barriers: "
               "one so that the last round's values are all there, and one so that every thread "
               "has read before any writes. Let the spare threads reach them too.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire, left_before_barrier}},
      {.folder = "13_streams",
       .least = 1,
       .most = 999,
       .gold = total_of_bills,
       .legend = "the total",
       .hint = "Two waits are missing. The kernel must wait for the other stream: record an event "
               "there with cudaEventRecord, and give it to cudaStreamWaitEvent. And the host must "
               "wait for the last copy before it prints."},
      {.folder = "14_scatter_add",
       .least = 1,
       .most = 30'000,
       .gold = loads_of_lorries,
       .legend = "each lorry's load",
       .hint = "Start with one atomicAdd for each parcel, into load[lorry[i]], and see what the "
               "judge says. Two things will be left to mend: the order of float additions shows in "
               "their sum, and there are too many global atomics.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire},
       .cap = {.atomics = 8, .items = 64},
       .host_may_rescale = true,
       .tolerance = rounding_bound,
       .further_hints = {"Add whole grams, as ints. __float2int_rn(kilograms[i] * 1000) gives a "
                         "parcel's. finish can then turn each lorry's grams back into kilograms.",
                         "Give each block eight sums in shared memory. Clear them, "
                         "__syncthreads(), add each parcel with an atomic, __syncthreads(), and "
                         "then let eight threads add one sum each to global memory."},
       .tricky_inputs = {{251}, {253}}},  // as floats, times 1000, these fall just short
      {.folder = "15_hash_table",
       .most = 299,
       .gold = times_of_each_word,
       .legend = "how many times each word occurs",
       .hint = "Let tally find each word a slot of its own in key_in, and add 1 to that slot of "
               "count_in. look_up runs after tally has ended, so it needs no atomics.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire},
       .further_hints =
           {"atomicCAS(&key_in[slot], 0, key) returns what the slot held. There are three cases: "
            "0, your own key, and another key. In which of them have you found your slot?",
            "In the first two. In the third, go on to (slot + 1) % slots. look_up walks the same "
            "way from first_slot(key), until key_in[slot] is its key."},
       .tricky_inputs = {{169, 272}}},  // both words start at the table's last slot
      {.folder = "16_scan",
       .most = 999,
       .gold = floods_in_order,
       .legend = "the report",
       .hint = "A flood's place in the report is the number of floods before it. Split that in "
               "two: those before it in its own block, and those of all the earlier blocks.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire},
       .further_hints =
           {"Within a block, __ballot_sync and __popc count the floods in the lanes before yours, "
            "and the second warp adds the first warp's count. __syncthreads_count gives the whole "
            "block's. The spare threads must take part too.",
            "Between blocks, take the tile's number from a counter. Let thread 0 poll the total of "
            "the tile before with an atomic, and then publish its own. Store the total plus 1, so "
            "that 0 means not yet. Or use two kernels: one stores each block's count, and the next "
            "adds up the earlier ones."}},
      {.folder = "17_work_queue",
       .most = 9999,
       .gold = days_heard,
       .legend = "the day on which each person hears it; then how many were listed in all",
       .hint = "Thread i looks after yesterday[i], and loops over that person's three friends. Two "
               "threads may have a friend in common, and only one of them may list that friend.",
       .fails_on = {volatile_for_atomic, volatile_without_acquire, equal_stores},
       .further_hints = {"Testing day_heard and then setting it are two steps. Which atomic does "
                         "both at once, and tells you whether you were the one?",
                         "If atomicCAS(&day_heard[person], 0, day) returns 0, the friend is yours "
                         "to list. atomicAdd(&heard_today, 1) gives you a place in the list."}},
  };
  return all;
}

}  // namespace atomlab::exercises
