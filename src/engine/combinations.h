#ifndef PURGEFOLD_ENGINE_COMBINATIONS_H
#define PURGEFOLD_ENGINE_COMBINATIONS_H

#include <numeric>

#include "types.h"

namespace purgefold {

// Steps through the ways to choose `chosen` of [0, count), in the order of R's combn().
class Combination {
 public:
  Combination(Row count, Row chosen) : spare_(count - chosen), members_(chosen) {
    std::iota(members_.begin(), members_.end(), 0);
  }

  const std::vector<Row>& members() const { return members_; }

  // False after the last.
  bool advance() {
    auto slot = static_cast<Row>(members_.size()) - 1;
    while (slot >= 0 && members_[slot] == spare_ + slot) --slot;
    if (slot >= 0) std::iota(members_.begin() + slot, members_.end(), members_[slot] + 1);
    return slot >= 0;
  }

 private:
  Row spare_;
  std::vector<Row> members_;
};

}  // namespace purgefold

#endif
