// The tape of reverse mode. While a function runs, each operation that joins two tangents appends an entry: the places
// of its operands, and its partial derivatives in them. A driver then sweeps the entries to get the derivatives.
// Place 0 stands for a constant, and places 1 to n for the inputs. Partials are doubles, also for a function of floats.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "fluxion/core/errors.hpp"
#include "fluxion/core/fallback.hpp"

namespace fluxion::FLUXION_DETAIL {

using Place = std::uint32_t;

// A tape's serial number, with a place on it in the low half. 0 is a constant.
using TapeId = std::uint64_t;

template <int Order> struct Partials {
  double a, b;
  friend bool operator==(const Partials&, const Partials&) = default;
};
template <> struct Partials<2> {
  double a, b, aa, ab, bb;
  friend bool operator==(const Partials&, const Partials&) = default;
};

template <int Order> struct TapeEntry {
  // As `a`, it marks a result of the matrix operation with the index `b`.
  static constexpr Place of_matrix = ~Place{0};

  std::uint64_t operands;  // Both places in one word, which takes one store.
  Partials<Order> d;

  [[nodiscard]] FLUXION_CONDUIT Place a() const { return static_cast<Place>(operands); }
  [[nodiscard]] FLUXION_CONDUIT Place b() const { return static_cast<Place>(operands >> 32U); }
};

// An operation on whole matrices, whose results take consecutive places. Each member overwrites its last argument.
class MatrixOperation {
 public:
  std::vector<Place> operands;
  Place first_result = 0, results = 0;

  MatrixOperation() = default;
  MatrixOperation(const MatrixOperation&) = delete;
  MatrixOperation& operator=(const MatrixOperation&) = delete;
  virtual ~MatrixOperation() = default;

  virtual void push_forward(const double* operand_tangents, double* result_tangents) const = 0;
  virtual void pull_back(const double* result_adjoints, double* operand_adjoints) const = 0;

