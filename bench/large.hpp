// Functions of many inputs, for any number type.
#pragma once

#include <cmath>
#include <memory>
#include <numbers>
#include <tuple>

#include "contest.hpp"

namespace bench {

using std::cos, std::exp, std::log, std::sin, std::sqrt;

// Bratu's problem on a square grid: a five-point stencil.
struct Bratu {
  static constexpr const char* name = "2-D stencil";
  static std::size_t unknowns(std::size_t square) { return square; }
  template <class T> std::vector<T> operator()(const std::vector<T>& u) const {
    const auto side = static_cast<std::size_t>(std::lround(std::sqrt(u.size())));
    std::vector<T> r(u.size());
    for (std::size_t i = 0, k = 0; i < side; ++i) {
      for (std::size_t j = 0; j < side; ++j, ++k) {
        T sum = 4.0 * u[k] - 1e-3 * exp(u[k]);
        if (j > 0) sum -= u[k - 1];
        if (j + 1 < side) sum -= u[k + 1];
        if (i > 0) sum -= u[k - side];
        if (i + 1 < side) sum -= u[k + side];
        r[k] = sum;
      }
    }
    return r;
  }
};

// Broyden's tridiagonal function, on a ring.
struct Broyden {
  static constexpr const char* name = "tridiagonal";
  static std::size_t unknowns(std::size_t count) { return count; }
  template <class T> std::vector<T> operator()(const std::vector<T>& x) const {
    const std::size_t n = x.size();
    std::vector<T> r(n);
    for (std::size_t i = 0; i < n; ++i)
      r[i] = (3.0 - 2.0 * x[i]) * x[i] - x[i == 0 ? n - 1 : i - 1] - 2.0 * x[i + 1 == n ? 0 : i + 1] + 1.0;
    return r;
  }
};

struct Rosenbrock {
  static constexpr const char* name = "Rosenbrock";
  template <class T> T operator()(const std::vector<T>& x) const {
    T sum(0.0);
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      const T valley = x[i + 1] - x[i] * x[i];
      const T offset = 1.0 - x[i];
      sum += 100.0 * valley * valley + offset * offset;
    }
    return sum;
  }
};

struct Ackley {
  static constexpr const char* name = "Ackley";
  template <class T> T operator()(const std::vector<T>& x) const {
    T squares(0.0);
    T waves(0.0);
    for (const T& entry : x) {
      squares += entry * entry;
      waves += cos(2 * std::numbers::pi * entry);
    }
    const auto n = static_cast<double>(x.size());
    return -20.0 * exp(-0.2 * sqrt(squares / n)) - exp(waves / n);
  }
};

// The log-likelihood of eight samples. Each pair of inputs is a component's mean and precision.
struct Mixture {
  static constexpr const char* name = "Gaussian mixture";
  template <class T> T operator()(const std::vector<T>& x) const {
    T likelihood(0.0);
    for (int sample = 0; sample < 8; ++sample) {
      T density(0.0);
      for (std::size_t k = 0; k + 1 < x.size(); k += 2) {
        const T z = (0.25 * sample - x[k]) * x[k + 1];
        density += x[k + 1] * exp(-0.5 * z * z);
      }
      likelihood += log(density);
    }
    return likelihood;
  }
};

// Each step depends on all the inputs before it, so there are few constants to skip.
struct Recurrence {
  static constexpr const char* name = "recurrence";
  template <class T> T operator()(const std::vector<T>& x) const {
    T a(0.5);
    T b(0.5);
    for (const T& entry : x) {
      a = 0.9 * a + 0.05 * b * entry;
      b = 0.95 * b + 0.02 * (1.0 - a * b);
    }
    return a * b;
  }
};

