// std::complex over the library's numbers, with all its functions.
#pragma once

#include "fluxion.hpp"
