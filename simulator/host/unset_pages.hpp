// The pages of managed and pinned memory that may still hold bytes which nothing has written. They
// are kept read-only, so that the host's writes are seen whatever their values.
//
// Following each store is slow. So it is done only for a small allocation and the last page of a
// large one, and only for so long. Elsewhere one store makes its whole page count as written.
#pragma once

#include <functional>
#include <map>

#include "checks/streams/pages.hpp"
#include "machine/memory.hpp"

namespace atomlab::sim {

class UnsetPages {
 public:
  using OnWritten = std::function<void(const Region&, std::size_t offset, std::size_t size)>;
  explicit UnsetPages(OnWritten on_written) : on_written_(std::move(on_written)) {}

  void add(const Region& region);
  void forget(const Region& region);
  bool has_any(PageRange pages) const;
  const Region* region_of(Word page) const;  // or null, if all of the page is set

  // Both return the pages that may have become free of unset bytes.
  PageRange note_write(Word address, Word size);
  PageRange note_store(Word address, Word size);  // by one instruction, which has faulted
  // The simulator knows of these bytes already.
  void note_device_write(Word page, const PageBytes& bytes);
  void renew_budget() { stores_followed_ = 0; }

 private:
  struct Page {
    const Region* region;
    PageBytes unset;
    unsigned stores = 0;
    unsigned repeats = 0;  // stores that set nothing new
  };
  bool follows(Word number, Page& page, const PageBytes& stored);

  OnWritten on_written_;
  std::map<Word, Page> pages_;
  Word stores_followed_ = 0;
};

}  // namespace atomlab::sim
