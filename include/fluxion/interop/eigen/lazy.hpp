// A value that is computed when first asked for. Several threads may ask.
#pragma once

#include <mutex>
#include <optional>

#include "fluxion/core/attributes.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy& /*other*/) {}
  Lazy& operator=(const Lazy& /*other*/) {  // NOLINT(*-self-assignment): forgetting is always safe.
    value_.reset();
    return *this;
  }
  ~Lazy() = default;

  template <class Make> const T& get(const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_.emplace(make());
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace fluxion::FLUXION_DETAIL
