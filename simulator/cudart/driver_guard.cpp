#include "cudart/driver_guard.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "cudart/device.hpp"
#include "report/exchange.hpp"
#include "sim/simulator.hpp"

namespace atomlab::sim {
namespace {

thread_local unsigned own_driver_uses = 0;
bool is_loading = true, was_probed = false;  // libraries are initialised before the program is
[[gnu::constructor(101)]] void end_loading() { is_loading = false; }
std::atomic<const void*> first_driver_user = nullptr;

bool is_under_atomcheck() { return std::getenv(record_variable) != nullptr; }

Dl_info object_at(const void* code) {
  Dl_info object{};
  dladdr(code, &object);
  return object;
}

std::string file_name(const char* path) { return std::filesystem::path(path).filename(); }

[[noreturn]] void refuse_driver_use(const void* code) {
  const Dl_info user = object_at(code);
  Device& device = Device::get();
  const std::scoped_lock lock(device.mutex);
  if (user.dli_fbase == object_at(&first_driver_user).dli_fbase)
    device.refuse(
        {"the program opens the driver's library, and the driver API cannot be simulated"});
  device.refuse(
      {"the shared library " + file_name(user.dli_fname) +
       " uses CUDA by itself, and its kernels cannot reach the simulator. If you have its "
       "sources, build them into the program"});
}

void note_opening(const char* file, const void* code) {
  if (file == nullptr || own_driver_uses > 0 || !file_name(file).starts_with("libcuda.so")) return;
  // cuBLAS and its kin look for the driver as they are loaded, and open it again when first used.
  if (is_loading && file_name(object_at(code).dli_fname).starts_with("libcu")) {
    was_probed = true;
    return;
  }
  const void* none = nullptr;
  first_driver_user.compare_exchange_strong(none, code);
  if (is_under_atomcheck() ? uses_simulator() : Device::get().simulated.value_or(false))
    refuse_driver_use(code);
}

}  // namespace

void refuse_earlier_driver_use() {
  if (first_driver_user != nullptr) refuse_driver_use(first_driver_user);
  const OwnDriverUse own;
  if (is_under_atomcheck() && !was_probed &&
      dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr)
    Device::get().refuse(
        {"a library of the program links the driver API, which cannot be simulated"});
}

OwnDriverUse::OwnDriverUse() { ++own_driver_uses; }
OwnDriverUse::~OwnDriverUse() { --own_driver_uses; }

// The real one searches the folders of the object that it returns to, so this ends in a jump.
[[gnu::weak]] void* watched_dlopen(const char* file, int flags) asm("dlopen");
#ifndef __clang__
[[gnu::optimize("O2")]]
#endif
void* watched_dlopen(const char* file, int flags) {
  note_opening(file, __builtin_return_address(0));
  return reinterpret_cast<decltype(&watched_dlopen)>(dlsym(RTLD_NEXT, "dlopen"))(file, flags);
}

}  // namespace atomlab::sim
