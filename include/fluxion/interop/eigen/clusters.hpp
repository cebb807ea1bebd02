// Repeated eigenvalues and singular values, where derivatives exist only along directions that do not split them.
#pragma once

#include <vector>

#include "accuracy.hpp"

namespace fluxion::FLUXION_DETAIL {

struct Cluster {
  Eigen::Index first, size;

  [[nodiscard]] bool holds(Eigen::Index i) const { return i >= first && i < first + size; }
};

// For each of the sorted values, the run of its neighbours that their error bounds cannot tell from it.
template <class S> std::vector<Cluster> clusters(const Eigen::VectorX<S>& values, const Eigen::VectorX<S>& errors) {
  using std::abs;
  std::vector<Cluster> of;
  const S epsilon = std::numeric_limits<S>::epsilon();
  for (Eigen::Index first = 0, end = 1; first < values.size(); ++end) {
    if (end < values.size() &&
        abs(values(end) - values(end - 1)) <= 4 * (errors(end) + errors(end - 1) + epsilon * abs(values(end))))
      continue;
    of.insert(of.end(), static_cast<std::size_t>(end - first), {first, end - first});
    first = end;
  }
  return of;
}

// The distance from value i to the nearest one outside its cluster, or 0 if there is none.
template <class S> S gap_around(const Eigen::VectorX<S>& values, const Cluster& cluster, Eigen::Index i) {
  using std::abs;
  S gap = 0;
  for (const Eigen::Index other : {cluster.first - 1, cluster.first + cluster.size}) {
    if (other < 0 || other == values.size()) continue;
    if (const S distance = abs(values(other) - values(i)); gap == 0 || distance < gap) gap = distance;
  }
  return gap;
}

// Which parts of `block` exceed the rounding errors of the same parts of `whole`.
template <class X> PartSet moving_parts(const Eigen::MatrixX<X>& block, const Eigen::MatrixX<X>& whole) {
  using S = Scalar<X>;
  PartSet moving(Parts<X>::count);
  for (std::size_t part = 1; part < moving.size(); ++part) {
    const S noise = S(16 * whole.rows()) * std::numeric_limits<S>::epsilon() * plane(whole, part).norm();
    moving[part] = plane(block, part).norm() > noise;
  }
  return with_higher_parts<X>(moving);
}

// The matrix in the vectors, less its values, at the first and at the latest step of a refinement.
template <class X> struct Coupling {
  Eigen::MatrixX<X> first, latest;

  // Beside a narrow gap, later steps add rounding errors to the first derivatives.
  [[nodiscard]] Eigen::MatrixX<X> within(const Cluster& cluster) const {
    const auto block = [&](const Eigen::MatrixX<X>& m) {
      return m.block(cluster.first, cluster.first, cluster.size, cluster.size);
    };
    return block(first).binaryExpr(block(latest), [](const X& early, const X& late) {
      return Parts<X>::make(
          [&](std::size_t part) { return Parts<X>::get(Parts<X>::degree(part) > 1 ? late : early, part); });
    });
  }
};

// `block` is the matrix in the cluster's vectors. Where it splits the values, they get their one-sided first
// derivatives, in order, which makes a symmetric function of them right. Returns the parts that split.
template <class X, class Values>
PartSet split(const Eigen::MatrixX<X>& block, const Eigen::MatrixX<X>& whole, Values&& values, bool ascending) {
  using S = Scalar<X>;
  const Eigen::MatrixX<X> symmetric = (block + block.transpose()) / 2;
  Eigen::MatrixX<X> uneven = symmetric;
  uneven.diagonal().array() -= symmetric.trace() / X(block.rows());
  PartSet parts = moving_parts(uneven, whole);

  Eigen::MatrixX<S> value_planes = planes<0>(Eigen::VectorX<X>(values));
  for (std::size_t part = 1; part < parts.size(); ++part) {
    if (!parts[part]) continue;
    auto column = value_planes.col(static_cast<Eigen::Index>(part));
    column = Eigen::SelfAdjointEigenSolver<Eigen::MatrixX<S>>(plane(symmetric, part).eval(), Eigen::EigenvaluesOnly)
                 .eigenvalues();
    if (!ascending) column.reverseInPlace();
    if (Parts<X>::degree(part) > 1) column.setConstant(std::numeric_limits<S>::quiet_NaN());
  }
  values = from_planes<X, 0>(value_planes);
  return parts;
}

// I - Q'Q, taking the primals as exactly orthonormal.
template <class X> Eigen::MatrixX<X> orthogonality_defect(const Eigen::MatrixX<X>& q) {
  return -variations((q.transpose() * q).eval());
}

}  // namespace fluxion::FLUXION_DETAIL
