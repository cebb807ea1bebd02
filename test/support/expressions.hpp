// Seeded random functions of any number type.
#pragma once

#include <algorithm>
#include <fluxion/fluxion.hpp>
#include <vector>

#include "check.hpp"

namespace test {

// Each step combines two earlier numbers, and keeps the result of moderate size.
class Expression {
 public:
  enum class Flow : std::uint8_t { straight, branching };

  Expression(Random& random, std::size_t inputs, std::size_t steps, Flow flow = Flow::straight) : inputs_(inputs) {
    for (std::size_t i = inputs; i < inputs + steps; ++i) {
      steps_.push_back(
          {random.below(flow == Flow::straight ? 14 : 18), random.below(i), random.below(i), random.between(0.5, 1.5)});
    }
  }

  [[nodiscard]] std::vector<double> point(Random& random) const {
    std::vector<double> x(inputs_);
    for (double& entry : x) entry = random.between(-1, 1);
    return x;
  }

  // The inputs, then the result of every step.
  template <class Point> [[nodiscard]] auto all(const Point& x) const {
    std::vector<std::remove_cvref_t<decltype(x[0])>> v(x.begin(), x.end());
    for (const Step& step : steps_) v.push_back(combine(step.kind, v[step.a], v[step.b], step.c));
    return v;
  }

  template <class Point> auto operator()(const Point& x) const {
    std::remove_cvref_t<decltype(x[0])> sum = 0;
    for (const auto& term : all(x)) sum += term;
    return sum;
  }

 private:
  struct Step {
    std::size_t kind, a, b;
    double c;
  };

  template <class X> [[gnu::noinline]] static X combine(std::size_t kind, const X& a, const X& b, double c) {
    using std::atan, std::atan2, std::cos, std::erf, std::exp, std::hypot, std::log, std::max, std::pow, std::sin,
        std::sqrt, std::tanh;
    switch (kind) {
      case 0:
        return (a + b) / 2;
      case 1:
        return c - a * b / 3;
      case 2:
        return a / (c + 1 + b * b);
      case 3:
        return c / (1 + pow(a - b, 2));
      case 4:
        return sin(a) * cos(b);
      case 5:
        return exp(-a * a);
      case 6:
        return log(c + a * a);
      case 7:
        return sqrt(c + b * b);
      case 8:
        return tanh(a * c);
      case 9:
        return atan2(a, c + b * b);
      case 10:
        return hypot(a, b, c) / 2;
      case 11:
        return pow(1 + exp(-a * a), atan(b));
      case 12:
        return erf(a - b / 2);
      case 13:
        return -a;
      case 14:
        return a < b ? a * b : a - c;
      case 15:
        return max(a, b / 2);
      case 16:
        return a - static_cast<int>(3 * a) / 3.0;
      default: {
        X y = c + a * a;
        while (y > 0.6) y *= 0.8;
        return y;
      }
    }
  }

  std::size_t inputs_;
  std::vector<Step> steps_;
};

}  // namespace test
