// Nearly repeated eigenvalues and singular values. Across a gap g the vectors turn at a rate of 1 / g, so that their
// k-th derivatives, and the values' next ones, are as large as 1 / g^k. In a smooth function such as U V' those terms
// cancel, and their rounding errors remain. A derivative whose rounding would cost more than half the digits is NaN.
#pragma once

#include "planes.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class X> class GapJudge {
  using S = Scalar<X>;

 public:
  // `norm` is the largest of the values in size.
  GapJudge(const Eigen::MatrixX<X>& a, S norm) : a_(&a), norm_(std::move(norm)) {}

  // Whether a value this far from its neighbour needs judging. Others' derivatives are not read, and can stay on a
  // tape. `weight` is the share of the vectors' errors that reaches a smooth function.
  [[nodiscard]] bool is_narrow(const S& gap, const S& weight) const {
    return gap > 0 && is_swamped(weight * power(norm_ / gap, Parts<X>::order));
  }

  // The parts of a unit vector, and of its value, that are too large.
  struct Verdict {
    PartSet vector, value;
  };
  Verdict judge(const Eigen::VectorX<X>& vector, const X& value, const S& weight) {
    using std::abs;
    if (rates_.empty()) measure_matrix();
    // How much faster the vector turns than the matrix changes. This serves for the directions that move it little.
    S speed = 0;
    for (std::size_t part = 1; part < count; ++part) {
      if (Parts<X>::degree(part) == 1 && rates_[part] > 0)
        speed = std::max<S>(speed, plane(vector, part).norm() / rates_[part]);
    }
    Verdict verdict{PartSet(count), PartSet(count)};
    for (std::size_t part = 1; part < count; ++part) {
      const int degree = Parts<X>::degree(part);
      const auto too_large = [&](const S& size, int turns) {
        const S usual = degree == 1 ? rates_[part] : power(fastest_, degree);
        if (!(size > 0 && usual > 0)) return false;
        return is_swamped(weight * size / usual) || (degree > 1 && is_swamped(weight * power(speed, turns)));
      };
      verdict.vector[part] = too_large(plane(vector, part).norm(), degree);
      // Beyond the second order, a value inherits the errors of the vectors that it is computed from.
      verdict.value[part] = too_large(abs(Parts<X>::get(value, part)) / norm_, degree > 2 ? degree : degree - 1);
    }
    return verdict;
  }

 private:
  static constexpr std::size_t count = Parts<X>::count;

  // A function sums several such errors. Float has no digits to spare for that margin.
  static bool is_swamped(const S& growth) {
    const int margin = std::same_as<S, float> ? 1 : 4;
    return power(margin * growth, 2) * std::numeric_limits<S>::epsilon() > 1;
  }

  static S power(const S& base, int exponent) {
    S result = 1;
    while (exponent-- > 0) result *= base;
    return result;
  }

  // The relative change of the matrix in each part.
  void measure_matrix() {
    using std::pow;
    rates_.resize(count);
    for (std::size_t part = 1; part < count; ++part) {
      rates_[part] = plane(*a_, part).norm() / norm_;
      fastest_ = std::max<S>(fastest_, pow(rates_[part], S(S(1) / static_cast<S>(Parts<X>::degree(part)))));
    }
  }

  const Eigen::MatrixX<X>* a_;
  S norm_;
  S fastest_ = 0;
  std::vector<S> rates_;
};

}  // namespace fluxion::FLUXION_DETAIL