// The log-likelihood of a logistic regression on 50 samples. The inputs are its weights.
struct Logistic {
  static constexpr const char* name = "logistic regression";
  template <class T> T operator()(const std::vector<T>& weights) const {
    const std::vector<double>& features = data();
    T loss(0.0);
    for (std::size_t sample = 0; sample < 50; ++sample) {
      T score(0.0);
      const double* const row = &features[sample * weights.size()];
      for (std::size_t j = 0; j < weights.size(); ++j) score += (row[j] - 1.0) * weights[j];
      loss += log(1.0 + exp((sample % 2 == 0 ? 0.1 : -0.1) * score));
    }
    return loss;
  }
  static const std::vector<double>& data() {
    static const std::vector<double> features = random_numbers(std::size_t{50} * 10'000);
    return features;
  }
};

// The squared error of a sum of decays at 20 times. Each pair of inputs is an amplitude and a rate.
struct Decays {
  static constexpr const char* name = "exponential fit";
  template <class T> T operator()(const std::vector<T>& x) const {
    T error(0.0);
    for (int k = 0; k < 20; ++k) {
      T miss(-1.0);
      for (std::size_t j = 0; j + 1 < x.size(); j += 2) miss += x[j] * exp(-0.2 * k * x[j + 1]);
      error += miss * miss;
    }
    return error;
  }
};

// The error of an autoregressive filter with a saturating state.
struct Filter {
  static constexpr const char* name = "nonlinear filter";
  template <class T> T operator()(const std::vector<T>& x) const {
    T state(0.1);
    T error(0.0);
    for (const T& entry : x) {
      state = sin(0.7 * state + entry) / (1.0 + entry * entry);
      error += state * state;
    }
    return error;
  }
};

inline const Table many_inputs{"Gradient of many inputs, ns", 12};
inline const Table program_gradient{"Gradient of many inputs from a program, ns", 8};

// Calls enter(function, size, row) for each gradient of many inputs: separable sums, recurrences and regressions.
template <class Enter> void each_large_gradient(const Enter& enter) {
  const auto at_each_size = [&]<class F>(F f) {
    for (const std::size_t size : {100U, 1000U, 10'000U}) enter(f, size, F::name + (", " + std::to_string(size)));
  };
  std::apply([&](auto... f) { (at_each_size(f), ...); },
             std::tuple<Rosenbrock, Ackley, Recurrence, Filter, Logistic, Decays, Mixture>{});
}

inline const Table few_inputs{"Gradient of fewer inputs, at sizes known at run time, ns", 8};

template <class Enter> void each_small_gradient(const Enter& enter) {
  const auto at_each_size = [&]<class F>(F f) {
    for (const std::size_t size : {2U, 8U, 14U, 20U, 32U, 48U}) enter(f, size, F::name + (", " + std::to_string(size)));
  };
  at_each_size(Rosenbrock{});
  at_each_size(Recurrence{});
}

inline const Table recording{"Recording and a first gradient, ns per input", 5};
inline const Table reverse{"Gradient by replay, ns per input", 5};

// Calls enter(function, size, row) for each problem of reverse mode.
template <class Enter> void each_reverse_problem(const Enter& enter) {
  for (const std::size_t size : {1'000U, 1'000'000U}) {
    enter(Rosenbrock{}, size, Rosenbrock::name + (", " + std::to_string(size)));
    enter(Ackley{}, size, Ackley::name + (", " + std::to_string(size)));
  }
  enter(Mixture{}, 30'000U, Mixture::name + std::string(", 30000"));
}

template <class Enter> void each_recording(const Enter& enter) {
  for (const std::size_t size : {20U, 1'000U, 100'000U})
    enter(Rosenbrock{}, size, Rosenbrock::name + (", " + std::to_string(size)));
}

// `compute` fills in a gradient.
template <class Compute> Work gradient_work(std::size_t size, double items, const Compute& compute) {
  const auto x = random_numbers(size);
  const auto gradient = std::make_shared<std::vector<double>>(size);
  return {[=] { compute(x, *gradient); }, [=] { return *gradient; }, items};
}

inline const Table sparse_first{"Sparse Jacobian, first call, ns per unknown", 3};
inline const Table sparse_again{"Sparse Jacobian, reused, ns per unknown", 5};

// Calls enter(function, size, row) for each sparse problem.
template <class Enter> void each_sparse_problem(const Enter& enter) {
  for (const std::size_t size : {10'000U, 1'000'000U}) {
    enter(Bratu{}, size, Bratu::name + (", " + std::to_string(size)));
    enter(Broyden{}, size, Broyden::name + (", " + std::to_string(size)));
  }
}

// Sums over each row that tell a Jacobian from another, whatever the order of its entries.
struct RowSums {
  std::vector<double> sums;
  void add(std::size_t row, std::size_t column, double value) {
    if (value == 0) return;
    sums.resize(std::max(sums.size(), row + 1));
    sums[row] += value * static_cast<double>(1 + column % 13);
  }
};

}  // namespace bench
