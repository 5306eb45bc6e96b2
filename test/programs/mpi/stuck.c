// A job that never ends by itself: rank 1 waits for a message, rank 2 sits on 300 MiB, and the rest wait for
// both.
#include <mpi.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static __attribute__((noinline)) int exchange_halo(void) {
  int edge = 0;
  MPI_Recv(&edge, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return edge;
}

static __attribute__((noinline)) int load_mesh(void) {
  while (pause() < 0) {
  }
  return 0;
}

int main(void) {
  int rank, result = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 2) mmap(NULL, 300 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  printf("rank %d is pid %d\n", rank, getpid());
  fflush(stdout);
  if (rank == 1) result = exchange_halo();
  if (rank == 2) result = load_mesh();
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return result;
}
