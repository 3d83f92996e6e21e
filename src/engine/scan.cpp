#include "scan.h"

#include <array>
#include <optional>

#include "lanes.h"
#include "maxima.h"

namespace purgefold {
namespace {

struct Chunk {
  std::uint64_t openers = 0;
  Time latest_end = kDawn;
};

const TimeColumn& ends_of(const Labels& labels) {
  return labels.horizon.ends.exists() ? labels.horizon.ends : labels.starts;
}

// The rules, row by row.
Chunk read_chunk(const Labels& labels, Run rows, Scan& scan) {
  const Clock clock = labels.clock;
  const TimeColumn& ends = ends_of(labels);
  Chunk chunk;
  Time previous = rows.begin == 0 ? kDawn : clock.key(labels.starts[rows.begin - 1]);
  for (Row row = rows.begin; row < rows.end; ++row) {
    const Time start = clock.key(labels.starts[row]);
    const Time end = clock.key(ends[row]);
    if (!clock.is_valid(labels.starts[row]) || !clock.is_valid_end(ends[row]) ||
        end < clock.at(start)) {
      scan.faults.push_back(row);
    }
    if (start < previous && scan.faults.empty()) scan.is_sorted = false;
    const bool opens = row == 0 || previous < clock.at(start);
    chunk.openers |= static_cast<std::uint64_t>(opens) << (row - rows.begin);
    chunk.latest_end = std::max(chunk.latest_end, end);
    previous = start;
  }
  return chunk;
}

// Nothing if two rows are too close to tell apart without rounding.
std::optional<std::uint64_t> clear_openers(const double* starts, double resolution) {
  if (starts[-1] == starts[kChunkRows - 1]) return 0;
  std::uint64_t openers = 0;
  std::uint64_t moves = 0;
  for (Row i = kChunkRows - 1; i >= 0; --i) {
    const double step = starts[i] - starts[i - 1];
    openers = 2 * openers + static_cast<std::uint64_t>(step > resolution);
    moves = 2 * moves + static_cast<std::uint64_t>(step > 0);
  }
  return openers == moves ? std::optional(openers) : std::nullopt;
}

// The same answer at the speed of memory, for a whole chunk that is plainly valid and in order.
std::optional<Chunk> skim_chunk(const Labels& labels, Row first) {
  std::array<double, kChunkRows + 1> start_buffer;
  std::array<double, kChunkRows> end_buffer;
  const double* starts = labels.starts.doubles(first - 1, kChunkRows + 1, start_buffer.data()) + 1;
  const double* ends = labels.horizon.ends.exists()
                           ? labels.horizon.ends.doubles(first, kChunkRows, end_buffer.data())
                           : starts;
  Lanes least_step = both(HUGE_VAL);
  Lanes latest_end = both(-HUGE_VAL);
  LaneCounts passes{};
  for (Row i = 0; i < kChunkRows; i += 4) {
    const Lanes start_a = load(starts + i);
    const Lanes start_b = load(starts + i + 2);
    const Lanes end_a = load(ends + i);
    const Lanes end_b = load(ends + i + 2);
    least_step =
        lesser(least_step, lesser(start_a - load(starts + i - 1), start_b - load(starts + i + 1)));
    latest_end = greater(latest_end, greater(end_a, end_b));
    passes += (start_a <= end_a) + (start_b <= end_b);
  }
  const Clock& clock = labels.clock;
  if (passes[0] + passes[1] != -kChunkRows || least(least_step) < 0 ||
      !clock.is_valid(starts[-1]) || !clock.is_valid(starts[kChunkRows - 1]) ||
      !clock.is_valid_end(greatest(latest_end))) {
    return std::nullopt;
  }
  const auto openers = least(least_step) > clock.resolution()
                           ? std::optional(~std::uint64_t{0})
                           : clear_openers(starts, clock.resolution());
  if (!openers) return std::nullopt;
  return Chunk{*openers, clock.key(greatest(latest_end))};
}

}  // namespace

Scan scan_labels(const Labels& labels) {
  Scan scan;
  if (!labels.starts.exists() && !labels.horizon.ends.exists()) {
    scan.bars = labels.size;
    return scan;
  }
  const Row chunks = chunk_count(labels.size);
  const bool can_skim = labels.clock.reads_doubles() && labels.starts.exists();
  scan.openers.reserve(chunks);
  scan.earlier.reserve(chunks);
  if (labels.horizon.ends.exists()) scan.end_maxima.resize(Node::count(labels.size));
  for (Row i = 0; i < chunks && scan.is_sorted; ++i) {
    const Run rows = Node::leaf(i).clip({0, labels.size});
    std::optional<Chunk> chunk;
    if (can_skim && i > 0 && rows.width() == kChunkRows) chunk = skim_chunk(labels, rows.begin);
    if (!chunk) chunk = read_chunk(labels, rows, scan);
    scan.openers.push_back(chunk->openers);
    scan.earlier.push_back(scan.bars);
    scan.bars += ~chunk->openers == 0 ? kChunkRows : __builtin_popcountll(chunk->openers);
    if (!scan.end_maxima.empty()) scan.end_maxima[Node::leaf(i).slot()] = chunk->latest_end;
  }
  if (!scan.is_sorted) scan.end_maxima.clear();
  if (!scan.end_maxima.empty()) fill_maxima(scan.end_maxima, Node::root(labels.size));
  if (scan.bars == labels.size) {
    scan.openers.clear();
    scan.earlier.clear();
  }
  return scan;
}

}  // namespace purgefold
