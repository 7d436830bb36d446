// Names, and what they stand for, while modules are parsed and linked.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ptx/declaration.hpp"

namespace atomlab::sim {

// An operand plus a constant, such as the frame's address plus a local array's offset.
struct Address {
  Operand base;
  Word offset = 0;
};

enum class Linkage { internal, exported, imported };
enum class RegisterKind { ordinary, wide, predicate };

class Symbols {
 public:
  explicit Symbols(Program& program) : program_(program), scopes_(1) {}

  void begin_module();
  // Returns the function's index, which is the same for its declaration and its definition.
  std::size_t declare_function(const std::string& name, Linkage linkage);
  void enter_function(std::size_t index);
  Function& function() { return program_.functions[function_]; }

  void open_scope() { scopes_.emplace_back(); }
  void close_scope();
  std::size_t depth() const { return scopes_.size() - 1; }

  void declare_register(std::string_view name, bool numbered, RegisterKind kind);
  Slot declare(const Declaration& declaration, Linkage linkage = Linkage::internal);
  Slot declare_kernel_parameter(const Declaration& declaration);

  // Labels may be used before they are defined; targets are filled in as each scope closes.
  void define_label(std::string_view name);
  void define_label_table(std::string_view name, const std::vector<std::string_view>& labels);
  void jump_to(std::string_view name, Pc from);

  // These throw PtxError for an unknown name.
  Address find(std::string_view name);
  Slot find_slot(std::string_view name);

  // A .b128 register is a pair, and its name stands for the low half.
  std::optional<Operand> high_half(Operand low) const;

  bool is_predicate(Operand operand) const {
    return !operand.constant && predicates_.contains(operand.index);
  }
  Operand new_register() { return {function().registers++}; }
  Operand constant(Word value);

 private:
  struct Symbol {
    enum Kind { unused_register, in_register, in_frame, fixed, shared, global, function };
    Kind kind;
    Word value = 0;  // of an unused register, its RegisterKind
    std::size_t size = 0;
  };
  struct Jump {
    std::string_view label;
    Pc from;
    std::size_t target;
  };
  struct NameScope {
    std::map<std::string, Symbol, std::less<>> symbols;
    std::map<std::string_view, RegisterKind> numbered_registers;  // "%r", of "%r<8>"
    std::map<std::string_view, Pc> labels;
    std::vector<Jump> jumps;
  };

  // A name that is unique across modules. An internal name gets a suffix if another module has it.
  const std::string& link_name(const std::string& name, Linkage linkage);
  std::string linked(std::string_view name) const;
  std::size_t declare_shared(const Declaration& declaration, Linkage linkage);
  void define_global(Variable variable, Linkage linkage);
  Symbol& lookup(std::string_view name);
  Operand global_address(std::string_view name);

  Program& program_;
  std::size_t function_ = 0;
  std::vector<NameScope> scopes_;
  std::map<std::string_view, std::vector<std::string_view>> label_tables_;
  std::set<std::uint32_t> wide_registers_;
  std::set<std::uint32_t> predicates_;
  std::size_t modules_ = 0;
  std::map<std::string, std::string, std::less<>> link_names_;  // of this module's names
  std::set<std::string> all_link_names_;
  std::map<std::string, std::size_t> defined_;  // by link name: an index of its kind in the program
  std::map<Word, Operand> constants_;
  std::map<std::string, Operand, std::less<>> global_addresses_;
};

}  // namespace atomlab::sim
