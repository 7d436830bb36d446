// Protects pages of the host's memory, so that touching one faults.
#pragma once

#include <functional>
#include <map>

#include "checks/streams/pages.hpp"

namespace atomlab::sim {

class PageGuard {
 public:
  // The system allows a process only so many mappings. With no room for more, these pages are
  // opened instead, with any that are protected together with them, and `on_unguarded` is told.
  void set(PageRange pages, PageRights rights);
  // Gives at least these rights, and leaves all pages alone that have them.
  void open(PageRange pages, PageRights rights);
  PageRights least_rights(PageRange pages) const;

  std::function<void(PageRange)> on_unguarded;

 private:
  struct Run {
    Word end;
    PageRights rights;
  };
  using Runs = std::map<Word, Run>;  // by their first pages; open pages are in none

  Runs::const_iterator first_run_from(Word page) const;
  bool has(PageRange pages, PageRights rights) const;
  void split_at(Word page);
  void merge_at(Word page);
  void record(PageRange pages, PageRights rights);

  Runs runs_;
};

}  // namespace atomlab::sim
