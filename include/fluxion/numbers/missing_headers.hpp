// Turns a forgotten header into an error that names it.
#pragma once

#include "../rules/number.hpp"

namespace fluxion {
namespace detail {

template <class...> inline constexpr bool never = false;

// As a parameter it needs a conversion, so the real function wins whenever it is declared.
struct NeedsSpecialHeader {
  template <Number X> NeedsSpecialHeader(const X& /*x*/) {  // NOLINT(*-explicit-*)
    static_assert(never<X>, "fluxion: tgamma and lgamma need #include <fluxion/special.hpp>");
  }
};

}  // namespace detail

double tgamma(detail::NeedsSpecialHeader x);
double lgamma(detail::NeedsSpecialHeader x);

}  // namespace fluxion
