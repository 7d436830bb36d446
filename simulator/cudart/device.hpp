// What the CUDA runtime would know: the registered modules, and the state of the one device.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "checks/streams/pending.hpp"
#include "cudart/streams.hpp"
#include "host/watch.hpp"
#include "report/status_line.hpp"
#include "runs/simulator.hpp"

namespace atomlab::sim {

// The device code of one .cu file, or of all that were linked. It is parsed when it is first used.
struct Module {
  const void* fatbin = nullptr;
  std::map<std::string, void**> managed;  // where the host keeps each one's address
  std::optional<Program> program;
  std::map<std::string, Region*> variables;

  void point_host_at_managed_variables() const;
};

struct Symbol {
  Module* module = nullptr;
  std::string name;
  std::map<cudaFuncAttribute, int> attributes;  // that the program has set
};

struct Pool {
  std::map<cudaMemPoolAttr, std::uint64_t> attributes;
  std::uint64_t most_bytes = 0;  // or 0 for no limit
};

struct Allocation {
  enum Kind { device, managed, pinned, registered };
  Region* region = nullptr;
  Kind kind = device;
  unsigned flags = 0;
  std::shared_ptr<Pool> pool;
  std::weak_ptr<GraphMemory> of_graph;
  std::shared_ptr<GraphMemory> while_live;  // by the order of the calls, whatever has run yet
};

// The runtime call that a thread is making.
struct Caller {
  std::string_view name;
  std::string_view symbol;
  const void* returns_to = nullptr;
  FailedCall::Job job = FailedCall::Job::other;  // these two are as its handler says
  FailedCall::Mistake mistake = FailedCall::Mistake::other;

  bool has_own_default_stream() const {
    return symbol.ends_with("_ptsz") || symbol.ends_with("_ptds");
  }
  HostTrace trace() const { return HostTrace::from(returns_to, true); }
  // An action in this call's name.
  Action action(Action::Kind kind, decltype(Action::run) run) const {
    return {kind, {Agent::call, std::string(name)}, trace(), std::move(run)};
  }
};

struct Device {
  static Device& get();
  Device();

  Module& load(Module& module);
  Region* variable(const void* host_symbol);
  // Throws CallFailed if no GPU would have the memory.
  Allocation& allocate(std::size_t size, Allocation::Kind kind);
  void free(Word address);
  // What a call may free. Otherwise throws CallFailed, and reports memory that is freed twice.
  Allocation& to_free(const void* pointer);
  // The live region that holds this byte, or null. A kernel's heap is not the host's to use.
  Region* region_at(const void* pointer);
  Allocation::Kind kind_of(const Region& region) const;

  // The host waits, and is then ordered after the task, or else only after those before it. Throws
  // CallFailed if a kernel has faulted.
  void wait_for(const TaskPointer& task, bool to_its_end = true);
  void wait_for_all();
  bool runs_late() const { return simulator.settings().schedule.kind == Schedule::late; }
  // Whether a query may say that the task is over. The first that finds work before it which
  // nothing has waited for may not, so that a program which ignores the answer has waited for
  // nothing.
  bool may_seem_ready(const Task& task);
  bool may_overlap_work() const;
  void add_footprint(Footprint footprint);
  void fail_for_good(cudaError_t error);
  // At the start of a call: takes in what the program's own code has done since the last.
  void enter_from_host();
  // Before the program's own code runs again: guards the pending memory, and reports what is new.
  void return_to_host();
  bool has_other_threads() const;
  static void pause(std::chrono::microseconds time);  // which is no sleep of the program's

  void report_call(const Diagnosis& diagnosis, const Agent& agent, const HostTrace& trace,
                   const Operation& what);
  void flush_output();
  void note_failure(cudaError_t error);
  Record record() const;
  // Says why the program cannot be simulated, and ends it with exit code 3. An error code would not
  // do: most programs ignore those, and would go on to print a wrong answer.
  [[noreturn]] void refuse(const Refusal& why);
  [[noreturn]] void refuse_call(const std::string& why);  // with the line of the call

  std::recursive_mutex mutex;
  std::optional<bool> simulated;
  const DeviceModel& model;
  Simulator simulator;
  StatusLine status_line;
  std::map<void**, Module> modules;
  std::map<const void*, Symbol> symbols;  // kernels and variables, by their host addresses
  std::map<Word, Allocation> allocations;
  std::set<Word> freed_by_reset;  // destructors often free these again, to no harm
  std::size_t allocations_made = 0;
  std::map<cudaLimit, std::size_t> limits;

  WorkQueue queue;
  Streams streams{queue};
  PendingWork pending;
  HostWatch watch{*this};
  std::atomic<bool> has_nudger = false;
  std::map<Chain, Word> queried;  // the latest work that a query has found unfinished
  Word sleeps = 0;                // of the host, as of its last call
  Word had_time_until = 0;        // the number of the last work before such a sleep
  bool has_read_only_memory = false;

  std::vector<FailedCall> failed_calls;
  std::optional<Refusal> refusal;
  // Called when there may be news, and for the last time when the program ends or is refused.
  std::function<void(bool is_last)> on_progress;
  std::function<void()> on_launch;
  bool has_news = false;
  std::size_t findings_told = 0;  // one more is news too

  cudaError_t sticky_error = cudaSuccess;
  static thread_local cudaError_t last_error;
  static thread_local Caller caller;
  static thread_local bool is_in_host_function;
  static thread_local bool is_own_sleep;
};

}  // namespace atomlab::sim
