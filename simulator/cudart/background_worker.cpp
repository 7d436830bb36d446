#include "cudart/background_worker.hpp"

namespace atomlab::sim {
namespace {

void nudge(Device& device) {
  using Timer = WorkQueue::Timer;
  for (Timer::time_point moved = Timer::now();;) {
    Device::pause(std::chrono::milliseconds(2));
    const std::scoped_lock lock(device.mutex);
    if (device.queue.is_idle()) {
      device.has_nudger = false;
      return;
    }
    if (device.simulator.deadline().has_passed())
      device.refuse(device.simulator.deadline().refusal("the program"));
    if (device.queue.pump() != Progress::waits) moved = Timer::now();
    if (Timer::now() - moved > patience && !device.queue.release_all())
      device.queue.end_bounded_waits();
    device.return_to_host();
  }
}

}  // namespace

void keep_work_moving(Device& device) {
  if (!device.has_nudger.exchange(true)) std::thread(nudge, std::ref(device)).detach();
}

}  // namespace atomlab::sim
