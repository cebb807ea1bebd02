// Precompiled for the tests that share it.
#include <fluxion/fluxion.hpp>

#include "../support/check.hpp"
