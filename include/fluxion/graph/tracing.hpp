// One call of a function on nodes. Its nodes belong to their graph only on its thread and while it lasts. Anywhere else
// they are constants, so that one which the function kept for a later call never touches a graph that is gone.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "fluxion/core/errors.hpp"
#include "fluxion/core/fallback.hpp"

namespace fluxion::state {

// It is outside `detail`, so that files built with different flags share it.
class Tracing {
 public:
  Tracing() : outer_(std::exchange(current, this)) { innermost = serial_; }
  ~Tracing() {
    current = outer_;
    innermost = outer_ != nullptr && outer_->abandoned_ == Fallback::none ? outer_->serial_ : idle;
  }
  Tracing(const Tracing&) = delete;
  Tracing& operator=(const Tracing&) = delete;

  // It is odd, and so never 0.
  [[nodiscard]] std::uint32_t serial() const { return serial_; }

  FLUXION_CONDUIT static bool is_innermost(std::uint32_t serial) { return serial == innermost; }
  FLUXION_CONDUIT static bool is_under_way(std::uint32_t serial) {
    return is_innermost(serial) || is_further_out(serial);
  }

  // Gives up on the innermost call. Its nodes become constants, so the function runs on without noting anything.
  static void abandon(Fallback reason) {
    if (current != nullptr && current->abandoned_ == Fallback::none) current->abandoned_ = reason;
    innermost = idle;
  }

  // Why the graph lacks some of what the function did, if it does.
  [[nodiscard]] Fallback failure() const {
    return strayed[serial_ / 2 % strayed.size()] == serial_ ? Fallback::other_thread : abandoned_;
  }

 private:
  static constexpr std::uint32_t idle = 2;

  [[gnu::noinline]] static bool is_further_out(std::uint32_t serial) noexcept {
    for (const Tracing* tracing = current; tracing != nullptr; tracing = tracing->outer_) {
      if (tracing->serial_ == serial) return tracing->abandoned_ == Fallback::none;
    }
    strayed[serial / 2 % strayed.size()] = serial;  // An exception here could not leave a parallel loop.
    return false;
  }

  static inline thread_local Tracing* current = nullptr;
  static inline thread_local std::uint32_t innermost = idle;
  static inline std::atomic<std::uint32_t> serials = 0;
  static inline std::array<std::atomic<std::uint32_t>, 256> strayed{};  // The latest whose nodes were used elsewhere.

  Tracing* outer_;
  std::uint32_t serial_ = serials.fetch_add(2) + 1;
  Fallback abandoned_ = Fallback::none;
};

}  // namespace fluxion::state
