// Eigen's in-place decompositions, such as LLT<Ref<MatrixXd>>, leave their factors in the caller's matrix.
#pragma once

#include <variant>

#include "scalar.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class M>
concept InPlace = !std::same_as<M, typename M::PlainObject>;

// The caller's matrix, if M refers to one.
template <class M> using Borrowed = std::conditional_t<InPlace<M>, M, std::monostate>;

}  // namespace fluxion::FLUXION_DETAIL
