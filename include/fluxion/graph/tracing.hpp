// One call of a function on nodes. Its nodes belong to their graph only on its thread and while it lasts. Anywhere else
// they are constants, so that one which the function kept for a later call never touches a graph that is gone.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "fluxion/core/errors.hpp"

namespace fluxion::state {

// It is outside `detail`, so that files built with different flags share it.
class Tracing {
 public:
  Tracing() : outer_(std::exchange(current, this)) {}
  ~Tracing() { current = outer_; }
  Tracing(const Tracing&) = delete;
  Tracing& operator=(const Tracing&) = delete;

  // Never 0.
  [[nodiscard]] std::uint32_t serial() const { return serial_; }

  FLUXION_CONDUIT static bool is_under_way(std::uint32_t serial) {
    return (current != nullptr && current->serial_ == serial) || is_further_out(serial);
  }

  void check_whole() const {
    if (strayed[serial_ / 2 % strayed.size()] == serial_)
      detail::fail<std::logic_error>("a function that computes on threads of its own cannot be recorded. Use a driver");
  }

 private:
  [[gnu::noinline]] static bool is_further_out(std::uint32_t serial) noexcept {
    for (const Tracing* tracing = current; tracing != nullptr; tracing = tracing->outer_) {
      if (tracing->serial_ == serial) return true;
    }
    strayed[serial / 2 % strayed.size()] = serial;  // An exception here could not leave a parallel loop.
    return false;
  }

  static inline thread_local const Tracing* current = nullptr;
  static inline std::atomic<std::uint32_t> serials = 0;
  static inline std::array<std::atomic<std::uint32_t>, 256> strayed{};  // The latest whose nodes were used elsewhere.

  const Tracing* outer_;
  std::uint32_t serial_ = serials.fetch_add(2) + 1;
};

}  // namespace fluxion::state
