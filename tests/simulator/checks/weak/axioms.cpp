#include "simulator/checks/weak/axioms.hpp"

#include <algorithm>
#include <array>

namespace atomlab::axioms {
namespace {

constexpr int initial = -1;  // the write that every cell starts with

class Relation {
 public:
  template <class Holds>
  static Relation of(int size, Holds holds) {
    Relation r;
    for (int a = 0; a < size; ++a) {
      for (int b = 0; b < size; ++b) r.rows_[a] |= std::uint32_t{a != b && holds(a, b)} << b;
    }
    return r;
  }
  bool operator()(int a, int b) const { return (rows_[a] >> b & 1) != 0; }
  Relation operator|(Relation other) const {
    for (std::size_t a = 0; a < rows_.size(); ++a) other.rows_[a] |= rows_[a];
    return other;
  }
  Relation then(const Relation& next) const {
    Relation r;
    for (std::size_t a = 0; a < rows_.size(); ++a) {
      for (std::size_t b = 0; (Bits{rows_[a]} >> b) != 0; ++b)
        r.rows_[a] |= (*this)(a, b) ? next.rows_[b] : 0;
    }
    return r;
  }
  Relation closure() const {
    Relation r = *this;
    for (Relation before; before.rows_ != r.rows_;) {
      before = r;
      r = r | r.then(r);
    }
    return r;
  }
  bool has_cycle() const {
    const Relation all = closure();
    for (std::size_t a = 0; a < rows_.size(); ++a) {
      if (all(a, a)) return true;
    }
    return false;
  }

 private:
  using Bits = std::uint64_t;
  std::array<std::uint32_t, 32> rows_{};
};

// Tries every choice of which CASes succeed, of coherence order, of what each read reads from, and
// of the order of fence.sc.
class Enumerator {
 public:
  explicit Enumerator(const Program& program)
      : program_(program),
        size_(program.events.size()),
        writes_(size_),
        place_(size_),
        source_(size_),
        written_(size_) {}

  Outcomes run() {
    choose_writers(0);
    return outcomes_;
  }

 private:
  const Event& at(int n) const { return program_.events[n]; }
  unsigned block_of(int n) const { return at(n).thread / program_.threads_in_block; }
  bool same_cell(int a, int b) const {
    return !at(a).is_fence() && !at(b).is_fence() && at(a).cell == at(b).cell;
  }
  bool reads(int n) const { return !at(n).is_fence() && at(n).kind != Kind::store; }
  bool in_program_order(int a, int b) const { return a < b && at(a).thread == at(b).thread; }
  bool morally_strong(int a, int b) const {
    return at(a).thread == at(b).thread ||
           (at(a).is_strong && at(b).is_strong &&
            (block_of(a) == block_of(b) || (at(a).is_wide && at(b).is_wide)));
  }
  std::uint32_t value_of(int write) const { return write == initial ? 0 : written_[write]; }

  void choose_writers(int n) {
    if (n == size_) return choose_order(0);
    writes_[n] = !at(n).is_fence() && at(n).kind != Kind::load;
    choose_writers(n + 1);
    if (at(n).kind != Kind::cas) return;
    writes_[n] = false;
    choose_writers(n + 1);
  }

  // Atomicity: an update reads the write just before it. The order of fences is that of one more
  // cell.
  void choose_order(unsigned cell) {
    if (cell > program_.cells) return choose_sources(0);
    std::vector<int> order;
    for (int n = 0; n < size_; ++n) {
      if (cell == program_.cells ? at(n).kind == Kind::sc_fence : writes_[n] && at(n).cell == cell)
        order.push_back(n);
    }
    do {
      bool fits = true;
      for (std::size_t k = 0; k < order.size(); ++k) {
        const int n = order[k];
        place_[n] = k;
        source_[n] = k == 0 ? initial : order[k - 1];
        const bool adds = at(n).kind == Kind::add || at(n).kind == Kind::reduce;
        written_[n] = at(n).operand + (adds ? value_of(source_[n]) : 0);
        fits &= at(n).kind != Kind::cas || value_of(source_[n]) == at(n).expected;
        for (std::size_t j = 0; j < k; ++j) fits &= !in_program_order(n, order[j]);
      }
      if (fits) choose_order(cell + 1);
    } while (std::ranges::next_permutation(order).found);
  }

