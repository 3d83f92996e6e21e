#include "serial.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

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

// The seasons of quarters, weekdays, days, months, hours and weeks. In a history of more than
// `kMostSeasons` the sums of `Memory` show a season, and blocks can be made to outlast it.
constexpr std::array<arma::uword, 6> kPeriods{4, 5, 7, 12, 24, 52};
constexpr arma::uword kFewestSeasons = 5;
constexpr arma::uword kMostSeasons = 100;

// A season or long memory must show by this many standard errors.
constexpr double kClearly = 2.5;

// Memory is long if the sums of the last few lengths keep this share of the shorter sums' highest
// correlation.
constexpr std::size_t kLongScales = 3;
constexpr double kKeptShare = 0.75;

// At a correlation of 1 the variance would be infinite.
constexpr double kHighestCorrelation = 0.9;

// Sums over a series of its values' squares, and of their products with later values.
struct Neighbours {
  double squares = 0;
  double products = 0;
  double squared_products = 0;
};

double correlation(const Neighbours& found) {
  return found.squares > 0 ? found.products / found.squares : 0;
}

// The standard error comes from the products themselves, so clustered volatility is not memory.
double standard_errors(const Neighbours& found) {
  return found.squared_products > 0 ? found.products / std::sqrt(found.squared_products) : 0;
}

double steps_of(const Neighbours& found, arma::uword step, double threshold) {
  if (standard_errors(found) <= threshold) return 1;
  return static_cast<double>(step) / (1 - correlation(found));
}

Neighbours at_lag(const arma::vec& series, arma::uword lag) {
  Neighbours found{arma::accu(arma::square(series))};
  for (arma::uword i = lag; i < series.n_elem; ++i) {
    const double product = series[i] * series[i - lag];
    found.products += product;
    found.squared_products += product * product;
  }
  return found;
}

// Looks at the changes from step to step, in which other kinds of memory leave no positive
// correlation. A pattern that is the same in every period adds nothing to the variance of a sum, so
// the correlation is measured without it.
Dependence find_season(const arma::vec& series) {
  Dependence season;
  if (series.n_elem > kMostSeasons * kPeriods.back()) return season;
  arma::vec changes = arma::diff(series);
  arma::uword period = 0;
  double clearest = kClearly * std::sqrt(1.5);  // neighbouring changes share a value
  for (const arma::uword lag : kPeriods) {
    if (series.n_elem < kFewestSeasons * lag || series.n_elem > kMostSeasons * lag) continue;
    const double clarity = standard_errors(at_lag(changes, lag));
    if (clarity <= clearest) continue;
    clearest = clarity;
    period = lag;
  }
  if (period == 0) return season;
  for (arma::uword phase = 0; phase < period; ++phase) {
    const auto same = arma::regspace<arma::uvec>(phase, period, changes.n_elem - 1);
    changes(same) -= arma::mean(changes(same));
  }
  season.period = static_cast<double>(period);
  // Taking out the pattern lowers the correlation by a known amount (Nickell 1981).
  const double seasons = changes.n_elem / season.period;
  const double unbiased = (correlation(at_lag(changes, period)) * seasons + 1) / (seasons - 2);
  season.seasonal = std::clamp(unbiased, 0.0, kHighestCorrelation);
  return season;
}

// `scales` describes the sums over 1, 2, 4... steps of a series of `length` values. Under long
// memory neighbouring sums are equally correlated at every length, and otherwise that fades.
double lasting_correlation(const std::vector<Neighbours>& scales, double length, double overlap) {
  if (scales.size() < kLongScales) return 0;
  const std::size_t first_long = scales.size() - kLongScales;
  if (std::ldexp(1, static_cast<int>(first_long)) < overlap) return 0;
  double highest = correlation(scales[0]);
  double long_sums = 0;
  double long_total = 0;
  double all_sums = 0;
  double evidence = 0;
  for (std::size_t i = 0; i < scales.size(); ++i) {
    const double sums = std::ldexp(length, -static_cast<int>(i));
    if (i < first_long) {
      highest = std::max(highest, correlation(scales[i]));
    } else {
      long_sums += sums;
      long_total += sums * correlation(scales[i]) + 1;  // centring takes 1 / sums off each
    }
    if (i + 1 >= first_long) {
      all_sums += sums;
      evidence += std::sqrt(sums) * standard_errors(scales[i]);
    }
  }
  const double lasting = long_total / long_sums;
  const bool is_long = evidence > kClearly * std::sqrt(all_sums) && lasting > kKeptShare * highest;
  return is_long ? std::clamp(lasting, 0.0, kHighestCorrelation) : 0;
}

// `variance(n)` is the variance of a sum of n values. The blocks' spread about their mean lacks the
// variance of that mean.
template <typename Variance>
double shortfall_of(const Variance& variance, double length, double blocks) {
  const double seen = blocks * variance(length / blocks) - variance(length) / blocks;
  return std::max(variance(length) / (seen * blocks / (blocks - 1)), 1.0);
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
  // An odd value joins the last pair. If it were dropped and were large, the rest would all lie on
  // one side of zero, and seem perfectly correlated.
  if (count % 2 == 1 && i > 0) values[i / 2 - 1] += values[i / 2];
  return {squares[0] + squares[1], products[0] + products[1],
          squared_products[0] + squared_products[1]};
}

}  // namespace

double shortfall(const Dependence& dependence, double length, double blocks) {
  const auto lasting = [&](double n) { return std::pow(n, 1 + std::log2(1 + dependence.lasting)); };
  const auto seasonal = [&](double n) {
    double variance = n;
    for (int apart = 1; apart * dependence.period < n; ++apart) {
      variance += 2 * std::pow(dependence.seasonal, apart) * (n - apart * dependence.period);
    }
    return variance;
  };
  return std::max(dependence.lasting > 0 ? shortfall_of(lasting, length, blocks) : 1,
                  dependence.seasonal > 0 ? shortfall_of(seasonal, length, blocks) : 1);
}

// Noise can hide a slow component from the first lag, so sums of 2, 4, 8... steps are tried too.
Memory::Memory(arma::uword length, double overlap, double threshold_for_one,
               double threshold_for_all)
    : overlap_(overlap),
      threshold_for_one_(threshold_for_one),
      threshold_for_all_(threshold_for_all) {
  for (arma::uword step = 1; step == 1 || length / step >= kFewestSums; step *= 2) {
    scales_.push_back({step, 0, std::vector<double>(length / step)});
  }
}

Dependence Memory::add(arma::vec series) {
  Dependence own = find_season(series);
  std::vector<Neighbours> measured;
  measured.reserve(scales_.size());
  for (Scale& scale : scales_) {
    const Neighbours found = measure_and_halve(series.memptr(), scale.products);
    scale.squares += found.squares;
    own.steps = std::max(own.steps, steps_of(found, scale.step, threshold_for_one_));
    measured.push_back(found);
  }
  own.lasting = lasting_correlation(measured, series.n_elem, overlap_);
  longest_of_one_ = std::max(longest_of_one_, own.steps);
  return own;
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
  Memory memory(series.n_elem, 1, kThreshold, kThreshold);
  const Dependence dependence = memory.add(series);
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
  return {2 * squares / count / cosines * shortfall(dependence, count, cosines + 1), cosines};
}

}  // namespace purgefold
