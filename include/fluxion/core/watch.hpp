// How numbers tell a driver that its point is special. Code for `double` takes shortcuts where a comparison ties, and
// a slope can be lost at a pole. Numbers note both on a cold path, and a Watch reads the notes after the call.
// The driver may then survey the function, in a call whose numbers report every comparison with its margin.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "number.hpp"

namespace fluxion {

// Outside `detail`, so that files built with different flags share it.
namespace state {

// Flags, and above them a count of poles. A `pole` shows in the result as an infinity or a NaN. A `hidden_pole` may
// not, since the tangent that met it was zero. As an enumeration, this is not aliased by integers that a function
// stores.
// NOLINTNEXTLINE(*-enum-size)
enum class Notes : std::uint64_t { unwatched = 0, watched = 1, tie = 2, hidden = 4, pole = 8, hidden_pole = 12 };
inline thread_local Notes notes = Notes::unwatched;

// For a function that computes on threads of its own. Their first note makes the count odd, and a Watch that sees a
// change makes it even again. So numbers that no driver watches write it only once.
template <class Tag> inline std::atomic<std::uint64_t> foreign_notes = 0;
template <class Tag> inline thread_local std::uint64_t foreign_notes_seen = 0;

// A call on optimistic duals can be a few nanoseconds long, so they note in a word of their own: the foreign count as
// last seen, with notes above it. One comparison with that count then covers both.
template <class Tag> inline thread_local std::uint64_t quick_notes = 0;

// Whether a driver on this thread is using the numbers that Key stands for.
template <class Key> inline thread_local bool claimed = false;

// An ordering may be the check of a domain. A selection, as in `max` or `abs`, is valid on both sides.
enum class Test : unsigned char { equality, ordering, selection };

// `margin` is the distance between the operands, and `rate` is its derivative in the number's first direction.
template <class S> struct Comparison {
  S margin, rate;
  Test test;
  bool outcome;
};

template <class X> inline thread_local std::vector<Comparison<Scalar<X>>>* survey = nullptr;

}  // namespace state

namespace FLUXION_DETAIL {

using state::Comparison, state::Notes, state::Test;

// A number's tag, without the wrappers that choose how its tangents are carried.
template <class Tag> struct RootOf {
  using type = Tag;
};
template <template <class> class Wrapper, class Tag> struct RootOf<Wrapper<Tag>> : RootOf<Tag> {};
template <template <class, std::size_t, class> class Family, class T, std::size_t N, class Tag>
  requires Number<Family<T, N, Tag>>
struct RootOf<Family<T, N, Tag>> : RootOf<Tag> {};
template <class X> using Root = typename RootOf<X>::type;

// A dual with this tag leaves out the zero guard of products, so 0 * inf makes a tangent NaN. Only a driver uses
// it, and repeats with guarded duals any call that gave a NaN.
namespace no_adl {
template <class Tag> struct Optimistic;
}

// Of a tag, or of a number that has it.
template <class Tag> inline constexpr bool is_optimistic = false;
template <class Tag> inline constexpr bool is_optimistic<Optimistic<Tag>> = true;
template <template <class, std::size_t, class> class Family, class T, std::size_t N, class Tag>
inline constexpr bool is_optimistic<Family<T, N, Optimistic<Tag>>> = true;

// The number at the bottom of a nesting. No other can be optimistic.
template <class X> struct InnermostOf {
  using type = X;
};
template <Number X>
  requires Number<typename X::Primal>
struct InnermostOf<X> : InnermostOf<typename X::Primal> {};
template <class X> using Innermost = typename InnermostOf<X>::type;

// A driver on optimistic numbers has no Watch, so numbers that are built on them must note in both places.
template <class X> inline constexpr bool rests_on_optimistic = !is_optimistic<X> && is_optimistic<Innermost<X>>;

inline constexpr unsigned quick_shift = 56;

// The key that a driver claims for optimistic numbers of any width.
template <class X> using QuickKey = std::pair<Scalar<X>, Root<X>*>;

// Whether X has one plain value, and so can meet a special point.
template <class X>
concept Watchable = Number<X> && shows_value<X>;

// The types of the drivers' fast ways are left out, which saves them a test at each comparison.
template <class X> inline constexpr bool can_survey = !is_optimistic<X>;

FLUXION_INLINE constexpr std::uint64_t bits_of(Notes notes) { return static_cast<std::uint64_t>(notes); }

FLUXION_INLINE constexpr Notes merged(Notes a, Notes b) {
  const std::uint64_t flags = bits_of(b) % bits_of(Notes::pole);
  return Notes{(bits_of(a) | flags) + (bits_of(b) - flags)};
}

// Out of line, because GCC forgets what the caller's arrays hold at an atomic operation, and with it the seeds' zeros.
// Static, so that GCC knows which registers the call leaves alone.
[[gnu::cold, gnu::noinline, maybe_unused]] static void note_foreign(std::atomic<std::uint64_t>& count) noexcept {
  if (count.load(std::memory_order_relaxed) % 2 == 0) count.fetch_or(1, std::memory_order_relaxed);
}

template <class X, Notes Note> FLUXION_INLINE constexpr void note() {
#ifndef __CUDA_ARCH__
  if constexpr (Watchable<X>) {
    if (FLUXION_IS_CONSTANT_EVALUATED()) return;
    if constexpr (rests_on_optimistic<X>) note<Innermost<X>, Note>();
    if constexpr (is_optimistic<X>) {
      if (state::claimed<QuickKey<X>>) {
        state::quick_notes<Root<X>> |= bits_of(Note) << quick_shift;
        return;
      }
    } else {
      if (state::notes != Notes::unwatched) {
        state::notes = merged(state::notes, Note);
        return;
      }
    }
    note_foreign(state::foreign_notes<Root<X>>);
  }
#endif
}

// Drops the notes made while it lives. A rule's slope compares numbers too, but takes no shortcuts.
template <class X> class Unnoted {
 public:
  FLUXION_INLINE constexpr Unnoted() {
#ifndef __CUDA_ARCH__
    if (Watchable<X> && !FLUXION_IS_CONSTANT_EVALUATED()) before_ = word();
#endif
  }
  FLUXION_INLINE constexpr ~Unnoted() {
#ifndef __CUDA_ARCH__
    if (Watchable<X> && !FLUXION_IS_CONSTANT_EVALUATED()) word() = before_;
#endif
  }
  Unnoted(const Unnoted&) = delete;
  Unnoted& operator=(const Unnoted&) = delete;

 private:
  FLUXION_CONDUIT static auto& word() {
    if constexpr (is_optimistic<X>) {
      return state::quick_notes<Root<X>>;
    } else {
      return state::notes;
    }
  }

  struct Nothing {};

  std::conditional_t<is_optimistic<X>, std::uint64_t, Notes> before_{};
  [[no_unique_address]] std::conditional_t<rests_on_optimistic<X>, Unnoted<Innermost<X>>, Nothing> innermost_;
};

// What a Watch saw.
struct Sighting {
  bool tie = false, hidden_pole = false;
  std::uint64_t poles = 0;
  bool own_tie = false;  // One on this thread. Any other may be left from numbers that were used without a driver.
};

// Collects this thread's notes while it lives. T is the type of the watched numbers' primals.
template <class T> class WatchScope {
 public:
  FLUXION_CONDUIT WatchScope() : outer_(state::notes) { state::notes = Notes::watched; }
  FLUXION_CONDUIT ~WatchScope() {
    // The primals of a nested differentiation belong to the outer one too.
    if constexpr (Number<T>) {
      if (outer_ != Notes::unwatched) outer_ = merged(outer_, state::notes);
    }
    state::notes = outer_;
  }
  WatchScope(const WatchScope&) = delete;
  WatchScope& operator=(const WatchScope&) = delete;

 private:
  Notes outer_;
};

// One differentiation's notes from other threads. Cold paths take this, so that they are not compiled for each tag.
struct ForeignNotes {
  std::atomic<std::uint64_t>* count;
  std::uint64_t* seen;

