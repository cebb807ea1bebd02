// Precompiled for the tests that share it.
#include <boost/multiprecision/mpfr.hpp>
#include <fluxion/multiprecision.hpp>
#include <fluxion/special.hpp>

#include "../support/check.hpp"
