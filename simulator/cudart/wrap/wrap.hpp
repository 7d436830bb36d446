// The linker's --wrap=NAME sends the program's calls of NAME to __wrap_NAME, and leaves the
// runtime's own as __real_NAME.
#pragma once

#include "cudart/bridge.hpp"

namespace atomlab::sim {

template <class... Arguments>
cudaError_t simulate(const CallSite& site, cudaError_t (*handler)(Arguments...),
                     Arguments... arguments) {
  return simulate_call(site, handler != nullptr, [&] { return handler(arguments...); });
}

}  // namespace atomlab::sim

// A wrapper whose signature differs from the toolkit's, or from its slot's, does not compile.
// NOLINTBEGIN: the linker dictates the functions' names, and the toolkit their parameters.
#define ATOMLAB_DECLARE_WRAPPER(symbol)                                                \
  extern "C" __attribute__((visibility("hidden"))) decltype(::symbol) __real_##symbol, \
      __wrap_##symbol

#define ATOMLAB_WRAP(symbol, call, name, parameters, ...)               \
  ATOMLAB_DECLARE_WRAPPER(symbol);                                      \
  cudaError_t __wrap_##symbol parameters {                              \
    if (!uses_simulator()) return __real_##symbol(__VA_ARGS__);         \
    return simulate({name, #symbol, __builtin_return_address(0)},       \
                    simulated_calls().call __VA_OPT__(, ) __VA_ARGS__); \
  }
// NOLINTEND
