// Boost.Multiprecision numbers as primals. Include the header of the backend too.
#pragma once

#include "core/push_macros.inc"

#include <boost/multiprecision/number.hpp>

#include "fluxion.hpp"

// An expression such as T(1) / 3 may stand wherever its number may: as a point, or as a branch of `choose`.
template <class Operation, class A, class B, class C, class D>
struct fluxion::detail::Evaluation<boost::multiprecision::detail::expression<Operation, A, B, C, D>> {
  using type = typename boost::multiprecision::detail::expression<Operation, A, B, C, D>::result_type;
};

#include "core/pop_macros.inc"
