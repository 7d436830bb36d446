#include "machine/launch.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "machine/bits.hpp"

namespace atomlab::sim {
namespace {

std::set<const Function*> reachable_functions(const Program& program, const Function& kernel) {
  std::set<const Function*> reached;
  for (std::vector pending{&kernel}; !pending.empty();) {
    const Function* function = pending.back();
    pending.pop_back();
    if (!reached.insert(function).second) continue;
    for (const auto callee : function->callees) pending.push_back(&program.functions[callee]);
    if (!function->calls_indirectly) continue;
    for (const Function& any : program.functions) {
      if (!any.is_kernel) pending.push_back(&any);
    }
  }
  return reached;
}

// "dot(int*)::partial" is known to its author as "partial".
std::string short_name(const std::string& symbol) {
  const std::string name = demangle(symbol);
  const std::size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

Word address_for(const Relocation& relocation, const Program& program,
                 const std::map<std::string, Region*>& regions) {
  if (const Function* function = program.find_function(relocation.symbol))
    return window::function + (function - program.functions.data());
  if (!regions.contains(relocation.symbol)) throw PtxError(relocation.symbol + " is unknown");
  return regions.at(relocation.symbol)->base + relocation.addend;
}

// ptxas places a kernel's own variables first, and then the module's, with no gap but for
// alignment.
std::size_t static_shared_size(const Program& program, const std::vector<std::size_t>& slots) {
  std::size_t size = 0;
  for (const bool is_in_function : {true, false}) {
    for (const std::size_t slot : slots) {
      const Variable& variable = program.shared[slot];
      if (slot > window::reserved_slot && variable.is_in_function == is_in_function)
        size = round_up(size, variable.alignment) + variable.size;
    }
  }
  return round_up(size, program.dynamic_shared_alignment);
}

}  // namespace

Launch::Launch(const Program& module, const Function& entry, Extent blocks, Extent threads,
               std::size_t dynamic_shared_bytes, const DeviceModel& model)
    : device(model),
      program(module),
      kernel(entry),
      grid(blocks),
      block(threads),
      shared(module.shared.size()) {
  std::set<std::size_t> slots{window::dynamic_slot};
  for (const Function* function : reachable_functions(program, kernel)) {
    functions.push_back(function);
    rows = std::max(rows, function->rows);
    slots.insert(function->shared_slots.begin(), function->shared_slots.end());
  }
  for (const std::size_t slot : slots) {
    shared[slot] = {
        .name = short_name(program.shared[slot].name),
        .space = Space::shared,
        .base = window::shared + window::shared_address(slot),
        .size = slot == window::dynamic_slot ? dynamic_shared_bytes : program.shared[slot].size,
        .block_offset = round_up(shared_bytes, 16),
        .is_variable = true,
        .internal = slot == window::reserved_slot,
        .element = program.shared[slot].element};
    shared_bytes = shared[slot].block_offset + shared[slot].size;
  }
  shared_slots.assign(slots.begin(), slots.end());
  static_shared_bytes = static_shared_size(program, shared_slots);
  if (kernel.cluster) set_cluster({*kernel.cluster});
  has_cluster_barrier = device.has_clusters() && has_instruction([](const Instruction& i) {
                          return i.op == Op::cluster_barrier;
                        });
  if (!kernel.parameters.empty()) {
    parameters.resize(kernel.parameters.back().offset + kernel.parameters.back().size);
  }
}

// A warp gets its registers in units of 256, from one quarter of the multiprocessor's.
unsigned Launch::warps_for_registers() const {
  constexpr unsigned unit = 256, quarters = 4;
  const unsigned per_warp =
      round_up(std::max(kernel.machine_registers, 1U) * Word{warp_size}, unit);
  return device.registers_per_multiprocessor / quarters / per_warp * quarters;
}

unsigned Launch::max_threads_per_block() const {
  return std::min<Word>(kernel.max_threads, Word{warps_for_registers()} * warp_size);
}

unsigned Launch::blocks_per_multiprocessor() const {
  const Word warps = std::max<Word>((block.count() + warp_size - 1) / warp_size, 1);
  return std::min<Word>(
      {device.blocks_per_multiprocessor, device.threads_per_multiprocessor / warp_size / warps,
       warps_for_registers() / warps,
       device.shared_per_multiprocessor /
           std::max<Word>(
               static_shared_bytes + shared[window::dynamic_slot].size + device.reserved_shared(),
               1)});
}

void Launch::set_cluster(Extent blocks) {
  cluster = blocks;
  has_explicit_cluster = true;
}

Extent Launch::clusters() const {
  return {{grid.size[0] / cluster.size[0], grid.size[1] / cluster.size[1],
           grid.size[2] / cluster.size[2]}};
}

std::uint32_t Launch::cluster_of(std::uint32_t block_number) const {
  return clusters().number(
      [&](unsigned axis) { return grid.coordinate(block_number, axis) / cluster.size[axis]; });
}

unsigned Launch::rank_of(std::uint32_t block_number) const {
  return cluster.number(
      [&](unsigned axis) { return grid.coordinate(block_number, axis) % cluster.size[axis]; });
}

std::uint32_t Launch::block_in(std::uint32_t cluster_number, unsigned rank) const {
  return grid.number([&](unsigned axis) {
    return clusters().coordinate(cluster_number, axis) * cluster.size[axis] +
           cluster.coordinate(rank, axis);
  });
}

std::map<std::string, Region*> load_variables(Program& program, Memory& memory,
                                              std::size_t max_bytes) {
  std::map<std::string, Region*> regions;
  for (const Variable& variable : program.globals) {
    const bool fits = memory.bytes_in_use() + variable.size <= max_bytes;
    Region* region =
        fits ? memory.allocate(short_name(variable.name), variable.size, variable.managed)
             : nullptr;
    if (region == nullptr) {
      throw PtxError("the variable " + demangle(variable.name) + " needs more than --max-memory");
    }
    region->space = variable.space;
    region->is_variable = true;
    region->element = variable.element;
    if (!regions.emplace(variable.name, region).second)
      throw PtxError(variable.name + " is declared twice");
  }
  for (const Relocation& constant : program.constant_addresses)
    program.constants[constant.at].fill(address_for(constant, program, regions));
  initialise_variables(program, regions);
  return regions;
}

void initialise_variables(const Program& program, const std::map<std::string, Region*>& regions) {
  for (const Variable& variable : program.globals) {
    const Region& region = *regions.at(variable.name);
    std::fill_n(region.data, region.size, std::byte{0});
    std::ranges::copy(variable.initial, region.data);
    for (const Relocation& pointer : variable.pointers)
      store_bytes(region.data + pointer.at, sizeof(Word), address_for(pointer, program, regions));
  }
}

}  // namespace atomlab::sim
