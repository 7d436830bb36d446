#include "sim/ptx/opcodes.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "sim/ptx/tokens.hpp"

namespace atomlab::sim {
namespace {

// The parts of std::views::split are no string views before GCC 12, and Colab has GCC 11.
std::vector<std::string_view> parts_of(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; at < text.size(); at += parts.back().size() + 1)
    parts.push_back(text.substr(at, text.find(separator, at) - at));
  return parts;
}

template <class T>
using Table = std::map<std::string_view, T>;

template <class T>
bool look_up(const Table<T>& table, std::string_view name, T& value) {
  const auto found = table.find(name);
  if (found != table.end()) value = found->second;
  return found != table.end();
}

// clang-format off
const Table<Mode>& modes() {
  using enum Mode;
  static const Table<Mode> table{
    {"lo", lo}, {"hi", hi}, {"wide", wide}, {"add", add}, {"exch", exch}, {"cas", cas}, {"inc", inc},
    {"dec", dec}, {"min", min}, {"max", max}, {"and", bit_and}, {"or", bit_or}, {"xor", bit_xor},
    {"popc", popc}, {"arrive", arrive}, {"all", all}, {"any", any}, {"uni", uni}, {"ballot", ballot},
    {"up", up}, {"down", down}, {"bfly", bfly}, {"idx", idx}, {"l", left}, {"r", right},
    {"shiftamt", shiftamt}, {"to", to}, {"approx", approx}, {"finite", finite}, {"infinite", infinite},
    {"number", number}, {"notanumber", notanumber}, {"normal", normal}, {"subnormal", subnormal}};
  return table;
}

bool decode_modifier(std::string_view word, Instruction& i) {
  static const Table<std::uint8_t> comparisons{
    {"eq", equal}, {"ne", less | greater}, {"lt", less}, {"le", less | equal}, {"gt", greater},
    {"ge", greater | equal}, {"lo", less}, {"ls", less | equal}, {"hi", greater},
    {"hs", greater | equal}, {"equ", equal | unordered}, {"neu", less | greater | unordered},
    {"ltu", less | unordered}, {"leu", less | equal | unordered}, {"gtu", greater | unordered},
    {"geu", greater | equal | unordered}, {"num", less | equal | greater}, {"nan", unordered}};
  static const Table<Space> spaces{
    {"global", Space::global}, {"shared", Space::shared}, {"shared::cta", Space::shared},
      {"shared::cluster", Space::shared},
    {"local", Space::local}, {"const", Space::constant}, {"param", Space::param},
    {"param::entry", Space::param}, {"param::func", Space::param}};
  static const Table<Order> orders{
    {"weak", Order::plain}, {"relaxed", Order::relaxed}, {"acquire", Order::acquire},
    {"release", Order::release}, {"acq_rel", Order::acq_rel}, {"sc", Order::sc}};
  static const Table<Scope> scopes{
    {"cta", Scope::block}, {"cluster", Scope::cluster}, {"gpu", Scope::device},
    {"gl", Scope::device}, {"sys", Scope::system}};
  static const Table<Rounding> roundings{
    {"rn", Rounding::nearest}, {"rz", Rounding::zero}, {"rm", Rounding::down}, {"rp", Rounding::up}};
  static const Table<bool Instruction::*> flags{
    {"ftz", &Instruction::flush}, {"sat", &Instruction::saturate}, {"clamp", &Instruction::clamp},
    {"volatile", &Instruction::is_volatile}, {"aligned", &Instruction::aligned},
    {"nc", &Instruction::non_coherent}, {"relu", &Instruction::relu},
      {"NaN", &Instruction::keeps_nan}};
  // Cache hints, and words that only spell out a default.
  static constexpr std::array<std::string_view, 20> ignored{
    "sync", "red", "wrap", "noftz", "full", "cc", "ca", "cg", "cs", "lu", "cv", "wb",
    "wt", "L1", "L2", "mmio", "warp", "mbarrier_init", "sync_restrict::shared::cta",
      "sync_restrict::shared::cluster"};
  // clang-format on

  if (i.op == Op::setp || i.op == Op::set) {
    if (look_up(comparisons, word, i.relations)) return true;
  }
  if (word == "wait") return is_one_of(i.op, Op::cluster_barrier, Op::dependency);
  if (word == "launch_dependents" && i.op == Op::dependency) word = "arrive";
  if (word.size() == 3 && word.back() == 'i' && look_up(roundings, word.substr(0, 2), i.rounding)) {
    return i.to_integer = true;
  }
  if (bool Instruction::* flag = nullptr; look_up(flags, word, flag)) return i.*flag = true;
  return look_up(modes(), word, i.mode) || look_up(spaces, word, i.space) ||
         look_up(orders, word, i.order) || look_up(scopes, word, i.scope) ||
         look_up(roundings, word, i.rounding) || std::ranges::count(ignored, word) > 0 ||
         word.starts_with("L1::") || word.starts_with("L2::");
}

// The rules that opcodes.def names.
namespace rules {

using enum Mode;

bool always(const Instruction& /*i*/) { return true; }
bool names_a_half(const Instruction& i) {
  return i.type.is_float() || is_one_of(i.mode, lo, hi) || (i.mode == wide && i.type.bits < 64);
}
bool comparison(const Instruction& i) {
  return i.in.size() == 2 ? i.mode == none : is_one_of(i.mode, bit_and, bit_or, bit_xor);
}
bool even_parts(const Instruction& i) {
  const auto [whole, parts] = std::minmax({i.in.size(), i.out.size()});
  return parts != 3 && whole == (i.type.bits > 64 ? 2 : 1);
}
bool float_class(const Instruction& i) {
  return is_one_of(i.mode, finite, infinite, number, notanumber, normal, subnormal);
}
bool conversion(const Instruction& i) {
  return !i.source_type.pair && i.in.size() == (i.type.pair ? 2 : 1);
}
bool atomic_form(const Instruction& i) {
  const bool compares_halves = i.type.bits == 16 && is_one_of(i.mode, min, max);
  const bool exists = i.type.is_float() ? i.mode == add || compares_halves
                                        : is_one_of(i.mode, add, exch, cas, inc, dec, min, max,
                                                    bit_and, bit_or, bit_xor);
  return exists && i.in.size() == 1 + i.elements() * (i.mode == cas ? 2 : 1) &&
         (i.out.empty() || i.out.size() == i.elements());
}
bool redux_form(const Instruction& i) {
  return !i.type.is_float() && is_one_of(i.mode, add, min, max, bit_and, bit_or, bit_xor);
}
bool barrier_form(const Instruction& i) { return i.in.size() == 2 + i.out.size(); }
bool vote_form(const Instruction& i) { return is_one_of(i.mode, all, any, uni, ballot); }
bool shuffle_form(const Instruction& i) { return is_one_of(i.mode, up, down, bfly, idx); }
bool match_form(const Instruction& i) { return is_one_of(i.mode, all, any); }

}  // namespace rules

enum class Types { unused, any, real, bytes };

struct Count {
  constexpr Count(std::size_t exactly) : least(exactly), most(exactly) {}
  constexpr Count(std::size_t low, std::size_t high) : least(low), most(high) {}
  bool allows(std::size_t n) const { return least <= n && n <= most; }
  std::size_t least;
  std::size_t most;
};
constexpr Count from(std::size_t least, std::size_t most) { return {least, most}; }

struct Form {
  Op op;
  std::string_view spellings;
  Types types;
  Count outputs;
  Count inputs;
  bool (*rule)(const Instruction&);
};

constexpr std::array forms{
#define OPCODE(op, spellings, effect, types, outputs, inputs, rule, handler) \
  Form{Op::op, spellings, Types::types, outputs, inputs, rules::rule},
#include "sim/ptx/opcodes.def"
};

const Table<Op>& operations() {
  static const Table<Op> table = [] {
    Table<Op> all;
    for (const Form& form : forms) {
      for (const std::string_view name : parts_of(form.spellings, ' ')) all.emplace(name, form.op);
    }
    return all;
  }();
  return table;
}

bool has_its_type(const Instruction& i, Types types) {
  if (i.source_type.bits > 64 || i.type.bits > 64) return is_one_of(i.op, Op::pack, Op::unpack);
  switch (types) {
    case Types::unused: return true;
    case Types::any: return i.type.bits > 0;
    case Types::real: return i.type.is_float();
    case Types::bytes: return i.type.bits >= 8;
  }
  return false;
}

}  // namespace

