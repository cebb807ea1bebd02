// A rotation about an axis. At the identity Eigen's picks a constant axis, and so loses the rotation's derivatives.
#pragma once

#include "members.hpp"

template <fluxion::Number X>
  requires fluxion::detail::has_planes<X>
class Eigen::AngleAxis<X> : public RotationBase<AngleAxis<X>, 3> {
 public:
  using Scalar = X;
  using Matrix3 = Matrix<X, 3, 3>;
  using Vector3 = Matrix<X, 3, 1>;
  using QuaternionType = Quaternion<X>;
  using RotationBase<AngleAxis, 3>::operator*;

  AngleAxis() = default;
  template <class V> AngleAxis(X angle, const MatrixBase<V>& axis) : m_axis(axis), m_angle(std::move(angle)) {}
  template <class Q> explicit AngleAxis(const QuaternionBase<Q>& q) { *this = q; }
  template <class M> explicit AngleAxis(const MatrixBase<M>& rotation) { *this = rotation; }
  template <class T>
  explicit AngleAxis(const AngleAxis<T>& other) : AngleAxis(X(other.angle()), other.axis().template cast<X>()) {}
  static AngleAxis Identity() { return {0, Vector3::UnitX()}; }

  // q = +-(cos(angle / 2), sin(angle / 2) axis)
  template <class Q> AngleAxis& operator=(const QuaternionBase<Q>& q) {
    const Vector3 vector = q.vec();
    X sine = vector.norm();
    if (sine < std::numeric_limits<X>::epsilon()) sine = vector.stableNorm();
    if (sine == 0) {
      *this = Identity();
      fluxion::detail::mark_jump(m_axis, vector);
      // The angle is the tip of a cone: its slope is 0 by convention, and it has no higher derivatives.
      if constexpr (fluxion::detail::Parts<X>::order > 1) m_angle = tip(m_axis.x());
    } else {
      m_angle = 2 * atan2(sine, abs(q.w()));
      m_axis = vector / (q.w() < 0 ? X(-sine) : sine);
    }
    return *this;
  }
  template <class M> AngleAxis& operator=(const MatrixBase<M>& rotation) {
    *this = QuaternionType(rotation);
    return *this;
  }
  template <class M> AngleAxis& fromRotationMatrix(const MatrixBase<M>& rotation) { return *this = rotation; }

  [[nodiscard]] X angle() const { return m_angle; }
  [[nodiscard]] X& angle() { return m_angle; }
  [[nodiscard]] const Vector3& axis() const { return m_axis; }
  [[nodiscard]] Vector3& axis() { return m_axis; }

  // Rodrigues' formula: R = cos I + sin [axis]x + (1 - cos) axis axis'
  [[nodiscard]] Matrix3 toRotationMatrix() const {
    const X cosine = cos(m_angle);
    const Vector3 across = sin(m_angle) * m_axis;
    const Vector3 along = X(1 - cosine) * m_axis;
    Matrix3 r;
    FLUXION_UNROLL
    for (Index i = 0; i < 3; ++i) {
      const Index j = (i + 1) % 3;
      const Index k = (i + 2) % 3;
      const X shared = along(std::min(j, k)) * m_axis(std::max(j, k));
      r(i, i) = along(i) * m_axis(i) + cosine;
      r(j, k) = shared - across(i);
      r(k, j) = shared + across(i);
    }
    return r;
  }

  [[nodiscard]] AngleAxis inverse() const { return {-m_angle, m_axis}; }
  template <class T> [[nodiscard]] AngleAxis<T> cast() const { return AngleAxis<T>(*this); }
  [[nodiscard]] bool isApprox(const AngleAxis& other, const X& precision = NumTraits<X>::dummy_precision()) const {
    return internal::isApprox(m_angle, other.m_angle, precision) && m_axis.isApprox(other.m_axis, precision);
  }

  QuaternionType operator*(const QuaternionType& q) const { return QuaternionType(*this) * q; }
  QuaternionType operator*(const AngleAxis& other) const { return *this * QuaternionType(other); }
  friend QuaternionType operator*(const QuaternionType& q, const AngleAxis& turn) { return q * QuaternionType(turn); }

 protected:
  // Under the names that classes derived from Eigen's expect.
  Vector3 m_axis;
  X m_angle;

 private:
  static X tip(const X& marked) {
    using Parts = fluxion::detail::Parts<X>;
    return Parts::make(
        [&](std::size_t part) { return Parts::degree(part) > 1 ? Parts::get(marked, part) : fluxion::Scalar<X>(0); });
  }
};
