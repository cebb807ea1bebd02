// Users' templates and other libraries' numbers keep their meaning beside ours.
#include <boost/units/limits.hpp>
#include <boost/units/quantity.hpp>
#include <boost/units/systems/si/dimensionless.hpp>
#include <fluxion/eigen.hpp>
#include <fluxion/graph.hpp>
#include <unsupported/Eigen/CXX11/Tensor>

#include "support/check.hpp"

// Each differs from the library's function of that name, so that a captured call shows.
namespace user {

template <class T> T max(T a, T b) { return a + b; }
template <class T> T min(const T& a, const T& b) { return a - b; }
template <class A, class B> A fmax(A a, B b) { return a * b; }
template <class T> T clamp(T x, T low, T high) { return x + low + high; }
template <class T> T lerp(T t, T a, T b) { return a + t * (b - a); }
template <class T> T norm(const T& x) { return 2 * x; }
template <class T> bool is_zero(const T& x) { return x < 10; }
template <class T> bool isnan(T x) { return x > 0; }
template <class V> auto length(const V& v) { return v[0] + v[1]; }
template <class F, class T> T derivative(F f, T x) { return f(x); }

// 4x - 2x + 3x + 3x + (1 + x) + 2x + 2x + x, for x between 0 and 10.
template <class T> T all(const T& x) {
  const T sum = max(x, T(3 * x)) + min(x, T(3 * x)) + fmax(x, 3) + clamp(x, x, x) + lerp(x, T(1), T(2)) + norm(x) +
                length(Eigen::Vector2<T>(x, x)) + derivative([](const T& y) { return y; }, x);
  return is_zero(x) && isnan(x) ? sum : 0;
}

}  // namespace user

TEST_CASE("a user's templates win over the library's") {
  const auto f = [](const auto& x) { return user::all(x[0]); };
  CHECK(user::all(fluxion::Dual<double>(2, 1)).tangent() == 14);
  CHECK(fluxion::gradient(std::cref(f), std::array{2.0}).gradient[0] == 14);
  CHECK(fluxion::record(f, std::array{2.0}).gradient(std::array{3.0}).gradient[0] == 14);
}

TEST_CASE("the standard's min, max and clamp do not tie a recording to one side") {
  const auto f = []<class T>(const std::array<T, 2>& x) {
    using std::max;
    return max(x[0], x[1]) + 2 * std::min(x[0], x[1]) + std::clamp(x[0], T(0), T(1));
  };
  CHECK(fluxion::record(f, std::array{0.5, 2.0}).gradient(std::array{3.0, 2.0}).gradient == std::array{1.0, 2.0});
}

TEST_CASE("other libraries' numbers reach their own functions") {
  CHECK(std::floor(Eigen::half(2.5F)) == 2);
  CHECK(std::exp(boost::units::quantity<boost::units::si::dimensionless>(0.0)) == 1);
}

TEST_CASE("Eigen's tensors call their own choose") {
  using X = fluxion::Dual<double>;
  Eigen::Tensor<X, 2> a(2, 2);
  a.setConstant(X(3, 1));
  const Eigen::Tensor<X, 2> square = a.contract(a, std::array{Eigen::IndexPair<int>(1, 0)});
  CHECK(square(0, 1).tangent() == 12);
}
