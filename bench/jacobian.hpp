#pragma once

#include "contest.hpp"
#include "untuned.hpp"

namespace bench {

inline const Table one_jacobian{"One Jacobian, ns"};
inline const Table program_jacobian{"One Jacobian from a program, ns", 20};

// A kernel's values and Jacobian through a peer's number type. `Peer` says how to seed and read that.
template <class Peer, class Kernel> [[gnu::flatten]] auto peer_jacobian(const std::array<double, Kernel::inputs>& x) {
  constexpr int n = Kernel::inputs;
  using Number = typename Peer::template Number<n>;
  const auto y = [&]<int... I>(std::integer_sequence<int, I...>) {
    return Kernel{}(std::array<Number, n>{Peer::template variable<n>(x[I], I)...});
  }(std::make_integer_sequence<int, n>{});

  std::array<std::array<double, n + 1>, Kernel::outputs> rows;
  for (std::size_t i = 0; i < Kernel::outputs; ++i) {
    rows[i][0] = Peer::value(y[i]);
    for (std::size_t j = 0; j < x.size(); ++j) rows[i][j + 1] = Peer::derivative(y[i], static_cast<int>(j));
  }
  return rows;
}

inline const auto list_rows = [](const auto& rows, std::vector<double>& all) {
  for (const auto& row : rows) all.insert(all.end(), row.begin(), row.end());
};

inline const auto list_jacobian = [](const auto& result, std::vector<double>& all) {
  for (std::size_t i = 0; i < result.jacobian.rows(); ++i) {
    all.push_back(result.value[i]);
    for (std::size_t j = 0; j < result.jacobian.cols(); ++j) all.push_back(result.jacobian(i, j));
  }
};

template <class Peer, class Kernel> void enter_peer_jacobian(const Table& table) {
  const auto compute = [](const auto& x) { return peer_jacobian<Peer, Kernel>(x); };
  enter({table, Kernel::name, Peer::name, [=] { return point_by_point<Kernel::inputs>(compute, list_rows); }});
}

template <class Peer> void enter_peer_jacobians() {
  kernels::each_straight([]<class Kernel>(Kernel) {
    for (const Table* table : {&one_jacobian, &program_jacobian}) enter_peer_jacobian<Peer, Kernel>(*table);
  });
}

}  // namespace bench
