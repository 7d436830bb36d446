#include "gold/append.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace atomlab::gold {

Problem check_append(const std::vector<unsigned>& offered, const std::vector<unsigned>& slots,
                     std::size_t capacity) {
  const std::size_t filled = std::min(offered.size(), capacity);
  if (slots.size() < filled) {
    return fmt::format("there are {} slots for {} items", slots.size(), filled);
  }
  std::vector<unsigned> items = offered;
  std::ranges::sort(items);
  std::vector<unsigned> uses(items.size());  // kept at the first of each run of equal items

  for (std::size_t i = 0; i < filled; ++i) {
    const std::size_t first = std::ranges::lower_bound(items, slots[i]) - items.begin();
    const auto matches = [&](std::size_t at) { return at < items.size() && items[at] == slots[i]; };
    if (matches(first) && matches(first + uses[first])) {
      ++uses[first];
    } else if (slots[i] == poison<unsigned>) {
      return fmt::format("slot {} of {} was never written", i, filled);
    } else {
      return fmt::format("slot {} holds {}, which {}", i, slots[i],
                         matches(first) ? "is in the list too often" : "no thread offered");
    }
  }
  for (std::size_t i = filled; i < slots.size(); ++i) {
    if (slots[i] != poison<unsigned>) {
      return fmt::format("slot {} holds {}, past the {} of {}", i, slots[i],
                         i < capacity ? "item count" : "capacity",
                         i < capacity ? filled : capacity);
    }
  }
  return std::nullopt;
}

Problem check_racy_append(std::vector<unsigned> offered, const std::vector<unsigned>& slots,
                          std::size_t capacity) {
  std::ranges::sort(offered);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] == poison<unsigned>) continue;
    if (i < capacity && std::ranges::binary_search(offered, slots[i])) continue;
    return fmt::format("slot {} holds {}, {}", i, slots[i],
                       i < capacity ? "which no thread offered" : "past the capacity");
  }
  return std::nullopt;
}

}  // namespace atomlab::gold
