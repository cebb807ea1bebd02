// The number type that records.
#pragma once

#include <ostream>
#include <valarray>

#include "callee.hpp"
#include "fluxion/numbers/planes.hpp"
#include "graph.hpp"
#include "tracing.hpp"

namespace fluxion {

template <class T, std::size_t N, class Tag> inline constexpr bool detail::is_number<Recorded<T, N, Tag>> = true;
template <class T, std::size_t N, class Tag> inline constexpr bool detail::has_planes<Recorded<T, N, Tag>> = false;

// Users know it as Node<T>. N is unused: every number type has the same template parameters.
template <class T, std::size_t N, class Tag> class Recorded {
  static_assert(Plain<T> && !std::numeric_limits<T>::is_exact, "fluxion: a graph holds plain floating-point numbers");

 public:
  using Primal = T;

  Recorded() = default;
  template <detail::ConvertsTo<T> U>
  Recorded(const U& value) : constant_(static_cast<T>(value)) {}  // NOLINT(*-explicit-*): as Dual.
  Recorded(detail::Recording<T>& recording, detail::NodeId id)
      : constant_(recording.values[id]), recording_(&recording), id_(id), serial_(recording.serial) {}

  [[nodiscard]] bool is_constant() const {
    return recording_ == nullptr || (serial_ != 0 && !state::Tracing::is_under_way(serial_));
  }

  /// A look at the value, of which the graph knows nothing.
  [[nodiscard]] T value() const { return is_constant() ? constant_ : recording_->value(id_); }

  /// The value, for the calculation to go on with. From here on the graph holds only while it stays the same.
  [[nodiscard]] T primal() const { return is_constant() ? constant_ : recording_->decide(id_); }

  template <detail::PlainCast<T> U> explicit operator U() const {
    if constexpr (std::same_as<U, bool>) {
      return *this != 0;
    } else {
      return static_cast<U>(std::integral<U> ? trunc(*this).primal() : primal());
    }
  }

  [[nodiscard]] detail::Recording<T>* recording() const { return recording_; }

  // Its place in `recording`, which a constant is given now.
  detail::NodeId id_in(detail::Recording<T>& recording) const {
    if (is_constant()) return recording.push({detail::Operation::constant}, constant_);
    if (recording_ != &recording) refuse(recording);
    return id_;
  }

  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const Recorded& x) {
    return out << x.value();
  }

 private:
  [[noreturn, gnu::noinline]] void refuse(const detail::Recording<T>& other) const {
    detail::fail<std::invalid_argument>("nodes of two graphs, ", detail::quoted(other.name), " and ",
                                        detail::quoted(recording_->name), ", are in one expression: ", origin(),
                                        " is of the second");
  }

  [[nodiscard]] std::string origin() const {
    const detail::Step& step = recording_->tape.steps[id_];
    return step.operation == detail::Operation::input
               ? recording_->input_name(id_)
               : "the result of " + detail::operation_name(recording_->tape, step);
  }

  T constant_{};
  detail::Recording<T>* recording_ = nullptr;
  detail::NodeId id_ = 0;
  std::uint32_t serial_ = 0;
};

template <Plain T> std::ostream& operator<<(std::ostream& out, const std::valarray<Node<T>>& nodes) {
  for (std::size_t i = 0; i < nodes.size(); ++i) out << (i == 0 ? "" : " ") << nodes[i];
  return out;
}

}  // namespace fluxion
