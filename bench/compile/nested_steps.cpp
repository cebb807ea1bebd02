// A short program with very many paths through its calls: a double pendulum under nested Runge-Kutta steps.
#include <fluxion/fluxion.hpp>

template <class T> using State = std::array<T, 4>;

template <class T> T friction(const T& speed) { return 0.05 * speed * sqrt(1 + speed * speed); }

template <class T> State<T> rate(const State<T>& s) {
  const T coupling = sin(s[0] - s[1]) / (2 - pow(cos(s[0] - s[1]), 2));
  return {s[2], s[3], -sin(s[0]) - coupling * s[3] * s[3] - friction(s[2]),
          -sin(s[1]) + coupling * s[2] * s[2] - friction(s[3])};
}

template <class T> State<T> plus(const State<T>& a, double weight, const State<T>& b) {
  return {a[0] + weight * b[0], a[1] + weight * b[1], a[2] + weight * b[2], a[3] + weight * b[3]};
}

template <class T> State<T> step(const State<T>& s, double h) {
  const State<T> k1 = rate(s);
  const State<T> k2 = rate(plus(s, h / 2, k1));
  const State<T> k3 = rate(plus(s, h / 2, k2));
  return plus(s, h / 6, plus(plus(k1, 2, plus(k2, 1, k3)), 1, rate(plus(s, h, k3))));
}

template <class T> State<T> swing(State<T> s, double h) {
  for (int i = 0; i < 50; ++i) s = step(step(step(s, 1.35 * h), -1.7 * h), 1.35 * h);
  return s;
}

template <class T> T miss(const State<T>& s) { return swing(swing(swing(s, 0.01), 0.02), 0.01)[0]; }

template <class T> T cost(const State<T>& s) {
  return miss(s) + miss(plus(s, 0.1, s)) + miss(plus(s, -0.1, s)) + miss(plus(s, 0.2, s));
}

double slope(const State<double>& x) {
#ifdef BY_HAND
  return cost(fluxion::variables(x[0], x[1], x[2], x[3])).tangent(1);
#else
  return fluxion::gradient([](const auto& s) { return cost(s); }, x).gradient[1];
#endif
}
