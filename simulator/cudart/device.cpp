#include "cudart/device.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <utility>

#include "checks/evidence.hpp"
#include "cudart/background_worker.hpp"
#include "cudart/fatbin.hpp"
#include "cudart/wrap/system_calls.hpp"
#include "report/standalone.hpp"
#include "sim/simulator.hpp"

// The linker is told to make the first of these another name for one of the rest.
extern "C" {
[[gnu::weak]] extern const unsigned atomlab_architecture;
extern const unsigned atomlab_sm_75 = 75, atomlab_sm_80 = 80, atomlab_sm_86 = 86,
                      atomlab_sm_87 = 87, atomlab_sm_89 = 89, atomlab_sm_90 = 90;

[[gnu::weak]] extern const bool atomlab_links_overlap_calls;  // see overlap_wrappers.cpp
}

namespace atomlab::sim {
namespace {

void refuse_writes_of_read_only_memory(Device& device, const Footprint& footprint) {
  for (const auto& [page, mark] : footprint.marks) {
    const Word address = page * host_page_bytes + mark.bytes.first_shared_with({});
    const Region* region = device.simulator.memory().nearest(address);
    if (mark.usage->what.writes() && region != nullptr && region->is_adopted &&
        (device.allocations.at(region->base).flags & cudaHostRegisterReadOnly) != 0)
      device.refuse({"the device writes memory that was registered with cudaHostRegisterReadOnly"});
  }
}

const DeviceModel& chosen_model() {
  return *find_device(&atomlab_architecture != nullptr ? atomlab_architecture
                                                       : default_device.architecture);
}

}  // namespace

thread_local cudaError_t Device::last_error = cudaSuccess;
thread_local Caller Device::caller;
thread_local bool Device::is_in_host_function = false;
thread_local bool Device::is_own_sleep = false;

Device& Device::get() {
  static Device& device = *new Device;  // never destroyed: static destructors make CUDA calls too
  return device;
}

Device::Device()
    : model(chosen_model()), pending(simulator.memory(), queue, [this](Finding finding) {
        has_news = true;
        simulator.report(std::move(finding));
      }) {
  simulator.on_status = [this](const Status& status) { status_line.show(status); };
  queue.before_turn = [this] { watch.catch_up(); };
  queue.on_waited = [this](Chain chain, Word number) { pending.retire(chain, number); };
  queue.yield = [this](bool must) {
    const bool has_company = has_other_threads();
    if (!must && !has_company) return false;
    return_to_host();
    mutex.unlock();
    pause(std::chrono::microseconds(100));
    mutex.lock();
    if (simulator.deadline().has_passed()) refuse(simulator.deadline().refusal("the program"));
    return has_company;
  };
}

void Module::point_host_at_managed_variables() const {
  for (const auto& [name, pointer] : managed) {
    if (variables.contains(name)) *pointer = variables.at(name)->data;
  }
}

Module& Device::load(Module& module) {
  if (module.program) return module;
  std::vector<std::string_view> texts;
  for (const std::span<const std::byte> image : fatbin_images(module.fatbin))
    texts.push_back(find_ptx(image, model));
  module.program = load_ptx(texts);
  read_register_counts(module.fatbin, model, *module.program);
  module.variables = load_variables(*module.program, simulator.memory(),
                                    simulator.settings().max_memory_mib << 20);
  module.point_host_at_managed_variables();
  return module;
}

Region* Device::variable(const void* host_symbol) {
  const auto symbol = symbols.find(host_symbol);
  if (symbol == symbols.end()) {
    // A __managed__ variable is named by its own address.
    Region* region = simulator.memory().nearest(reinterpret_cast<Word>(host_symbol));
    return region != nullptr && region->is_variable && region->data == host_symbol ? region
                                                                                   : nullptr;
  }
  const auto& variables = load(*symbol->second.module).variables;
  const auto found = variables.find(symbol->second.name);
  return found == variables.end() ? nullptr : found->second;
}

Allocation& Device::allocate(std::size_t size, Allocation::Kind kind) {
  constexpr std::size_t more_than_any_gpu = std::size_t{1} << 40;
  need(size < more_than_any_gpu, cudaErrorMemoryAllocation);
  const std::size_t limit = simulator.settings().max_memory_mib;
  if (simulator.memory().bytes_in_use() + size > limit << 20) {
    throw CannotSimulate("allocating " + std::to_string(size) + " bytes would pass the limit of " +
                             std::to_string(limit) + " MiB",
                         Limit::memory);
  }
  const std::string name = "allocation" + std::to_string(++allocations_made);
  Region* region = simulator.memory().allocate(name, size, kind != Allocation::device);
  if (region == nullptr) throw CannotSimulate("the host has no memory left for " + name);
  region->anonymous = true;
  if (region->host_visible) watch.add(*region);
  return allocations[region->base] = {region, kind};
}

void Device::free(Word address) {
  const auto found = allocations.extract(address);
  if (!found) return;
  Allocation& allocation = found.mapped();
  if (allocation.pool)
    allocation.pool->attributes[cudaMemPoolAttrUsedMemCurrent] -= allocation.region->size;
  if (allocation.region->host_visible) watch.forget(*allocation.region);
  simulator.free(*allocation.region);
}

Allocation& Device::to_free(const void* pointer) {
  const Word address = address_of(pointer);
  if (const auto found = allocations.find(address); found != allocations.end())
    return found->second;
  const Region* region = simulator.memory().nearest(address);
  if (region != nullptr && region->base == address && region->freed && !region->on_heap &&
      !freed_by_reset.contains(address)) {
    report_call(
        {.cause = Cause::freed_twice, .kernel_went_on = true, .cell = cell_at(*region, 0, 1, 0)},
        {Agent::call, std::string(caller.name)}, caller.trace(), {AccessKind::call});
  }
  throw CallFailed{cudaErrorInvalidValue};
}

GraphMemory::~GraphMemory() {
  region.freed = false;
  Device::get().free(region.base);
}

Region* Device::region_at(const void* pointer) {
  Region* region = simulator.memory().nearest(address_of(pointer));
  return region != nullptr && region->holds(address_of(pointer), 1) && !region->on_heap ? region
                                                                                        : nullptr;
}

Allocation::Kind Device::kind_of(const Region& region) const {
  if (const auto found = allocations.find(region.base); found != allocations.end())
    return found->second.kind;
  return region.host_visible ? Allocation::managed : Allocation::device;
}

void Device::wait_for(const TaskPointer& task, bool to_its_end) {
  if (task && !task->is_known_to(queue.host())) {
    queue.finish(*task);
    to_its_end ? queue.host_learns(*task) : queue.host_learns(task->after);
    if (!queue.has_unwaited()) pending.retire_all();
  }
  flush_output();
  need(sticky_error == cudaSuccess, sticky_error);
}

void Device::wait_for_all() {
  std::vector<TaskPointer> tasks = queue.unwaited();
  if (runs_late()) std::ranges::sort(tasks, std::greater{}, &Work::number);  // the newest overtakes
  for (const TaskPointer& task : tasks) wait_for(task);
}

bool Device::may_seem_ready(const Task& task) {
  const auto [chain, number] = task.effort;
  if (number <= had_time_until || queue.host().knows(chain, number)) return true;
  Word& latest = queried[chain];
  return std::exchange(latest, std::max(latest, number)) >= number;
}

bool Device::may_overlap_work() const {
  return &atomlab_links_overlap_calls != nullptr || streams.has_several();
}

void Device::add_footprint(Footprint footprint) {
  if (!simulator.settings().check) return;
  if (has_read_only_memory) refuse_writes_of_read_only_memory(*this, footprint);
  watch.note_device_writes(footprint);
  pending.add(std::move(footprint));
}

void Device::fail_for_good(cudaError_t error) {
  sticky_error = error;
  pending.retire_all();  // the calls that would wait for it now fail at once
  queue.drop_all();
}

void Device::enter_from_host() {
  watch.catch_up();
  queue.hear_host_functions();
  if (const Word now = sleeps_of_host(); std::exchange(sleeps, now) != now)
    had_time_until = queue.added();
}

void Device::return_to_host() {
  status_line.hide();
  watch.refresh();
  if (!queue.is_idle()) keep_work_moving(*this);
  const std::size_t findings = simulator.findings().size();
  has_news |= std::exchange(findings_told, findings) != findings;
  if (std::exchange(has_news, false) && on_progress) on_progress(false);
}

// The folder has a link for each thread, and two more.
bool Device::has_other_threads() const {
  std::error_code ignored;
  return std::filesystem::hard_link_count("/proc/self/task", ignored) > (has_nudger ? 4U : 3U);
}

void Device::pause(std::chrono::microseconds time) {
  is_own_sleep = true;
  std::this_thread::sleep_for(time);
  is_own_sleep = false;
}

void Device::report_call(const Diagnosis& diagnosis, const Agent& agent, const HostTrace& trace,
                         const Operation& what) {
  const SourceLine line = trace.line();
  has_news = true;
  simulator.report({.sites = {{.file = line.file, .line = line.line, .what = what, .agent = agent}},
                    .diagnosis = diagnosis});
}

void Device::flush_output() {
  const std::string output = simulator.take_output();
  std::fwrite(output.data(), 1, output.size(), stdout);
}

void Device::note_failure(cudaError_t error) {
  last_error = error;
  if (error == sticky_error) return;  // a finding explains that one
  has_news = true;
  const FailedCall failure{std::string(caller.name), cudaGetErrorName(error), caller.job,
                           caller.mistake};
  if (std::ranges::count(failed_calls, failure) == 0) failed_calls.push_back(failure);
}

Record Device::record() const {
  Record record = simulator.record();
  record.failed_calls = failed_calls;
  if (refusal) record.refuse(*refusal);
  return record;
}

void Device::refuse(const Refusal& why) {
  status_line.hide();
  flush_output();
  std::fflush(stdout);
  refusal = why;
  if (on_progress) {
    on_progress(true);
  } else {
    std::fprintf(stderr, "The simulator cannot go on: %s.\n", with_remedy(*refusal).c_str());
  }
  std::_Exit(3);
}

void Device::refuse_call(const std::string& why) {
  const std::string line = caller.trace().line().text();
  refuse({(line.empty() ? "" : line + ": ") + why});
}

bool is_built_in() { return true; }

void use_simulator(bool simulated) { Device::get().simulated = simulated; }

bool uses_simulator() {
  if (Device::is_in_host_function) return true;
  Device& device = Device::get();
  const std::scoped_lock lock(device.mutex);
  if (!device.simulated) start_standalone(device);
  return *device.simulated;
}

void begin_record(const Settings& settings) {
  Device& device = Device::get();
  const std::scoped_lock lock(device.mutex);
  device.queue.drop_all();
  for (const TaskPointer& task : device.queue.unwaited()) device.queue.host_learns(*task);
  device.streams.number_from_one();
  device.pending.retire_all();
  device.watch.renew_budgets();
  device.watch.refresh();
  device.simulator.begin(settings);
  device.status_line.restart();
  device.failed_calls.clear();
  device.sticky_error = Device::last_error = cudaSuccess;
}

Record current_record() {
  const std::scoped_lock lock(Device::get().mutex);
  return Device::get().record();
}

void name_allocation(const void* pointer, const std::string& name,
                     std::optional<unsigned char> unset_byte, std::optional<unsigned> element_bytes,
                     std::optional<Type> element) {
  const auto& allocations = Device::get().allocations;
  const auto found = allocations.find(reinterpret_cast<Word>(pointer));
  if (found == allocations.end()) return;
  found->second.region->name = name;
  found->second.region->anonymous = false;
  found->second.region->number_bytes = element_bytes;
  found->second.region->element = element;
  if (unset_byte) found->second.region->unset_byte = std::byte{*unset_byte};
}

}  // namespace atomlab::sim
