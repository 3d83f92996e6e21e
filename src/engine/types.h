#ifndef PURGEFOLD_ENGINE_TYPES_H
#define PURGEFOLD_ENGINE_TYPES_H

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <vector>

namespace purgefold {

// A row's place in time order, from 0. Only ordering.h knows the caller's row numbers.
using Row = std::int32_t;

// A point in time or a length of time, as a key that sorts like it. See Clock.
using Time = std::int64_t;

constexpr Time kNever = std::numeric_limits<Time>::max();
constexpr Time kDawn = std::numeric_limits<Time>::min();

// Read-only memory that someone else owns.
template <typename T>
class View {
 public:
  View() = default;
  View(const T* data, std::size_t size) : data_(data), size_(size) {}
  explicit View(const std::vector<T>& values) : View(values.data(), values.size()) {}

  const T& operator[](std::size_t i) const { return data_[i]; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
};

// Guards memory against saved folds that were damaged. Users' mistakes are caught long before.
inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

}  // namespace purgefold

#endif
