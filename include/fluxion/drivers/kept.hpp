// Memory that a thread keeps from one call to the next, so that a refill allocates nothing.
#pragma once

#include <utility>

#include "fluxion/core/attributes.hpp"

namespace fluxion::FLUXION_DETAIL {

// Borrows this thread's Memory, of which there is one for each Owner. A nested call gets another.
template <class Memory, class Owner = void> class Kept {
 public:
  Kept() : memory_(spare != nullptr ? std::exchange(spare, nullptr) : made()) {}
  ~Kept() {
    if (spare == nullptr && !thread_has_ended) [[likely]] {
      spare = memory_;
    } else {
      destroy(memory_);
    }
  }
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;

  Memory* operator->() const { return memory_; }
  Memory& operator*() const { return *memory_; }

 private:
  // Frees the spare when its thread ends. Static destructors run later still, so the spare itself is a plain pointer.
  struct Releaser {
    Releaser() = default;
    Releaser(const Releaser&) = delete;
    Releaser& operator=(const Releaser&) = delete;
    ~Releaser() {
      thread_has_ended = true;
      destroy(std::exchange(spare, nullptr));
    }
  };

  [[gnu::noinline]] static Memory* made() {
    if (!thread_has_ended) thread_local const Releaser releaser;
    return new Memory();
  }
  [[gnu::noinline]] static void destroy(Memory* memory) { delete memory; }

  static inline thread_local Memory* spare = nullptr;
  static inline thread_local bool thread_has_ended = false;

  Memory* memory_;
};

}  // namespace fluxion::FLUXION_DETAIL