std::optional<unsigned> decode_name(std::string_view name, Instruction& i) {
  const std::string_view opcode = name.substr(0, name.find('.'));
  if (!look_up(operations(), opcode, i.op)) return std::nullopt;
  if (i.op == Op::atomic) i.order = Order::relaxed;
  if (i.op == Op::fence) i.order = opcode == "membar" ? Order::sc : Order::acq_rel;
  if (opcode == "bar") i.aligned = true;
  if (name.starts_with("barrier.cluster")) {
    i.op = Op::cluster_barrier;
    i.order = name.starts_with("barrier.cluster.wait") ? Order::acquire : Order::release;
  }
  // Copies here use no other path to memory than loads and stores do.
  if (name.starts_with("fence.proxy.async")) {
    i = {.op = Op::nop, .guard = i.guard, .guard_negated = i.guard_negated, .location = i.location};
    return 1;
  }

  unsigned elements = 1;
  int types = 0;
  const std::vector<std::string_view> parts = parts_of(name.substr(opcode.size()), '.');
  for (const std::string_view word : parts | std::views::drop(1)) {
    if (const auto type = parse_type(word)) {
      if (types++ == 0) i.type = *type;
      i.source_type = *type;
    } else if (word == "v2" || word == "v4" || word == "v8") {
      elements = word[1] - '0';
    } else if (!decode_modifier(word, i)) {
      return std::nullopt;
    }
    if (word == "warp" && i.op == Op::barrier) i.op = Op::warp_barrier;
    if (word == "cc" && i.op == Op::add) i.op = Op::add_carry;
    if (word == "cc" && i.op == Op::sub) i.op = Op::sub_carry;
    if (word == "cc" && i.op == Op::mad) i.op = Op::mad_carry;
  }
  if (i.is_volatile) i.order = Order::relaxed;
  if (i.type.bits == 128 && is_one_of(i.op, Op::load, Op::store, Op::atomic)) {
    i.type.bits = i.source_type.bits = 64;
    elements *= 2;
  }
  return types <= 2 ? std::optional(elements) : std::nullopt;
}

