// A determinant whose derivatives are right at singular matrices too.
#pragma once

#include <optional>

#include "products.hpp"

namespace fluxion::FLUXION_DETAIL {

// Bird's algorithm (2011), which needs no division.
template <class X> X division_free_determinant(const Eigen::MatrixX<X>& a) {
  const Eigen::Index n = a.rows();
  Eigen::MatrixX<X> f = a;
  for (Eigen::Index step = 1; step < n; ++step) {
    Eigen::MatrixX<X> upper = f.template triangularView<Eigen::StrictlyUpper>();
    for (Eigen::Index i = n - 1; i-- > 0;) upper(i, i) = upper(i + 1, i + 1) - f(i + 1, i + 1);
    f = upper.lazyProduct(a);
  }
  return n % 2 == 0 ? X(-f(0, 0)) : f(0, 0);
}

// det(A + E) = det A exp(tr M - tr M^2 / 2 + ...) with M = A^-1 E, where A is the primals. Empty near a singular
// matrix.
template <class X> std::optional<X> taped_determinant(const Eigen::MatrixX<X>& a) {
  using S = Scalar<X>;
  const Eigen::PartialPivLU<Eigen::MatrixX<S>> lu(primals(a));
  // The first derivative, det A times A^-1, stays accurate much closer to a singular matrix than the second does.
  const S least =
      Parts<X>::order == 1 ? std::numeric_limits<S>::epsilon() : std::cbrt(std::numeric_limits<S>::epsilon());
  if (!normal_bits(lu.determinant()) || !(lu.rcond() > least)) return std::nullopt;
  const Eigen::MatrixX<S> inverse = lu.inverse();
  const Eigen::MatrixX<X> change = variations(a);
  X exponent = inverse.transpose().cwiseProduct(change).sum();
  if constexpr (Parts<X>::order == 2) {
    const Eigen::MatrixX<X> m = inverse * change;
    exponent -= m.cwiseProduct(m.transpose()).sum() / 2;
  }
  return lu.determinant() * exp(exponent);
}

// Eliminates with full pivoting until what is left is small enough, in its primals, to matter to a derivative.
template <class X> X determinant(Eigen::MatrixX<X> a) {
  using S = Scalar<X>;
  using std::sqrt;
  if constexpr (is_taped<X>) {
    if (const auto whole = pays_as_one<X>(a.size() * a.rows() / 3) ? taped_determinant(a) : std::nullopt) return *whole;
  }
  X product = 1;
  S small = 0;
  for (Eigen::Index n = a.rows(); n > 0; --n) {
    Eigen::Index row = 0;
    Eigen::Index column = 0;
    const S pivot = plane(a.topLeftCorner(n, n), 0).cwiseAbs().maxCoeff(&row, &column);
    if (n == a.rows()) small = pivot * sqrt(std::numeric_limits<S>::epsilon());
    if (n <= Parts<X>::order && pivot <= small) return product * division_free_determinant<X>(a.topLeftCorner(n, n));
    if (pivot == 0) return X(0);

    const Eigen::Index last = n - 1;
    a.row(row).swap(a.row(last));
    a.col(column).swap(a.col(last));
    product *= (row == last) == (column == last) ? a(last, last) : X(-a(last, last));
    a.col(last).head(last) /= X(a(last, last));
    a.topLeftCorner(last, last).noalias() -= a.col(last).head(last) * a.row(last).head(last);
  }
  return product;
}

}  // namespace fluxion::FLUXION_DETAIL
