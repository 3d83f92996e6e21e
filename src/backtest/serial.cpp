#include "serial.h"

#include "../engine/lanes.h"

namespace purgefold {
namespace {

// Fewer sums than this cannot show a correlation.
constexpr arma::uword kFewestSums = 16;
constexpr double kThreshold = 2;

// A cosine's half wave spans this many memories, so that it sees the spectrum where it is flat.
constexpr double kMemoriesPerCosine = 3;

// More cosines would add under half a point of power. Waves so slow barely change within one of
// `kMostStretches` stretches, so a long series is summed into those first.
constexpr double kMostCosines = 100;
constexpr arma::uword kMostStretches = 2048;

struct Neighbours {
  double squares = 0;
  double products = 0;
  double squared_products = 0;
};

// The standard error comes from the products themselves, so clustered volatility is not memory.
double steps_of(const Neighbours& found, arma::uword step, double threshold) {
  if (found.products <= threshold * std::sqrt(found.squared_products)) return 1;
  return static_cast<double>(step) / (1 - found.products / found.squares);
}

// Measures as many values as `pooled` has, adds their products to it, and overwrites half as many
// with the sums of their pairs.
Neighbours measure_and_halve(double* values, std::vector<double>& pooled) {
  const std::size_t count = pooled.size();
  double* pool = pooled.data();
  Lanes squares{};
  Lanes products{};
  Lanes squared_products{};
  const auto add = [&](Lanes own, Lanes next) {
    squares += own * own;
    products += own * next;
    squared_products += (own * next) * (own * next);
    return own * next;
  };
  std::size_t i = 0;
  for (; i + 2 < count; i += 2) {
    const Lanes own = load(values + i);
    store(pool + i, load(pool + i) + add(own, load(values + i + 1)));
    values[i / 2] = own[0] + own[1];
  }
  const double last = i + 1 < count ? values[i + 1] : 0;
  pool[i] += add(Lanes{values[i], last}, Lanes{last, 0})[0];
  values[i / 2] = values[i] + last;
  return {squares[0] + squares[1], products[0] + products[1],
          squared_products[0] + squared_products[1]};
}

}  // namespace

// Noise can hide a slow component from the first lag, so sums of 2, 4, 8... steps are tried too.
Memory::Memory(arma::uword length, double threshold_for_one, double threshold_for_all)
    : threshold_for_one_(threshold_for_one), threshold_for_all_(threshold_for_all) {
  for (arma::uword step = 1; step == 1 || length / step >= kFewestSums; step *= 2) {
    scales_.push_back({step, 0, std::vector<double>(length / step)});
  }
}

void Memory::add(arma::vec series) {
  for (Scale& scale : scales_) {
    const Neighbours found = measure_and_halve(series.memptr(), scale.products);
    scale.squares += found.squares;
    longest_of_one_ = std::max(longest_of_one_, steps_of(found, scale.step, threshold_for_one_));
  }
}

double Memory::steps() const {
  double longest = longest_of_one_;
  for (const Scale& scale : scales_) {
    Neighbours all{scale.squares};
    for (const double product : scale.products) {
      all.products += product;
      all.squared_products += product * product;
    }
    longest =
        std::max(longest, steps_of(all, scale.step, scale.step == 1 ? 0 : threshold_for_all_));
  }
  return longest;
}

LongRun long_run(const arma::vec& series) {
  const auto count = static_cast<double>(series.n_elem);
  Memory memory(series.n_elem, kThreshold, kThreshold);
  memory.add(series);
  const double wanted = std::floor(count / (kMemoriesPerCosine * memory.steps() - 1));
  const double cosines = std::clamp(wanted, std::min(2.0, count - 1), kMostCosines);

  const arma::uword stretches = std::min(series.n_elem, kMostStretches);
  const auto edge = [&](arma::uword i) {
    return static_cast<arma::uword>(static_cast<std::uint64_t>(series.n_elem) * i / stretches);
  };
  arma::vec sums(stretches, arma::fill::none);
  arma::vec slowest(stretches, arma::fill::none);
  for (arma::uword i = 0; i < stretches; ++i) {
    sums[i] = arma::accu(series.subvec(edge(i), edge(i + 1) - 1));
    slowest[i] = std::cos(arma::datum::pi * (edge(i) + (edge(i + 1) - edge(i)) / 2.0) / count);
  }
  // cos(j x) follows from the two before it, and so does its product with the sums.
  arma::vec before = sums;
  arma::vec current = sums % slowest;
  double squares = 0;
  for (int j = 0; j < cosines; ++j) {
    const double projection = arma::accu(current);
    squares += projection * projection;
    before = 2 * slowest % current - before;
    before.swap(current);
  }
  return {2 * squares / count / cosines, cosines};
}

}  // namespace purgefold
