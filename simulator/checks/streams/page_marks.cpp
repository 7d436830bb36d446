#include "checks/streams/page_marks.hpp"

#include <algorithm>
#include <span>

namespace atomlab::sim {
namespace {

// A new mark may stand for older ones that cannot race with it. It is compared with this many.
constexpr std::size_t recent_marks = 16;

bool is_over(const Mark& mark, const WorkClock& host) {
  return mark.usage->work->is_known_to(host);
}

}  // namespace

PageMarks::Kind PageMarks::kind_of(const Usage& usage) {
  const Operation& what = usage.what;
  if (what.is_plain_load()) return reads;
  const bool is_atomic = what.order != Order::plain && !what.is_volatile;
  if (!is_atomic || what.scope < Scope::device) return others;
  return usage.may_wait() ? waiting_atomics : atomics;
}

void PageMarks::Group::tidy(const WorkClock& host) {
  std::erase_if(marks,
                [&](const Mark& mark) { return mark.bytes.is_empty() || is_over(mark, host); });
  size_when_tidied = marks.size();
  if (marks.empty()) return;
  reach = {0, 0};
  for (const Mark& mark : marks) reach.add(mark.bytes);
}

void PageMarks::Group::visit_from(std::size_t first, const PageBytes& bytes, const WorkClock& host,
                                  const Visit& visit) {
  if (marks.empty() || !reach.meets(bytes)) return;
  std::size_t waste = 0;
  for (Mark& mark : std::span(marks).subspan(first)) {
    const unsigned byte = mark.bytes.first_shared_with(bytes);
    const bool is_retired = byte != PageBytes::none && is_over(mark, host);
    if (byte != PageBytes::none && !is_retired) visit(mark, byte);
    if (is_retired || mark.bytes.is_empty()) ++waste;
  }
  if (2 * waste > marks.size()) tidy(host);
}

void PageMarks::add(Mark mark, const WorkClock& host,
                    const std::function<void(Mark&, const Mark&, unsigned)>& compare) {
  const Visit visit = [&](Mark& old, unsigned byte) { compare(old, mark, byte); };
  const Kind kind = kind_of(*mark.usage);
  Group& own = groups_[kind];
  const bool can_order = mark.usage->work->widest_order >= Scope::device;
  for (const Kind theirs : {reads, atomics, waiting_atomics, others}) {
    Group& group = groups_[theirs];
    const std::size_t size = group.marks.size();
    const auto either_is = [&](Kind one) { return kind == one || theirs == one; };
    // Atomics never race with one another, but kernels that fence may hand data over through them.
    const bool needs_all = either_is(others) || (either_is(reads) && kind != theirs) ||
                           (either_is(waiting_atomics) && can_order);
    group.visit_from(needs_all ? 0 : size - std::min(size, recent_marks), mark.bytes, host, visit);
  }
  if (own.marks.size() > 2 * own.size_when_tidied + recent_marks) own.tidy(host);
  if (own.marks.empty()) own.reach = {0, 0};
  own.reach.add(mark.bytes);
  own.marks.push_back(std::move(mark));
}

void PageMarks::for_each_conflict(const PageBytes& bytes, bool writes, const WorkClock& host,
                                  const Visit& visit) {
  for (Group& group : std::span(groups_).subspan(writes ? reads : atomics)) {
    group.visit_from(0, bytes, host, [&](Mark& mark, unsigned byte) {
      if (mark.is_watched && (writes || mark.usage->what.writes())) visit(mark, byte);
    });
  }
}

void PageMarks::remove_if(const std::function<bool(const Mark&)>& is_unwanted) {
  for (Group& group : groups_) std::erase_if(group.marks, is_unwanted);
}

bool PageMarks::trim(const WorkClock& host) {
  bool has_any = false;
  for (Group& group : groups_) {
    while (!group.marks.empty() && is_over(group.marks.back(), host)) group.marks.pop_back();
    has_any |= !group.marks.empty();
  }
  return has_any;
}

PageRights PageMarks::rights(const WorkClock& host) const {
  PageRights rights = PageRights::all;
  for (const Kind kind : {others, atomics, waiting_atomics, reads}) {
    const std::vector<Mark>& marks = groups_[kind].marks;
    for (std::size_t n = marks.size(); n-- > 0;) {
      if (!marks[n].is_watched || is_over(marks[n], host)) continue;
      if (marks[n].usage->what.writes()) return PageRights::none;
      rights = PageRights::read;
      if (kind == reads) break;
    }
  }
  return rights;
}

}  // namespace atomlab::sim
