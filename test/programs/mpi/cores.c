// Prints how many ranks Open MPI finds on this one's core.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int size = 0;
  MPI_Comm core;
  MPI_Init(&argc, &argv);
  MPI_Comm_split_type(MPI_COMM_WORLD, OMPI_COMM_TYPE_CORE, 0, MPI_INFO_NULL, &core);
  if (core != MPI_COMM_NULL) MPI_Comm_size(core, &size);
  printf("%d on this core\n", size);
  return MPI_Finalize();
}
