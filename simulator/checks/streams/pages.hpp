// Pages of memory, and sets of their bytes.
#pragma once

#include <array>
#include <memory>

#include "sim/operation.hpp"

namespace atomlab::sim {

inline constexpr Word host_page_bytes = 4096;

// What the host may do to a page unwatched.
enum class PageRights : std::uint8_t { none, read, all };

constexpr PageRights rights_for(bool writes) { return writes ? PageRights::all : PageRights::read; }

// Consecutive pages, by their numbers.
struct PageRange {
  Word first = 0;
  Word end = 0;

  static PageRange around(Word address, Word size = 1) {
    return {address / host_page_bytes, (address + size + host_page_bytes - 1) / host_page_bytes};
  }
  Word address() const { return first * host_page_bytes; }
  Word bytes() const { return (end - first) * host_page_bytes; }
  bool holds(Word page) const { return first <= page && page < end; }
  auto operator<=>(const PageRange&) const = default;
};

// Some of a page's bytes.
class PageBytes {
 public:
  static constexpr unsigned none = host_page_bytes;

  PageBytes() = default;  // all of them
  PageBytes(Word offset, Word size);
  // Those of the page that lie in a range of addresses, which must reach it.
  static PageBytes within(Word page, Word address, Word size);

  void add(Word offset, Word size);
  void add(const PageBytes& other);
  void remove(const PageBytes& other);
  void compact();
  bool is_empty() const { return used_ == 0; }
  bool meets(const PageBytes& other) const { return first_shared_with(other) != none; }
  unsigned first_shared_with(const PageBytes& other) const;

 private:
  using Bits = std::array<Word, host_page_bytes / 64>;
  Word word(std::size_t n) const { return bits_ ? (*bits_)[n] : ~Word{0}; }

  std::unique_ptr<Bits> bits_;  // null for all
  Word used_ = ~Word{0};        // a bit for each word of those that is not 0
};

}  // namespace atomlab::sim
