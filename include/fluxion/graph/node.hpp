// The one tracing number: a dual that has a node of a graph in place of its tangents.
#pragma once

#include <ostream>
#include <valarray>

#include "fluxion/numbers/planes.hpp"
#include "recording.hpp"

namespace fluxion {

/// A number that notes each operation in its graph. One that belongs to no graph is a constant.
template <Plain T> using Node = Dual<T, 1, OnGraph<detail::any_order>>;

// A batch calls the function on these with an order of 1 or 2. They have the members of other duals, so that the same
// code compiles; if it uses a tangent, the batch takes its points alone.
template <class T, int Order> inline constexpr bool detail::has_planes<Dual<T, 1, OnGraph<Order>>> = Order > 0;

template <Real T, int Order> class Dual<T, 1, OnGraph<Order>> {
  static_assert(Plain<T> && !std::numeric_limits<T>::is_exact, "fluxion: a graph holds plain floating-point numbers");
  static constexpr bool in_batch = Order > 0;

 public:
  using Primal = T;
  static constexpr std::size_t directions = 1;

  Dual() = default;

  template <detail::ConvertsTo<T> U>
  Dual(const U& value) : value_(static_cast<T>(value)) {}  // NOLINT(*-explicit-*): as any Dual.

  Dual(detail::Recording<T>& recording, detail::NodeId id)
      : Dual(Handle{&recording, id, recording.serial}, recording.values[id]) {}

  [[nodiscard]] bool is_constant() const {
    return at_.graph == nullptr || (at_.serial != 0 && !state::Tracing::is_under_way(at_.serial));
  }

  /// A look at the value, of which the graph knows nothing.
  [[nodiscard]] T value() const
    requires(!in_batch)
  {
    return look();
  }

  /// The value, for the calculation to go on with. From here on the graph holds only while it stays the same.
  [[nodiscard]] T primal() const {
    if (in_batch && value_ == 0) static_cast<void>(signbit(*this));  // A guard takes -0 for 0.
    return decided();
  }

  template <detail::PlainCast<T> U> explicit operator U() const {
    if constexpr (std::same_as<U, bool>) {
      return *this != 0;
    } else {
      return static_cast<U>(std::integral<U> ? trunc(*this).decided() : primal());
    }
  }

  template <detail::ConvertsTo<T> P, detail::ConvertsTo<T> D>
    requires in_batch
  Dual(const P& primal, const D& tangent) : Dual(primal) {
    set_tangent(0, static_cast<T>(tangent));
  }

  template <detail::ConvertsTo<T> U = T, std::integral... Index>
    requires in_batch
  static Dual variable(const U& value, Index... /*direction*/) {
    return {value, 1};
  }

  template <std::integral... Index>
    requires in_batch
  [[nodiscard]] T tangent(Index... /*direction*/) const {
    if (!is_constant()) state::Tracing::abandon(Fallback::tangent_read);
    return 0;
  }

  [[nodiscard]] std::array<T, 1> tangents() const
    requires in_batch
  {
    return {tangent()};
  }

  template <std::integral I, std::integral J>
    requires(Order == 2)
  [[nodiscard]] T curvature(I /*i*/, J /*j*/) const {
    return tangent();
  }

  template <std::integral Index>
    requires in_batch
  void set_tangent(Index /*direction*/, const T& tangent) {
    if (tangent != 0 || !is_constant()) state::Tracing::abandon(Fallback::tangent_read);
  }

  [[nodiscard]] detail::Recording<T>* recording() const { return at_.graph; }

  // Its place in `recording`, which a constant is given now.
  detail::NodeId id_in(detail::Recording<T>& recording) const {
    if (is_constant()) return recording.constant(value_);
    if (at_.graph != &recording) refuse(recording);
    return at_.id;
  }

  // As `primal`, where the sign of a zero does not count.
  [[nodiscard]] T decided() const { return is_constant() ? value_ : at_.graph->decide(at_.id); }

  template <class Char, class Traits>
    requires(!in_batch)
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const Dual& x) {
    return out << x.look();
  }

 private:
  friend struct detail::Algebra<Dual>;

  // It fits two registers.
  struct Handle {
    detail::Recording<T>* graph = nullptr;
    detail::NodeId id = 0;
    std::uint32_t serial = 0;
  };

  Dual(Handle at, T value) : value_(std::move(value)), at_(at) {}

  [[nodiscard]] T look() const { return is_constant() ? value_ : at_.graph->value(at_.id); }

  [[noreturn, gnu::noinline]] void refuse(const detail::Recording<T>& other) const {
    const detail::Operation& node = at_.graph->nodes[at_.id];
    const std::string origin = node.opcode == detail::Opcode::input
                                   ? at_.graph->input_name(at_.id)
                                   : "the result of " + detail::operation_name(*at_.graph, node);
    detail::fail<std::invalid_argument>("nodes of two graphs, ", detail::quoted(other.name), " and ",
                                        detail::quoted(at_.graph->name), ", are in one expression: ", origin,
                                        " is of the second");
  }

  T value_{};  // When it was made.
  Handle at_;
};

template <Plain T> std::ostream& operator<<(std::ostream& out, const std::valarray<Node<T>>& nodes) {
  for (std::size_t i = 0; i < nodes.size(); ++i) out << (i == 0 ? "" : " ") << nodes[i];
  return out;
}

}  // namespace fluxion
