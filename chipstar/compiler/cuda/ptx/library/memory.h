// Addresses, loads, stores, atomics and fences.

// Programs also give whole pointers as shared addresses, since the hardware ignores the upper half.
template <modifier Space> __CHIP_DEVICE void *address(u64 base, s64 offset = 0) {
  if (Space == shared && base <= ~0u)
    return __chip_v1_shared_pointer(base + offset);
  return reinterpret_cast<char *>(base) + offset;
}
template <modifier Space> __CHIP_DEVICE u64 within(u64 generic) {
  return Space == shared ? __chip_v1_shared_offset(reinterpret_cast<void *>(generic)) : generic;
}
template <modifier Space> __CHIP_DEVICE bool is_in(u64 generic) {
  u32 space = __chip_v1_address_space(reinterpret_cast<void *>(generic));
  return Space != const_ && space == (Space == shared  ? __chip_space_shared
                                      : Space == local ? __chip_space_private
                                                       : __chip_space_global);
}

template <modifier Scope> __CHIP_DEVICE void fence() {
  __chip_v1_fence(Scope == cta ? __chip_scope_block
                  : Scope == sys ? __chip_scope_system
                                 : __chip_scope_device);
}
template <modifier Order, modifier Scope> __CHIP_DEVICE void before_writing() {
  if (Order == release || Order == acq_rel)
    fence<Scope>();
}
template <modifier Order, modifier Scope> __CHIP_DEVICE void after_reading() {
  if (Order == acquire || Order == acq_rel)
    fence<Scope>();
}
// Clang's numbers for a block, a device and the system.
template <modifier Scope> struct reach {
  static constexpr int number = Scope == cta ? 3 : Scope == sys ? 5 : 4;
};

// Libraries pass a flag and its value in 16 bytes, which NVIDIA's hardware moves at once and OpenCL
// does not. So such an access takes a sequence lock: a count that is odd while someone writes.
inline __attribute__((device, nodebug)) u32 *sequence_lock(void *at) {
  static u32 counts[4096];
  return counts + reinterpret_cast<usize>(at) / 16 % 4096;
}
constexpr int in_device = reach<gpu>::number;

template <class Unit> __CHIP_DEVICE Unit load_whole(void *from) {
  for (u32 *lock = sequence_lock(from);;) {
    u32 before = __hip_atomic_load(lock, 0, in_device);
    fence<gpu>();
    Unit moved = *static_cast<volatile Unit *>(from);
    fence<gpu>();
    if (__hip_atomic_load(lock, 0, in_device) == (before & ~1u))
      return moved;
  }
}

template <class Unit> __CHIP_DEVICE void store_whole(void *to, Unit moved) {
  u32 *lock = sequence_lock(to);
  while (__hip_atomic_fetch_or(lock, 1, 0, in_device) & 1) {
  }
  fence<gpu>();
  *static_cast<volatile Unit *>(to) = moved;
  fence<gpu>();
  __hip_atomic_fetch_add(lock, 1, 0, in_device);
}

// `Repeats` keeps the optimiser off an access. `Signals` says that it is for other threads.
template <class Data, modifier Order, modifier Scope, bool Repeats, bool Signals = false>
__CHIP_DEVICE Data load(void *from) {
  typedef typename access_unit<sizeof(Data)>::type Unit;
  Unit moved;
  if constexpr (sizeof(Data) == 16 && (Order > weak || Signals))
    moved = load_whole<Unit>(from);
  else if constexpr (Order >= relaxed && (sizeof(Data) == 4 || sizeof(Data) == 8))
    moved = __hip_atomic_load(static_cast<Unit *>(from), 0, reach<Scope>::number);
  else
    moved = Order > weak || Repeats ? *static_cast<volatile Unit *>(from) : *static_cast<Unit *>(from);
  after_reading<Order, Scope>();
  return bit_cast<Data>(moved);
}

template <modifier Order, modifier Scope, bool Repeats, bool Signals = false, class Data>
__CHIP_DEVICE void store(void *to, Data data) {
  typedef typename access_unit<sizeof(Data)>::type Unit;
  before_writing<Order, Scope>();
  if constexpr (sizeof(Data) == 16 && (Order > weak || Signals))
    store_whole(to, bit_cast<Unit>(data));
  else if constexpr (Order >= relaxed && (sizeof(Data) == 4 || sizeof(Data) == 8))
    __hip_atomic_store(static_cast<Unit *>(to), bit_cast<Unit>(data), 0, reach<Scope>::number);
  else if (Order > weak || Repeats)
    *static_cast<volatile Unit *>(to) = bit_cast<Unit>(data);
  else
    *static_cast<Unit *>(to) = bit_cast<Unit>(data);
}

template <class T> __CHIP_DEVICE u16 add_short(u16 a, u16 b) {
  return result<T>(widened(T{a}) + widened(T{b})).bits;
}
template <class T> __CHIP_DEVICE u32 add_pairs(u32 a, u32 b) {
  return add_short<T>(a, b) | u32(add_short<T>(a >> 16, b >> 16)) << 16;
}

// Only in global memory are denormals flushed.
template <int Scope> __CHIP_DEVICE f32 add_float(f32 *at, f32 b) {
  bool flushes = !is_in<shared>(u64(at));
  return as<f32>(update_word<Scope>(reinterpret_cast<u32 *>(at), [=](u32 word) {
    f32 a = as<f32>(word);
    return bits_of(flushes ? result<f32, on>(value<on>(a) + value<on>(b)) : result<f32>(a + b));
  }));
}

// `Half` is the type of each half of a T that holds two.
template <modifier How, int Scope, class Half, class T> __CHIP_DEVICE T update(T *at, T b, T c) {
  u16 *halfword = reinterpret_cast<u16 *>(at);
  if constexpr (!__is_void(Half))
    return update_word<Scope>(at, [=](u32 a) { return add_pairs<Half>(a, b); });
  else if constexpr (sizeof(T) == 2 && How == cas)
    return update_halfword<Scope>(halfword, [=](u16 a) { return a == b ? c : a; });
  else if constexpr (sizeof(T) == 2)
    return {update_halfword<Scope>(halfword, [=](u16 a) { return add_short<T>(a, b.bits); })};
  else if constexpr (How == cas)
    return compare_and_swap<Scope>(at, b, c);
  else if constexpr (How == inc)
    return update_word<Scope>(at, [=](u32 a) { return a >= b ? 0 : a + 1; });
  else if constexpr (How == dec)
    return update_word<Scope>(at, [=](u32 a) { return a == 0 || a > b ? b : a - 1; });
  else if constexpr (How == add && __is_same(T, f32))
    return add_float<Scope>(at, b);
  else if constexpr (How == add)
    return __hip_atomic_fetch_add(at, b, 0, Scope);
  else
    return How == min    ? __hip_atomic_fetch_min(at, b, 0, Scope)
           : How == max  ? __hip_atomic_fetch_max(at, b, 0, Scope)
           : How == and_ ? __hip_atomic_fetch_and(at, b, 0, Scope)
           : How == or_  ? __hip_atomic_fetch_or(at, b, 0, Scope)
           : How == xor_ ? __hip_atomic_fetch_xor(at, b, 0, Scope)
                         : __hip_atomic_exchange(at, b, 0, Scope);
}

template <modifier How, modifier Order, modifier Scope, class Half = void, class T>
__CHIP_DEVICE T atomic(void *at, T b, T c = T()) {
  before_writing<Order, Scope>();
  T old = update<How, reach<Scope>::number, Half>(static_cast<T *>(at), b, c);
  after_reading<Order, Scope>();
  return old;
}
