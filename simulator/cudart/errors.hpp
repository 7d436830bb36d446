// The errors that calls have returned.
#pragma once

#include "cudart/device.hpp"

namespace atomlab::sim {

class Errors {
 public:
  // Once a kernel has faulted, nearly every call fails with its error.
  cudaError_t sticky() const { return sticky_; }
  void make_sticky(cudaError_t error) { sticky_ = error; }

  cudaError_t last() const { return last_; }
  cudaError_t take_last() { return std::exchange(last_, last_ == sticky_ ? sticky_ : cudaSuccess); }

  // The call that is being made returns this error.
  void note(cudaError_t error) {
    last_ = error;
    if (error == sticky_) return;  // a finding explains that one
    note_news();
    const FailedCall call{std::string(current_call.name),
                          error_text(first_client().error_name, error), current_call.job,
                          current_call.mistake};
    if (std::ranges::count(failed_calls_, call) == 0) failed_calls_.push_back(call);
  }
  const std::vector<FailedCall>& failed_calls() const { return failed_calls_; }

  void clear() {
    failed_calls_.clear();
    sticky_ = last_ = cudaSuccess;
  }

 private:
  static inline thread_local cudaError_t last_ = cudaSuccess;
  cudaError_t sticky_ = cudaSuccess;
  std::vector<FailedCall> failed_calls_;
};

inline Errors& errors() { return the<Errors>(); }

}  // namespace atomlab::sim
