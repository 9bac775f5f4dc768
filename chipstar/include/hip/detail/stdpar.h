// --hipstdpar: standard algorithms that are given std::execution::par_unseq become Thrust's.
#pragma once
#pragma clang system_header

#include <hip/hip_runtime.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/for_each.h>
#include <thrust/inner_product.h>
#include <thrust/logical.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include <algorithm>
#include <execution>
#include <functional>
#include <numeric>
#include <stdexcept>

namespace __chip_stdpar {
struct Places {
  bool device_only = false, unregistered = false;

  template <class Iterator> void add(Iterator start) {
    if constexpr (std::is_lvalue_reference_v<decltype(*start)>) {
      hipPointerAttribute_t found{};
      (void)hipPointerGetAttributes(&found, std::addressof(*start));
      device_only |= found.type == hipMemoryTypeDevice;
      unregistered |= found.type == hipMemoryTypeUnregistered;
    }
  }
};

// Whether kernels reach the ranges that start here. If they do not, the host does.
template <class... Iterators> bool on_device(Iterators... starts) {
  int device = 0, reaches_all = 0;
  (void)hipGetDevice(&device);
  (void)hipDeviceGetAttribute(&reaches_all, hipDeviceAttributePageableMemoryAccess, device);
  if (reaches_all) return true;
  Places places;
  (places.add(starts), ...);
  if (places.device_only && places.unregistered)
    throw std::invalid_argument("chipstar: one range of the algorithm is in the device's memory, and "
                                "another in memory that the device cannot reach: use hipMallocManaged");
  return !places.unregistered;
}

template <class... Iterators>
using if_random_access = std::enable_if_t<(std::is_convertible_v<
    typename std::iterator_traits<Iterators>::iterator_category, std::random_access_iterator_tag> && ...)>;
}

#define __CHIP_LIST(...) __VA_ARGS__
// STARTS are the iterators at which ranges begin. The rest is Thrust's function and its arguments.
#define __CHIP_AS(NAME, TYPES, PARAMETERS, ARGUMENTS, STARTS, ...)                                   \
  template <__CHIP_LIST TYPES, class = __chip_stdpar::if_random_access<I>>                           \
  auto NAME(execution::parallel_unsequenced_policy, __CHIP_LIST PARAMETERS)                          \
      -> decltype(std::NAME(execution::seq, __CHIP_LIST ARGUMENTS)) {                                \
    using Result = decltype(std::NAME(execution::seq, __CHIP_LIST ARGUMENTS));                       \
    if (__chip_stdpar::on_device STARTS) return static_cast<Result>(thrust::__VA_ARGS__);            \
    return std::NAME(execution::par, __CHIP_LIST ARGUMENTS);                                         \
  }
#define __CHIP_SAME(NAME, TYPES, PARAMETERS, ARGUMENTS, STARTS) \
  __CHIP_AS(NAME, TYPES, PARAMETERS, ARGUMENTS, STARTS, NAME(thrust::device, __CHIP_LIST ARGUMENTS))
#define __CHIP_RANGE(NAME) __CHIP_SAME(NAME, (class I), (I first, I last), (first, last), (first))
#define __CHIP_RANGE_FUNCTION(NAME) \
  __CHIP_SAME(NAME, (class I, class F), (I first, I last, F f), (first, last, f), (first))
#define __CHIP_RANGE_VALUE(NAME) \
  __CHIP_SAME(NAME, (class I, class T), (I first, I last, const T& x), (first, last, x), (first))
#define __CHIP_RANGES(NAME) \
  __CHIP_SAME(NAME, (class I, class J), (I first, I last, J other), (first, last, other), (first, other))
#define __CHIP_RANGES_FUNCTION(NAME) \
  __CHIP_SAME(NAME, (class I, class J, class F), (I first, I last, J other, F f), (first, last, other, f), (first, other))

namespace std {
__CHIP_RANGE(reverse) __CHIP_RANGE(reduce)
__CHIP_RANGE(sort) __CHIP_RANGE_FUNCTION(sort)
__CHIP_RANGE(stable_sort) __CHIP_RANGE_FUNCTION(stable_sort)
__CHIP_RANGE(is_sorted) __CHIP_RANGE_FUNCTION(is_sorted)
__CHIP_RANGE(min_element) __CHIP_RANGE_FUNCTION(min_element)
__CHIP_RANGE(max_element) __CHIP_RANGE_FUNCTION(max_element)
__CHIP_RANGE(unique) __CHIP_RANGE_FUNCTION(unique)
__CHIP_RANGE_FUNCTION(for_each)
__CHIP_RANGE_FUNCTION(all_of) __CHIP_RANGE_FUNCTION(any_of) __CHIP_RANGE_FUNCTION(none_of)
__CHIP_RANGE_VALUE(fill)
__CHIP_RANGE_VALUE(count) __CHIP_RANGE_FUNCTION(count_if)
__CHIP_RANGE_VALUE(find) __CHIP_RANGE_FUNCTION(find_if) __CHIP_RANGE_FUNCTION(find_if_not)
__CHIP_RANGE_VALUE(remove) __CHIP_RANGE_FUNCTION(remove_if)
__CHIP_RANGES(copy) __CHIP_RANGES_FUNCTION(copy_if)
__CHIP_RANGES(equal) __CHIP_RANGES_FUNCTION(equal)
__CHIP_RANGES(inclusive_scan) __CHIP_RANGES_FUNCTION(inclusive_scan)
__CHIP_RANGES_FUNCTION(transform)

__CHIP_SAME(for_each_n, (class I, class N, class F), (I first, N n, F f), (first, n, f), (first))
__CHIP_SAME(fill_n, (class I, class N, class T), (I first, N n, const T& x), (first, n, x), (first))
__CHIP_SAME(copy_n, (class I, class N, class J), (I first, N n, J out), (first, n, out), (first, out))
__CHIP_SAME(transform, (class I, class J, class K, class F), (I first, I last, J other, K out, F f),
            (first, last, other, out, f), (first, other, out))
__CHIP_SAME(reduce, (class I, class T), (I first, I last, T start), (first, last, start), (first))
__CHIP_SAME(reduce, (class I, class T, class F), (I first, I last, T start, F f), (first, last, start, f), (first))
__CHIP_SAME(exclusive_scan, (class I, class J, class T), (I first, I last, J out, T start),
            (first, last, out, start), (first, out))
__CHIP_SAME(exclusive_scan, (class I, class J, class T, class F), (I first, I last, J out, T start, F f),
            (first, last, out, start, f), (first, out))
__CHIP_AS(transform_reduce, (class I, class T, class F, class G), (I first, I last, T start, F join, G each),
          (first, last, start, join, each), (first), transform_reduce(thrust::device, first, last, each, start, join))
__CHIP_AS(transform_reduce, (class I, class J, class T), (I first, I last, J other, T start),
          (first, last, other, start), (first, other),
          inner_product(thrust::device, first, last, other, start, plus<>(), multiplies<>()))
__CHIP_AS(transform_reduce, (class I, class J, class T, class F, class G),
          (I first, I last, J other, T start, F join, G each), (first, last, other, start, join, each), (first, other),
          inner_product(thrust::device, first, last, other, start, join, each))
}

#undef __CHIP_RANGES_FUNCTION
#undef __CHIP_RANGES
#undef __CHIP_RANGE_VALUE
#undef __CHIP_RANGE_FUNCTION
#undef __CHIP_RANGE
#undef __CHIP_SAME
#undef __CHIP_AS
#undef __CHIP_LIST
