// The simulator's command-line flags, which the samples and atomcheck share.
#pragma once

#include <climits>
#include <cstdlib>

#include "sim/settings.hpp"
#include "support/integer_option.hpp"

namespace atomlab::sim {

inline constexpr const char* flag_group = "Simulator";

inline void add_flags(CLI::App& app, Settings& settings) {
  const auto number = [&](const char* flag, std::int64_t min, std::int64_t max, const char* help,
                          std::int64_t& value) {
    const std::string remark = value > 0 ? " (default " + std::to_string(value) + ")" : "";
    return support::add_integer(app, flag, min, max, help + remark,
                                [&value](std::int64_t n) { value = n; })
        ->group(flag_group);
  };
  const auto set_schedule = [&settings](const std::string& name) {
    const auto schedule = Schedule::parse(name);
    if (!schedule) {
      throw CLI::ValidationError(
          "--schedule takes lockstep, serial, random, priority, reversed, late, or a replay:... "
          "that --explore printed, not '" +
          name + "'");
    }
    settings.schedule.kind = schedule->kind;
    settings.schedule.turns = schedule->turns;
    settings.schedule.weak = schedule->weak;
  };
  const auto set_seed = [&app, &settings](std::int64_t seed) {
    settings.schedule.seed = seed;
    if (app.count("--schedule") == 0) settings.schedule.kind = Schedule::random;
  };
  app.add_option_function<std::string>(
         "--schedule", set_schedule,
         "lockstep (default), serial, random, priority, reversed or late")
      ->type_name("NAME")
      ->group(flag_group);
  support::add_integer(app, "--seed", 0, INT64_MAX, "Seed of the random schedule; implies it",
                       set_seed)
      ->group(flag_group);
  app.add_option("--memory", "sc (default): a read gets the newest value; weak: it may be stale")
      ->type_name("MODEL")
      ->group(flag_group);
  number("--resident-blocks", 1, INT_MAX,
         "Run at most this many blocks at once, as a small GPU may", settings.schedule.room);
  app.add_flag("--trace", settings.trace, "Show each access to shared data")->group(flag_group);
  const auto implies_trace = [&settings](const std::string&) { settings.trace = true; };
  number("--trace-thread", 0, UINT_MAX, "Trace one thread, numbered across the grid",
         settings.trace_thread)
      ->each(implies_trace);
  number("--trace-warp", 0, UINT_MAX, "Trace one warp, numbered across the grid",
         settings.trace_warp)
      ->each(implies_trace);
  number("--trace-steps", 1, 100'000, "Steps to show before folding", settings.trace_steps)
      ->each(implies_trace);
  app.add_flag("--explore", settings.explore, "Find each outcome that interleaving can reach")
      ->group(flag_group);
  number("--launch", 1, INT_MAX, "Which launch to trace, explore or replay", settings.launch);
  number("--max-memory", 1, 1 << 20, "Limit on device memory, and on the race check's, in MiB",
         settings.max_memory_mib);
  number("--max-threads", 1, UINT_MAX, "Limit on the threads of a launch", settings.max_threads);
  number("--max-steps", 1, INT64_MAX, "Limit on the warp instructions of a launch",
         settings.max_steps);
  number("--max-states", 1, 1'000'000'000, "Limit on the states that --explore visits",
         settings.max_states);
}

// After parsing. Returns whether --memory or ATOMLAB_MEMORY has chosen the memory.
inline bool settle_memory(const CLI::App& app, Settings& settings) {
  const bool is_flag = app.count("--memory") > 0;
  const char* variable = std::getenv("ATOMLAB_MEMORY");
  if (!is_flag && (variable == nullptr || *variable == '\0')) return false;
  const std::string source = is_flag ? "--memory" : "ATOMLAB_MEMORY";
  const std::string name = is_flag ? app["--memory"]->as<std::string>() : variable;
  const std::optional<bool> weak = parse_memory(name);
  if (!weak) throw CLI::ValidationError(source + " takes sc or weak, not '" + name + "'");
  if (settings.schedule.weak && !*weak)
    throw CLI::ValidationError("this replay needs weak memory, and " + source + " says sc");
  settings.schedule.weak = settings.weak_reruns = *weak;
  return true;
}

inline bool names_schedule(const CLI::App& app) {
  return app.count("--schedule") + app.count("--seed") > 0;
}

inline bool any_flag_given(const CLI::App& app) {
  return !app.get_options([](const CLI::Option* option) {
               return option->get_group() == flag_group && option->count() > 0;
             })
              .empty();
}

}  // namespace atomlab::sim
