// Buffers that one operation takes and the next gives back. With `new`, a gradient took eight times as long.
#pragma once

#include <bit>
#include <cstdint>
#include <new>
#include <utility>

#include "errors.hpp"

namespace fluxion::detail {

// Some of a buffer's lines, as bits.
using Lines = std::uint32_t;

// It stands before its lines of memory.
struct alignas(64) Buffer {
  static constexpr std::size_t line_size = 64;

  Buffer* next = nullptr;
  Lines present = 0, in_use = 0;

  template <class Line> [[nodiscard]] FLUXION_INLINE Line* lines() {
    static_assert(sizeof(Line) == line_size);
    return reinterpret_cast<Line*>(this + 1);  // NOLINT(*-reinterpret-cast)
  }
};

// Each thread has its own, but may give back a buffer that another took.
class Pool {
 public:
  [[gnu::always_inline]] static Buffer* take(Lines in_use) {
    if (first == nullptr || first->present < in_use) [[unlikely]]
      restock(in_use);
    Buffer* const buffer = first;
    first = buffer->next;
    ++room;
    buffer->in_use = in_use;
    return buffer;
  }

  [[gnu::always_inline]] static void give_back(Buffer* buffer) {
    if (buffer->in_use == 0) [[unlikely]] {
      ++given_back_twice;
    } else if (room == 0) [[unlikely]] {
      destroy(buffer);
    } else {
      --room;
      buffer->in_use = 0;
      buffer->next = first;
      first = buffer;
    }
  }

  // Finds out whether two numbers have had one buffer since it was made. Ask when all those numbers have ended.
  class Audit {
   public:
    void close() const {
      if (given_back_twice == before_) return;
      fail<std::logic_error>(
          "the function copied its numbers as bytes, which those of a wide chunk do not allow. Use std::copy in place "
          "of memcpy, or set a width, as in gradient<16>");
    }

   private:
    std::size_t before_ = given_back_twice;
  };

 private:
  // There is room while this lives. A number may outlive it, or die on a thread that never made one.
  struct Keeper {
    Keeper() { room = 4096; }
    ~Keeper() {
      clear();
      room = 0;
    }
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
  };

  // With as many lines as any before it, so that a buffer is seldom too short.
  [[gnu::noinline, gnu::cold]] static void restock(Lines in_use) {
    thread_local const Keeper keeper;
    thread_local Lines most = 0;
    most |= in_use | 1U;
    clear();
    const auto count = static_cast<unsigned>(std::bit_width(most));
    first = new (::operator new(sizeof(Buffer) + count * Buffer::line_size, alignment))
        Buffer{nullptr, ~Lines{0} >> std::countl_zero(most)};
    --room;
  }

  static void clear() {
    for (; first != nullptr; ++room) destroy(std::exchange(first, first->next));
  }

  [[gnu::noinline, gnu::cold]] static void destroy(Buffer* buffer) { ::operator delete(buffer, alignment); }

  static constexpr std::align_val_t alignment{alignof(Buffer)};
  static inline thread_local Buffer* first = nullptr;
  static inline thread_local std::size_t room = 0;
  static inline thread_local std::size_t given_back_twice = 0;
};

}  // namespace fluxion::detail
