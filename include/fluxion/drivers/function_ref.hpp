// A reference to something callable, as C++26's std::function_ref. It costs far less to compile than a std::function.
#pragma once

#include <concepts>

#include "fluxion/core/attributes.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class Signature> class FunctionRef;

// What it refers to must outlive it.
template <class R, class... Args> class FunctionRef<R(Args...)> {
 public:
  template <class F>
    requires(!std::same_as<F, FunctionRef>)
  FunctionRef(const F& f) : target_(&f), call_(&call<F>) {}  // NOLINT(*-explicit-*)

  R operator()(Args... args) const { return call_(target_, args...); }

 private:
  template <class F> [[gnu::cold]] static R call(const void* target, Args... args) {
    return (*static_cast<const F*>(target))(args...);
  }

  const void* target_;
  R (*call_)(const void*, Args...);
};

}  // namespace fluxion::FLUXION_DETAIL
