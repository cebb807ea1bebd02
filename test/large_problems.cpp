// Sparse derivatives of programs and of elements, against the dense drivers.
#include <fluxion/assemble.hpp>
#include <fluxion/graph.hpp>
#include <fluxion/sparse.hpp>

#include "support/expressions.hpp"
#include "support/instruction_sets.hpp"

using fluxion::record;
using fluxion::Threads;
using test::near;
using Values = std::vector<double>;

namespace {

template <class Sparse, class Dense> int differences(const Sparse& got, const Dense& want) {
  REQUIRE((got.rows() == want.rows() && got.cols() == want.cols()));
  int count = 0;
  for (std::size_t i = 0; i < want.rows(); ++i) {
    for (std::size_t j = 0; j < want.cols(); ++j) count += got(i, j) == near(want(i, j), 1e-10, 1) ? 0 : 1;
  }
  return count;
}

template <class Got, class Want> void check_second_order(const Got& got, const Want& want) {
  CHECK(got.value == near(want.value, 1e-12, 1));
  for (std::size_t j = 0; j < want.gradient.size(); ++j) CHECK(got.gradient[j] == near(want.gradient[j], 1e-10, 1));
  CHECK(differences(got.hessian, want.hessian) == 0);
}

// A few random expressions, each applied many times, and joined in the ways that models join their terms.
class Model {
 public:
  static constexpr std::size_t size = 24;

  Model(test::Random& random, std::size_t style) : style_(style) {
    using enum test::Expression::Flow;
    for (std::size_t k = 0; k < 2; ++k)
      kinds_.emplace_back(random, 3, 1 + random.below(8), style == 5 ? branching : straight);
    for (auto& indices : terms_) indices = {random.below(size), random.below(size), random.below(size)};
  }

  template <class X> std::vector<X> operator()(const std::vector<X>& x) const {
    const X shared = exp(x[0] / 3);
    std::vector<X> y{x[1], X(2)};
    X sum = 0;
    X last = x[2];
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      const auto [a, b, c] = terms_[t];
      const X term = kinds_[t % 2](std::array<X, 3>{x[a] * (1 + static_cast<double>(t) / 99),
                                                    style_ == 1 ? shared : x[b], style_ == 2 ? sin(last) : x[c]});
      sum = t % 3 == 0 ? sum - 0.25 * term : term + sum;
      if (style_ == 3) y.push_back(x[b] - 0.1 * (term + last));
      if (style_ == 4) y.push_back(x[0] * (term + last));
      last = term;
    }
    y.push_back(style_ % 2 == 0 ? sqrt(1 + sum * sum) * x[3] : sum);
    return y;
  }

 private:
  std::size_t style_;
  std::vector<test::Expression> kinds_;
  std::array<std::array<std::size_t, 3>, 150> terms_{};
};

Values random_values(test::Random& random, std::size_t count) {
  Values values(count);
  for (double& value : values) value = random.between(-1, 1);
  return values;
}

const auto chain = []<class X>(const std::vector<X>& x) {
  X sum = 0;
  for (std::size_t i = 2; i < x.size(); ++i) sum += x[0] * x[i] * x[i] * x[i - 1];
  return sum;
};

}  // namespace

TEST_CASE("random sparse problems agree with the dense drivers") {
  test::Random random(17);
  for (std::size_t trial = 0; trial < 18; ++trial) {
    INFO("trial ", trial);
    const Model f(random, trial % 6);
    const Values start = random_values(random, Model::size);
    const Values x = trial % 6 == 5 ? start : random_values(random, Model::size);
    const Values weights = random_values(random, f(x).size());
    const auto weighted = [&]<class X>(const std::vector<X>& p) {
      const std::vector<X> y = f(p);
      return std::inner_product(y.begin(), y.end(), weights.begin(), X(0));
    };
    const auto first = fluxion::jacobian<4>(f, x);
    const auto second = fluxion::hessian(weighted, x);
    test::on_each_back_end([&] {
      const auto program = record(f, start);
      auto rows = program.sparse_jacobian(start);
      CHECK(!program.sparse_jacobian(x, rows).jacobian.pattern_grew());
      CHECK(rows.value.back() == near(first.value.back(), 1e-12, 1));
      CHECK(differences(rows.jacobian, first.jacobian) == 0);
      check_second_order(program.sparse_hessian(x, weights), second);
      check_second_order(fluxion::sparse_hessian(weighted, x), second);
    });
  }
}