bool is_well_formed(const Instruction& i, unsigned elements) {
  const Form& form = forms.at(static_cast<std::size_t>(i.op));
  const bool can_saturate = i.type.is_float() || i.op == Op::cvt ||
                            (is_one_of(i.op, Op::add, Op::sub) && i.type.bits == 32);
  const bool is_packed = !i.type.is_float() && (i.type.pair || i.relu);
  if (is_packed && !is_one_of(i.op, Op::add, Op::min, Op::max)) return false;
  return has_its_type(i, form.types) && form.outputs.allows(i.out.size()) &&
         form.inputs.allows(i.in.size()) && elements == i.elements() &&
         (!i.saturate || can_saturate) && form.rule(i);
}

std::optional<Instruction> parse_special(std::string_view name) {
  using enum Special;
  // clang-format off
  static const Table<Special> with_axes{
    {"%tid.", tid}, {"%ntid.", ntid}, {"%ctaid.", ctaid}, {"%nctaid.", nctaid},
      {"%cluster_ctaid.", cluster_ctaid}, {"%cluster_nctaid.", cluster_nctaid},
      {"%clusterid.", clusterid}, {"%nclusterid.", nclusterid}};
  static const Table<Special> table{
    {"%laneid", laneid}, {"%warpid", warpid}, {"%nwarpid", nwarpid}, {"%smid", smid},
    {"%nsmid", nsmid}, {"%lanemask_eq", lanemask_eq}, {"%lanemask_lt", lanemask_lt},
    {"%lanemask_le", lanemask_le}, {"%lanemask_gt", lanemask_gt}, {"%lanemask_ge", lanemask_ge},
    {"%clock", clock}, {"%clock64", clock}, {"%globaltimer", clock},
    {"%dynamic_smem_size", dynamic_smem_size}, {"%envreg1", envreg1}, {"%envreg2", envreg2},
      {"%cluster_ctarank", cluster_ctarank}, {"%cluster_nctarank", cluster_nctarank},
      {"%is_explicit_cluster", is_explicit_cluster}, {"%total_smem_size", total_smem_size}};
  // clang-format on
  if (!name.starts_with('%')) return std::nullopt;
  Instruction read{.op = Op::special};
  if (look_up(table, name, read.special)) return read;
  read.axis = name.back() - 'x';
  if (read.axis < 3 && look_up(with_axes, name.substr(0, name.size() - 1), read.special))
    return read;
  return std::nullopt;
}

}  // namespace atomlab::sim
