// Each rank prints its pid. With a file's name, the job then runs until that file exists.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  printf("rank %d is pid %d\n", rank, (int)getpid());
  fflush(stdout);
  while (argc > 1 && access(argv[1], F_OK) != 0) usleep(20000);
  return MPI_Finalize();
}
