#include "exercises/trials.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "sim/search.hpp"

namespace atomlab::exercises {
namespace {

using sim::Schedule;

constexpr std::size_t traced_size = 400;
// A mistake at the edge of a warp or a block shows under any schedule, so one is enough for these.
constexpr std::array<std::size_t, 11> edge_sizes{31, 32, 63, 64, 65, 127, 128, 129, 255, 256, 257};
constexpr std::array<std::size_t, 4> sizes_for_every_schedule{3, 33, traced_size, 1000};
constexpr std::array<std::size_t, 3> sizes_for_weak_memory{33, 257, traced_size};

// A missing order shows only if a stale value changes the answer, which takes a few tries.
std::vector<Schedule> schedules_to_try(bool weak) {
  std::vector<Schedule> all;
  if (!weak) all.emplace_back();
  sim::Search search({.weak = weak, .simple = weak ? 2 : 4, .most = 4});
  while (const std::optional<Schedule> schedule = search.next()) all.push_back(*schedule);
  return all;
}

// The standard fixes mt19937's numbers but not its distributions', and marks must not vary.
Input seeded_input(const Exercise& exercise, std::size_t size) {
  std::mt19937 random(size);
  Input input(size);
  for (int& value : input)
    value = exercise.least + static_cast<int>(random() % (exercise.most - exercise.least + 1));
  return input;
}

// Under the serial schedule no CAS retries and no lock is contended, so the trace stays short.
// A float sum is traced under all, since under one it may match the host's by chance.
bool suits_a_trace(const Exercise& exercise, const Schedule& schedule) {
  return schedule.kind == Schedule::serial || exercise.tolerance != nullptr;
}

}  // namespace

std::vector<Trial> trials_for(const Exercise& exercise) {
  // One item fills one bin or total, so try the first and the last.
  std::vector<Trial> trials{{.input = {exercise.least}}, {.input = {exercise.most}}};
  for (const std::size_t size : edge_sizes) trials.push_back({seeded_input(exercise, size)});
  for (const std::size_t size : sizes_for_every_schedule) {
    for (const Schedule& schedule : schedules_to_try(false)) {
      trials.push_back({seeded_input(exercise, size), schedule,
                        size == traced_size && suits_a_trace(exercise, schedule)});
    }
  }
  for (const std::size_t size : sizes_for_weak_memory) {
    for (Schedule schedule : schedules_to_try(true)) {
      schedule.seed += size;
      trials.push_back({seeded_input(exercise, size), schedule});
    }
  }
  for (const Input& input : exercise.tricky_inputs) trials.push_back({input});
  // A block that waits for one with a lower number may keep that one from starting.
  if (exercise.is_to_be_written())
    trials.push_back(
        {seeded_input(exercise, traced_size), {.kind = Schedule::reversed, .room = 2}});
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) { return trial.input.size(); });
  return trials;
}

}  // namespace atomlab::exercises
