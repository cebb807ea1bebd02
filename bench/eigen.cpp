#include <fluxion/eigen.hpp>

#include "contest.hpp"
#include "ours.hpp"
#include "peers/ceres.hpp"

namespace {

const bench::Table table{"Inside Eigen, with 4 directions, ns", 8};

template <class Library, int Fixed, class Compute> void enter(const std::string& name, int size, Compute compute) {
  using X = typename Library::template Number<4>;
  using Matrix = Eigen::Matrix<X, Fixed, Fixed>;
  const auto prepare = [=] {
    const auto random = bench::random_numbers(static_cast<std::size_t>(size) * static_cast<std::size_t>(size));
    Matrix b(size, size);
    for (int k = 0; k < b.size(); ++k)
      b(k) = Library::template variable<4>(random[static_cast<std::size_t>(k)], k % 7 % 4);
    Matrix a = b + b.transpose();
    a.diagonal().array() += X(size);
    const auto numbers = [=] {
      std::vector<double> all;
      for (const Eigen::MatrixX<X> result = compute(a, b); const X& entry : result.reshaped())
        all.push_back(Library::derivative(entry, 1));
      return all;
    };
    return bench::Work{[=] {
                         auto result = compute(a, b);
                         benchmark::DoNotOptimize(result.data());
                         benchmark::ClobberMemory();
                       },
                       numbers};
  };
  bench::enter(
      {table, name + ", " + std::to_string(size) + (Fixed == Eigen::Dynamic ? "" : ", fixed"), Library::name, prepare});
}

template <class Library, int Fixed> void enter_size(int size) {
  enter<Library, Fixed>("product", size, [](const auto& a, const auto& b) { return (a * b).eval(); });
  enter<Library, Fixed>("LU, a vector", size,
                        [](const auto& a, const auto& b) { return a.partialPivLu().solve(b.col(0)).eval(); });
  enter<Library, Fixed>("LU, a matrix", size,
                        [](const auto& a, const auto& b) { return a.partialPivLu().solve(b).eval(); });
  enter<Library, Fixed>("Cholesky, a vector", size,
                        [](const auto& a, const auto& b) { return a.llt().solve(b.col(0)).eval(); });
}

template <class Library> void enter_all() {
  enter_size<Library, 3>(3);
  for (const int size : {8, 256}) enter_size<Library, Eigen::Dynamic>(size);
}

const bench::Entries ours(enter_all<bench::Ours>);
const bench::Entries ceres(enter_all<bench::Ceres>);

}  // namespace
