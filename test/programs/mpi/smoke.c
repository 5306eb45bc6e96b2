// Prints the job's size, counted by a reduction.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int one = 1, size;
  MPI_Init(&argc, &argv);
  MPI_Allreduce(&one, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("%d ranks\n", size);
  return MPI_Finalize();
}
