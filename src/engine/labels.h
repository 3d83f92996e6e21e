#ifndef PURGEFOLD_ENGINE_LABELS_H
#define PURGEFOLD_ENGINE_LABELS_H

#include "clock.h"

namespace purgefold {

// At most one member is set. The engine knows no calendars: for a calendar span, as for
// evaluation times, the caller gives the time at which it ends for each row.
struct Span {
  Row bars = 0;
  Time length = 0;
  TimeColumn ends;

  bool is_zero() const { return bars == 0 && length == 0 && !ends.exists(); }
};

// Every row's label, in time order, and what to exclude around a test row.
struct Labels {
  Row size = 0;
  Clock clock;
  TimeColumn starts;
  Span horizon;
  Span purge;
  Span embargo;
  bool embargo_follows_purge = true;
};

}  // namespace purgefold

#endif
