#include <boost/multiprecision/mpfr.hpp>
#include <fluxion/multiprecision.hpp>

#include "support/matrices.hpp"

TEST_CASE("dense algorithms in 50 digits") {
  namespace mp = boost::multiprecision;
  test::in_a_driver<mp::number<mp::mpfr_float_backend<50>, mp::et_off>>([](auto move) {
    test::check_products(move);
    test::check_square_solves(move);
    test::check_eigenpairs(move);
  });
}
