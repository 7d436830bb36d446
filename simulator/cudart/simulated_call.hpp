// What happens around each runtime call that the simulator answers.
#pragma once

#include "cudart/device.hpp"

namespace atomlab::sim {

const Calls& simulated_calls();

// Has the device to itself for as long as it lives, except while it waits.
class SimulatedCall {
 public:
  // Ends the program if the call is not supported.
  explicit SimulatedCall(const Caller& caller, bool is_supported = true);
  SimulatedCall(const SimulatedCall&) = delete;
  SimulatedCall& operator=(const SimulatedCall&) = delete;
  ~SimulatedCall();

  // Gives the error that an earlier kernel's fault makes of this call, or cudaSuccess.
  static cudaError_t begin();
  static cudaError_t end(cudaError_t status);
  // For a catch block: ends the program if the exception says that it cannot be simulated.
  [[noreturn]] static void refuse_or_rethrow();

 private:
  Caller outer_;
};

template <class... Arguments>
cudaError_t simulate_call(const Caller& caller, cudaError_t (*handler)(Arguments...),
                          Arguments... arguments) {
  if (Device::is_in_host_function) return cudaErrorNotPermitted;
  const SimulatedCall call(caller, handler != nullptr);
  cudaError_t status = SimulatedCall::begin();
  try {
    if (status == cudaSuccess) status = handler(arguments...);
  } catch (const CallFailed& failed) {
    status = failed.error;
  } catch (...) {
    SimulatedCall::refuse_or_rethrow();
  }
  return SimulatedCall::end(status);
}

}  // namespace atomlab::sim
