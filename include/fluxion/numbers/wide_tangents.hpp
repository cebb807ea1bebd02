// Tangents for one chunk of very many inputs. Most numbers of such a pass are constants, so a flag says when there
// are no tangents to touch.
#pragma once

#include "tangents.hpp"

#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // Without the flag, the values are never read.
#endif

namespace fluxion::detail {

// The tag that asks for them.
template <class Tag> struct Wide;

template <class T, std::size_t N> class WideTangents {
  using Values = Tangents<T, N, padding<T, N>, 0>;
  using Part = typename Values::Part;

 public:
  FLUXION_INLINE WideTangents() {}  // NOLINT(*-use-equals-default): that would clear the values.
  FLUXION_INLINE WideTangents(const WideTangents& other) { *this = other; }
  FLUXION_INLINE WideTangents& operator=(const WideTangents& other) {  // NOLINT(*-self-assignment)
    live_ = other.live_;
    if (live_) [[unlikely]]
      fill([](const Part& x) FLUXION_INLINE_LAMBDA { return x; }, other);
    return *this;
  }
  ~WideTangents() = default;

  FLUXION_INLINE static WideTangents zero() { return WideTangents(); }
  [[nodiscard]] FLUXION_INLINE WideTangents copy() const { return *this; }
  [[nodiscard]] FLUXION_INLINE WideTangents taken() const { return *this; }
  [[nodiscard]] FLUXION_INLINE bool is_live() const { return live_; }

  FLUXION_INLINE T operator[](std::size_t i) const { return live_ ? values_[i] : 0; }
  void set(std::size_t i, const T& value) {
    if (!live_) values_ = Values::zero();
    live_ = true;
    values_.set(i, value);
  }

  FLUXION_INLINE void store(T* out, std::size_t size, std::size_t stride) const {
    if (live_) return values_.store(out, size, stride);
    for (std::size_t i = 0; i < size; ++i) out[i * stride] = 0;
  }

  FLUXION_INLINE WideTangents& operator+=(const WideTangents& other) {
    if (!other.live_) return *this;
    if (!live_) return *this = other;
    fill([](const Part& x, const Part& y) FLUXION_INLINE_LAMBDA { return x + y; }, *this, other);
    return *this;
  }

  FLUXION_INLINE friend WideTangents operator-(const WideTangents& a) { return a.times_finite(-1); }
  FLUXION_INLINE friend WideTangents operator+(const WideTangents& a, const WideTangents& b) {
    return combination(a, 1, b, 1);
  }
  FLUXION_INLINE friend WideTangents operator-(const WideTangents& a, const WideTangents& b) {
    return combination(a, 1, b, -1);
  }

  FLUXION_INLINE static WideTangents combination(const WideTangents& a, T s, const WideTangents& b, T t) {
    WideTangents result;
    result.live_ = a.live_ || b.live_;
    if (a.live_ && b.live_) [[unlikely]] {
      result.fill([&](const Part& x, const Part& y) FLUXION_INLINE_LAMBDA { return x * s + y * t; }, a, b);
    } else if (a.live_) [[unlikely]] {
      result.fill([&](const Part& x) FLUXION_INLINE_LAMBDA { return x * s; }, a);
    } else if (b.live_) [[unlikely]] {
      result.fill([&](const Part& y) FLUXION_INLINE_LAMBDA { return y * t; }, b);
    }
    return result;
  }

  FLUXION_INLINE static WideTangents scaled_difference(const WideTangents& a, const WideTangents& b, T s, T t) {
    if (!a.live_ || !b.live_)
      return a.live_ ? a.times_finite(t) : b.map([&](const Part& y) FLUXION_INLINE_LAMBDA { return y * -s * t; });
    return a.map([&](const Part& x, const Part& y) FLUXION_INLINE_LAMBDA { return (x - y * s) * t; }, b);
  }

  [[nodiscard]] FLUXION_INLINE WideTangents times_finite(T factor) const {
    return map([&](const Part& x) FLUXION_INLINE_LAMBDA { return x * factor; });
  }
  [[nodiscard]] FLUXION_INLINE WideTangents times_any(T factor) const {
    return map([&](const Part& x)
                   FLUXION_INLINE_LAMBDA { return x.unless_zero([&]() FLUXION_INLINE_LAMBDA { return x * factor; }); });
  }
  [[nodiscard]] FLUXION_INLINE WideTangents over_any(T divisor) const {
    return map([&](const Part& x) FLUXION_INLINE_LAMBDA {
      return x.unless_zero([&]() FLUXION_INLINE_LAMBDA { return x / divisor; });
    });
  }

 private:
  template <class F, class... Inputs> FLUXION_INLINE void fill(const F& f, const Inputs&... inputs) {
    FLUXION_UNROLL
    for (std::size_t k = 0; k < Values::count; ++k) values_.blocks[k] = f(inputs.values_.blocks[k]...);
  }

  template <class F, class... Others>
  [[nodiscard]] FLUXION_INLINE WideTangents map(const F& f, const Others&... others) const {
    WideTangents result;
    result.live_ = live_;
    if (live_) [[unlikely]]
      result.fill(f, *this, others...);
    return result;
  }

  Values values_;
  bool live_ = false;
};

template <class T, std::size_t N, class Tag> struct Storage {
  using type = Tangents<T, N>;
};
template <class T, std::size_t N, class Tag> struct Storage<T, N, Wide<Tag>> {
  using type = WideTangents<T, N>;
};

}  // namespace fluxion::detail

#pragma GCC diagnostic pop
