// What pending work has done to one page.
#pragma once

#include <functional>

#include "checks/streams/footprint.hpp"

namespace atomlab::sim {

// Marks are kept in groups, so that a new one need not be compared with the many that cannot race
// with it: other reads, other atomics, or a group that has none of its bytes.
class PageMarks {
 public:
  using Visit = std::function<void(Mark& mark, unsigned first_shared_byte)>;

  // Compares the new mark with those that share a byte and may race with it, and with the latest of
  // those that cannot. That may take bytes from the old ones.
  void add(
      Mark mark, const WorkClock& host,
      const std::function<void(Mark& old, const Mark& mark, unsigned first_shared_byte)>& compare);
  // Visits the marks that conflict with an access of the host.
  void for_each_conflict(const PageBytes& bytes, bool writes, const WorkClock& host,
                         const Visit& visit);
  void remove_if(const std::function<bool(const Mark&)>& is_unwanted);
  // Drops the newest marks, as far as the host has waited for them. Says whether any is left.
  bool trim(const WorkClock& host);
  PageRights rights(const WorkClock& host) const;

 private:
  enum Kind { reads, atomics, waiting_atomics, others };
  struct Group {
    std::vector<Mark> marks;
    PageBytes reach;  // at least the bytes of the marks, if there are any
    std::size_t size_when_tidied = 0;

    void tidy(const WorkClock& host);
    void visit_from(std::size_t first, const PageBytes& bytes, const WorkClock& host,
                    const Visit& visit);
  };
  static Kind kind_of(const Usage& usage);

  std::array<Group, others + 1> groups_;
};

}  // namespace atomlab::sim
