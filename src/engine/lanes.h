#ifndef PURGEFOLD_ENGINE_LANES_H
#define PURGEFOLD_ENGINE_LANES_H

#include <array>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace purgefold {

// Two doubles at once, which every 64-bit processor can do. Compilers do not vectorise minima
// and maxima of doubles by themselves under R's flags.
using Lanes = double __attribute__((vector_size(16)));

// What comparing lanes gives: -1 for true, and 0 for false or a NaN.
using LaneCounts = decltype(Lanes{} < Lanes{1});

inline Lanes load(const double* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

inline void store(double* to, Lanes lanes) { std::memcpy(to, &lanes, sizeof lanes); }
inline Lanes both(double value) { return Lanes{value, value}; }

// Some compilers spend four instructions on the portable form, where x86 has one.
#ifdef __SSE2__
inline Lanes lesser(Lanes a, Lanes b) { return _mm_min_pd(a, b); }
inline Lanes greater(Lanes a, Lanes b) { return _mm_max_pd(a, b); }
#else
inline Lanes lesser(Lanes a, Lanes b) { return a < b ? a : b; }
inline Lanes greater(Lanes a, Lanes b) { return a > b ? a : b; }
#endif

inline double least(Lanes a) { return a[0] < a[1] ? a[0] : a[1]; }
inline double greatest(Lanes a) { return a[0] > a[1] ? a[0] : a[1]; }

}  // namespace purgefold

#endif
