#ifndef PURGEFOLD_ENGINE_PIPELINE_H
#define PURGEFOLD_ENGINE_PIPELINE_H

#include "exclusion.h"

namespace purgefold {

// What a scheme proposes for one fold.
struct Draft {
  Rows candidates;
  Rows test;  // plain
  Row window_begin = 0;
};

// The training rows that are left after each stage.
struct Stages {
  Rows after_purge;
  Rows after_embargo;
};

// Makes every fold, for the splitters and for the audit alike.
class Pipeline {
 public:
  explicit Pipeline(const Timeline& timeline) : timeline_(timeline), exclusion_(timeline) {}

  Stages stages(const Draft& draft) {
    Stages left;
    left.after_purge = purge(draft);
    left.after_embargo = embargo(draft, left.after_purge);
    return left;
  }

  Rows train(const Draft& draft) { return finalize(draft, embargo(draft, purge(draft))); }

 private:
  Rows purge(const Draft& draft) {
    return keep_within(timeline_, draft.candidates, exclusion_.clear_of(draft.test.runs));
  }

  Rows embargo(const Draft& draft, Rows rows) {
    if (!exclusion_.has_embargo() || rows.runs.empty()) return rows;
    const RunSet hull = exclusion_.embargo_hull(draft.test.runs);
    return keep_within(timeline_, rows, complement(hull, timeline_.size()));
  }

  Rows finalize(const Draft& draft, Rows rows) const {
    if (draft.window_begin == 0) return rows;
    return keep_within(timeline_, rows, {{draft.window_begin, timeline_.size()}});
  }

  const Timeline& timeline_;
  Exclusion exclusion_;
};

}  // namespace purgefold

#endif
