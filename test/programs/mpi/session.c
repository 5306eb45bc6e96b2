// Builds a communicator from the process set that the argument names, without MPI_Init, and adds up its
// ranks.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  int sets, listed = 0, rank, size, sum;
  if (argc != 2) return 2;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Session_get_num_psets(session, MPI_INFO_NULL, &sets);
  for (int index = 0; index < sets; index++) {
    char name[MPI_MAX_PSET_NAME_LEN];
    int length = sizeof name;
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &length, name);
    listed += strcmp(name, argv[1]) == 0;
  }
  MPI_Group_from_session_pset(session, argv[1], &group);
  MPI_Comm_create_from_group(group, argv[1], MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
  printf("%s %d of %d, sum %d, listed %d\n", argv[1], rank, size, sum, listed);
  MPI_Group_free(&group);
  MPI_Comm_free(&comm);
  // A rank's first communicator maps the shared memory of all ranks on its node, so none may end before that.
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Group_free(&group);
  MPI_Comm_free(&comm);
  return MPI_Session_finalize(&session);
}
