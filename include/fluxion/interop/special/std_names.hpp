// The special functions' share of std_overloads.hpp.
#pragma once

#include "functions.hpp"

namespace std {

using fluxion::assoc_laguerre, fluxion::hermite, fluxion::laguerre, fluxion::legendre;
using fluxion::beta, fluxion::comp_ellint_1, fluxion::comp_ellint_2, fluxion::expint, fluxion::lgamma, fluxion::tgamma;
using fluxion::cyl_bessel_i, fluxion::cyl_bessel_j, fluxion::cyl_bessel_k, fluxion::cyl_neumann;
using fluxion::sph_bessel, fluxion::sph_neumann;

}  // namespace std
