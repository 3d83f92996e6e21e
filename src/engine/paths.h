#ifndef PURGEFOLD_ENGINE_PATHS_H
#define PURGEFOLD_ENGINE_PATHS_H

#include "types.h"

namespace purgefold {

// `places` lists the test rows of all folds, in the folds' order, each row `paths` times.
// `ranks[place - 1]` counts the tested rows up to that place. Path p takes a row from its p-th
// listing: `out` gets the position of that listing, path after path. All count from 1.
inline void lay_paths(View<Row> places, View<Row> ranks, Row paths, Row* out) {
  const std::size_t length = places.size() / paths;
  std::vector<Row> listings(length);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Row step = ranks[places[i] - 1] - 1;
    out[listings[step]++ * length + step] = static_cast<Row>(i + 1);
  }
}

}  // namespace purgefold

#endif
