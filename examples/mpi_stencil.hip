// Heat spreading over a plate whose rows are divided among MPI ranks, one device each.
//
//     hipcc mpi_stencil.hip $(mpicxx -show | cut -d' ' -f2-) -o mpi_stencil
//     mpirun -n 2 ./mpi_stencil
#include <hip/hip_runtime.h>
#include <mpi.h>

#include <cstdio>
#include <utility>
#include <vector>

constexpr int width = 96, height = 61, steps = 40;

static void check(hipError_t status) {
  if (status == hipSuccess) return;
  fprintf(stderr, "%s\n", hipGetErrorString(status));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Rows 1 to `rows` are the rank's own. Row 0 and row `rows + 1` are copies of its neighbours'.
__global__ void relax(float* next, const float* now, int rows) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  if (x >= width || y > rows) return;
  int at = y * width + x;
  float left = x > 0 ? now[at - 1] : 0, right = x < width - 1 ? now[at + 1] : 0;
  next[at] = 0.25f * ((left + right) + (now[at - width] + now[at + width]));
}

// Sends one row and receives another. MPI is given host memory: it cannot read a device's.
static void exchange(const float* row, int to, float* halo, int from) {
  std::vector<float> out(width), in(width); // with no neighbour, the halo stays cold
  check(hipMemcpy(out.data(), row, sizeof(float) * width, hipMemcpyDeviceToHost));
  MPI_Sendrecv(out.data(), width, MPI_FLOAT, to, 0, in.data(), width, MPI_FLOAT, from, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check(hipMemcpy(halo, in.data(), sizeof(float) * width, hipMemcpyHostToDevice));
}

static int choose_device() {
  MPI_Comm machine;
  int local_rank, devices;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  check(hipGetDeviceCount(&devices));
  check(hipSetDevice(local_rank % devices));
  return local_rank % devices;
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > height) MPI_Abort(MPI_COMM_WORLD, 1);
  printf("rank %d uses device %d\n", rank, choose_device());
  fflush(stdout);

  std::vector<int> starts(ranks), sizes(ranks);
  for (int each = 0; each < ranks; ++each) {
    starts[each] = height * each / ranks * width;
    sizes[each] = height * (each + 1) / ranks * width - starts[each];
  }
  int rows = sizes[rank] / width;
  std::vector<float> own(sizes[rank]), plate(width * height);
  for (int i = 0; i < sizes[rank]; ++i) own[i] = (starts[rank] + i) * 37 % 101;

  float *now, *next;
  size_t bytes = sizeof(float) * own.size();
  check(hipMalloc(&now, bytes + 2 * sizeof(float) * width));
  check(hipMalloc(&next, bytes + 2 * sizeof(float) * width));
  check(hipMemcpy(now + width, own.data(), bytes, hipMemcpyHostToDevice));
  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  for (int step = 0; step < steps; ++step) {
    exchange(now + width, above, now + (rows + 1) * width, below);
    exchange(now + rows * width, below, now, above);
    relax<<<dim3((width + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(next, now, rows);
    check(hipGetLastError());
    std::swap(now, next);
  }
  check(hipMemcpy(own.data(), now + width, bytes, hipMemcpyDeviceToHost));
  check(hipFree(now));
  check(hipFree(next));

  MPI_Gatherv(own.data(), sizes[rank], MPI_FLOAT, plate.data(), sizes.data(), starts.data(),
              MPI_FLOAT, 0, MPI_COMM_WORLD);
  double checksum = 0;
  for (size_t i = 0; i < plate.size(); ++i) checksum += plate[i] * (i + 1.0);
  if (rank == 0) printf("checksum %.17g\n", checksum);
  MPI_Finalize();
}
