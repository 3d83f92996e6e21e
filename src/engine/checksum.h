#ifndef PURGEFOLD_ENGINE_CHECKSUM_H
#define PURGEFOLD_ENGINE_CHECKSUM_H

#include <cstring>
#include <string_view>

#include "types.h"

namespace purgefold {

// Tells whether values have moved or changed. Checksums are saved with folds, so these sums must
// never change, which no general hash of R objects promises.
class Checksum {
 public:
  void add(std::uint64_t bits) {
    position_ += kStep;
    sum_ += mix(bits + position_);
  }

  void add(double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    add(bits);
  }

  static std::uint64_t bits_of(std::string_view text) {
    std::uint64_t bits = kStep;
    for (const char letter : text) bits = mix(bits + static_cast<unsigned char>(letter));
    return bits;
  }

  // As many bits as a double holds.
  double value() const { return static_cast<double>(sum_ >> 11U); }

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15ULL;

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93ULL;
    return bits ^ (bits >> 29U);
  }

  std::uint64_t position_ = 0;
  std::uint64_t sum_ = 0;
};

}  // namespace purgefold

#endif
