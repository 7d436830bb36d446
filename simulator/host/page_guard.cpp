#include "host/page_guard.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

namespace atomlab::sim {
namespace {

// A run costs up to two of Linux's usual 65,530 mappings, and the program needs some too.
constexpr std::size_t most_runs = 24'000;

bool protect(PageRange pages, PageRights rights) {
  constexpr std::array flags{PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  return mprotect(std::bit_cast<void*>(pages.address()), pages.bytes(),
                  flags.at(static_cast<std::size_t>(rights))) == 0;
}

}  // namespace

PageGuard::Runs::const_iterator PageGuard::first_run_from(Word page) const {
  const auto next = runs_.upper_bound(page);
  return next != runs_.begin() && std::prev(next)->second.end > page ? std::prev(next) : next;
}

PageRights PageGuard::least_rights(PageRange pages) const {
  PageRights least = PageRights::all;
  for (auto run = first_run_from(pages.first); run != runs_.end() && run->first < pages.end; ++run)
    least = std::min(least, run->second.rights);
  return least;
}

bool PageGuard::has(PageRange pages, PageRights rights) const {
  const auto run = first_run_from(pages.first);
  if (run == runs_.end() || run->first >= pages.end) return rights == PageRights::all;
  return run->first <= pages.first && run->second.end >= pages.end && run->second.rights == rights;
}

void PageGuard::split_at(Word page) {
  const auto run = first_run_from(page);
  if (run == runs_.end() || run->first >= page) return;
  runs_[page] = run->second;
  runs_[run->first].end = page;
}

void PageGuard::merge_at(Word page) {
  const auto next = runs_.find(page);
  if (next == runs_.end() || next == runs_.begin()) return;
  Run& before = std::prev(next)->second;
  if (before.end != page || before.rights != next->second.rights) return;
  before.end = next->second.end;
  runs_.erase(next);
}

void PageGuard::record(PageRange pages, PageRights rights) {
  split_at(pages.first);
  split_at(pages.end);
  runs_.erase(runs_.lower_bound(pages.first), runs_.lower_bound(pages.end));
  if (rights == PageRights::all) return;
  runs_[pages.first] = {pages.end, rights};
  merge_at(pages.end);
  merge_at(pages.first);
}

void PageGuard::set(PageRange pages, PageRights rights) {
  if (pages.first >= pages.end || has(pages, rights)) return;
  if (runs_.size() < most_runs && protect(pages, rights)) return record(pages, rights);
  for (auto run = first_run_from(pages.first); run != runs_.end() && run->first < pages.end; ++run)
    pages = {std::min(pages.first, run->first), std::max(pages.end, run->second.end)};
  protect(pages, PageRights::all);
  record(pages, PageRights::all);
  on_unguarded(pages);
}

void PageGuard::open(PageRange pages, PageRights rights) {
  while (pages.first < pages.end) {
    const auto run = first_run_from(pages.first);
    if (run == runs_.end() || run->first >= pages.end) return;
    const PageRange part{std::max(run->first, pages.first), std::min(run->second.end, pages.end)};
    if (run->second.rights < rights) set(part, rights);
    pages.first = part.end;
  }
}

}  // namespace atomlab::sim
