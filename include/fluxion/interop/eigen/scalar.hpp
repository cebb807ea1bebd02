// What Eigen asks of a scalar type.
#pragma once

#include <Eigen/Dense>

#include "fluxion/fluxion.hpp"

#if !(EIGEN_WORLD_VERSION == 3 && ((EIGEN_MAJOR_VERSION == 4 && EIGEN_MINOR_VERSION < 90) || EIGEN_MAJOR_VERSION == 5))
#error "fluxion: eigen.hpp specialises Eigen's internals, and is tested with Eigen 3.4 and 5 only"
#endif

// Eigen 5 gives its pivoting decompositions one more template parameter.
#if EIGEN_MAJOR_VERSION == 5
#define FLUXION_PIVOTED_PARAMETERS class M, class PermutationIndex
#define FLUXION_PIVOTED(matrix) matrix, PermutationIndex
#else
#define FLUXION_PIVOTED_PARAMETERS class M
#define FLUXION_PIVOTED(matrix) matrix
#endif

namespace fluxion::FLUXION_DETAIL {

template <Number X> struct EigenTraits<X> : Eigen::GenericNumTraits<X> {
  using Real = X;
  using NonInteger = X;
  using Nested = X;
  using Literal = X;

  static constexpr int IsSigned = 1;
  static constexpr int RequireInitialization = 1;
  static constexpr int ReadCost = 1;
  static constexpr int AddCost = 2;
  static constexpr int MulCost = 4;

  static X dummy_precision() {
    if constexpr (std::floating_point<Scalar<X>>) {
      return Eigen::NumTraits<Scalar<X>>::dummy_precision();
    } else {
      return 1000 * std::numeric_limits<X>::epsilon();
    }
  }
};

// An Eigen type whose entries are our numbers, real or complex.
template <class M>
concept Carrying = Number<RealPart<typename M::Scalar>>;

// One whose entries can be taken apart into planes.
template <class M>
concept Planar = Number<typename M::Scalar> && has_planes<typename M::Scalar>;

}  // namespace fluxion::FLUXION_DETAIL

namespace Eigen {

template <fluxion::Real A, fluxion::Real B, class Operation>
  requires(fluxion::Operands<A, B> && !std::same_as<A, B>)
struct ScalarBinaryOpTraits<A, B, Operation> {
  using ReturnType = fluxion::Common<A, B>;
};

}  // namespace Eigen
