// The derivatives of singular values and vectors, from those of the matrix.
#pragma once

#include "clusters.hpp"
#include "products.hpp"

namespace fluxion::FLUXION_DETAIL {

// The refinement step of Ogita and Aishima (2020), on the derivatives alone, for a matrix that is not wide.
template <class X> class SingularTriplets {
  using S = Scalar<X>;
  using Dense = Eigen::MatrixX<X>;

 public:
  Eigen::VectorX<X> sigma;
  Dense u, v;

  struct Plain {
    Eigen::VectorX<S> values;
    Eigen::MatrixX<S> left, right;
  };

  [[gnu::noinline]] SingularTriplets(const Dense& a, const Plain& plain) : SingularTriplets(plain) {
    const auto& [values, left, right] = plain;
    // A last value of 0 gathers the singular values that cannot be told from it.
    Eigen::VectorX<S> padded = Eigen::VectorX<S>::Zero(n_ + 1);
    Eigen::VectorX<S> errors = padded;
    padded.head(n_) = values;
    errors.head(n_) = (primals(a) * right - left.leftCols(n_) * values.asDiagonal()).colwise().norm() +
                      (primals(a).transpose() * left.leftCols(n_) - right * values.asDiagonal()).colwise().norm();
    clusters_ = clusters(padded, errors);
    rank_ = clusters_.back().first;

    refine(a, plain);
    mark_narrow_gaps(a, padded);
    mark_splits(a);
  }

  // a without its singular values from `rank` on. Only the gap at the cut matters, so no vector turns within either
  // side.
  [[gnu::noinline]] static Dense truncated(const Dense& a, const Plain& plain, Eigen::Index rank) {
    SingularTriplets triplets(plain);
    triplets.rank_ = rank;
    triplets.clusters_.assign(static_cast<std::size_t>(rank), {0, rank});
    triplets.refine(a, plain);
    const Dense kept = triplets.v.leftCols(rank);
    return Dense(a * kept) * Dense(kept.transpose());
  }

 private:
  explicit SingularTriplets(const Plain& plain)
      : sigma(plain.values.template cast<X>()),
        u(plain.left.template cast<X>()),
        v(plain.right.template cast<X>()),
        n_(sigma.size()) {}

  void refine(const Dense& a, const Plain& plain) {
    const Dense change = variations(a);
    const Dense on_right = change * plain.right;
    const Dense on_left = change.transpose() * plain.left;
    for (int step = 0; step < Parts<X>::order; ++step) {
      // Unlike u'a v, this has no terms that grow as the square of 1 / gap and then cancel.
      for (Eigen::Index i = 0; i < n_; ++i) {
        sigma(i) = plain.values(i) + (on_right.col(i).dot(u.col(i)) + on_left.col(i).dot(v.col(i))) /
                                         (u.col(i).dot(plain.left.col(i)) + v.col(i).dot(plain.right.col(i)));
      }
      refine_vectors(a);
      if (step == 0) coupling_.first = coupling_.latest;
    }
  }

  void refine_vectors(const Dense& a) {
    Dense f = orthogonality_defect(u) / 2;
    Dense g = orthogonality_defect(v) / 2;
    const Dense image = a * v;
    const Dense projected = u.transpose() * image;

    // u'a v - sigma, as it would be with orthonormal u and v. What is left for f and g is to turn them.
    coupling_.latest = variations(projected) + f.leftCols(n_) * sigma.asDiagonal();
    coupling_.latest.topRows(n_) += sigma.asDiagonal() * g;
    for (Eigen::Index j = 0; j < rank_; ++j) {
      for (Eigen::Index i = j + 1; i < u.cols(); ++i) turn(f, g, i, j);
    }

    outside_ = variations((image - u * (projected + orthogonality_defect(u) * projected)).eval());
    u += u * f;
    v += v * g;
    if (u.cols() < u.rows())
      u.leftCols(rank_) += outside_.leftCols(rank_) * sigma.head(rank_).cwiseInverse().asDiagonal();
  }

  void turn(Dense& f, Dense& g, Eigen::Index i, Eigen::Index j) const {
    const Dense& coupling = coupling_.latest;
    X left = coupling(i, j) / sigma(j);
    if (i < n_) {
      const X together = cluster(j).holds(i) ? X(0) : X((coupling(i, j) + coupling(j, i)) / (sigma(j) - sigma(i)));
      const X apart = (coupling(i, j) - coupling(j, i)) / (sigma(j) + sigma(i));
      left = (together + apart) / 2;
      g(i, j) += (together - apart) / 2;
      g(j, i) -= (together - apart) / 2;
    }
    f(i, j) += left;
    f(j, i) -= left;
  }

  // A smooth function of the matrix is odd in the singular values, so it weighs each pair of vectors by its value.
  void mark_narrow_gaps(const Dense& a, const Eigen::VectorX<S>& values) {
    GapJudge<X> gaps(a, values(0));
    for (Eigen::Index i = 0; i < rank_; ++i) {
      const S weight = values(i) / values(0);
      if (!gaps.is_narrow(gap_around(values, cluster(i), i), weight)) continue;
      const auto left = gaps.judge(u.col(i), sigma(i), weight);
      make_undefined(v.col(i), gaps.judge(v.col(i), sigma(i), weight).vector);
      make_undefined(u.col(i), left.vector);
      make_undefined(sigma.segment(i, 1), left.value);
    }
  }

  void mark_splits(const Dense& a) {
    for (Eigen::Index i = 0; i < rank_; i += cluster(i).size) {
      const Eigen::Index size = cluster(i).size;
      if (size == 1) continue;
      const auto parts = split<X>(coupling_.within(cluster(i)), a, sigma.segment(i, size), false);
      make_undefined(u.middleCols(i, size), parts);
      make_undefined(v.middleCols(i, size), parts);
    }

    // One zero of a square matrix passes through 0 as abs does. Other zeros leave it like the tip of a cone.
    const Eigen::Index zeros = n_ - rank_;
    if (zeros == 0 || (zeros == 1 && a.rows() == n_)) return;
    Dense escape(u.cols() - rank_ + a.rows(), zeros);
    escape << coupling_.latest.bottomRightCorner(u.cols() - rank_, zeros), outside_.rightCols(zeros);
    const auto parts = moving_parts(escape, a);
    make_undefined(sigma.tail(zeros), parts);
    make_undefined(u.rightCols(u.cols() - rank_), parts);
    if (zeros > 1) make_undefined(v.rightCols(zeros), parts);
  }

  [[nodiscard]] const Cluster& cluster(Eigen::Index i) const { return clusters_[static_cast<std::size_t>(i)]; }

  Eigen::Index n_, rank_ = 0;
  std::vector<Cluster> clusters_;
  Coupling<X> coupling_;
  Dense outside_;  // The part of a v that a thin u does not span.
};

}  // namespace fluxion::FLUXION_DETAIL
