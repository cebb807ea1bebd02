// Algorithms that would be wrong at diagonal or zero-valued inputs do not compile.
#pragma once

#include "sparse.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class M> struct RefusedDecomposition {
  static_assert(never<M>,
                "fluxion: this Eigen decomposition would lose derivatives. Use JacobiSVD, SelfAdjointEigenSolver or "
                "ColPivHouseholderQR, or solve in plain numbers and apply fluxion::implicit");
};

template <class M> struct RefusedSolver {
  static_assert(never<M>,
                "fluxion: this Eigen solver would lose derivatives. Use SimplicialLDLT, ConjugateGradient or a dense "
                "solver, or solve in plain numbers and apply fluxion::implicit");
};

}  // namespace fluxion::FLUXION_DETAIL

namespace Eigen {

// Every Schur form, general eigensolver and QZ starts from one of these three.
template <fluxion::detail::Carrying M> class HessenbergDecomposition<M> : fluxion::detail::RefusedDecomposition<M> {};
template <fluxion::detail::Carrying M> class Tridiagonalization<M> : fluxion::detail::RefusedDecomposition<M> {};
template <fluxion::detail::Carrying M> class RealQZ<M> : fluxion::detail::RefusedDecomposition<M> {};

template <FLUXION_PIVOTED_PARAMETERS>
  requires fluxion::detail::Carrying<M>
class CompleteOrthogonalDecomposition<FLUXION_PIVOTED(M)> : fluxion::detail::RefusedDecomposition<M> {};

// The bases of BDCSVD and of every iterative solver. Our JacobiSVD and ConjugateGradient do not use them.
template <class Svd>
  requires fluxion::detail::Carrying<typename internal::traits<Svd>::MatrixType>
class SVDBase<Svd> : fluxion::detail::RefusedDecomposition<Svd> {};

template <class Solver>
  requires fluxion::detail::Carrying<typename internal::traits<Solver>::MatrixType>
class IterativeSolverBase<Solver> : fluxion::detail::RefusedSolver<Solver> {};

template <fluxion::detail::Carrying M, class Ordering>
class SparseLU<M, Ordering> : fluxion::detail::RefusedSolver<M> {};
template <fluxion::detail::Carrying M, class Ordering>
class SparseQR<M, Ordering> : fluxion::detail::RefusedSolver<M> {};

// Making a rotation and applying one each have a shortcut at the identity.
template <class X>
  requires fluxion::Number<fluxion::detail::RealPart<X>>
class JacobiRotation<X> : fluxion::detail::RefusedDecomposition<X> {};

// The workspace of pruned products and of triangular solves with a sparse right-hand side.
template <class X, class StorageIndex>
  requires fluxion::Number<fluxion::detail::RealPart<X>>
class internal::AmbiVector<X, StorageIndex> {
  static_assert(fluxion::detail::never<X>,
                "fluxion: this would drop entries that have derivatives. Prune after the product, or solve with a "
                "dense right-hand side");
};

}  // namespace Eigen
