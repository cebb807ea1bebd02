#pragma once

#include <cfenv>

#include "fluxion/rules/attributes.hpp"

namespace fluxion::detail {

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

}  // namespace fluxion::detail
