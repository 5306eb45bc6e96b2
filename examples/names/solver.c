// An MPI program that takes a number from steer.ts and gives one back, through published names.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, steps = 0, total = 0;
  char text[MPI_MAX_PORT_NAME];
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    MPI_Lookup_name("solver-steps", MPI_INFO_NULL, text);
    steps = atoi(text);
  }
  MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Reduce(&steps, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    snprintf(text, sizeof text, "%d", total);
    MPI_Publish_name("solver-total", MPI_INFO_NULL, text);
  }
  MPI_Finalize();
  return 0;
}
