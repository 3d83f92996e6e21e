#ifndef PURGEFOLD_ENGINE_PIPELINE_H
#define PURGEFOLD_ENGINE_PIPELINE_H

#include "exclusion.h"
#include "tally.h"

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
  // With `group_codes`, each row's group from 1, a tested group's rows are not trained on.
  Pipeline(const Timeline& timeline, View<Row> group_codes)
      : timeline_(timeline), exclusion_(timeline), codes_(group_codes) {
    require(codes_.empty() || codes_.size() == static_cast<std::size_t>(timeline.size()),
            "groups are missing");
  }

  Stages stages(const Draft& draft) {
    Stages left;
    left.after_purge = purge(draft);
    left.after_embargo = embargo(draft, left.after_purge);
    return left;
  }

  Rows survivors(const Draft& draft) { return embargo(draft, purge(draft)); }

  bool finalizes(const Draft& draft) const { return draft.window_begin > 0 || !codes_.empty(); }

  Rows finalize(const Draft& draft, Rows rows) const {
    if (draft.window_begin > 0) {
      rows = keep_within(timeline_, rows, {{draft.window_begin, timeline_.size()}});
    }
    if (codes_.empty()) return rows;
    rows = resolve(timeline_, rows);
    return keep_within(timeline_, rows, untested_groups(rows.runs, draft.test.runs));
  }

  Rows train(const Draft& draft) { return finalize(draft, survivors(draft)); }

  // How many rows were purged for running into a later test span, although a row that starts no
  // earlier is trained on before that span. Which of those rows stay depends on their lengths.
  Row count_skipped(const Draft& draft, Tally& tally) {
    const Rows kept = train(draft);
    RunSet stretches;
    for (const Run& run : exclusion_.clear_of(draft.test.runs)) {
      if (run.is_plain()) continue;
      const Summary before = tally.of(intersect(kept.runs, {{run.begin, run.end}}));
      if (before.size > 0)
        append(stretches, {run.begin, timeline_.bars().round_up(before.last + 1)});
    }
    const Rows unpurged = embargo(draft, keep_within(timeline_, draft.candidates, stretches));
    return tally.removed(finalize(draft, unpurged), keep_within(timeline_, kept, stretches));
  }

 private:
  Rows purge(const Draft& draft) {
    return keep_within(timeline_, draft.candidates, exclusion_.clear_of(draft.test.runs));
  }

  Rows embargo(const Draft& draft, Rows rows) {
    if (!exclusion_.has_embargo() || rows.runs.empty()) return rows;
    const RunSet hull = exclusion_.embargo_hull(draft.test.runs);
    return keep_within(timeline_, rows, complement(hull, timeline_.size()));
  }

  // The rows of `rows` whose groups have no test row.
  RunSet untested_groups(const RunSet& rows, const RunSet& test) const {
    std::vector<bool> is_tested(timeline_.size() + std::size_t{1});
    for (const Run& run : test) {
      for (Row row = run.begin; row < run.end; ++row) is_tested.at(codes_[row]) = true;
    }
    RunSet kept;
    for (const Run& run : rows) {
      for (Row row = run.begin; row < run.end; ++row) {
        if (!is_tested.at(codes_[row])) append(kept, {row, row + 1});
      }
    }
    return kept;
  }

  const Timeline& timeline_;
  Exclusion exclusion_;
  View<Row> codes_;
};

}  // namespace purgefold

#endif
