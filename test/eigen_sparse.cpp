#include "support/matrices.hpp"

using test::same_matrix;
using test::times;

TEST_CASE("sparse algorithms to second order, with entries whose value is zero") {
  test::in_nested_drivers<double>([]<class X>(test::Mover<X> move) {
    using M = Eigen::MatrixX<X>;
    using Sparse = Eigen::SparseMatrix<X>;
    for (const double coupling : test::couplings) {
      M a = test::symmetric(test::moving_matrix(move, 4, 4, coupling));
      a(0, 3) = a(3, 0) = 0;
      const Eigen::VectorX<X> b = Eigen::VectorX<X>::NullaryExpr(4, [&] { return move(coupling); });
      const Sparse s = a.sparseView();
      CHECK(s.nonZeros() == 14);
      CHECK(same_matrix(M(s * b), times(a, b)));
      CHECK(same_matrix(M(Sparse(s * s)), times(a, a)));
      CHECK(same_matrix(M(Sparse(b * s.col(1).transpose())), times(b, a.row(1))));

      CHECK(same_matrix(times(a, M(Eigen::SimplicialLDLT<Sparse>(s).solve(b))), b));
      CHECK(same_matrix(times(a, M(Eigen::SimplicialLLT<Sparse>(s).solve(b))), b));
      Eigen::ConjugateGradient<Sparse> iterative(s);
      CHECK(same_matrix(times(a, iterative.solve(b)), b));
      CHECK(iterative.info() == Eigen::Success);
      CHECK(iterative.preconditioner().rows() == 4);
    }
  });
}
