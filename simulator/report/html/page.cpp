#include "report/html/page.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "report/json.hpp"
#include "report/names.hpp"
#include "support/files.hpp"

namespace atomlab::html {
namespace {

using Json = nlohmann::json;

constexpr std::string_view data_marker = "{{data}}";

// The trace of a JSON report, but that each cell is described once, and a lane is an array. See
// unpackTrace in model.js.
Json packed(const std::vector<sim::TraceStep>& trace) {
  Json steps = Json::array(), cells = Json::array();
  std::map<Json, std::size_t> numbers;
  for (const sim::TraceStep& step : trace) {
    for (Json& lane : steps.emplace_back(step)["lanes"]) {
      if (!lane.contains("region")) {
        lane = Json::array({lane["lane"]});
        continue;
      }
      const Json cell{lane["cell"], lane["region"], lane["index"], lane["offset"],
                      lane["is_element"]};
      const auto [known, is_new] = numbers.try_emplace(cell, cells.size());
      if (is_new) cells.push_back(cell);
      Json row{lane["lane"], known->second, lane["before"], lane["after"],
               lane["failed"] == true    ? 2
               : lane["changed"] == true ? 1
                                         : 0};
      if (lane.contains("missed")) row.push_back(lane["missed"]);
      lane = std::move(row);
    }
  }
  return {{"steps", std::move(steps)}, {"cells", std::move(cells)}};
}

// As a shell would take them.
std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
      return std::isalnum(c) != 0 ||
             std::string_view("_-+=.,/:@").find(c) != std::string_view::npos;
    });
    line += line.empty() ? "" : " ";
    line += is_plain ? "" : "'";
    for (const char c : word) line += c == '\'' ? std::string("'\\''") : std::string(1, c);
    line += is_plain ? "" : "'";
  }
  return line;
}

// Empty if it has one, or if none was asked for.
std::string why_no_game(const Run& run) {
  using sim::StateGraph;
  const sim::Exploration& search = run.record.exploration;
  if (run.command.empty() || search.graph) return "";
  const auto at_most = [](std::size_t most, const char* what) {
    return ", and a game may have at most " + std::to_string(most) + what;
  };
  switch (search.graph_limit) {
    case sim::GraphLimit::threads:
      return "its launch has " + std::to_string(search.threads) + " threads" +
             at_most(StateGraph::max_threads, ". Launch 2 to 4");
    case sim::GraphLimit::cells:
      return "it touches too many places in memory" +
             at_most(StateGraph::max_cells, ". Try a smaller input");
    case sim::GraphLimit::states:
      return "its graph has too many states" +
             at_most(StateGraph::max_states, ". Try fewer threads");
    case sim::GraphLimit::none: break;
  }
  return search.launch == 0 ? "no launch with two threads or more was searched"
                            : "the search is incomplete: " + search.reason;
}

Json game_of(const Run& run) {
  const sim::Exploration& search = run.record.exploration;
  if (!search.graph) return nullptr;
  return {{"graph", *search.graph},
          {"searched", search.states},
          {"choice", sim::choice_of_launch(run.record)},
          {"command", shell_line(run.command) + " --launch " + std::to_string(search.launch)},
          {"commandEnd", shell_line(run.command_end)}};
}

Json json_of(const Run& run) {
  constexpr std::array tones{"good", "unsure", "bad"};
  return {{"name", run.name},
          {"summary", run.summary},
          {"verdict", run.verdict},
          {"broken", run.broken},
          {"is_fix", run.is_fix},
          {"got", run.got},
          {"gold", run.gold},
          {"schedule", run.schedule},
          {"notice", run.notice},
          {"trace", packed(run.record.trace)},
          {"findings", run.record.findings},
          {"game", game_of(run)},
          {"why_no_game", why_no_game(run)},
          {"tone", tones.at(static_cast<std::size_t>(run.tone))}};
}

Json sources_of(const Page& page) {
  std::set<std::string> files;
  for (const Run& run : page.runs) {
    for (const sim::TraceStep& step : run.record.trace) files.insert(step.file);
    if (const auto& graph = run.record.exploration.graph) {
      for (const sim::StateGraph::Place& place : graph->places) files.insert(place.file);
    }
    for (const sim::Finding& finding : run.record.findings) {
      sim::Finding::for_each_site(
          finding, [&](const sim::Site& site, const char*) { files.insert(site.file); });
    }
  }
  Json sources = Json::array();
  for (const std::string& file : files) {
    sources.push_back({{"file", file}, {"lines", page.sources.lines(file)}});
  }
  return sources;
}

// Only a '<' can end a script element or open a comment in one, and JSON has it only in strings.
std::string script_text(const Json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string render(const Page& page) {
  Json data{{"title", page.title},
            {"subtitle", page.subtitle},
            {"sources", sources_of(page)},
            {"runs", Json::array()}};
  for (const Run& run : page.runs) data["runs"].push_back(json_of(run));
  return std::string(blank_page)
      .replace(blank_page.find(data_marker), data_marker.size(), script_text(data));
}

void write_page(const std::string& path, const Page& page) {
  support::write_file(path, render(page));
  std::fflush(stdout);
  for (const Run& run : page.runs) {
    if (const std::string why = why_no_game(run); !why.empty())
      std::fprintf(stderr, "No game for %s: %s.\n", run.name.c_str(), why.c_str());
  }
  if (support::is_open_stream(path)) return;
  const bool has_game = std::ranges::any_of(
      page.runs, [](const Run& run) { return run.record.exploration.graph.has_value(); });
  std::fprintf(stderr, "Wrote %s. Open it in a browser to %s.\n", path.c_str(),
               has_game ? "play the scheduler" : "step through the run");
}

}  // namespace atomlab::html
