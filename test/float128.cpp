#include <boost/multiprecision/float128.hpp>

#include "support/oracle.hpp"

TEST_CASE("slopes in quadruple precision") {
  test::check_first_order<boost::multiprecision::float128>({.points = 10, .tolerance = 2e-33});
}
