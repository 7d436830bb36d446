// Stands in for the runtime wrappers in a build with -DATOMLAB_SIM=OFF.

#include <stdexcept>

#include "sim/simulator.hpp"

namespace atomlab::sim {

bool is_built_in() { return false; }

void use_simulator(bool simulated) {
  if (simulated) throw std::runtime_error("this build has no simulator: ATOMLAB_SIM is OFF");
}

bool uses_simulator() { return false; }
void begin_record(const Settings& /*settings*/) {}
Record current_record() { return {}; }
void name_allocation(const void* /*pointer*/, const std::string& /*name*/,
                     std::optional<unsigned char> /*unset_byte*/,
                     std::optional<unsigned> /*element_bytes*/, std::optional<Type> /*element*/) {}

}  // namespace atomlab::sim
