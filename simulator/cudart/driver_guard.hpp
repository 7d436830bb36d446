// The linker sends the simulator only the runtime calls of the program's own objects. Any other
// code that uses CUDA, such as cuBLAS or a shared library with kernels, has to open the driver's
// library. That is noticed here, and refused, since nothing would check its kernels.
#pragma once

namespace atomlab::sim {

// The libraries that the program depends on have been initialised.
void note_end_of_loading();

// For when the simulator has just been chosen. Refuses if other code has opened the driver by then.
void refuse_earlier_driver_use();

// While one lives, the real runtime that the program links may open the driver from this thread.
class OwnDriverUse {
 public:
  OwnDriverUse();
  OwnDriverUse(const OwnDriverUse&) = delete;
  OwnDriverUse& operator=(const OwnDriverUse&) = delete;
  ~OwnDriverUse();
};

}  // namespace atomlab::sim
