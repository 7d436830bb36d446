#include "sim/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace atomlab::sim {
namespace {

constexpr std::array<std::string_view, 7> names{"lockstep", "serial", "random",  "reversed",
                                                "replay:",  "late",   "priority"};
constexpr std::size_t max_turns = 1 << 24;

}  // namespace

std::optional<Schedule> Schedule::parse(const std::string& text) {
  for (const Kind kind : {lockstep, serial, random, reversed, late, priority}) {
    if (text == names[kind]) return Schedule{kind};
  }
  if (!text.starts_with(names[replay])) return std::nullopt;

  Schedule schedule{replay};
  const char* at = text.c_str() + names[replay].size();
  const auto read = [&](auto& number) {
    const auto [end, error] = std::from_chars(at, text.c_str() + text.size(), number);
    at = end;
    return error == std::errc{};
  };
  const auto accept = [&](char mark) {
    const bool found = *at == mark;
    if (found) ++at;
    return found;
  };
  while (*at != '\0') {
    Turn turn{.is_fence = accept('f')};
    std::uint32_t times = 1;
    const bool is_lettered = turn.is_fence || accept('t');
    if (!read(turn.thread) || (!turn.is_fence && accept('@') && !read(turn.back)))
      return std::nullopt;
    const bool repeats =
        (is_lettered && accept(':')) || ((turn.is_fence || !is_lettered) && accept('x'));
    if ((repeats && !read(times)) || schedule.turns.size() + times > max_turns) return std::nullopt;
    schedule.turns.insert(schedule.turns.end(), times, turn);
    schedule.weak |= turn.is_fence || turn.back != 0;
    accept(',');
  }
  return schedule;
}

std::string Schedule::name() const { return std::string(names[kind]) + name_of(turns); }

std::string name_of(const std::vector<Turn>& turns) {
  std::string text;
  for (auto run = turns.begin(); run != turns.end();) {
    const auto end = std::find_if(run, turns.end(), [&](const Turn& t) { return t != *run; });
    text.append(run->is_fence ? "f" : "t").append(std::to_string(run->thread));
    if (run->back != 0) text.append("@").append(std::to_string(run->back));
    if (end - run > 1) text.append(":").append(std::to_string(end - run));
    if (end != turns.end()) text += ',';
    run = end;
  }
  return text;
}

}  // namespace atomlab::sim
