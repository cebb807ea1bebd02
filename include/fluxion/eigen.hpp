// The library's numbers as Eigen scalars, and Eigen vectors in the drivers.
#pragma once

#include "core/push_macros.inc"

#include "fluxion.hpp"
#include "interop/eigen/angle_axis.hpp"
#include "interop/eigen/containers.hpp"
#include "interop/eigen/dense_solvers.hpp"
#include "interop/eigen/iterative.hpp"
#include "interop/eigen/products.hpp"
#include "interop/eigen/qr.hpp"
#include "interop/eigen/refusals.hpp"
#include "interop/eigen/selfadjoint_eigen.hpp"
#include "interop/eigen/sparse.hpp"
#include "interop/eigen/svd.hpp"
#include "interop/eigen/triangular.hpp"

#include "core/pop_macros.inc"
