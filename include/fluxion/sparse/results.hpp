#pragma once

#include "fluxion/drivers/results.hpp"
#include "sparse_matrix.hpp"

namespace fluxion {

/// `value` is a std::vector, or an Eigen vector if the point or the output is one.
template <Real T, class V = Vector<T>> using SparseJacobianResult = JacobianResult<V, SparseMatrix<T>>;

/// The Hessian stores its lower triangle.
template <Real T, class V = Vector<T>> using SparseHessianResult = HessianResult<T, V, SparseMatrix<T>>;

}  // namespace fluxion
