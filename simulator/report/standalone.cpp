#include "report/standalone.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <utility>

#include "cudart/driver_guard.hpp"
#include "cudart/interruption.hpp"
#include "cudart/simulated_call.hpp"
#include "report/exchange.hpp"
#include "report/text.hpp"
#include "report/wording.hpp"
#include "support/files.hpp"

namespace atomlab::sim {
namespace {

std::string variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

[[noreturn]] void quit(int code, const std::string& message) {
  std::fflush(nullptr);
  std::fprintf(stderr, "atomlab: %s.\n", message.c_str());
  std::_Exit(code);
}

constexpr const char* first_process_variable = "ATOMLAB_SIM_PROCESS";
bool is_first_process() { return variable(first_process_variable) == std::to_string(getpid()); }

// The record is saved whenever it may hold something new, so that it survives a crash.
void report_to_atomcheck(Device& device, const std::string& path) {
  CheckRequest request = decode_request(support::read_file(variable(settings_variable)));
  device.simulator.sources() = Sources(std::move(request.sources));
  device.simulator.begin(request.settings);
  device.on_launch = [path] {
    if (!is_first_process()) support::write_file(path + child_suffix, "");
  };
  using Timer = std::chrono::steady_clock;
  device.on_progress = [&device, path, saved = std::size_t{0},
                        next = Timer::now()](bool is_last) mutable {
    if (!is_first_process()) return;
    const std::vector<Finding>& findings = device.simulator.findings();
    const std::size_t news = findings.size() + device.failed_calls.size() +
                             std::ranges::count_if(findings, &Finding::is_error);
    const bool is_news = std::exchange(saved, news) != news;
    const std::int64_t launches = device.simulator.launches();
    const bool is_due =
        launches <= 64 || launches == device.simulator.settings().launch || Timer::now() >= next;
    if (!is_last && !is_news && !is_due) return;
    support::write_file(path + ".new", encode(device.record()));
    next = Timer::now() + std::chrono::seconds(1);
    std::rename((path + ".new").c_str(), path.c_str());
  };
}

template <class Number>
void read_number(const char* name, Number& number) {
  const std::string text = variable(name);
  if (text.empty()) return;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  if (parsed.ec != std::errc{} || parsed.ptr != end || text[0] == '-')
    quit(2, std::string(name) + " must be a whole number");
}

Settings settings_from_environment() {
  Settings settings;
  const auto schedule = Schedule::parse(variable("ATOMLAB_SCHEDULE", "lockstep"));
  if (!schedule)
    quit(2, "ATOMLAB_SCHEDULE must be lockstep, serial, random, priority, reversed or late");
  settings.schedule = *schedule;
  if (const std::string name = variable("ATOMLAB_MEMORY"); !name.empty()) {
    const std::optional<bool> weak = parse_memory(name);
    if (!weak) quit(2, "ATOMLAB_MEMORY must be sc or weak");
    settings.schedule.weak = settings.weak_reruns = *weak;
  }
  read_number("ATOMLAB_SEED", settings.schedule.seed);
  read_number("ATOMLAB_LAUNCH", settings.launch);
  read_number("ATOMLAB_RERUN", settings.rerun);
  if (variable("ATOMLAB_SCHEDULE").empty() && settings.rerun == 0)
    settings.rerun_steps = usual_rerun_steps;
  read_number("ATOMLAB_RERUN_STEPS", settings.rerun_steps);
  return settings;
}

void report_to_stderr(Device& device) {
  device.simulator.begin(settings_from_environment());

  // Findings are shown launch by launch: a test that then aborts on a wrong result needs them most.
  device.on_progress = [&device, shown = std::set<std::pair<std::size_t, bool>>{},
                        noted = std::set<std::string>{}](bool is_last) mutable {
    Record record = device.record();
    for (std::size_t n = 0; n < record.findings.size(); ++n) {
      if (!shown.emplace(n, record.findings[n].is_error()).second) continue;
      record.findings[n].flags =
          as_environment(replay_of(record.findings[n], device.simulator.settings()));
      std::fflush(stdout);
      std::fputs(
          finding_report(record.findings[n], device.simulator.sources(), support::Painter(stderr))
              .c_str(),
          stderr);
    }
    for (const std::string& file : record.unread_sources) {
      if (noted.insert(file).second) std::fputs(unread_source_note(file).c_str(), stderr);
    }
    if (!is_last) return;
    if (record.refused) quit(3, "the simulator cannot go on: " + record.refusal);
    if (std::ranges::any_of(record.findings, &Finding::is_error))
      quit(1, "the simulator found errors");
  };
}

}  // namespace

void note_first_process() {
  if (!variable(record_variable).empty())
    setenv(first_process_variable, std::to_string(getpid()).c_str(), 0);
}

void start_standalone(Device& device) {
  note_first_process();
  if (const std::string path = variable(record_variable); !path.empty()) {
    report_to_atomcheck(device, path);
    catch_interruptions();
  } else {
    const std::string backend = variable("ATOMLAB_BACKEND", "auto");
    if (backend != "auto" && backend != "gpu" && backend != "sim") {
      quit(2, "ATOMLAB_BACKEND must be auto, gpu or sim");
    }
    device.simulated = false;
    int gpus = 0;
    const OwnDriverUse own;
    if (backend != "sim" && cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0) return;
    if (backend != "sim" && variable("ATOMLAB_REQUIRE_GPU") == "1")
      quit(3, "ATOMLAB_REQUIRE_GPU is 1, but there is no GPU");
    if (backend == "gpu") quit(77, "ATOMLAB_BACKEND is gpu, but there is none");
    std::fprintf(stderr, "atomlab: kernels run on the simulator, not a GPU (%s).\n",
                 backend == "sim" ? "as asked" : "none was found");
    report_to_stderr(device);
  }
  device.simulated = true;
  refuse_earlier_driver_use();
  std::atexit([] {
    simulate_call(
        {"cudaDeviceSynchronize"}, +[] {
          Device::get().wait_for_all();
          return cudaSuccess;
        });
    const std::scoped_lock lock(Device::get().mutex);
    Device::get().flush_output();
    Device::get().simulator.end();
    Device::get().on_progress(true);
  });
}

}  // namespace atomlab::sim
