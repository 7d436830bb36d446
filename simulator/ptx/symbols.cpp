#include "ptx/symbols.hpp"

#include <algorithm>

namespace atomlab::sim {
namespace {

constexpr std::size_t max_frame_size = std::size_t{512} * 1024;  // CUDA's limit for a thread

void add_once(std::vector<std::size_t>& set, std::size_t value) {
  if (std::ranges::find(set, value) == set.end()) set.push_back(value);
}

}  // namespace

void Symbols::begin_module() {
  ++modules_;
  link_names_.clear();
  label_tables_.clear();
  scopes_ = {NameScope{}};
  for (const char* part : {"begin", "0", "1"})
    scopes_[0].symbols[std::string("%reserved_smem_offset_") + part] = {Symbol::shared,
                                                                        window::reserved_slot};
}

const std::string& Symbols::link_name(const std::string& name, Linkage linkage) {
  const auto [entry, is_new] = link_names_.try_emplace(name, name);
  if (is_new && !all_link_names_.insert(name).second && linkage == Linkage::internal)
    entry->second += "." + std::to_string(modules_);
  return entry->second;
}

std::string Symbols::linked(std::string_view name) const {
  const auto found = link_names_.find(name);
  return found == link_names_.end() ? std::string(name) : found->second;
}

std::size_t Symbols::declare_function(const std::string& name, Linkage linkage) {
  const std::string& linked_as = link_name(name, linkage);
  const auto [index, is_new] =
      defined_.try_emplace("function " + linked_as, program_.functions.size());
  const Symbol symbol{Symbol::function, index->second};
  if (scopes_[0].symbols.try_emplace(name, symbol).first->second.kind != Symbol::function)
    throw PtxError(name + " is declared twice");
  if (is_new) program_.functions.push_back({.name = linked_as});
  return index->second;
}

std::size_t Symbols::declare_shared(const Declaration& declaration, Linkage linkage) {
  if (declaration.unsized) {
    program_.dynamic_shared_alignment = std::max(
        {program_.dynamic_shared_alignment, declaration.variable.alignment, std::size_t{16}});
    return window::dynamic_slot;
  }
  Variable variable = declaration.variable;
  variable.is_in_function = depth() > 0;
  const std::size_t next = program_.shared.size();
  const std::size_t slot =
      linkage == Linkage::internal
          ? next
          : defined_.try_emplace("shared " + variable.name, next).first->second;
  if (slot == next) program_.shared.push_back(variable);
  if (program_.shared.size() > window::shared_slots) throw PtxError("too many shared variables");
  return slot;
}

void Symbols::define_global(Variable variable, Linkage linkage) {
  variable.name = link_name(variable.name, linkage);
  if (linkage == Linkage::imported) return;
  const bool is_new =
      defined_.try_emplace("global " + variable.name, program_.globals.size()).second;
  if (!is_new && linkage == Linkage::exported) return;
  for (Relocation& pointer : variable.pointers) pointer.symbol = linked(pointer.symbol);
  program_.globals.push_back(std::move(variable));
}

void Symbols::enter_function(std::size_t index) {
  function_ = index;
  wide_registers_.clear();
  predicates_.clear();
  function().registers = carry_register.index + 1;
}

void Symbols::close_scope() {
  const NameScope scope = std::move(scopes_.back());
  scopes_.pop_back();
  for (const Jump& jump : scope.jumps) {
    if (const auto label = scope.labels.find(jump.label); label != scope.labels.end()) {
      program_.code[jump.from].targets[jump.target] = label->second;
    } else if (depth() > 0) {
      scopes_.back().jumps.push_back(jump);
    } else {
      throw PtxError("there is no label " + std::string(jump.label));
    }
  }
}

void Symbols::declare_register(std::string_view name, bool numbered, RegisterKind kind) {
  if (numbered) {
    scopes_.back().numbered_registers[name] = kind;
  } else {
    scopes_.back().symbols[std::string(name)] = {Symbol::unused_register, Word(kind)};
  }
}

Slot Symbols::declare(const Declaration& declaration, Linkage linkage) {
  const Variable& variable = declaration.variable;
  Symbol symbol{Symbol::in_frame, 0, variable.size};
  if (variable.space == Space::shared) {
    symbol = {Symbol::shared, declare_shared(declaration, linkage)};
  } else if (variable.space == Space::global || variable.space == Space::constant) {
    symbol = {Symbol::global};
    define_global(variable, linkage);
  } else {
    if (depth() == 0) throw PtxError(variable.name + " is outside any function");
    symbol.value = round_up(function().frame_size, variable.alignment);
    function().frame_size = symbol.value + variable.size;
    if (function().frame_size > max_frame_size) throw PtxError("a frame is over 512 KiB");
  }
  if (!scopes_.back().symbols.emplace(variable.name, symbol).second) {
    throw PtxError(variable.name + " is declared twice");
  }
  return {symbol.value, symbol.size};
}

Slot Symbols::declare_kernel_parameter(const Declaration& declaration) {
  const auto& earlier = function().parameters;
  const std::size_t used = earlier.empty() ? 0 : earlier.back().offset + earlier.back().size;
  const Slot slot{round_up(used, declaration.variable.alignment), declaration.variable.size};
  if (slot.offset + slot.size > max_frame_size) throw PtxError("the parameters are too large");
  scopes_.back().symbols[declaration.variable.name] = {Symbol::fixed, window::param + slot.offset};
  return slot;
}

void Symbols::define_label(std::string_view name) {
  scopes_.back().labels[name] = program_.code.size();
}

void Symbols::define_label_table(std::string_view name,
                                 const std::vector<std::string_view>& labels) {
  label_tables_[name] = labels;
}

void Symbols::jump_to(std::string_view name, Pc from) {
  const auto table = label_tables_.find(name);
  std::vector<Pc>& targets = program_.code[from].targets;
  for (const auto label : table == label_tables_.end() ? std::vector{name} : table->second) {
    scopes_.back().jumps.push_back({label, from, targets.size()});
    targets.push_back(0);
  }
}

Symbols::Symbol& Symbols::lookup(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->symbols.find(name); found != scope->symbols.end()) {
      return found->second;
    }
    if (stem != name && scope->numbered_registers.contains(stem)) {
      return scope->symbols[std::string(name)] = {Symbol::unused_register,
                                                  Word(scope->numbered_registers[stem])};
    }
  }
  throw PtxError(std::string(name) + " is unknown");
}

