// Integer arithmetic and bit fields. Sums and products are taken in unsigned types, which wrap.

template <class T> using wrapping = choose<sizeof(T) == 8, u64, u32>;

template <class T> __CHIP_DEVICE T sum(T a, T b) { return wrapping<T>(a) + wrapping<T>(b); }
template <class T> __CHIP_DEVICE T difference(T a, T b) { return wrapping<T>(a) - wrapping<T>(b); }
template <class T> __CHIP_DEVICE T distance(T a, T b) {
  return a < b ? difference(b, a) : difference(a, b);
}

template <modifier Half, class T> __CHIP_DEVICE T product(T a, T b) {
  if constexpr (Half == lo)
    return wrapping<T>(a) * wrapping<T>(b);
  else if constexpr (sizeof(T) < 8)
    return wide<T>(a) * wide<T>(b) >> facts<T>::width;
  else
    return facts<T>::is_signed ? __mul64hi(a, b) : __umul64hi(a, b);
}

template <modifier Half, class T> __CHIP_DEVICE T product24(T a, T b) {
  return s64(T(u32(a) << 8) >> 8) * (T(u32(b) << 8) >> 8) >> (Half == hi ? 16 : 0);
}

// PTX leaves a division by zero to the machine, which gives all ones.
template <class T> __CHIP_DEVICE T quotient(T a, T b) {
  return b == 0 ? T(-1) : facts<T>::is_signed && b == T(-1) ? difference(T(0), a) : T(a / b);
}
template <class T> __CHIP_DEVICE T remainder(T a, T b) {
  return b == 0 ? T(-1) : facts<T>::is_signed && b == T(-1) ? T(0) : T(a % b);
}

template <class To, class From> __CHIP_DEVICE To clamped(From x) {
  constexpr u64 largest = ~0ull >> (64 - facts<To>::width + facts<To>::is_signed);
  constexpr s64 lowest = facts<To>::is_signed ? ~largest : 0;
  return x < 0 ? (s64(x) < lowest ? To(lowest) : To(x)) : u64(x) > largest ? To(largest) : To(x);
}

__CHIP_DEVICE bool &carry() { return kept<bool>(0); }

// The hardware subtracts by adding the complement, so the flag then says that there was no borrow.
template <modifier Sets, class T> __CHIP_DEVICE T carrying(T a, T b, bool in) {
  bits<T> x = a, partial = x + bits<T>(b), result = partial + in;
  if (Sets)
    carry() = partial < x || result < partial;
  return result;
}

template <class T> __CHIP_DEVICE T shift_left(T a, u32 count) {
  return count < facts<T>::width ? wrapping<T>(a) << count : 0;
}
template <class T> __CHIP_DEVICE T shift_right(T a, u32 count) {
  return count < facts<T>::width ? a >> count : a < 0 ? -1 : 0;
}
template <modifier Way, modifier Mode> __CHIP_DEVICE u32 funnel_shift(u32 low, u32 high, u32 count) {
  if (Mode == clamp)
    return Way == l ? __funnelshift_lc(low, high, count) : __funnelshift_rc(low, high, count);
  return Way == l ? __funnelshift_l(low, high, count) : __funnelshift_r(low, high, count);
}

template <class T> __CHIP_DEVICE bits<T> low_ones(u32 count) {
  return ~shift_left(bits<T>(-1), count);
}

// The manual has only a byte of a field's position and length count. For 64 bits, the hardware takes all.
template <class T> __CHIP_DEVICE u32 field_operand(u32 x) { return sizeof(T) == 8 && x > 255 ? 255 : x & 255; }
template <class T> __CHIP_DEVICE T extract_field(T a, u32 position, u32 length) {
  position = field_operand<T>(position), length = field_operand<T>(length);
  bits<T> mask = low_ones<T>(length);
  bool negative = facts<T>::is_signed && length && (shift_right(a, position + length - 1) & 1);
  return (shift_right(a, position) & mask) | (negative ? ~mask : 0);
}
template <class T> __CHIP_DEVICE T insert_field(T field, T a, u32 position, u32 length) {
  position = field_operand<T>(position);
  T mask = shift_left(low_ones<T>(field_operand<T>(length)), position);
  return (a & ~mask) | (shift_left(field, position) & mask);
}
template <modifier Mode> __CHIP_DEVICE u32 field_mask(u32 position, u32 length) {
  u32 used = Mode == wrap ? 31 : ~0u;
  return shift_left(low_ones<u32>(length & used), position & used);
}
template <modifier Mode, class T> __CHIP_DEVICE T extend_field(T a, u32 length) {
  return extract_field(a, 0, Mode == wrap ? length & 31 : length < 32 ? length : 32);
}

// The highest bit that differs from the sign, or the shift that takes it to the top; else all ones.
template <modifier AsShift, class T> __CHIP_DEVICE u32 find_top_bit(T a) {
  bits<T> x = a < 0 ? ~a : a;
  u32 zeros = __builtin_clzg(x, 0);
  return !x ? ~0u : AsShift ? zeros : facts<T>::width - 1 - zeros;
}

__CHIP_DEVICE u32 look_up_bits(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
#pragma unroll
  for (int row = 0; row < 8; ++row)
    result |= table >> row & 1 ? (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) : 0;
  return result;
}

template <modifier Mode> __CHIP_DEVICE u32 permute_bytes(u32 a, u32 b, u32 selectors) {
  u32 result = 0, s = selectors & 3;
#pragma unroll
  for (u32 i = 0; i < 4; ++i) {
    u32 selector = Mode == none  ? selectors >> 4 * i
                   : Mode == f4e ? s + i
                   : Mode == b4e ? (s - i) & 7
                   : Mode == rc8 ? s
                   : Mode == ecl ? (i < s ? s : i)
                   : Mode == ecr ? (i < s ? i : s)
                                 : 2 * (s & 1) + (i & 1);
    s8 byte = (u64(b) << 32 | a) >> 8 * (selector & 7);
    result |= u32(u8(selector & 8 ? byte >> 7 : byte)) << 8 * i;
  }
  return result;
}

// The operands' types give the signs of their fields.
template <class Field, class A, class B> __CHIP_DEVICE u32 dot(A a, B b, u32 start, int first = 0) {
  using Left = choose<facts<A>::is_signed, choose<sizeof(Field) == 1, s8, s16>, Field>;
  using Right = choose<facts<B>::is_signed, s8, u8>;
  return field_dot<Left, Right>(a, b, start, first);
}
