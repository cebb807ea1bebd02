// Checks that a function gives the same values in each of a driver's calls. One that keeps a clock, a counter or a
// random generator does not, and the derivatives from its calls would belong to different functions.
#pragma once

#include <vector>

#include "containers.hpp"
#include "fluxion/rules/saturation.hpp"

namespace fluxion::FLUXION_DETAIL {

[[noreturn]] inline void refuse_disagreement(const char* what, std::size_t index) {
  fail<std::logic_error>("two calls at the same point gave different values for ", what, index,
                         ". A driver may call the function several times, so it must not advance a clock, a counter or "
                         "a random generator. Draw such numbers before the call");
}

template <Plain S> S magnitude(const S& x) { return x < 0 ? S(-x) : x; }

// Values agree if they share half their digits, which allows for a sum on threads and for a solver with a warm start.
template <class T> class Agreement {
  using S = Scalar<T>;

 public:
  FLUXION_CONDUIT void compare(std::size_t output, const T& first, const T& now) {
    if constexpr (shows_value<T>) {
      if (plain<T>(first) != plain<T>(now)) [[unlikely]]
        note(output, fluxion::primal(first), fluxion::primal(now));
    }
  }

  template <class Now> FLUXION_CONDUIT void compare_all(std::span<const T> first, const Now& now) {
    if constexpr (Binary32Or64<T>) {
      using Bits = typename FloatBits<T>::Bits;
      Bits changed = 0;
      for (std::size_t i = 0; i < first.size(); ++i)
        changed |= std::bit_cast<Bits>(first[i]) ^ std::bit_cast<Bits>(now(i));
      if (changed == 0) [[likely]]
        return;
    }
    for (std::size_t i = 0; i < first.size(); ++i) compare(i, first[i], now(i));
  }

  // Throws unless they all agreed. A value may be small because large terms cancel in it, so the digits are counted
  // from the size of those: term(output, j) is a slope times its input, for j below `terms`.
  template <class Term> FLUXION_CONDUIT void close(std::size_t terms, const Term& term) const {
    if constexpr (shows_value<T>) {
      if (!gaps_.empty()) [[unlikely]]
        judge(terms, term);
    }
  }

 private:
  struct Gap {
    S width{}, size{};
  };

  [[gnu::noinline]] void note(std::size_t output, S first, S now) {  // NOLINT(performance-*): keeps them in registers.
    if (!all_finite(first) && !all_finite(now)) return;
    if (!all_finite(first) || !all_finite(now)) refuse_disagreement("output ", output);
    if (gaps_.size() <= output) gaps_.resize(output + 1);
    const S width = magnitude<S>(now - first);
    if (width > gaps_[output].width) gaps_[output] = {width, magnitude(first) + magnitude(now)};
  }

  template <class Term> [[gnu::noinline]] void judge(std::size_t terms, const Term& term) const {
    for (std::size_t i = 0; i < gaps_.size(); ++i) {
      if (gaps_[i].width == 0) continue;
      S size = gaps_[i].size;
      for (std::size_t j = 0; j < terms; ++j) {
        const auto part = static_cast<S>(term(i, j));
        if (all_finite(part)) size += magnitude(part);
      }
      const S share = gaps_[i].width / size;
      if (share * share > std::numeric_limits<S>::epsilon()) refuse_disagreement("output ", i);
    }
  }

  std::vector<Gap> gaps_;
};

// A call's values in two numbers, to hold the next call to them without keeping them all.
template <class T> class Checksum {
  using S = Scalar<T>;

 public:
  Checksum() = default;
  template <class Values> explicit Checksum(const Values& values) {
    if constexpr (shows_value<T>) {
      int weight = 0;
      for (const auto& value : values) {
        const S share = static_cast<S>(value) / static_cast<S>(64 + weight++ % 61);
        if (!all_finite(share)) continue;
        sum_ += share;
        size_ += magnitude(share);
      }
    }
  }

  [[nodiscard]] bool matches(const Checksum& other) const {
    return magnitude<S>(sum_ - other.sum_) <= 64 * std::numeric_limits<S>::epsilon() * size_;
  }

 private:
  S sum_{}, size_{};
};

}  // namespace fluxion::FLUXION_DETAIL