  // Says whether there were any.
  [[gnu::cold, gnu::noinline]] bool forget() const {  // NOLINT(*-use-nodiscard)
    std::uint64_t now = count->load(std::memory_order_relaxed);
    if (now == *seen) return false;
    if (now % 2 == 1 && count->compare_exchange_strong(now, now + 1)) ++now;
    *seen = now - now % 2;
    return true;
  }

  // What this thread's Watch has seen so far. A note from another thread counts as a tie.
  [[nodiscard, gnu::cold, gnu::noinline]] Sighting sighting() const {
    const std::uint64_t bits = bits_of(state::notes);
    const bool tie = (bits & bits_of(Notes::tie)) != 0;
    return {forget() || tie, (bits & bits_of(Notes::hidden)) != 0, bits / bits_of(Notes::pole), tie};
  }

  // Moves a word of quick notes to this thread's Watch. If it has none, they count as foreign.
  [[gnu::cold, gnu::noinline]] void pass_on(std::uint64_t& quick_notes) const {
    const Notes quick{quick_notes >> quick_shift};
    if (state::notes != Notes::unwatched) {
      state::notes = merged(state::notes, quick);
    } else if (quick != Notes::unwatched) {
      note_foreign(*count);
    }
    const std::uint64_t now = count->load(std::memory_order_relaxed);
    quick_notes = now + now % 2;
  }
};

// Collects the notes that numbers of X's differentiation make while it lives.
template <class X> class Watch : public WatchScope<typename X::Primal> {
 public:
  [[nodiscard]] FLUXION_CONDUIT static ForeignNotes foreign() {
    return {&state::foreign_notes<Root<X>>, &state::foreign_notes_seen<Root<X>>};
  }

  [[nodiscard]] FLUXION_CONDUIT static bool saw_any() {
    return Watchable<X> && (state::notes != Notes::watched || saw_foreign());
  }

  [[nodiscard]] FLUXION_CONDUIT static Sighting sighting() { return foreign().sighting(); }

  // A call on optimistic numbers needs no Watch until this says so.
  [[nodiscard]] FLUXION_CONDUIT static bool has_quick_notes() {
    return state::foreign_notes<Root<X>>.load(std::memory_order_relaxed) != state::quick_notes<Root<X>>;
  }

  FLUXION_CONDUIT static void pass_on_quick_notes() { foreign().pass_on(state::quick_notes<Root<X>>); }

  // For a type that is also used without a driver.
  FLUXION_CONDUIT static void forget_foreign() {
    if (saw_foreign()) [[unlikely]]
      foreign().forget();
  }

 private:
  FLUXION_CONDUIT static bool saw_foreign() {
    return state::foreign_notes<Root<X>>.load(std::memory_order_relaxed) != state::foreign_notes_seen<Root<X>>;
  }
};

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
