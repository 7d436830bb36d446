#include "host/threads.hpp"

#include <atomic>
#include <filesystem>
#include <thread>

namespace atomlab::sim {
namespace {

std::atomic<unsigned> own_threads = 0;
std::atomic<std::uint64_t> sleeps = 0;
thread_local bool is_own_sleep = false;

}  // namespace

// The folder has a link for each thread, and two more.
bool has_other_threads() {
  std::error_code ignored;
  return std::filesystem::hard_link_count("/proc/self/task", ignored) > 3 + own_threads;
}

void start_own_thread(std::function<void()> job) {
  ++own_threads;
  std::thread([job = std::move(job)] {
    job();
    --own_threads;
  }).detach();
}

void pause_for(std::chrono::microseconds time) {
  is_own_sleep = true;
  std::this_thread::sleep_for(time);
  is_own_sleep = false;
}

void note_sleep() {
  if (!is_own_sleep) ++sleeps;
}

std::uint64_t sleeps_of_program() { return sleeps; }

}  // namespace atomlab::sim
