#include "sim/search.hpp"

namespace atomlab::sim {

Schedule Search::numbered(std::int64_t number) const {
  const std::uint64_t n = number > plan_.simple ? number - plan_.simple : number;
  if (number <= plan_.simple) {
    if (plan_.weak) return {Schedule::lockstep, n, true};
    return n == 1 ? Schedule{Schedule::serial} : Schedule{Schedule::random, n - 1};
  }
  if (n == 1) return {Schedule::reversed, 1, plan_.weak};
  return {n % 2 == 0 ? Schedule::random : Schedule::priority, n / 2, plan_.weak};
}

std::optional<Schedule> Search::next() {
  const bool is_spent = spent_ > plan_.budget;
  if (number_ >= plan_.most || (is_spent && number_ > plan_.simple)) return std::nullopt;
  if (is_spent) number_ = plan_.simple;
  return numbered(++number_);
}

}  // namespace atomlab::sim
