// One call of a function on traced numbers, which is the current one of its thread while it lasts.
#pragma once

#include <atomic>

#include "circuit.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class L> class Trace {
 public:
  Circuit<L>& circuit;  // NOLINT(*-ref-data-members): it is never copied.

  // 1 at the points that have decided everything as the traced one has, and 0 at the others.
  Wire on_path = Circuit<L>::one;
  bool may_branch = true;

  explicit Trace(Circuit<L>& into) : circuit(into), outer_(std::exchange(current, this)) {}
  ~Trace() { current = outer_; }
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  // Never 0, which marks a constant.
  [[nodiscard]] std::uint32_t serial() const { return serial_; }

  // Null if there is no more to note, because it is broken or is not the current one.
  FLUXION_INLINE static Trace* with_serial(std::uint32_t serial) {
    if (current != nullptr && current->serial_ == serial) [[likely]]
      return current->circuit.broken ? nullptr : current;
    ++strays;
    return nullptr;
  }

  // Whether the circuit has all that was done. It lacks what was done on another thread.
  [[nodiscard]] bool is_whole() const { return !circuit.broken && strays == strays_before_; }

 private:
  static inline thread_local Trace* current = nullptr;
  static inline std::atomic<std::uint32_t> serials = 0;
  static inline std::atomic<std::uint64_t> strays = 0;

  Trace* outer_;
  std::uint32_t serial_ = serials.fetch_add(2) + 1;
  std::uint64_t strays_before_ = strays;
};

}  // namespace fluxion::FLUXION_DETAIL
