// Precompiled for the tests that share it.
#include <fluxion/eigen.hpp>

#include "../support/check.hpp"
