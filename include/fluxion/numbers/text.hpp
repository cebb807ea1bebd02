// Numbers as text. Streams see the primal alone, so that existing file formats keep working.
#pragma once

#include <iosfwd>
#include <version>
#ifdef __cpp_lib_format
#include <format>
#endif

#include "fluxion/rules/parts.hpp"

namespace fluxion {

template <class Char, class Traits, Number X>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const X& x) {
  return out << fluxion::primal(x);
}

/// Reads a constant.
template <class Char, class Traits, Number X>
std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, X& x) {
  Scalar<X> value = fluxion::primal(x);
  const bool read = static_cast<bool>(in >> value);
  if (read || value != x) x = value;
  return in;
}

namespace FLUXION_DETAIL {

// Spells a number as {primal; tangent, tangent}.
template <class X, class PutPlain, class PutText> void spell(const X& x, const PutPlain& plain, const PutText& text) {
  if constexpr (Number<X>) {
    text("{");
    spell(x.primal(), plain, text);
    const char* separator = "; ";
    each_derivative(x, [&](const auto& part) {
      text(separator);
      spell(part, plain, text);
      separator = ", ";
    });
    text("}");
  } else {
    plain(x);
  }
}

template <class X> struct WithTangents {
  X number;

  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const WithTangents& x) {
    const auto width = out.width(0);
    const auto plain = [&](const auto& part) {
      out.width(width);
      out << part;
    };
    spell(x.number, plain, [&](const char* text) { out << text; });
    return out;
  }
};

}  // namespace FLUXION_DETAIL

/// For a stream: writes {primal; tangents}, each number under the stream's width, precision and flags.
template <Real X> detail::WithTangents<X> with_tangents(const X& x) { return {x}; }

}  // namespace fluxion

#ifdef __cpp_lib_format
/// Writes {primal; tangents}, each number under the format specification.
template <fluxion::Number X, class Char> struct std::formatter<X, Char> : std::formatter<fluxion::Scalar<X>, Char> {
  template <class Context> auto format(const X& x, Context& context) const {
    const auto plain = [&](const auto& part) {
      context.advance_to(std::formatter<fluxion::Scalar<X>, Char>::format(part, context));
    };
    const auto text = [&](std::string_view characters) {
      auto out = context.out();
      for (const char character : characters) *out++ = static_cast<Char>(character);
      context.advance_to(out);
    };
    fluxion::detail::spell(x, plain, text);
    return context.out();
  }
};
#endif
