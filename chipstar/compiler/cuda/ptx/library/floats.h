// Floating-point arithmetic, comparisons and conversions.

template <class T> struct layout : binary_format<sizeof(T) == 8 ? 11 : 8, format<T>::fraction_bits> {};
template <> struct layout<f16> : binary16 {};
template <> struct layout<bf16> : brain16 {};

// 16-bit numbers are computed with as floats, in which one sum or product rounds harmlessly.
template <class T> using computed = choose<facts<T>::is_real && sizeof(T) == 2, f32, T>;

template <class T> __CHIP_DEVICE u64 size_bits(T x) {
  return bit_cast<bits<T>>(x) & bits<T>(layout<T>::sign - 1);
}
template <class T> __CHIP_DEVICE bool has_sign(T x) {
  return bit_cast<bits<T>>(x) & bits<T>(layout<T>::sign);
}
template <class T> __CHIP_DEVICE T with_sign(u64 size, bool negative) {
  return as<T>(size | (negative ? +layout<T>::sign : 0));
}
template <class T> __CHIP_DEVICE bool is_unordered(T x) { return size_bits(x) > layout<T>::infinity; }
template <class T> __CHIP_DEVICE bool is_tiny(T x) { return !(size_bits(x) & layout<T>::infinity); }

template <modifier Ftz, class T> __CHIP_DEVICE T flushed(T x) {
  if constexpr (Ftz != none && facts<T>::is_real)
    return is_tiny(x) ? with_sign<T>(0, has_sign(x)) : x;
  else
    return x;
}

template <class T> __CHIP_DEVICE T widened(T x) { return x; }
__CHIP_DEVICE f32 widened(f16 x) { return bit_cast<_Float16>(x); }
__CHIP_DEVICE f32 widened(bf16 x) { return brain_format::decode(x.bits); }
template <modifier Ftz, class T> __CHIP_DEVICE computed<T> value(T x) {
  return widened(flushed<Ftz>(x));
}

__CHIP_DEVICE constexpr rounding direction(modifier mode) {
  return mode == rz || mode == rzi   ? __chip::rz
         : mode == rm || mode == rmi ? __chip::rd
         : mode == rp || mode == rpi ? __chip::ru
                                     : __chip::rn;
}

template <class T, modifier Mode = rn, class From> __CHIP_DEVICE T rounded(From x) {
  constexpr bool nearest = direction(Mode) == __chip::rn, from_float = __is_same(From, f32);
  if constexpr (__is_floating_point(T) && (nearest || __is_same(T, From) || from_float))
    return T(x);
  else if constexpr (nearest && from_float && __is_same(T, f16))
    return bit_cast<f16>(_Float16(x));
  else if constexpr (nearest && from_float)
    return {brain_format::nearest(x)};
  else
    return as<T>(narrow<layout<T>>(x, direction(Mode)));
}

// A result as the hardware delivers it: only a double keeps the payload of a NaN.
template <class T, modifier Ftz = none, modifier Sat = none, modifier Relu = none, class From>
__CHIP_DEVICE T result(From computed) {
  T x;
  if constexpr (__is_same(T, From))
    x = flushed<Ftz>(computed);
  else
    x = flushed<Ftz>(rounded<T>(computed));
  constexpr u64 one = u64(layout<T>::bias) << layout<T>::fraction_bits;
  if (is_unordered(x))
    return Sat ? as<T>(0ull) : sizeof(T) == 8 ? x : as<T>(layout<T>::sign - 1);
  if ((Sat || Relu) && has_sign(x))
    return as<T>(0ull);
  return Sat && size_bits(x) > one ? as<T>(one) : x;
}

template <modifier Mode, modifier Ftz, class T> __CHIP_DEVICE T fused(T a, T b, T c) {
  a = flushed<Ftz>(a), b = flushed<Ftz>(b), c = flushed<Ftz>(c);
  using Half = _Float16;
  if constexpr (__is_same(T, f16))
    return bit_cast<f16>(
        __builtin_elementwise_fma(bit_cast<Half>(a), bit_cast<Half>(b), bit_cast<Half>(c)));
  else if constexpr (__is_same(T, bf16))
    return rounded<bf16>(brain_format::fused(widened(a), widened(b), widened(c)));
  else
    return rounded_fma<direction(Mode)>(a, b, c);
}

// -0 is below +0. A NaN is passed over, unless it is to be kept.
template <modifier Which, modifier Ftz, modifier KeepsNan, class T> __CHIP_DEVICE T extreme(T a, T b) {
  a = flushed<Ftz>(a), b = flushed<Ftz>(b);
  bool a_is_lower = has_sign(a) != has_sign(b) ? has_sign(a) : widened(a) < widened(b);
  bool takes_a = is_unordered(a)   ? KeepsNan != none
                 : is_unordered(b) ? KeepsNan == none
                                   : a_is_lower == (Which == min);
  return result<T>(takes_a ? a : b);
}

