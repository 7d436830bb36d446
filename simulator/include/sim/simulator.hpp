// The simulator's interface. What it finds comes back as a Record.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "sim/device_model.hpp"
#include "sim/export.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

// Runs PTX with no CUDA runtime. Each member throws std::runtime_error for what it cannot do.
class ATOMLAB_EXPORT Gpu {
 public:
  using Address = std::uint64_t;
  using Shape = std::array<unsigned, 3>;
  using Bytes = std::span<const std::byte>;

  explicit Gpu(const Settings& settings = {}, const DeviceModel& model = default_device);
  ~Gpu();

  void load_ptx(std::string_view text);

  // New memory counts as unset until it is written. Reports call it by this name.
  Address allocate(const std::string& name, std::size_t size);
  void write(Address to, Bytes from);
  void read(std::span<std::byte> to, Address from);

  // Runs a kernel, named as in the PTX, to its end.
  KernelEnd launch(const std::string& kernel, Shape grid, Shape block,
                   const std::vector<Bytes>& arguments, std::size_t dynamic_shared_bytes = 0);

  // All that was found, with what shows only when a program ends.
  Record finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The rest steers the one device behind a process's CUDA calls. A program needs none of it.

// False in a build with ATOMLAB_SIM off.
ATOMLAB_EXPORT bool is_built_in();

// Sends the CUDA calls that follow to the simulator, or to the real runtime. Choose before the
// first <<<launch>>> or use of a __managed__ variable, because nvcc's code remembers those.
ATOMLAB_EXPORT void use_simulator(bool simulated);
ATOMLAB_EXPORT bool uses_simulator();

// Starts a new record, and forgets any error that an earlier kernel left.
ATOMLAB_EXPORT void begin_record(const Settings& settings);
ATOMLAB_EXPORT Record current_record();

// The name by which reports call an allocation, and the byte that they are to read as "unset", if
// the program fills it with one of its own. Does nothing on a GPU.
ATOMLAB_EXPORT void name_allocation(const void* pointer, const std::string& name,
                                    std::optional<unsigned char> unset_byte = {},
                                    std::optional<unsigned> element_bytes = {},
                                    std::optional<Type> element = {});

}  // namespace atomlab::sim