Address Symbols::find(std::string_view name) {
  Symbol& symbol = lookup(name);
  switch (symbol.kind) {
    case Symbol::unused_register: {
      const auto kind = RegisterKind(symbol.value);
      symbol = {Symbol::in_register, new_register().index};
      if (kind == RegisterKind::predicate) predicates_.insert(symbol.value);
      if (kind == RegisterKind::wide) wide_registers_.insert(new_register().index - 1);
      [[fallthrough]];
    }
    case Symbol::in_register: return {{static_cast<std::uint32_t>(symbol.value)}};
    case Symbol::in_frame: return {frame_register, symbol.value};
    case Symbol::fixed: return {constant(symbol.value)};
    case Symbol::shared:
      add_once(function().shared_slots, symbol.value);
      return {constant(window::shared_address(symbol.value))};
    case Symbol::function:
      add_once(function().callees, symbol.value);
      return {constant(window::function + symbol.value)};
    default: return {global_address(linked(name))};
  }
}

std::optional<Operand> Symbols::high_half(Operand low) const {
  if (low.constant || !wide_registers_.contains(low.index)) return std::nullopt;
  return Operand{low.index + 1};
}

Slot Symbols::find_slot(std::string_view name) {
  const Symbol& symbol = lookup(name);
  if (symbol.kind != Symbol::in_frame) throw PtxError(std::string(name) + " is not a parameter");
  return {symbol.value, symbol.size};
}

Operand Symbols::constant(Word value) {
  const auto [entry, is_new] = constants_.try_emplace(value, program_.constants.size(), true);
  if (is_new) program_.constants.emplace_back().fill(value);
  return entry->second;
}

Operand Symbols::global_address(std::string_view name) {
  const auto [entry, is_new] =
      global_addresses_.try_emplace(std::string(name), program_.constants.size(), true);
  if (is_new) {
    program_.constant_addresses.push_back({program_.constants.size(), std::string(name)});
    program_.constants.emplace_back();
  }
  return entry->second;
}

}  // namespace atomlab::sim
