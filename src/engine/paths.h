#ifndef PURGEFOLD_ENGINE_PATHS_H
#define PURGEFOLD_ENGINE_PATHS_H

#include "types.h"

// One model's paths are a block of lines, path after path. Everything here counts from 1.
namespace purgefold {

// `places` lists the test rows of all folds, in the folds' order, each row `paths` times.
// `ranks[place - 1]` counts the tested rows up to that place. Path p takes a row from its p-th
// listing: `out` gets the line of each listing.
inline void lay_paths(View<Row> places, View<Row> ranks, Row paths, Row* out) {
  const auto length = static_cast<Row>(places.size() / paths);
  std::vector<Row> listings(length);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Row step = ranks[places[i] - 1];
    out[i] = listings[step - 1]++ * length + step;
  }
}

// Finds the line of each prediction, a fold at a time, where each model has a block.
class PathJoin {
 public:
  PathJoin(Row rows, Row block, Row models)
      : block_(block), line_of_(rows), taken_(static_cast<std::size_t>(block) * models) {}

  // The fold tests `rows`, which have `lines` in the first block.
  void open_fold(View<Row> rows, View<Row> lines) {
    for (const Row row : open_) line_of_[row - 1] = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) line_of_[rows[i] - 1] = lines[i];
    open_ = rows;
  }

  // 0 if the fold does not test the row, or its line is taken.
  Row take(Row model, Row row) {
    if (row < 1 || static_cast<std::size_t>(row) > line_of_.size() || line_of_[row - 1] == 0) {
      return 0;
    }
    const Row line = (model - 1) * block_ + line_of_[row - 1];
    if (taken_[line - 1]) return 0;
    taken_[line - 1] = true;
    ++count_;
    return line;
  }

  Row count() const { return count_; }

 private:
  Row block_;
  Row count_ = 0;
  View<Row> open_;
  std::vector<Row> line_of_;
  std::vector<bool> taken_;
};

}  // namespace purgefold

#endif
