// Gradients of functions that are written with Eigen, whose matrix operations are single entries of the tape.
#include <fluxion/eigen.hpp>

#include "large.hpp"

namespace {

using Values = std::vector<double>;

// The squared error of a network with 128 inputs, 256 hidden units and 32 outputs: 41,248 weights and biases.
struct Network {
  static constexpr Eigen::Index inputs = 128, hidden = 256, outputs = 32;
  static constexpr Eigen::Index first_biases = hidden * inputs, second_layer = first_biases + hidden;
  static constexpr Eigen::Index second_biases = second_layer + outputs * hidden, size = second_biases + outputs;

  Eigen::MatrixXd samples, targets;

  explicit Network(Eigen::Index batch)
      : samples(0.01 * Eigen::MatrixXd::Random(inputs, batch)), targets(Eigen::MatrixXd::Random(outputs, batch)) {}

  template <class T> static auto matrix(T* w, Eigen::Index rows, Eigen::Index columns) {
    using Dense = Eigen::MatrixX<std::remove_const_t<T>>;
    return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Dense, Dense>>(w, rows, columns);
  }

  template <class T> [[nodiscard]] Eigen::MatrixX<T> units(const T* w) const {
    const Eigen::MatrixX<T> sums = matrix(w, hidden, inputs) * samples;
    return (sums.colwise() + matrix(w + first_biases, hidden, 1).col(0)).array().tanh();
  }
  template <class T> [[nodiscard]] Eigen::MatrixX<T> errors(const T* w, const Eigen::MatrixX<T>& h) const {
    const Eigen::MatrixX<T> sums = matrix(w + second_layer, outputs, hidden) * h;
    return (sums.colwise() + matrix(w + second_biases, outputs, 1).col(0)) - targets;
  }
  template <class T> T operator()(const std::vector<T>& w) const {
    return errors(w.data(), units(w.data())).squaredNorm();
  }

  void backpropagate(const Values& w, Values& gradient) const {
    const Eigen::MatrixXd h = units(w.data());
    const Eigen::MatrixXd of_sums = 2 * errors(w.data(), h);
    const Eigen::MatrixXd of_hidden =
        (matrix(&w[second_layer], outputs, hidden).transpose() * of_sums).array() * (1 - h.array().square());
    const auto layer = [&](Eigen::Index start, const Eigen::MatrixXd& adjoints, const Eigen::MatrixXd& below) {
      auto slopes = matrix(gradient.data() + start, adjoints.rows(), below.rows() + 1);
      if (below.cols() == 1) {
        slopes.leftCols(below.rows()).noalias() = adjoints.col(0) * below.col(0).transpose();
      } else {
        slopes.leftCols(below.rows()).noalias() = adjoints * below.transpose();
      }
      slopes.rightCols(1) = adjoints.rowwise().sum();
    };
    layer(0, of_hidden, samples);
    layer(second_layer, of_sums, h);
  }
};

// The negative log-likelihood of a Gaussian process at 200 points. The inputs are each point's noise, then two scales.
struct GaussianProcess {
  static constexpr Eigen::Index points = 200;
  Eigen::VectorXd times = Eigen::VectorXd::LinSpaced(points, 0, 20), observed = times.array().sin();

  template <class T> T operator()(const std::vector<T>& p) const {
    using std::exp;
    Eigen::MatrixX<T> covariance(points, points);
    for (Eigen::Index j = 0; j < points; ++j) {
      for (Eigen::Index i = j; i < points; ++i) {
        const double distance = times[i] - times[j];
        covariance(i, j) = p[points] * exp(-distance * distance * p[points + 1]);
      }
      covariance(j, j) += p[static_cast<std::size_t>(j)];
    }
    const Eigen::LLT<Eigen::MatrixX<T>> cholesky(covariance);
    return observed.dot(cholesky.solve(observed.cast<T>())) / 2 + cholesky.matrixLLT().diagonal().array().log().sum();
  }
};

template <class F> bench::Work by_fluxion(const F& f, std::size_t size) {
  return bench::gradient_work(size, 1000, [=](const Values& x, Values& gradient) {
    fluxion::GradientResult<double> result{0, std::move(gradient)};
    gradient = std::move(fluxion::gradient(f, x, result).gradient);
  });
}

const bench::Entries entries([] {
  const bench::Table networks{"Gradient of a network of 41,248 weights, µs", 15};
  for (const Eigen::Index batch : {1, 16, 128}) {
    const std::string row = "batch of " + std::to_string(batch);
    const Network network(batch);
    const auto by_hand = [=](const Values& w, Values& gradient) { network.backpropagate(w, gradient); };
    bench::enter({networks, row, "fluxion", [=] { return by_fluxion(network, Network::size); }});
    bench::enter({networks, row, "by hand", [=] { return bench::gradient_work(Network::size, 1000, by_hand); }});
  }

  const bench::Table process{"Gradient of a Gaussian process's likelihood, µs", 10};
  const GaussianProcess f;
  const auto value = [=, x = bench::random_numbers(202)] { benchmark::DoNotOptimize(f(x)); };
  bench::enter({process, "200 points, 202 inputs", "fluxion", [=] { return by_fluxion(f, 202); }});
  bench::enter({process, "200 points, 202 inputs", "its value", [=] { return bench::Work{value, nullptr, 1000}; }});
});

}  // namespace
