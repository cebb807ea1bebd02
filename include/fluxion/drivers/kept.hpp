#pragma once

#include <memory>

namespace fluxion::detail {

// Borrows the Memory that this thread keeps from call to call, one for each Owner. A nested call gets another.
template <class Memory, class Owner = void> class Kept {
 public:
  Kept() : memory_(spare() ? std::move(spare()) : std::make_unique<Memory>()) {}
  ~Kept() { spare() = std::move(memory_); }
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;

  Memory* operator->() const { return memory_.get(); }
  Memory& operator*() const { return *memory_; }

 private:
  static std::unique_ptr<Memory>& spare() {
    thread_local std::unique_ptr<Memory> memory;
    return memory;
  }

  std::unique_ptr<Memory> memory_;
};

}  // namespace fluxion::detail