template <modifier How, modifier Ftz = none, class T> __CHIP_DEVICE bool compare(T left, T right) {
  if constexpr (facts<T>::is_real)
    if (is_unordered(left) || is_unordered(right))
      return (How >= equ && How <= geu) || How == nan;
  computed<T> a = value<Ftz>(left), b = value<Ftz>(right);
  switch (How) {
  case eq: case equ: return a == b;
  case ne: case neu: return a != b;
  case lt: case ltu: case lo: return a < b;
  case le: case leu: case ls: return a <= b;
  case gt: case gtu: case hi: return a > b;
  case ge: case geu: case hs: return a >= b;
  default: return How == num;
  }
}

template <modifier How, class T> __CHIP_DEVICE T combine(T a, T b) {
  return How == and_ ? a & b : How == or_ ? a | b : How == xor_ ? a ^ b : a;
}
template <modifier How> __CHIP_DEVICE both<pred, pred> either_way(bool outcome, bool other) {
  return {combine<How>(outcome, other), combine<How>(!outcome, other)};
}
template <class T> __CHIP_DEVICE T truth(bool holds) { return holds ? facts<T>::is_real ? 1 : T(-1) : 0; }

// Zero counts as normal.
template <modifier What, class T> __CHIP_DEVICE bool is_of_class(T x) {
  bool denormal = is_tiny(x) && size_bits(x), bounded = size_bits(x) < layout<T>::infinity;
  return What == finite       ? bounded
         : What == infinite   ? size_bits(x) == layout<T>::infinity
         : What == number     ? !is_unordered(x)
         : What == notanumber ? is_unordered(x)
         : What == normal     ? bounded && !denormal
                              : denormal;
}

template <modifier Mode, class Real> __CHIP_DEVICE Real integral(Real x) {
  return Mode == rni   ? __builtin_elementwise_roundeven(x)
         : Mode == rzi ? __builtin_elementwise_trunc(x)
         : Mode == rmi ? __builtin_elementwise_floor(x)
                       : __builtin_elementwise_ceil(x);
}

template <class To, modifier Mode, class Real> __CHIP_DEVICE To to_whole(Real x) {
  return to_integer<To>(x, direction(Mode));
}

// For .ftz, which in a conversion concerns only floats.
template <modifier Ftz, class T> __CHIP_DEVICE constexpr modifier if_float() {
  return __is_same(T, f32) ? Ftz : none;
}

// A NaN keeps its sign and what fits of its payload if it was a double, or is only shifted.
template <class To, modifier Mode, modifier Ftz, modifier Sat, class From> __CHIP_DEVICE To converted(From x) {
  if constexpr (__is_same(From, bf16) && __is_same(To, f32) && !Ftz && !Sat)
    return widened(x);
  constexpr int fraction = layout<To>::fraction_bits;
  if constexpr (sizeof(From) == 8 && !Sat)
    if (u64 payload = size_bits(x) % (1ull << 52) >> (52 - fraction); is_unordered(x))
      return with_sign<To>(layout<To>::infinity | 1ull << (fraction - 1) | payload, has_sign(x));
  return result<To, if_float<Ftz, To>(), Sat>(rounded<To, Mode>(value<if_float<Ftz, From>()>(x)));
}

template <class To, modifier Mode, modifier Relu, modifier Bounded> __CHIP_DEVICE To shortened(f32 x) {
  To y = result<To, none, none, Relu>(rounded<To, Mode>(x));
  bool overflows = Bounded && size_bits(y) == layout<To>::infinity;
  return overflows ? with_sign<To>(layout<To>::infinity - 1, has_sign(y)) : y;
}

template <modifier Mode> __CHIP_DEVICE u32 to_tf32(f32 x) {
  u32 word = bits_of(x), half = Mode == rna ? 0x1000 : Mode == rn ? 0xfff + (word >> 13 & 1) : 0;
  return (!is_nan(x) ? word + half : Mode == rna ? word : 0x7fffffff) & ~0x1fffu;
}

template <int FractionBits, modifier Relu> __CHIP_DEVICE u8 to_float8(f32 x) {
  using Format = unbounded8<FractionBits, FractionBits == 3 ? 7 : 15>;
  constexpr u64 largest = FractionBits == 3 ? 0x7e : 0x7b;
  u64 size = narrow<Format>(x, __chip::rn) & (Format::sign - 1);
  if (is_nan(x) || (Relu && is_negative(x)))
    return is_nan(x) ? 0x7f : 0;
  return is_negative(x) << 7 | (size < largest ? size : largest);
}
template <int FractionBits, modifier Relu> __CHIP_DEVICE f16 from_float8(u8 x) {
  if (FractionBits == 2)
    return result<f16, none, none, Relu>(f16{u16(x << 8)});
  f32 scaled = widened(f16{u16((x & 0x80) << 8 | (x & 0x7f) << 7)}) * 256;
  return result<f16, none, none, Relu>((x & 0x7f) == 0x7f ? not_a_number<f32>() : scaled);
}
