// A healthy job, whose ranks add up their numbers again and again until the file in the first argument
// exists.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank, size, sums[2] = {0, 0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  printf("rank %d is pid %d\n", rank, (int)getpid());
  fflush(stdout);
  while (sums[1] == 0) {
    int own[2] = {rank, access(argv[1], F_OK) == 0};
    usleep(100000);
    MPI_Allreduce(own, sums, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (sums[0] != size * (size - 1) / 2) MPI_Abort(MPI_COMM_WORLD, 3);
  }
  printf("rank %d is done\n", rank);
  return MPI_Finalize();
}
