#pragma once

#include <unordered_map>

namespace atomlab::sim {

// A hash map that is mostly asked for the same key again, as the state of the running block is.
template <class Key, class Value>
class RecentMap {
 public:
  RecentMap() = default;
  RecentMap(const RecentMap& other) : map_(other.map_) {}
  RecentMap& operator=(RecentMap other) {
    map_.swap(other.map_);
    recent_ = nullptr;
    return *this;
  }

  Value& operator[](Key key) {
    if (recent_ == nullptr || recent_->first != key) look_up(key);
    return recent_->second;
  }
  auto begin() const { return map_.begin(); }
  auto end() const { return map_.end(); }
  void erase(Key key) {
    map_.erase(key);
    recent_ = nullptr;
  }

 private:
  [[gnu::noinline]] void look_up(Key key) { recent_ = &*map_.try_emplace(key).first; }

  std::unordered_map<Key, Value> map_;
  std::pair<const Key, Value>* recent_ = nullptr;
};

}  // namespace atomlab::sim
