// The gold model for hash_table. Which thread's value a key gets is open, and so is its slot.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "gold/outcome.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

// What a thread answers in place of a value.
inline constexpr int no_room = -2, gave_up = -3;

// Thread i brings this key, and the value i + 1.
inline std::vector<unsigned> offered_keys(const Run& run) {
  const auto count = run.get<unsigned>("keys");
  std::vector<unsigned> keys(run.total_threads());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = 1 + i % count;
  return keys;
}

struct Filled {
  std::vector<unsigned> keys;  // by slot, and 0 for none
  std::vector<int> values;
  std::vector<int> answers;  // by thread

  std::int64_t slots_used() const { return std::ssize(keys) - std::ranges::count(keys, 0); }
};

inline std::int64_t slots_needed(const Run& run) {
  return std::min({std::int64_t(run.total_threads()), run.number("keys"), run.number("slots")});
}

inline Facts describe(std::size_t wrong, std::size_t used) {
  return {main_fact("wrong answers", wrong), Fact("slots_used", used)};
}
inline Facts predict_answers(const Run& run) { return describe(0, slots_needed(run)); }

inline Outcome judge_answers(const Run& run, const Filled& table) {
  const std::vector<unsigned> offered = offered_keys(run);
  std::map<unsigned, int> stored;  // the keys whose value came from a thread with that key
  for (std::size_t slot = 0; slot < table.keys.size(); ++slot) {
    const std::size_t owner = table.values[slot] - 1;
    if (owner < offered.size() && offered[owner] == table.keys[slot])
      stored.emplace(table.keys[slot], table.values[slot]);
  }
  const bool is_full = stored.size() == table.keys.size();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < offered.size(); ++i) {
    const auto found = stored.find(offered[i]);
    const int answer = table.answers[i];
    const bool is_right = found == stored.end() ? is_full && answer == no_room
                                                : answer == found->second || answer == gave_up;
    wrong += is_right ? 0 : 1;
  }
  Outcome outcome{describe(wrong, table.slots_used()),
                  wrong == 0 && table.slots_used() == slots_needed(run)};
  if (const auto count = std::ranges::count(table.answers, no_room); count > 0)
    outcome.observed.push_back(Fact("no_room", count).shown_as("threads that found no room"));
  if (std::ranges::count(table.answers, gave_up) > 0) outcome.caveat = Caveat::gave_up;
  return outcome;
}

// Every thread takes a slot of its own, while there are any.
inline Facts predict_duplicates(const Run& run) {
  return {main_fact("slots used", std::min(run.total_threads(), run.get<std::size_t>("slots")))};
}

inline Outcome judge_duplicates(const Run& run, const Filled& table) {
  Outcome outcome{{main_fact("slots used", table.slots_used())}};
  outcome.require_equal("the number of slots used", table.slots_used(),
                        std::min(run.total_threads(), table.keys.size()));
  outcome.want({slots_needed(run)});
  return outcome;
}

}  // namespace atomlab::gold
