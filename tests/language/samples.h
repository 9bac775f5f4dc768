// Seeded floating-point inputs: special values, every magnitude, and the ranges where functions
// turn.
#pragma once

#include <cmath>
#include <limits>
#include <random>
#include <vector>

template <class Real> struct Arguments {
  Real x, y, z;
  int n;
};

template <class Real> std::vector<Real> special_values() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values = {0,
                              Limits::denorm_min(),
                              Limits::min(),
                              Limits::epsilon(),
                              .5,
                              1 - Limits::epsilon() / 2,
                              1,
                              1 + Limits::epsilon(),
                              1.5,
                              2,
                              2.5,
                              3,
                              8,
                              16,
                              Limits::max(),
                              Limits::infinity()};
  for (size_t i = 0, positive = values.size(); i < positive; ++i)
    values.push_back(-values[i]);
  values.push_back(Limits::quiet_NaN());
  return values;
}

// Every pair of special values, then `count` random arguments.
template <class Real> std::vector<Arguments<Real>> samples(int count) {
  using Limits = std::numeric_limits<Real>;
  std::mt19937_64 random(1);
  const std::vector<Real> special = special_values<Real>();
  auto between = [&](double low, double high) {
    return low + (high - low) * (random() >> 11) * 0x1p-53;
  };
  auto any = [&](int kind) -> Real {
    const double spans[] = {1, 2, 10, 40, 120, 760};
    if (kind < 6)
      return between(-spans[kind], spans[kind]);
    if (kind == 6)
      return 1 - std::exp2(between(-Limits::digits, 0));
    double exponent = kind == 7
                          ? between(-40, 40)
                          : between(Limits::min_exponent - Limits::digits, Limits::max_exponent);
    return std::exp2(exponent) * (random() % 2 ? 1 : -1);
  };
  std::vector<Arguments<Real>> all;
  for (Real x : special)
    for (Real y : special)
      all.push_back({x, y, special[random() % special.size()], int(random() % 9) - 2});
  for (int i = 0; i < count; ++i) {
    int kind = i % 9;
    all.push_back(
        {any(kind), any(i % 2 ? kind : random() % 9), any(kind), int(random() % 61) - 30});
  }
  return all;
}
