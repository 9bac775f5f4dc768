// Data and checks for each kernel. The argument scales the sizes: 1 suits a CPU, 4 a large GPU.
#include "harness.h"
#ifdef PLAIN_LOOPS
#include "loops.h"
#else
#include "kernels.h"
#endif

static int scale;
static int elements() { return scale * scale << 22; }

static Case make_triad() {
  const int n = elements();
  Array<float> a(n), b = random_array<float>(n), c = random_array<float>(n);
  return {[=] { LAUNCH(triad, n / kBlock, kBlock, a.device, b.device, c.device, 3, n); },
          [=] { return matches(a, 1 << 16, 1e-6, [&](size_t i) { return b[i] + 3.0 * c[i]; }); }};
}

static Case make_dot() {
  const int n = elements();
  Array<float> result(1), a = random_array<float>(n), b = random_array<float>(n);
  auto expected = [=](size_t) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += double(a[i]) * b[i];
    return sum;
  };
  return {[=] { result.clear(), LAUNCH(dot, 1024, kBlock, result.device, a.device, b.device, n); },
          [=] { return matches(result, 1, 1e-4, expected); }};
}

template <bool with_shuffles> static Case make_block_sums() {
  const int blocks = elements() / kBlock;
  Array<float> sums(blocks), in = random_array<float>(elements());
  auto expected = [=](size_t block) {
    double sum = 0;
    for (int t = 0; t < kBlock; t++) sum += in[block * kBlock + t];
    return sum;
  };
  auto run = [=] {
    if (with_shuffles) LAUNCH(shuffle_sum, blocks, kBlock, sums.device, in.device);
    else LAUNCH(tree_sum, blocks, kBlock, sums.device, in.device);
  };
  return {run, [=] { return matches(sums, 1024, 1e-5, expected); }};
}

static Case make_matmul() {
  const int n = 512 * scale;
  Array<float> c(n * n), a = random_array<float>(n * n), b = random_array<float>(n * n);
  auto expected = [=](size_t i) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += double(a[i / n * n + k]) * b[k * n + i % n];
    return sum;
  };
  const dim3 grid(n / kTile, n / kTile), block(kTile, kTile);
  return {[=] { LAUNCH(matmul, grid, block, c.device, a.device, b.device, n); },
          [=] { return matches(c, 1024, 1e-4, expected); }};
}

static Case make_transpose() {
  const int n = 2048 * scale;
  Array<float> out(n * n), in = random_array<float>(n * n);
  return {[=] { LAUNCH(transpose, dim3(n / 32, n / 32), dim3(32, 8), out.device, in.device, n); },
          [=] { return matches(out, 1 << 16, 0, [&](size_t i) { return in[i % n * n + i / n]; }); }};
}

static Case make_stencil() {
  const int n = 128 * scale, edge = n + 2;
  Array<float> out(edge * edge * edge), in = random_array<float>(edge * edge * edge);
  auto expected = [=](size_t i) {
    double sum = 0.4 * in[i];
    for (size_t step : {1, edge, edge * edge}) {
      const size_t position = i / step % edge;
      if (position == 0 || position == size_t(n + 1)) return 0.0;
    }
    for (size_t step : {1, edge, edge * edge}) sum += 0.1 * in[i - step] + 0.1 * in[i + step];
    return sum;
  };
  return {[=] { LAUNCH(stencil, dim3(n / 32, n / 8), dim3(32, 8), out.device, in.device, n); },
          [=] { return matches(out, 1 << 16, 1e-5, expected); }};
}

static Case make_histogram() {
  const int n = 2 * elements();
  Array<unsigned> bins(kBins);
  Array<unsigned char> in = random_array<unsigned char>(n, kBins);
  auto is_right = [=] {
    std::vector<unsigned> counts(kBins);
    for (int i = 0; i < n; i++) counts[in[i]]++;
    return matches(bins, kBins, 0, [&](size_t bin) { return counts[bin]; });
  };
  return {[=] { bins.clear(), LAUNCH(histogram, 1024, kBins, bins.device, in.device, n); }, is_right};
}

