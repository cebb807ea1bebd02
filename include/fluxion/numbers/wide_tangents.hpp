// Tangents for one chunk of very many inputs. Most numbers of such a pass are constants, and have no buffer. Most of
// the rest depend on a few inputs, and work on those inputs' groups of tangents alone.
#pragma once

#include <cstring>

#include "pool.hpp"
#include "tangents.hpp"

namespace fluxion::detail {

// The tag that asks for them.
namespace no_adl {
template <class Tag> struct Wide;
}

template <class T, std::size_t N> class WideTangents {
  static constexpr std::size_t group_size = Buffer::line_size / sizeof(T);
  static_assert(N <= group_size * std::numeric_limits<Lines>::digits);

  using Group = Tangents<T, group_size>;

 public:
  WideTangents() = default;
  FLUXION_INLINE WideTangents(const WideTangents& other)
      : WideTangents(other.map([](const Group& x) FLUXION_INLINE_LAMBDA { return x.copy(); })) {}
  FLUXION_INLINE WideTangents(WideTangents&& other) noexcept : buffer_(other.buffer_) { other.buffer_ = nullptr; }
  FLUXION_INLINE WideTangents& operator=(WideTangents other) noexcept {
    Buffer* const old = buffer_;
    buffer_ = other.buffer_;
    other.buffer_ = old;
    return *this;
  }
  FLUXION_INLINE ~WideTangents() {
    if (is_live()) Pool::give_back(buffer_);
  }

  FLUXION_INLINE static WideTangents zero() { return WideTangents(); }
  [[nodiscard]] FLUXION_INLINE WideTangents copy() const { return *this; }
  [[nodiscard]] FLUXION_INLINE WideTangents taken() { return static_cast<WideTangents&&>(*this); }
  [[nodiscard]] FLUXION_INLINE bool is_live() const { return buffer_ != nullptr; }

  [[nodiscard]] bool is_zero() const { return !is_live(); }

  FLUXION_INLINE T operator[](std::size_t i) const {
    return has(i / group_size) ? groups(buffer_)[i / group_size][i % group_size] : 0;
  }

  void set(std::size_t i, const T& value) {
    const std::size_t group = i / group_size;
    if (!has(group)) {
      if (value == 0) return;
      WideTangents unit(Pool::take(Lines{1} << group));
      groups(unit.buffer_)[group] = Group::zero();
      if (is_live()) {
        *this += unit;
      } else {
        *this = unit.taken();
      }
    }
    groups(buffer_)[group].set(i % group_size, value);
  }

  void store(T* out, std::size_t size, std::size_t stride) const {
    if (stride == 1) std::memset(out, 0, size * sizeof(T));
    for (std::size_t i = 0; stride != 1 && i < size; ++i) out[i * stride] = 0;
    each_group(in_use(buffer_), [&](std::size_t k) {
      const std::size_t first = k * group_size;
      if (first < size)
        groups(buffer_)[k].store(out + first * stride, size - first < group_size ? size - first : group_size, stride);
    });
  }

  FLUXION_INLINE WideTangents& operator+=(const WideTangents& other) {
    if (other.is_live()) buffer_ = accumulated(buffer_, other.buffer_);
    return *this;
  }

  FLUXION_INLINE friend WideTangents operator-(const WideTangents& a) { return a.times_finite(-1); }
  FLUXION_INLINE friend WideTangents operator+(const WideTangents& a, const WideTangents& b) {
    return zip(Sum{}, a, b);
  }
  FLUXION_INLINE friend WideTangents operator-(const WideTangents& a, const WideTangents& b) {
    return zip([](const Group& x, const Group& y) FLUXION_INLINE_LAMBDA { return x - y; }, a, b);
  }

  FLUXION_INLINE static WideTangents combination(const WideTangents& a, T s, const WideTangents& b, T t) {
    return zip([=](const Group& x, const Group& y) FLUXION_INLINE_LAMBDA { return Group::combination(x, s, y, t); }, a,
               b);
  }
  FLUXION_INLINE static WideTangents scaled_difference(const WideTangents& a, const WideTangents& b, T s, T t) {
    return zip([=](const Group& x, const Group& y)
                   FLUXION_INLINE_LAMBDA { return Group::scaled_difference(x, y, s, t); },
               a, b);
  }

  [[nodiscard]] FLUXION_INLINE WideTangents times_finite(T factor) const {
    return map([=](const Group& x) FLUXION_INLINE_LAMBDA { return x.times_finite(factor); });
  }
  [[nodiscard]] FLUXION_INLINE WideTangents times_any(T factor) const {
    return map([=](const Group& x) FLUXION_INLINE_LAMBDA { return x.times_any(factor); });
  }
  [[nodiscard]] FLUXION_INLINE WideTangents over_any(T divisor) const {
    return map([=](const Group& x) FLUXION_INLINE_LAMBDA { return x.over_any(divisor); });
  }

 private:
  struct Sum {
    FLUXION_INLINE Group operator()(const Group& x, const Group& y) const { return x + y; }
  };

  FLUXION_INLINE explicit WideTangents(Buffer* buffer) : buffer_(buffer) {}

  FLUXION_INLINE static Group* groups(Buffer* buffer) { return buffer->lines<Group>(); }
  FLUXION_INLINE static Lines in_use(const Buffer* buffer) { return buffer == nullptr ? 0 : buffer->in_use; }
  [[nodiscard]] FLUXION_INLINE bool has(std::size_t group) const { return (in_use(buffer_) >> group & 1U) != 0; }

  template <class Visit> FLUXION_INLINE static void each_group(Lines chosen, const Visit& visit) {
    for (; chosen != 0; chosen &= chosen - 1) visit(static_cast<std::size_t>(std::countr_zero(chosen)));
  }

  template <class At> FLUXION_INLINE static void fill(Buffer* buffer, Lines chosen, const At& at) {
    each_group(chosen, [&](std::size_t k) FLUXION_INLINE_LAMBDA {
      const Group group = at(k);
      FLUXION_UNROLL
      for (std::size_t i = 0; i < Group::count; ++i) groups(buffer)[k].blocks[i].values = group.blocks[i].values;
    });
  }

  template <class F> [[nodiscard]] FLUXION_INLINE WideTangents map(const F& f) const {
    return WideTangents(is_live() ? mapped(f, buffer_) : nullptr);
  }
  template <class F> FLUXION_INLINE static WideTangents zip(const F& f, const WideTangents& a, const WideTangents& b) {
    return WideTangents(a.is_live() || b.is_live() ? zipped(f, a.buffer_, b.buffer_) : nullptr);
  }

  // These take buffers, so that the numbers themselves can stay in registers.
  template <class F> [[gnu::noinline, gnu::returns_nonnull]] static Buffer* mapped(F f, Buffer* a) {
    const Lines in_a = a->in_use;
    Buffer* const result = Pool::take(in_a);
    fill(result, in_a, [&](std::size_t k) FLUXION_INLINE_LAMBDA { return f(groups(a)[k]); });
    return result;
  }

  template <class F> [[gnu::noinline, gnu::returns_nonnull]] static Buffer* zipped(F f, Buffer* a, Buffer* b) {
    const Lines in_a = in_use(a);
    const Lines in_b = in_use(b);
    Buffer* const result = Pool::take(in_a | in_b);
    fill(result, in_a & ~in_b, [&](std::size_t k) FLUXION_INLINE_LAMBDA { return f(groups(a)[k], Group::zero()); });
    zip_second(result, f, a, in_a, b, in_b);
    return result;
  }

  [[gnu::noinline, gnu::returns_nonnull]] static Buffer* accumulated(Buffer* sum, Buffer* term) {
    if (sum == nullptr || sum->present < term->in_use) [[unlikely]] {
      const WideTangents old(sum);
      return zipped(Sum{}, sum, term);
    }
    zip_second(sum, Sum{}, sum, sum->in_use, term, term->in_use);
    sum->in_use |= term->in_use;
    return sum;
  }

  // The groups that b has.
  template <class F>
  FLUXION_INLINE static void zip_second(Buffer* result, const F& f, Buffer* a, Lines in_a, Buffer* b, Lines in_b) {
    fill(result, in_a & in_b, [&](std::size_t k) FLUXION_INLINE_LAMBDA { return f(groups(a)[k], groups(b)[k]); });
    fill(result, in_b & ~in_a, [&](std::size_t k) FLUXION_INLINE_LAMBDA { return f(Group::zero(), groups(b)[k]); });
  }

  Buffer* buffer_ = nullptr;
};

template <class T, std::size_t N, class Tag> struct Storage {
  using type = Tangents<T, N>;
};
template <class T, std::size_t N, class Tag> struct Storage<T, N, Wide<Tag>> {
  using type = WideTangents<T, N>;
};

}  // namespace fluxion::detail
