// The special functions' part of the rule table.
#pragma once

#include "bessel.hpp"
#include "gamma.hpp"
#include "incomplete.hpp"
#include "integrals.hpp"
#include "polynomials.hpp"

// ENTRY(function, rule, number of arguments), under the names and argument orders of Boost.Math.
#define FLUXION_SPECIAL_FUNCTIONS(ENTRY)     \
  ENTRY(airy_ai, AiryAi, 1)                  \
  ENTRY(airy_ai_prime, AiryAiPrime, 1)       \
  ENTRY(airy_bi, AiryBi, 1)                  \
  ENTRY(airy_bi_prime, AiryBiPrime, 1)       \
  ENTRY(beta, Beta, 2)                       \
  ENTRY(beta, IncompleteBeta, 3)             \
  ENTRY(cyl_bessel_i, BesselI, 2)            \
  ENTRY(cyl_bessel_j, BesselJ, 2)            \
  ENTRY(cyl_bessel_k, BesselK, 2)            \
  ENTRY(cyl_neumann, BesselY, 2)             \
  ENTRY(digamma, Digamma, 1)                 \
  ENTRY(ellint_1, EllipticK, 1)              \
  ENTRY(ellint_2, EllipticE, 1)              \
  ENTRY(erf_inv, ErfInv, 1)                  \
  ENTRY(erfc_inv, ErfcInv, 1)                \
  ENTRY(expint, ExpintEi, 1)                 \
  ENTRY(expint, ExpintEn, 2)                 \
  ENTRY(gamma_p, GammaP, 2)                  \
  ENTRY(gamma_p_derivative, GammaDensity, 2) \
  ENTRY(gamma_q, GammaQ, 2)                  \
  ENTRY(hermite, Hermite, 2)                 \
  ENTRY(ibeta, Ibeta, 3)                     \
  ENTRY(ibeta_derivative, BetaDensity, 3)    \
  ENTRY(ibetac, Ibetac, 3)                   \
  ENTRY(laguerre, Laguerre, 2)               \
  ENTRY(laguerre, AssociatedLaguerre, 3)     \
  ENTRY(lambert_w0, LambertW0, 1)            \
  ENTRY(lambert_wm1, LambertWm1, 1)          \
  ENTRY(legendre_p, Legendre, 2)             \
  ENTRY(lgamma, Lgamma, 1)                   \
  ENTRY(polygamma, Polygamma, 2)             \
  ENTRY(sinc_pi, Sinc, 1)                    \
  ENTRY(sph_bessel, SphericalJ, 2)           \
  ENTRY(sph_neumann, SphericalY, 2)          \
  ENTRY(tgamma, Tgamma, 1)                   \
  ENTRY(tgamma, UpperGamma, 2)               \
  ENTRY(tgamma_lower, LowerGamma, 2)         \
  ENTRY(trigamma, Trigamma, 1)

// Other names for the same rules: those of <cmath>, and the usual one for sinc.
#define FLUXION_SPECIAL_SYNONYMS(ENTRY)        \
  ENTRY(assoc_laguerre, AssociatedLaguerre, 3) \
  ENTRY(comp_ellint_1, EllipticK, 1)           \
  ENTRY(comp_ellint_2, EllipticE, 1)           \
  ENTRY(legendre, Legendre, 2)                 \
  ENTRY(sinc, Sinc, 1)
