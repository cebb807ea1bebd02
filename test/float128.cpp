#include <istream>

// With GNU extensions, Boost 1.74's gmp.hpp compiles only if this is declared. Nothing calls it.
std::istream& operator>>(std::istream& in, __float128& x);

#include <boost/multiprecision/float128.hpp>

#include "support/oracle.hpp"

TEST_CASE("slopes in quadruple precision") {
  test::check_first_order<boost::multiprecision::float128>({.points = 10, .tolerance = 2e-33});
}