TEST_CASE("a dense row, a long sum and a long recurrence take linear time") {
  const std::size_t n = 100'000;
  const auto arrow = fluxion::sparse_hessian(chain, Values(n, 2.0));
  CHECK(arrow.hessian.nonzeros() < 3 * n);
  CHECK((arrow.hessian(0, 50) == 12 && arrow.hessian(50, 0) == 12 && arrow.hessian(49, 50) == 8));

  const auto root = [](const auto& x) { return std::array{sqrt(chain(x))}; };
  CHECK(record(root, Values(n, 1.0)).sparse_jacobian(Values(n, 1.0)).jacobian(0, 50) == near(1.5 / std::sqrt(n - 2)));

  const auto recurrence = []<class X>(const std::vector<X>& x) {
    X state = 1;
    for (const X& entry : x) state = state * entry;
    return std::array{state};
  };
  CHECK(record(recurrence, Values(n, 1.0)).sparse_jacobian(Values(n, 1.0)).jacobian(0, 50) == 1);
  const auto powers = [n]<class X>(const std::array<X, 1>& x) {
    std::vector<X> y{x[0]};
    while (y.size() < n) y.push_back(y.back() * x[0]);
    return y;
  };
  CHECK(record(powers, std::array{1.0}).sparse_jacobian(std::array{1.0}).jacobian(n - 1, 0) == n);
}

TEST_CASE("repeated terms serve a gradient, with parameters, branches and threads") {
  const auto f = []<class X>(const std::vector<X>& x, const std::vector<X>& p) {
    X sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] > -5 ? exp(p[i] * x[i]) : x[i];
    return log(sum);
  };
  test::Random random(3);
  Values x = random_values(random, 9000);
  const Values p = random_values(random, 9000);
  const auto program = record(f, x, Values(9000, 1.0)).with(p).eager();
  CHECK((program.tiers().repeated(true) != nullptr) == (fluxion::machine_code() != fluxion::InstructionSet::none));
  const auto got = program.gradient(x);
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += std::exp(p[i] * x[i]);
  CHECK((got.value == near(std::log(sum)) && program.value(x)[0] == got.value));
  for (std::size_t i = 0; i < x.size(); i += 99) CHECK(got.gradient[i] == near(p[i] * std::exp(p[i] * x[i]) / sum));
  CHECK(program.gradient(x, Threads{3}).gradient == got.gradient);
  x[4321] = -6;
  CHECK_THROWS_WITH_AS(static_cast<void>(program.gradient(x, Threads{3})), doctest::Contains("-5 < -6"),
                       fluxion::BranchChanged);
}

TEST_CASE("a sum of huge terms loses no curvature") {
  const auto f = []<class X>(const std::vector<X>& x) {
    X sum = 0;
    for (const X& entry : x) sum += exp(entry);
    return log(sum);
  };
  CHECK(fluxion::sparse_hessian(f, Values(50, 500.0)).hessian(3, 4) == near(-1.0 / 2500, 1e-12));
}

