// What backward sweeps need in order to notice an underflow that matters.
#pragma once

#include <cfenv>
#include <cmath>

#include "fluxion/core/attributes.hpp"

namespace fluxion::FLUXION_DETAIL {

// An input's weight in a direction along which tangents neither cancel nor tie by chance. It is from 1 to 2.
inline double generic_weight(std::size_t input) {
  const double irrational = std::sqrt(static_cast<double>(input) + 0.3) * 977;
  return 1 + (irrational - std::floor(irrational));
}

// Watches for an underflow from here on, and leaves the caller's flag set if it was.
class UnderflowWatch {
 public:
  UnderflowWatch() : was_set_(seen()) {
    if (!was_set_) return;
    std::fegetexceptflag(&flag_, FE_UNDERFLOW);
    std::feclearexcept(FE_UNDERFLOW);
  }
  ~UnderflowWatch() {
    if (was_set_) std::fesetexceptflag(&flag_, FE_UNDERFLOW);
  }
  UnderflowWatch(const UnderflowWatch&) = delete;
  UnderflowWatch& operator=(const UnderflowWatch&) = delete;

  [[nodiscard]] static bool seen() { return std::fetestexcept(FE_UNDERFLOW) != 0; }

 private:
  bool was_set_;
  std::fexcept_t flag_{};
};

}  // namespace fluxion::FLUXION_DETAIL