  void choose_sources(int n) {
    if (n == size_) return judge();
    if (!reads(n) || writes_[n]) return choose_sources(n + 1);
    for (int write = initial; write < size_; ++write) {
      if (write != initial &&
          (!writes_[write] || !same_cell(n, write) || in_program_order(n, write)))
        continue;
      if (at(n).kind == Kind::cas && value_of(write) == at(n).expected) continue;
      source_[n] = write;
      choose_sources(n + 1);
    }
  }

  Relation observation(const Relation& reads_from) const {
    const Relation direct =
        Relation::of(size_, [&](int w, int r) { return reads_from(w, r) && morally_strong(w, r); });
    return direct.closure();  // what stands in the middle both reads and writes
  }

  // From the first operation of a release pattern to the last of an acquire pattern.
  Relation patterns(const Relation& observed) const {
    const auto releases = [&](int first, int write) {
      if (!writes_[write] || !at(write).is_strong ||
          (first != write && !in_program_order(first, write)))
        return false;
      return at(first).is_fence() ||
             (at(first).releases && writes_[first] && same_cell(first, write));
    };
    const auto acquires = [&](int read, int last) {
      if (!at(read).returns_value() || !at(read).is_strong ||
          (read != last && !in_program_order(read, last)))
        return false;
      return at(last).is_fence() || (at(last).acquires && same_cell(read, last));
    };
    return Relation::of(size_, [&](int first, int last) {
      for (int write = 0; write < size_ && morally_strong(first, last); ++write) {
        for (int read = 0; read < size_ && releases(first, write); ++read) {
          if (observed(write, read) && acquires(read, last)) return true;
        }
      }
      return false;
    });
  }

  void judge() {
    const Outcome outcome = this->outcome();
    if (outcomes_.in_order.contains(outcome)) return;
    const auto relation = [&](auto holds) { return Relation::of(size_, holds); };
    const Relation in_code = relation([&](int a, int b) {
      return in_program_order(a, b) ||
             (block_of(a) == block_of(b) && !at(a).after_barrier && at(b).after_barrier);
    });
    const Relation reads_from = relation([&](int w, int r) { return reads(r) && source_[r] == w; });
    const Relation coherence = relation([&](int a, int b) {
      return writes_[a] && writes_[b] && same_cell(a, b) && place_[a] < place_[b];
    });
    const Relation overwritten = relation([&](int r, int w) {
      return reads(r) && writes_[w] && same_cell(r, w) &&
             (source_[r] == initial || coherence(source_[r], w));
    });
    const Relation fence_order = relation([&](int a, int b) {
      return at(a).kind == Kind::sc_fence && at(b).kind == Kind::sc_fence && morally_strong(a, b) &&
             place_[a] < place_[b];
    });
    const Relation communication = reads_from | coherence | overwritten;
    const Relation observed = observation(reads_from);
    const Relation base = (in_code | fence_order | patterns(observed)).closure();
    const Relation causality = base | observed.then(base);

    // The axioms of coherence, fence.sc and causality, and then sequential consistency per
    // location.
    for (int a = 0; a < size_; ++a) {
      for (int b = 0; b < size_; ++b) {
        if (causality(a, b) && (communication(b, a) || fence_order(b, a))) return;
      }
    }
    const Relation per_location = relation([&](int a, int b) {
      return same_cell(a, b) &&
             (in_program_order(a, b) || (communication(a, b) && morally_strong(a, b)));
    });
    if (per_location.has_cycle()) return;
    outcomes_.allowed.insert(outcome);
    if (!(in_code | reads_from | coherence | fence_order).has_cycle())
      outcomes_.in_order.insert(outcome);
  }

  Outcome outcome() const {
    Outcome values(program_.cells + program_.threads);
    std::vector<int> last(program_.cells, initial);
    for (int n = 0; n < size_; ++n) {
      if (writes_[n] && place_[n] > last[at(n).cell]) {
        last[at(n).cell] = place_[n];
        values[at(n).cell] = written_[n];
      }
      std::uint32_t& read = values[program_.cells + at(n).thread];
      if (at(n).returns_value()) read = read * 256 + value_of(source_[n]);
    }
    return values;
  }

  const Program& program_;
  int size_;
  std::vector<bool> writes_;
  std::vector<int> place_;  // in its cell's coherence order, or among the fence.sc
  std::vector<int> source_;
  std::vector<std::uint32_t> written_;
  Outcomes outcomes_;
};

}  // namespace

Outcomes outcomes_of(const Program& program) { return Enumerator(program).run(); }

}  // namespace atomlab::axioms
