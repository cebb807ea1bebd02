// The limit of a sequence of samples as their step goes to 0, with an estimate of its error. Neville's scheme fits
// polynomials in the step, and as in Ridders' method the fit that changes least is taken. A sequence that goes as a
// fractional power of the step is no polynomial, so Aitken's delta-squared process is tried as well.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "agreement.hpp"

namespace fluxion::FLUXION_DETAIL {

// The thresholds for a search in the plain type S, all powers of its rounding error.
template <class S> class Precision {
  static int count_bits() {
    if constexpr (std::numeric_limits<S>::is_exact) {
      return 128;
    } else {
      int bits = 0;
      for (S unit = std::numeric_limits<S>::epsilon(); unit < 1; ++bits) unit *= 2;
      return bits;
    }
  }
  int bits_ = count_bits();

 public:
  // The rounding error to this power, as a power of two.
  [[nodiscard]] S power(double exponent) const {
    S result = 1;
    for (auto halvings = std::lround(exponent * bits_); halvings > 0; --halvings) result /= 2;
    return result;
  }

  S rounding = power(1);
  S tolerance = power(0.46);  // Of a limit: 6e-8 in double, and 5e-4 in float.
  S rough = power(0.25);      // An estimate this good can confirm a number, but not replace it.
};

template <class S> struct Limit {
  S value, error;
};

// One quantity along one line of approach.
template <class S> class Trend {
 public:
  static constexpr std::size_t most_points = 10;

  // After `count` samples that were all `constant`.
  Trend(const S& constant, std::size_t count) : count_(std::min(count, most_points)) {
    fits_.fill(constant);
    samples_.fill(constant);
  }

  // Forgets the samples so far.
  void restart() { count_ = 0; }

  // Adds the sample at steps.back(), and returns the best estimate that ends with it.
  std::optional<Limit<S>> add(const S& sample, std::span<const S> steps) {
    std::shift_right(samples_.begin(), samples_.end(), 1);
    samples_[0] = sample;
    const std::size_t before = std::exchange(count_, std::min(count_ + 1, most_points));

    std::optional<Limit<S>> best;
    const auto old = fits_;
    fits_[0] = sample;
    for (std::size_t k = 1; k < count_; ++k) {
      const S& step = steps.back();
      fits_[k] = fits_[k - 1] + (fits_[k - 1] - old[k - 1]) * (step / (steps[steps.size() - 1 - k] - step));
      if (k < before)
        keep_better(best, {fits_[k], larger(distance(fits_[k], old[k]), distance(fits_[k], fits_[k - 1]))});
    }
    if (const auto geometric = by_aitken()) keep_better(best, *geometric);
    return best;
  }

  // Whether the latest samples move steadily away from each other, as at a pole.
  [[nodiscard]] bool diverges() const {
    constexpr std::size_t run = 7;
    if (count_ < run) return false;
    for (std::size_t i = 0; i + 2 < run; ++i) {
      const S earlier = samples_[i + 1] - samples_[i + 2];
      if (earlier == 0 || (samples_[i] - samples_[i + 1]) / earlier < 0.97) return false;
    }
    return true;
  }

  // Whether the latest sample went the other way than the one before it.
  [[nodiscard]] bool turns() const { return count_ >= 3 && (samples_[0] < samples_[1]) != (samples_[1] < samples_[2]); }

  static S distance(const S& a, const S& b) { return magnitude<S>(a - b); }
  static S larger(const S& a, const S& b) { return a < b ? b : a; }

 private:
  static void keep_better(std::optional<Limit<S>>& best, const Limit<S>& candidate) {
    if (all_finite(candidate.error) && (!best || candidate.error < best->error)) best = candidate;
  }

  // Each round removes the slowest geometric term, provided that it shrinks.
  std::optional<Limit<S>> by_aitken() const {
    std::optional<Limit<S>> best;
    auto row = samples_;
    for (std::size_t size = count_; size >= 5; size -= 2) {
      for (std::size_t i = 0; i + 2 < size; ++i) {
        const S later = row[i] - row[i + 1];
        const S earlier = row[i + 1] - row[i + 2];
        if (!(magnitude(later) < magnitude(earlier) * static_cast<S>(0.95))) {
          size = i + 2;
          break;
        }
        row[i] += later * (later / (earlier - later));
      }
      if (size < 5) break;
      keep_better(best, {row[0], S(2 * larger(distance(row[0], row[1]), distance(row[1], row[2])))});
    }
    return best;
  }

  std::array<S, most_points> fits_;     // At 0, of the polynomial through the latest k + 1 samples.
  std::array<S, most_points> samples_;  // The latest first.
  std::size_t count_;
};

}  // namespace fluxion::FLUXION_DETAIL
