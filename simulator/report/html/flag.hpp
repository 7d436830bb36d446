// The --html flag, which the samples and atomcheck share.
#pragma once

#include <optional>
#include <string>

#include "report/flags.hpp"

namespace atomlab::html {

inline constexpr std::int64_t default_steps = 400;
inline constexpr std::int64_t default_repeats = 12;
inline constexpr std::int64_t default_accesses = 2400;

inline void add_flag(CLI::App& app, std::optional<std::string>& path) {
  app.add_option("--html", path,
                 "Write a page that steps through the trace; with --explore, a game too")
      ->type_name("FILE")
      ->group(sim::flag_group);
}

// After parsing. With a page, the flags that narrow a trace narrow the page's, and `settings.trace`
// is left to say only whether the trace is printed too.
inline void settle_flags(const CLI::App& app, sim::Settings& settings) {
  if (app.count("--html") == 0) return;
  settings.trace = app.count("--trace") > 0;
  settings.for_page = true;
  if (app.count("--trace-steps") > 0) return;
  settings.trace_steps = default_steps;
  settings.trace_repeats = default_repeats;
  settings.trace_accesses = default_accesses;
}

}  // namespace atomlab::html