TEST_CASE("a sparse Hessian finds the entries behind a shortcut, and its pattern only grows") {
  const auto f = [](const auto& x) { return x[0] == 0 ? x[2] * x[2] : x[2] * x[2] + x[0] * x[1]; };
  CHECK(fluxion::sparse_hessian(f, std::array{0.0, 1.0, 1.0}).hessian(0, 1) == near(1, 1e-7));

  const auto g = [](const auto& x) { return x[0] > 0 ? x[0] * x[1] : x[1] * x[2]; };
  auto result = fluxion::sparse_hessian(g, Values{1, 1, 1});
  CHECK(fluxion::sparse_hessian(g, Values{-1, 1, 1}, result).hessian.pattern_grew());
  CHECK((result.hessian.nonzeros() == 2 && result.hessian(0, 1) == 0 && result.hessian(1, 2) == 1));
  CHECK(!fluxion::sparse_hessian(g, Values{1, 1, 1}, result).hessian.pattern_grew());
}

TEST_CASE("assembly agrees with the dense drivers, also where an index stands twice") {
  test::Random random(5);
  const test::Expression expression(random, 3, 12, test::Expression::Flow::branching);
  const auto element = [&](const auto& p, const auto& weight) { return weight * expression(p) + p[0] * p[2]; };
  const auto rows = [&](const auto& p) { return std::array{expression(p), p[0] * p[1]}; };
  for (const std::size_t count : {0U, 7U, 700U}) {
    const Values x = random_values(random, 12);
    const Values data = random_values(random, count);
    std::vector<std::array<int, 3>> elements(count);
    for (auto& indices : elements) std::ranges::generate(indices, [&] { return static_cast<int>(random.below(12)); });
    const auto gathered = [&]<class X>(const std::vector<X>& p, std::size_t e) {
      std::array<X, 3> entries;
      std::ranges::transform(elements[e], entries.begin(), [&](int j) { return p[static_cast<std::size_t>(j)]; });
      return entries;
    };
    const auto sum = [&]<class X>(const std::vector<X>& p) {
      X total = 0;
      for (std::size_t e = 0; e < count; ++e) total += element(gathered(p, e), data[e]);
      return total;
    };
    const auto stack = [&]<class X>(const std::vector<X>& p) {
      std::vector<X> all;
      for (std::size_t e = 0; e < count; ++e) std::ranges::copy(rows(gathered(p, e)), std::back_inserter(all));
      return all;
    };
    auto got = fluxion::assemble_hessian(element, x, elements, data);
    check_second_order(got, fluxion::hessian(sum, x));
    const auto alone = got;
    CHECK(!fluxion::assemble_hessian(element, x, elements, data, got, Threads{3}).hessian.pattern_grew());
    CHECK(std::ranges::equal(got.hessian.values(), alone.hessian.values()));
    CHECK(fluxion::assemble_gradient(element, x, elements, data).gradient[4] == near(got.gradient[4], 1e-12, 1));
    CHECK(differences(fluxion::assemble_jacobian(rows, x, elements).jacobian,
                      fluxion::jacobian<4>(stack, x).jacobian) == 0);
    std::ranges::reverse(elements);
    check_second_order(fluxion::assemble_hessian(element, x, elements, data, got), fluxion::hessian(sum, x));
  }
}

TEST_CASE("an element's Hessian can be projected, and a bad index is named") {
  // The eigenvalues are 3, 0 and -3, and the first has the vector (1, 1, 0).
  const auto saddle = [](const auto& p) { return 3 * p[0] * p[1]; };
  const std::vector<std::array<int, 3>> elements{{0, 1, 2}};
  const auto semidefinite = fluxion::assemble_hessian(saddle, Values(3), elements, fluxion::Projected{}).hessian;
  CHECK((semidefinite(0, 0) == near(1.5) && semidefinite(0, 1) == near(1.5) && semidefinite(2, 2) == 0));
  const auto definite = fluxion::assemble_hessian(saddle, Values(3), elements, fluxion::Projected{1}).hessian;
  CHECK((definite(0, 0) == near(2) && definite(0, 1) == near(1) && definite(2, 2) == 1));

  CHECK_THROWS_WITH_AS(fluxion::assemble_gradient(saddle, Values(3), std::vector<std::array<int, 2>>{{0, 1}, {2, -1}}),
                       "fluxion: element 1 has the index -1, but the point has 3 entries", std::out_of_range);
}
