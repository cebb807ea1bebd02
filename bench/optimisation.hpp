// Large optimisation problems, for any number type.
#pragma once

#include "large.hpp"

namespace bench {

// The effort and the trapezoidal defects of a pole on a cart. Each knot has four states and a force.
struct Collocation {
  static constexpr const char* name = "collocation";
  static std::size_t unknowns(std::size_t about) { return about / 5 * 5; }

  template <class T> static std::array<T, 4> rates(const T* knot) {
    const T s = sin(knot[1]);
    const T c = cos(knot[1]);
    const T push = (knot[4] + 0.3 * s * (0.5 * knot[3] * knot[3] + 9.81 * c)) / (1.0 + 0.3 * s * s);
    return {knot[2], knot[3], push, -2.0 * (push * c + 9.81 * s)};
  }

  template <class T> std::vector<T> operator()(const std::vector<T>& x) const {
    std::vector<T> y{T(0.0)};
    std::array<T, 4> before = rates(x.data());
    for (std::size_t k = 5; k < x.size(); k += 5) {
      const std::array<T, 4> after = rates(&x[k]);
      y[0] += 0.01 * (x[k + 4] * x[k + 4]);
      for (std::size_t i = 0; i < 4; ++i) y.push_back(x[k + i] - x[k - 5 + i] - 0.005 * (before[i] + after[i]));
      before = after;
    }
    return y;
  }
};

// The neo-Hookean energy of a square sheet of triangles. The unknowns are ten times the displacements.
struct Sheet {
  static constexpr const char* name = "mesh";
  static std::size_t side(std::size_t unknowns) {
    return static_cast<std::size_t>(std::lround(std::sqrt(unknowns / 2)));
  }
  static std::size_t unknowns(std::size_t about) { return 2 * side(about) * side(about); }

  static std::vector<std::array<int, 6>> triangles(std::size_t unknowns) {
    const auto n = static_cast<int>(side(unknowns));
    std::vector<std::array<int, 6>> all;
    const auto add = [&](int a, int b, int c) {
      all.push_back({2 * a, 2 * a + 1, 2 * b, 2 * b + 1, 2 * c, 2 * c + 1});
    };
    for (int k = 0; k + n < n * n; ++k) {
      if (k % n + 1 < n) add(k, k + 1, k + n), add(k + n + 1, k + n, k + 1);
    }
    return all;
  }

  static constexpr auto energy = []<class T>(const std::array<T, 6>& u) -> T {
    const T a = 1.0 + 0.1 * (u[2] - u[0]);
    const T b = 0.1 * (u[4] - u[0]);
    const T c = 0.1 * (u[3] - u[1]);
    const T d = 1.0 + 0.1 * (u[5] - u[1]);
    const T swelling = log(a * d - b * c);
    return 0.5 * (a * a + b * b + c * c + d * d) - swelling + 2.0 * swelling * swelling;
  };

  template <class T> std::vector<T> operator()(const std::vector<T>& x) const {
    T sum(0.0);
    for (const auto& triangle : triangles(x.size())) {
      std::array<T, 6> u;
      for (std::size_t k = 0; k < 6; ++k) u[k] = x[static_cast<std::size_t>(triangle[k])];
      sum += energy(u);
    }
    return {sum};
  }
};

inline const Table sparse_hessians{"Sparse Hessian of 10,000 unknowns, refilled, µs", 10};
inline const Table sparse_set_up{"Sparse Hessian of 10,000 unknowns, set-up and first call, ms", 1};
inline const Table program_sparse{"Sparse Jacobian of 10,000 unknowns from a program, µs", 10};
inline const Table million_inputs{"Gradient of a million inputs from a program, ns per input", 5};

// Makes the entries of a peer. Solver<F>(size, order) has `run` and `numbers`.
template <template <class> class Solver> void enter_sparse_solver(const std::string& name) {
  const auto enter_problem = [&]<class F>(F /*f*/, const Table& table, int order) {
    const std::size_t size = F::unknowns(10'000);
    const auto prepare = [=] {
      const auto solver = std::make_shared<Solver<F>>(size, order);
      return Work{[=] { solver->run(); }, [=] { return solver->numbers(); }, 1e3};
    };
    enter({table, F::name, name, prepare});
    if (order == 2)
      enter({sparse_set_up, F::name, name, [=] { return Work{[=] { Solver<F>(size, 2).run(); }, nullptr, 1e6}; }});
  };
  enter_problem(Collocation{}, sparse_hessians, 2);
  enter_problem(Sheet{}, sparse_hessians, 2);
  enter_problem(Collocation{}, program_sparse, 1);
  enter_problem(Bratu{}, program_sparse, 1);
  enter_problem(Broyden{}, program_sparse, 1);
}

template <class Enter> void each_million_inputs(const Enter& enter) {
  std::apply([&](auto... f) { (enter(f, 1'000'000U, f.name), ...); },
             std::tuple<Rosenbrock, Ackley, Recurrence, Filter, Mixture>{});
}

}  // namespace bench
