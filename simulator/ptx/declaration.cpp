#include "ptx/declaration.hpp"

#include <algorithm>

namespace atomlab::sim {
namespace {

constexpr std::size_t max_variable_size = std::size_t{1} << 34;

// A number, or an address: name, generic(name), name+8.
void parse_element(Tokens& tokens, Type type, Variable& variable) {
  Word value = 0;
  if (tokens.peek() == "-") {
    value = tokens.number();
  } else if (const auto literal = parse_literal(tokens.peek(), type)) {
    tokens.next();
    value = *literal;
  } else {
    if (type.bits != 64) tokens.fail("an address needs 64 bits");
    const bool generic = tokens.accept("generic") && tokens.accept("(");
    Relocation pointer{variable.initial.size(), std::string(tokens.next())};
    if (generic) tokens.expect(")");
    if (tokens.accept("+")) pointer.addend = tokens.number();
    variable.pointers.push_back(pointer);
  }
  for (unsigned i = 0; i < type.bytes(); ++i, value >>= 8)
    variable.initial.push_back(std::byte(value));
}

void parse_initialiser(Tokens& tokens, Type type, Variable& variable) {
  const bool is_list = tokens.accept("{");
  do {
    parse_element(tokens, type, variable);
  } while (is_list && tokens.accept(","));
  if (is_list) tokens.expect("}");
}

}  // namespace

std::optional<Space> parse_space(std::string_view directive) {
  if (directive == ".global") return Space::global;
  if (directive == ".const") return Space::constant;
  if (directive == ".shared") return Space::shared;
  if (directive == ".local") return Space::local;
  if (directive == ".param") return Space::param;
  return std::nullopt;
}

Declaration parse_declaration(Tokens& tokens) {
  Declaration declaration;
  Variable& variable = declaration.variable;
  const auto space = parse_space(tokens.next());
  if (!space) tokens.fail("expected a state space");
  variable.space = *space;

  Type type{.bits = 64};  // of the opaque handles, such as .texref
  unsigned elements = 1;
  bool pointee = false;  // after .ptr, an alignment is that of the data pointed to
  while (tokens.peek().starts_with('.')) {
    const std::string_view word = tokens.next().substr(1);
    if (word == "align") {
      const std::size_t alignment = tokens.size_up_to(1 << 16);
      if (!pointee) variable.alignment = alignment;
    } else if (word == "attribute") {
      variable.managed = tokens.peek(1) == ".managed";
      tokens.skip_past(")");
    } else if (word == "v2" || word == "v4") {
      elements = word[1] - '0';
    }
    pointee |= word == "ptr";
    type = parse_type(word).value_or(type);
  }
  variable.name = tokens.next();
  variable.size = std::size_t{elements} * type.bytes();
  if (type.is_float()) variable.element = type;
  variable.alignment = std::max<std::size_t>({variable.alignment, variable.size, 1});

  while (tokens.accept("[")) {
    declaration.unsized |= tokens.peek() == "]";
    const std::size_t limit = max_variable_size / std::max<std::size_t>(variable.size, 1);
    variable.size *= tokens.peek() == "]" ? 0 : tokens.size_up_to(limit);
    tokens.expect("]");
  }
  if (tokens.accept("=")) {
    parse_initialiser(tokens, type, variable);
    variable.size = std::max(variable.size, variable.initial.size());
    declaration.unsized = false;
  }
  return declaration;
}

}  // namespace atomlab::sim
