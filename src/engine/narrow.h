#ifndef PURGEFOLD_ENGINE_NARROW_H
#define PURGEFOLD_ENGINE_NARROW_H

#include <array>

#include "lanes.h"
#include "types.h"

namespace purgefold {

// Writes `value_at(i)` for `count` values as integers, and says whether that lost nothing. Dates
// and whole seconds take half the memory this way, and copying labels is mostly a wait for memory.
template <typename ValueAt>
bool narrow(Row count, const ValueAt& value_at, std::int32_t* out) {
  // Adding this rounds to a whole number, which is then in the lowest bits.
  const Lanes shift = both(0x1.8p52);
  const Lanes most = both(0x1p31 - 1);
  LaneCounts fits{-1, -1};
  const auto write = [&](Row i, Row next) {
    const Lanes values{value_at(i), value_at(next)};
    const Lanes shifted = values + shift;
    fits &= shifted - shift == lesser(greater(values, -most), most);
    std::array<std::uint64_t, 2> bits{};
    std::memcpy(bits.data(), &shifted, sizeof shifted);
    out[i] = static_cast<std::int32_t>(static_cast<std::uint32_t>(bits[0]));
    out[next] = static_cast<std::int32_t>(static_cast<std::uint32_t>(bits[1]));
  };
  for (Row i = 0; i < count - 1; i += 2) write(i, i + 1);
  if (count % 2 == 1) write(count - 1, count - 1);
  return fits[0] != 0 && fits[1] != 0;
}

}  // namespace purgefold

#endif
