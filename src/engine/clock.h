#ifndef PURGEFOLD_ENGINE_CLOCK_H
#define PURGEFOLD_ENGINE_CLOCK_H

#include <algorithm>
#include <cmath>
#include <cstring>

#include "types.h"

namespace purgefold {

// How times compare and add. Sums saturate, so no span can overflow.
class Clock {
 public:
  enum class Kind : std::uint8_t {
    kNumbers,  // doubles, equal within a tolerance; the key is their bit pattern, put in order
    kSeconds,  // doubles; the key is whole microseconds
    kTicks     // 64-bit integers, stored in doubles' bits; the key is the integer
  };

  Clock() = default;
  Clock(Kind kind, double tolerance) : kind_(kind), tolerance_(tolerance) {}

  bool reads_doubles() const { return kind_ != Kind::kTicks; }

  // Stored values further apart than this are certainly different times.
  double resolution() const { return kind_ == Kind::kSeconds ? 2 / kMicro : 2 * tolerance_; }

  bool is_valid(double stored) const {
    if (kind_ == Kind::kTicks) return bits(stored) != kDawn;
    return kind_ == Kind::kSeconds ? std::abs(stored) < kMostSeconds : std::isfinite(stored);
  }

  // A label may also be open.
  bool is_valid_end(double stored) const {
    return is_valid(stored) || (reads_doubles() && stored == HUGE_VAL);
  }

  Time key(double stored) const {
    if (kind_ == Kind::kNumbers) return flip(bits(stored + 0.0));  // -0 becomes 0
    if (kind_ == Kind::kTicks) return bits(stored);
    if (!is_valid(stored)) return stored < 0 ? kDawn : kNever;
    return static_cast<Time>(stored * kMicro + std::copysign(kJustUnderHalf, stored));
  }

  double stored(Time time) const {
    if (time == kNever && reads_doubles()) return HUGE_VAL;
    if (kind_ == Kind::kSeconds) return static_cast<double>(time) / kMicro;
    const Time pattern = kind_ == Kind::kNumbers ? flip(time) : time;
    double value = 0;
    std::memcpy(&value, &pattern, sizeof value);
    return value;
  }

  // `length` is never negative.
  Time later(Time time, Time length) const {
    if (length == 0 || time == kNever) return time;
    if (kind_ == Kind::kNumbers) return key(stored(time) + stored(length));
    Time sum = 0;
    return __builtin_add_overflow(time, length, &sum) ? kNever : sum;
  }

  // The length from one time to a later one.
  Time between(Time from, Time to) const {
    if (kind_ == Kind::kNumbers) return key(stored(to) - stored(from));
    Time length = 0;
    return __builtin_sub_overflow(to, from, &length) ? kNever : length;
  }

  // The least key that is not before `time`.
  Time at(Time time) const {
    return tolerance_ == 0 || time == kNever ? time : key(stored(time) - tolerance_);
  }

  // The least key that is after `time`.
  Time after(Time time) const {
    if (time == kNever) return time;
    const Time last = tolerance_ == 0 ? time : key(stored(time) + tolerance_);
    return last == kNever ? last : last + 1;
  }

  // How many times `length` fits between two times.
  double lengths_between(Time from, Time to, Time length) const {
    if (kind_ == Kind::kNumbers) return (stored(to) - stored(from)) / stored(length);
    // The difference is taken first, and unsigned so that it cannot overflow, since a double does
    // not hold today's nanoseconds exactly.
    const auto distance = static_cast<double>(static_cast<std::uint64_t>(std::max(from, to)) -
                                              static_cast<std::uint64_t>(std::min(from, to)));
    return (to < from ? -distance : distance) / static_cast<double>(length);
  }

 private:
  static constexpr double kMicro = 1e6;
  static constexpr double kMostSeconds = 9e12;
  static constexpr double kJustUnderHalf = 0.49999999999999994;

  static Time bits(double value) {
    Time pattern = 0;
    std::memcpy(&pattern, &value, sizeof pattern);
    return pattern;
  }

  // Negative doubles' patterns sort backwards. Its own inverse.
  static Time flip(Time pattern) { return pattern < 0 ? pattern ^ kNever : pattern; }

  Kind kind_ = Kind::kNumbers;
  double tolerance_ = 0;
};

// A time for each row, as the caller stores it.
class TimeColumn {
 public:
  TimeColumn() = default;
  explicit TimeColumn(const double* values) : doubles_(values) {}
  explicit TimeColumn(const std::int32_t* values) : integers_(values) {}

  bool exists() const { return doubles_ != nullptr || integers_ != nullptr; }

  // A column that does not exist counts its rows from 1.
  double operator[](Row row) const {
    if (doubles_ != nullptr) return doubles_[row];
    return integers_ == nullptr ? row + 1.0 : widen(integers_[row]);
  }

  // `count` values from `row` on: in place if they are doubles, else in `buffer`.
  const double* doubles(Row row, Row count, double* buffer) const {
    if (doubles_ != nullptr) return doubles_ + row;
    for (Row i = 0; i < count; ++i) buffer[i] = widen(integers_[row + i]);
    return buffer;
  }

 private:
  static double widen(std::int32_t value) {
    return value == std::numeric_limits<std::int32_t>::min() ? std::nan("") : value;
  }

  const double* doubles_ = nullptr;
  const std::int32_t* integers_ = nullptr;
};

}  // namespace purgefold

#endif
