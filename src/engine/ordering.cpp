#include "ordering.h"

#include <cstring>

#include "maxima.h"

namespace purgefold {
namespace {

// Sorting by marking bits costs a step for each chunk, so it loses on very few rows.
bool is_sparse(std::size_t count, Row size) {
  return count * 16 < static_cast<std::size_t>(chunk_count(size));
}

class RowBits {
 public:
  explicit RowBits(Row size) : words_(chunk_count(size) + 1) {}

  // Whether the row was there before.
  bool add(Row row) {
    const auto place = static_cast<std::uint32_t>(row);
    std::uint64_t& word = words_[place / kChunkRows];
    const std::uint64_t bit = std::uint64_t{1} << (place % kChunkRows);
    const bool was_there = (word & bit) != 0;
    word |= bit;
    return was_there;
  }

  void write_numbers(Row* out) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1)
        *out++ = lowest(i, word) + 1;
    }
  }

  RunSet runs() const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      count += __builtin_popcountll(words_[i] & ~shifted(i));
    }
    RunSet runs(count);
    auto opening = runs.begin();
    auto closing = runs.begin();
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i] & ~shifted(i); word != 0; word &= word - 1) {
        (opening++)->begin = lowest(i, word);
      }
      for (std::uint64_t word = ~words_[i] & shifted(i); word != 0; word &= word - 1) {
        (closing++)->end = lowest(i, word);
      }
    }
    return runs;
  }

 private:
  static Row lowest(std::size_t chunk, std::uint64_t word) {
    return static_cast<Row>(chunk * kChunkRows + __builtin_ctzll(word));
  }

  // For each row, the bit of the row before it.
  std::uint64_t shifted(std::size_t chunk) const {
    return (words_[chunk] << 1U) | (chunk == 0 ? 0 : words_[chunk - 1] >> (kChunkRows - 1));
  }

  std::vector<std::uint64_t> words_;
};

// Four at a time, which compilers do not do by themselves under R's flags.
Row* count_up(Row first, Row count, Row* out) {
  using Four = std::uint32_t __attribute__((vector_size(16)));
  Four numbers = Four{0, 1, 2, 3} + static_cast<std::uint32_t>(first);
  Row done = 0;
  for (; done < count - 3; done += 4, numbers += 4)
    std::memcpy(out + done, &numbers, sizeof numbers);
  for (; done < count; ++done) out[done] = first + done;
  return out + count;
}

Row offset_of(Row number, Row size) {
  require(number >= 1 && number <= size, "a row number is out of range");
  return number - 1;
}

}  // namespace

std::size_t plain_size(const Rows& rows) {
  std::size_t size = rows.repeats.size();
  for (const Run& run : rows.runs) size += run.width();
  return size;
}

const Row* Ordering::places() {
  if (numbers_.empty()) return nullptr;
  if (places_.empty()) {
    places_.resize(size_);
    for (Row row = 0; row < size_; ++row) places_[offset_of(numbers_[row], size_)] = row;
  }
  return places_.data();
}

Row Ordering::place(Row number) {
  const Row offset = offset_of(number, size_);
  return numbers_.empty() ? offset : places()[offset];
}

Rows Ordering::read(View<Row> numbers) {
  const auto place_of = [table = places(), size = size_](Row number) {
    const Row offset = offset_of(number, size);
    return table == nullptr ? offset : table[offset];
  };
  Rows rows;
  if (is_sparse(numbers.size(), size_)) {
    std::vector<Row> sorted(numbers.size());
    std::transform(numbers.begin(), numbers.end(), sorted.begin(), place_of);
    std::sort(sorted.begin(), sorted.end());
    for (const Row row : sorted) {
      if (!rows.runs.empty() && row < rows.runs.back().end) rows.repeats.push_back(row);
      append(rows.runs, {row, row + 1});
    }
    return rows;
  }
  RowBits bits(size_);
  for (const Row number : numbers) {
    const Row row = place_of(number);
    if (bits.add(row)) rows.repeats.push_back(row);
  }
  rows.runs = bits.runs();
  std::sort(rows.repeats.begin(), rows.repeats.end());
  return rows;
}

void Ordering::write_shuffled(const RunSet& runs, Row* out) const {
  RowBits bits(size_);
  for (const Run& run : runs) {
    for (Row row = run.begin; row < run.end; ++row) {
      require(!bits.add(offset_of(numbers_[row], size_)), "the time order lists a row twice");
    }
  }
  bits.write_numbers(out);
}

void Ordering::write(const Rows& rows, Row* out, std::size_t count) const {
  require(plain_size(rows) == count, "their times were changed in place");
  Row* const repeats = out + (count - rows.repeats.size());
  Row* next = out;
  if (numbers_.empty()) {
    for (const Run& run : rows.runs) {
      next = count_up(run.begin + 1, run.width(), next);
    }
  } else if (is_sparse(count, size_)) {
    for (const Run& run : rows.runs) {
      next = std::copy(numbers_.begin() + run.begin, numbers_.begin() + run.end, next);
    }
    std::sort(out, next);
  } else {
    write_shuffled(rows.runs, out);
  }
  std::transform(rows.repeats.begin(), rows.repeats.end(), repeats,
                 [this](Row row) { return number(row); });
  std::sort(repeats, out + count);
  std::inplace_merge(out, repeats, out + count);
}

}  // namespace purgefold