  // What the operation's own curvature adds to the tangents of the operands' adjoints. False if it is linear.
  virtual bool curvature(const double* /*result_adjoints*/, const double* /*operand_tangents*/,
                         double* /*added*/) const {
    return false;
  }
};

// A thread keeps no tape, recording or replay that is larger than this for its next call.
inline constexpr std::size_t most_kept_bytes = std::size_t{128} << 20U;

// It is this thread's current tape for as long as it lives.
template <int Order> class TangentTape {
 public:
  using Entry = TapeEntry<Order>;

  struct Memory {
    std::unique_ptr<Entry[]> entries;  // NOLINT(*-avoid-c-arrays): a vector would clear what it grows by.
    std::size_t capacity = 0;
    std::vector<std::unique_ptr<MatrixOperation>> operations;
  };

  // Whether a slope was so steep that it could bring a tangent back from near underflow.
  bool has_steep_slope = false;

  TangentTape(Memory& memory, std::size_t inputs)
      : memory_(&memory), inputs_(static_cast<Place>(inputs)), outer_(cursor) {
    if (inputs >= most_places) fail<std::length_error>("a tape is limited to 4 billion inputs, not ", inputs);
    cursor = {this, nullptr, (next_serial() << 32U) + inputs + 1, 0, inputs + 1};
    reserve(0);
  }
  ~TangentTape() {
    cursor = outer_;
    memory_->operations.clear();
    if (memory_->capacity * sizeof(Entry) > most_kept_bytes) *memory_ = {};
  }
  TangentTape(const TangentTape&) = delete;
  TangentTape& operator=(const TangentTape&) = delete;

  [[nodiscard]] Place inputs() const { return inputs_; }
  [[nodiscard]] static Place places() { return static_cast<Place>(cursor.next); }
  [[nodiscard]] static TapeId id_of(std::size_t place) { return cursor.next - places() + place; }

  // The entry of place p is at p - inputs() - 1.
  [[nodiscard]] Entry* entries() const { return memory_->entries.get() + lookahead; }
  [[nodiscard]] const MatrixOperation& operation(Place index) const { return *memory_->operations[index]; }

  // The first reason why the tape does not hold the function's derivatives.
  [[nodiscard]] Fallback failure() const {
    return failure_ == Fallback::none && foreign_reads != reads_before_ ? Fallback::other_thread : failure_;
  }

  void check_room() const {
    if (is_exhausted_) {
      fail<std::length_error>("the tape cannot grow past ", places(),
                              " operations: it is limited by memory, and to 2 billion. "
                              "Use gradient_through_steps, or forward mode as in gradient<16>");
    }
  }

  // Whether both are on this thread's tape, and it has room.
  FLUXION_CONDUIT static bool can_append(TapeId a, TapeId b) {
    return cursor.next < cursor.end && ((a ^ cursor.next) | (b ^ cursor.next)) >> 32U == 0;
  }

  // Returns 0 if an entry for a and b can now be appended, and otherwise an id that carries the failure on to the
  // outputs. If this could throw, the function's numbers would have to stay in memory around every operation.
  [[gnu::noinline, gnu::cold]] static TapeId make_room(TapeId a, TapeId b) noexcept {
    if (!is_current(a) || !is_current(b))
      return failed_ids + static_cast<TapeId>(reason_against(is_current(a) ? b : a));
    return cursor.tape->reserve(1) ? 0 : failed_ids;
  }

  // Returns the new entry's id.
  FLUXION_CONDUIT static TapeId append(TapeId a, TapeId b, const Partials<Order>& d) {
    const TapeId id = cursor.next++;
    Entry& entry = *cursor.entry++;
    entry.operands = static_cast<Place>(a) | b << 32U;
    entry.d = d;
    return id;
  }

  // Whether all partials of the latest entry are zero. As a call, it stays out of the usual way.
  [[gnu::noinline, gnu::cold, gnu::pure]] static bool latest_is_zero() noexcept {
    return cursor.entry[-1].d == Partials<Order>{};
  }

  // Appends the results of an operation whose operands came from `place`, and returns the id of the first.
  TapeId append(std::unique_ptr<MatrixOperation> operation, std::size_t results) {
    reserve(results);
    check_room();
    operation->first_result = places();
    operation->results = static_cast<Place>(results);
    cursor.entry = std::fill_n(cursor.entry, results,
                               Entry{Entry::of_matrix | std::uint64_t{memory_->operations.size()} << 32U, {}});
    memory_->operations.push_back(std::move(operation));
    return std::exchange(cursor.next, cursor.next + results);
  }

  // For an output, or an operand of a matrix operation. An id from elsewhere makes the tape fail.
  FLUXION_CONDUIT Place place(TapeId id) {
    if (id == 0 || is_current(id)) [[likely]]
      return static_cast<Place>(id);
    note(reason_against(id));
    return 0;
  }

  // Null on a thread that is not recording.
  [[nodiscard]] static TangentTape* current() { return cursor.tape; }

  static void note_tangent_read() {
    if (cursor.tape != nullptr) {
      cursor.tape->note(Fallback::tangent_read);
    } else {
      ++foreign_reads;
    }
  }

 private:
  struct Cursor {
    TangentTape* tape;
    Entry* entry;
    TapeId next, end;
    std::size_t first;
  };

  static constexpr TapeId failed_ids = TapeId{2} << 32U;  // Plus a Fallback.

  static constexpr std::size_t lookahead = 2;  // Blank entries before the first, which a backward sweep may read.
  static constexpr std::size_t most_places = 0xf0000000;

  static bool is_current(TapeId id) { return (id ^ cursor.next) >> 32U == 0; }

  static Fallback reason_against(TapeId id) {
    if ((id ^ failed_ids) >> 32U == 0) return static_cast<Fallback>(id - failed_ids);
    return cursor.tape == nullptr ? Fallback::other_thread : Fallback::stale_number;
  }

  bool reserve(std::size_t more) noexcept {
    const std::size_t used = places() - cursor.first;
    if (used + more > memory_->capacity || memory_->capacity == 0) {
      const std::size_t capacity = std::max({2 * used, used + more, std::size_t{1024}});
      is_exhausted_ = is_exhausted_ || cursor.first + capacity > most_places;
      Entry* const larger = is_exhausted_ ? nullptr : new (std::nothrow) Entry[lookahead + capacity];
      is_exhausted_ = larger == nullptr;
      if (is_exhausted_) return false;
      std::fill_n(larger, lookahead, Entry{});
      if (used > 0) std::copy_n(entries(), used, larger + lookahead);
      memory_->entries.reset(larger);
      memory_->capacity = capacity;
    }
    cursor.entry = entries() + used;
    cursor.end = id_of(std::min(cursor.first + memory_->capacity, most_places));
    return true;
  }

  // Serial numbers are odd; the even ones mark constants and failures. A thread takes them in blocks, which is faster.
  static TapeId next_serial() {
    constexpr std::uint32_t block = 256;
    static std::atomic<std::uint32_t> taken = 0;
    thread_local std::uint32_t next = 0;
    if (next % block == 0) next = taken.fetch_add(block, std::memory_order_relaxed);
    next += 2;
    return next - 1;
  }

  void note(Fallback reason) {
    if (failure_ == Fallback::none) failure_ = reason;
  }

  static inline thread_local Cursor cursor{};
  static inline std::atomic<std::uint64_t> foreign_reads = 0;  // Of tangents, on threads that have no tape to tell.

  Memory* memory_;
  Place inputs_;
  Cursor outer_;
  bool is_exhausted_ = false;
  Fallback failure_ = Fallback::none;
  std::uint64_t reads_before_ = foreign_reads;
};

}  // namespace fluxion::FLUXION_DETAIL
