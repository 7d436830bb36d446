#include "host/unset_pages.hpp"

#include <algorithm>

namespace atomlab::sim {
namespace {

constexpr Word small_allocation = 4 * host_page_bytes;
constexpr Word stores_to_follow = 12'000;  // in a whole program
constexpr unsigned few_stores = 64;        // a page with no more may use the last third of those
constexpr Word faults_in_large_allocation = 256;

PageRange pages_of(const Region& region) { return PageRange::around(region.base, region.size); }

// The pages that count as written together with this one.
PageRange neighbours_of(Word page, const Region& region) {
  const PageRange all = pages_of(region);
  const Word count = std::max<Word>((all.end - all.first) / faults_in_large_allocation, 1);
  const Word first = page - (page - all.first) % count;
  return page + 1 == all.end ? PageRange{page, all.end}
                             : PageRange{first, std::min(first + count, all.end - 1)};
}

}  // namespace

void UnsetPages::add(const Region& region) {
  const PageRange all = pages_of(region);
  const auto next = pages_.lower_bound(all.end);
  for (Word page = all.first; page < all.end; ++page)
    pages_.emplace_hint(next, page,
                        Page{&region, PageBytes::within(page, region.base, region.size)});
}

void UnsetPages::forget(const Region& region) {
  const PageRange all = pages_of(region);
  pages_.erase(pages_.lower_bound(all.first), pages_.lower_bound(all.end));
}

bool UnsetPages::has_any(PageRange pages) const {
  const auto next = pages_.lower_bound(pages.first);
  return next != pages_.end() && next->first < pages.end;
}

const Region* UnsetPages::region_of(Word page) const {
  const auto entry = pages_.find(page);
  return entry != pages_.end() ? entry->second.region : nullptr;
}

PageRange UnsetPages::note_write(Word address, Word size) {
  const PageRange touched = PageRange::around(address, size);
  for (auto entry = pages_.lower_bound(touched.first);
       size != 0 && entry != pages_.end() && entry->first < touched.end;) {
    auto& [number, page] = *entry;
    const Region& region = *page.region;
    const Word start = number * host_page_bytes, from = std::max(address, start);
    const Word to = std::min({address + size, start + host_page_bytes, region.base + region.size});
    if (from < to) on_written_(region, from - region.base, to - from);
    page.unset.remove(PageBytes::within(number, address, size));
    entry = page.unset.is_empty() ? pages_.erase(entry) : std::next(entry);
  }
  return touched;
}

bool UnsetPages::follows(Word number, Page& page, const PageBytes& stored) {
  if (page.region->size > small_allocation && number + 1 != pages_of(*page.region).end)
    return false;
  if (!page.unset.meets(stored) && ++page.repeats > few_stores) return false;
  const Word budget = ++page.stores > few_stores ? stores_to_follow / 3 * 2 : stores_to_follow;
  if (stores_followed_ >= budget) return false;
  ++stores_followed_;
  return true;
}

PageRange UnsetPages::note_store(Word address, Word size) {
  const Word number = address / host_page_bytes;
  const auto entry = pages_.find(number);
  if (entry == pages_.end()) return {};
  Page& page = entry->second;
  if (follows(number, page, PageBytes::within(number, address, size)))
    return note_write(address, size);
  const PageRange neighbours = neighbours_of(number, *page.region);
  return note_write(neighbours.address(), neighbours.bytes());
}

void UnsetPages::note_device_write(Word page, const PageBytes& bytes) {
  const auto entry = pages_.find(page);
  if (entry == pages_.end()) return;
  entry->second.unset.remove(bytes);
  if (entry->second.unset.is_empty()) pages_.erase(entry);
}

}  // namespace atomlab::sim