static Case make_nbody() {
  const int n = 4096 * scale * scale;
  Array<float> out(4 * n), in = random_array<float>(4 * n);
  auto is_right = [=] {
    out.fetch();
    for (int i = 0; i < 4 * n; i += 4 * (n / 16) + 1) {
      double sum = 0, size = 0;
      for (int j = 0; j < 4 * n && i % 4 < 3; j += 4) {
        double squared = 0.01f;
        for (int axis = 0; axis < 3; axis++) squared += std::pow(in[j + axis] - in[i / 4 * 4 + axis], 2);
        const double term = (in[j + i % 4] - in[i]) * in[j + 3] * std::pow(squared, -1.5);
        sum += term, size += std::fabs(term);
      }
      if (!(std::fabs(out[i] - sum) <= 1e-4 * size)) return false;
    }
    return true;
  };
  return {[=] { LAUNCH(nbody, n / kBlock, kBlock, (float4 *)out.device, (float4 *)in.device, n); }, is_right};
}

static Case make_softmax() {
  const int columns = 1024, rows = elements() / columns;
  Array<float> out(elements()), in = random_array<float>(elements(), 8);
  auto expected = [=](size_t i) {
    double sum = 0;
    for (int j = 0; j < columns; j++) sum += std::exp(double(in[i / columns * columns + j]));
    return std::exp(double(in[i])) / sum;
  };
  return {[=] { LAUNCH(softmax, rows / (kBlock / 32), kBlock, out.device, in.device, rows, columns); },
          [=] { return matches(out, 1024, 1e-5, expected); }};
}

static Case make_scan() {
  Array<int> out(elements()), in = random_array<int>(elements(), 1000);
  auto expected = [=](size_t i) {
    int sum = 0;
    for (size_t j = i - i % kBlock; j <= i; j++) sum += in[j];
    return sum;
  };
  return {[=] { LAUNCH(scan, elements() / kBlock, kBlock, out.device, in.device); },
          [=] { return matches(out, 1 << 14, 0, expected); }};
}

static Case make_spmv() {
  const int rows = elements() / 16;
  const Array<int> lengths = random_array<int>(rows, 32);
  std::vector<int> offsets(rows + 1);
  for (int row = 0; row < rows; row++) offsets[row + 1] = offsets[row] + lengths[row];
  Array<int> starts(offsets), columns = random_array<int>(offsets[rows], rows);
  Array<float> y(rows), values = random_array<float>(offsets[rows]), x = random_array<float>(rows);
  auto expected = [=](size_t row) {
    double sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += double(values[j]) * x[columns[j]];
    return sum;
  };
  auto run = [=] {
    LAUNCH(spmv, rows / kBlock, kBlock, y.device, starts.device, columns.device, values.device, x.device, rows);
  };
  return {run, [=] { return matches(y, 1 << 14, 1e-5, expected); }};
}

static Case make_transcendental() {
  const int n = elements();
  Array<float> out(n), in = random_array<float>(n, 3);
  auto expected = [=](size_t i) {
    const double x = in[i];
    return std::exp(x) * std::sin(x) + std::log(x + 2);
  };
  return {[=] { LAUNCH(transcendental, n / kBlock, kBlock, out.device, in.device, n); },
          [=] { return matches(out, 1 << 16, 1e-5, expected); }};
}

template <bool upload> static Case make_pinned_copy() {
  const Array<float> data = random_array<float>(elements());
  float *pinned;
  require(PINNED_ALLOC(&pinned, data.bytes()));
  for (int i = 0; i < elements(); i++) pinned[i] = i;
  auto run = [=] {
    if (upload) require(API(MemcpyAsync)(data.device, pinned, data.bytes(), API(MemcpyHostToDevice)));
    else require(API(MemcpyAsync)(pinned, data.device, data.bytes(), API(MemcpyDeviceToHost)));
  };
  return {run, [=] { return matches(data, 1 << 16, 0, [&](size_t i) { return pinned[i]; }); }};
}

int main(int argc, char **argv) {
  scale = argc > 1 ? atoi(argv[1]) : 1;
  return serve({{"triad", make_triad},
                {"dot", make_dot},
                {"shuffle-sum", make_block_sums<true>},
                {"tree-sum", make_block_sums<false>},
                {"matmul", make_matmul},
                {"transpose", make_transpose},
                {"stencil", make_stencil},
                {"histogram", make_histogram},
                {"n-body", make_nbody},
                {"softmax", make_softmax},
                {"scan", make_scan},
                {"spmv", make_spmv},
                {"transcendental", make_transcendental},
                {"pinned-upload", make_pinned_copy<true>},
                {"pinned-download", make_pinned_copy<false>}});
}
