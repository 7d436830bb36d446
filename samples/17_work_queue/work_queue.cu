// "A vertex is visited twice, or never"
//
// A breadth-first search goes through a graph level by level. Each thread takes a vertex from this
// level's list, and puts those of its neighbours that nobody has seen yet on the next level's list.
//
// minimal.cu, beside this file, is the first mistake in plain CUDA. Start there, and read both
// beside docs/lessons/work_queue.md. ring.cuh and stack.cuh have the lesson's second half.

#include <algorithm>

#include "gold.hpp"
#include "harness/harness.hpp"
#include "ring.cuh"
#include "stack.cuh"

using namespace atomlab;

struct Level {
  const int* neighbours;  // gold::degree of them for each vertex
  int* seen;              // for each vertex, 0 or 1
  int* visits;            // for each vertex, so that gold can check the search
  const int* frontier;    // the vertices of this level
  int size;
  int* next;  // the next level's
  int* next_size;
  int capacity;
  int* taken;  // for work_counter
};

// The first mistake. Two threads can both find that the vertex has not been seen, and both add it.
__device__ bool check_then_mark(int* seen) {
  if (*seen != 0) return false;
  *seen = 1;
  return true;
}

// The fix. Of all the threads that try, exactly one gets the 0 back.
__device__ bool atomic_mark(int* seen) { return atomicCAS(seen, 0, 1) == 0; }

// The second mistake. Two threads can get the same place, and one's vertex overwrites the other's.
// The lost vertex is marked as seen, so nobody will add it again.
__device__ int plain_place(int* size) { return (*size)++; }

__device__ int atomic_place(int* size) { return atomicAdd(size, 1); }

template <bool is_new(int*), int take_place(int*)>
__device__ void visit(Level level, int vertex) {
  atomicAdd(&level.visits[vertex], 1);
  for (int edge = 0; edge < gold::degree; ++edge) {
    const int neighbour = level.neighbours[vertex * gold::degree + edge];
    if (!is_new(&level.seen[neighbour])) continue;
    const int place = take_place(level.next_size);
    if (place < level.capacity) level.next[place] = neighbour;
  }
}

// Each thread has a fixed share of the frontier.
template <bool is_new(int*), int take_place(int*)>
__global__ void visit_shares(Level level) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < level.size; i += gridDim.x * blockDim.x)
    visit<is_new, take_place>(level, level.frontier[i]);
}

// A work counter: a thread takes the next vertex whenever it is free. Where some vertices take far
// longer than others, a slow one then holds up only its own warp.
__global__ void work_counter(Level level) {
  for (int i = atomicAdd(level.taken, 1); i < level.size; i = atomicAdd(level.taken, 1))
    visit<atomic_mark, atomic_place>(level, level.frontier[i]);
}

// The host side. It launches one kernel for each level, so each level sees all of the one before.
template <void kernel(Level)>
Outcome run_search(const Run& run) {
  const int vertices = run.get("vertices"), capacity = gold::degree * vertices;
  std::vector<int> only_the_start(vertices);
  only_the_start[0] = 1;
  const DeviceBuffer neighbours("neighbours", gold::neighbours(run)), seen("seen", only_the_start);
  const DeviceBuffer visits("visits", std::vector<int>(vertices));
  const DeviceBuffer lists("lists", std::vector<int>(2 * capacity));
  int *frontier = lists, *next = frontier + capacity;
  for (int size = 1; size > 0; std::swap(frontier, next)) {
    const DeviceValue next_size("next_size", 0), taken("taken", 0);
    const unsigned blocks = std::min(run.blocks, (size + run.threads - 1) / run.threads);
    kernel<<<blocks, run.threads>>>(
        {neighbours, seen, visits, frontier, size, next, next_size, capacity, taken});
    finish_launch();
    size = std::min(next_size.to_host(), capacity);
  }
  return gold::judge_visits(visits.to_host());
}

int main(int argc, char** argv) {
  const Numbers eight_blocks{{"blocks", 8}, {"threads", 1}};
  const Numbers two_threads{{"blocks", 1}, {"threads", 2}};
  // clang-format off
  const Lesson lesson{
    .name = "work_queue",
    .title = "A vertex is visited twice, or never",
    .question = "Threads search a graph together. Each marks the vertices that it finds, and adds "
                "them to a list of work. Why are some visited twice, and others never?",
    .expected = "Every vertex is visited once. In the second half, every item that goes into a "
                "queue or a stack comes out once.",
    .why = "Finding new work takes two atomics: one to claim it, so that only one thread adds it, and "
           "one to take a place in the list. If the list is read in the same kernel, a place that "
           "has been taken may not have been filled yet, so each place needs a flag of its own.",
    .next = {"--variant ticket_only --blocks 2 --explore",
             "--variant aba --trace   # watch the top come back"},
    .blocks = 4,
    .threads = 32,
    .parameters = {{.name = "vertices", .value = 200, .min = 1, .max = 5000,
                    .help = "The size of the graph"},
                   {.name = "capacity", .value = 8, .min = 1, .max = 4096,
                    .help = "The slots of the queue"}},
    .variants = {
      {.name = "twice", .kind = Kind::racy,
       .run = run_search<visit_shares<check_then_mark, atomic_place>>, .gold = gold::predict_visits,
       .summary = "if a vertex is not marked, mark it and add it"},
      {.name = "never", .kind = Kind::racy, .run = run_search<visit_shares<atomic_mark, plain_place>>,
       .gold = gold::predict_visits, .summary = "next[size++] = vertex"},
      {.name = "claim", .kind = Kind::correct, .run = run_search<visit_shares<atomic_mark, atomic_place>>,
       .gold = gold::predict_visits,
       .summary = "the fix: atomicCAS for the mark, atomicAdd for the place", .is_fix = true},
      {.name = "work_counter", .kind = Kind::correct, .run = run_search<work_counter>,
       .gold = gold::predict_visits, .summary = "the same, and a counter hands out the vertices"},
      {.name = "ticket_only", .kind = Kind::racy, .run = run_queue<ticket_only>,
       .gold = gold::predict_queue, .summary = "a queue that trusts its tickets",
       .defaults = eight_blocks, .larger = {{"blocks", 4096}, {"capacity", 4096}},
       .advice = "Give each slot a word that says whose turn it is. Set it with a release after "
                 "using the slot, and wait for it with an acquire before."},
      {.name = "turns", .kind = Kind::correct, .run = run_queue<turns>,
       .gold = gold::predict_queue, .summary = "the fix: each slot says whose turn it is",
       .defaults = eight_blocks},
      {.name = "aba", .kind = Kind::correct, .run = run_stack<false>,
       .gold = gold::predict_stack<false>, .summary = "a stack's top changes, and changes back",
       .defaults = two_threads},
      {.name = "tagged", .kind = Kind::correct, .run = run_stack<true>,
       .gold = gold::predict_stack<true>, .summary = "the fix: the top also counts its changes",
       .defaults = two_threads}}};
  // clang-format on
  return run_lesson(lesson, argc, argv);
}
