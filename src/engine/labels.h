#ifndef PURGEFOLD_ENGINE_LABELS_H
#define PURGEFOLD_ENGINE_LABELS_H

#include "clock.h"

namespace purgefold {

// How far a span reaches on these times. One of the first three members is set, at most.
// The engine knows no calendars:
// for a calendar span, as for evaluation times, the caller gives its end for each row.
struct Extent {
  Row bars = 0;
  Time length = 0;
  TimeColumn ends;
  bool is_counted = false;  // `ends` are the times of the last bars counted, which are included

  bool is_zero() const { return bars == 0 && length == 0 && !ends.exists(); }
};

// Every row's label, in time order.
struct Labels {
  Row size = 0;
  Clock clock;
  TimeColumn starts;
  Extent horizon;
};

// What to exclude around a test row, beyond its label.
struct Margins {
  Extent purge;
  Extent embargo;
  bool embargo_follows_purge = true;
  // Whether a label that runs into a later test row is cut short instead of being purged.
  bool censors = false;
  // For each row, when earlier labels are cut if it is tested. Without these, at its own start.
  TimeColumn cutoffs;
};

}  // namespace purgefold

#endif
