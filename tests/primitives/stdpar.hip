// Built with --hipstdpar: algorithms under par_unseq, each against itself in sequence.
#include <algorithm>
#include <execution>
#include <numeric>
#include <random>

#include "harness/cases.h"

using std::execution::par_unseq;
constexpr int COUNT = 5003;

// None of these is marked for the device.
static int last_digit(int x) { return x % 10; }
struct IsOdd {
  bool operator()(int x) const { return last_digit(x) & 1; }
};
struct ByDigit {
  bool operator()(int x, int y) const { return last_digit(x) < last_digit(y); }
};
struct FirstOdd {  // does not commute
  int operator()(int x, int y) const { return x & 1 ? x : y; }
};
struct NoteDevice {
  void operator()(int &x) const {
#ifdef __HIP_DEVICE_COMPILE__
    x = 1;
#else
    x = 2;
#endif
  }
};

// The algorithm has two ranges, from a to b and from b on, and gives a number.
template <class Algorithm> static void compare(int line, Algorithm algorithm) {
  std::vector<int> numbers(2 * COUNT);
  std::minstd_rand next;
  for (int &number : numbers)
    number = next() % 100;
  Buffer<int> copy(numbers);
  long long got = algorithm(par_unseq, copy.data, copy.data + COUNT);
  check_equal(got, algorithm(std::execution::seq, &numbers[0], &numbers[COUNT]), "the result", line);
  check_equal(copy.read() == numbers, true, "whether the ranges agree", line);
}
#define AGREES(...) compare(__LINE__, [](auto p, int *a, int *b) -> long long { return __VA_ARGS__; })
// What lies beyond the end that an algorithm gives is not specified.
#define TRIMMED(...) AGREES(({ int *end = __VA_ARGS__; std::fill(p, end, b, 0); end - a; }))

CASE(they_change_ranges) {
  AGREES(std::for_each(p, a, b, [](int &x) { x *= 3; }), 0);
  AGREES(std::for_each_n(p, a, 70, [](int &x) { x += 3; }) - a);
  AGREES(std::fill_n(p, a, 70, 5) - a);
  AGREES(std::reverse(p, a, b), 0);
  AGREES(std::copy(p, a, b, b) - a);
  AGREES(std::copy_n(p, a, 70, b) - a);
  AGREES(std::transform(p, a, b, b, IsOdd()) - a);
  AGREES(std::transform(p, a, b, b, a, std::minus<>()) - a);
  TRIMMED(std::remove(p, a, b, 7));
}

CASE(they_sort_and_search) {
  AGREES(std::stable_sort(p, a, b, ByDigit()), std::is_sorted(p, a, b, ByDigit()));
  AGREES(std::min_element(p, a, b) - a);
  AGREES(std::find(p, a, b, 7) - a);
  AGREES(std::count_if(p, a, b, IsOdd()));
}

CASE(they_sum) {
  AGREES(std::reduce(p, a, b, 1LL << 40));
  AGREES(std::reduce(p, a, a, 5LL));
  AGREES(std::transform_reduce(p, a, b, b, 9));
  AGREES(std::transform_reduce(p, a, b, b, 9, std::plus<>(), std::minus<>()));
  AGREES(std::transform_reduce(p, a, b, 9, std::plus<>(), IsOdd()));
  AGREES(std::inclusive_scan(p, a, b, b, FirstOdd()) - a);
}

CASE(the_device_does_what_it_can_reach) {
  Buffer<int> own(3);
  std::for_each(par_unseq, own.data, own.data + 3, NoteDevice());
  EQUAL(own.at(2), 1);

  int reaches_all;
  OK(hipDeviceGetAttribute(&reaches_all, hipDeviceAttributePageableMemoryAccess, 0));
  std::vector<int> plain(3);
  std::for_each(par_unseq, plain.begin(), plain.end(), NoteDevice());
  EQUAL(plain[2], reaches_all ? 1 : 2);

  bool refused = false;
  try {
    std::copy(par_unseq, own.data, own.data + 3, plain.data());
  } catch (const std::invalid_argument &) {
    refused = true;
  }
  EQUAL(refused, !reaches_all);
}
