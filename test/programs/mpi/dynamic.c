// Publishes a name and spawns two programs that look it up. With the argument "names", only publishes.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static const char* outcome(int error) { return error == MPI_SUCCESS ? "ok" : "refused"; }

static void report_lookup(const char* who) {
  char port[MPI_MAX_PORT_NAME] = "";
  int error = MPI_Lookup_name("ocean", MPI_INFO_NULL, port);
  printf("%s finds %s\n", who, error == MPI_SUCCESS ? port : "nothing");
}

static void meet(MPI_Comm other, int high, const char* who) {
  int one = 1, total;
  MPI_Comm all;
  MPI_Intercomm_merge(other, high, &all);
  MPI_Allreduce(&one, &total, 1, MPI_INT, MPI_SUM, all);
  printf("%s counts %d\n", who, total);
  MPI_Comm_free(&all);
  MPI_Comm_disconnect(&other);
}

static void be_parent(char* program, int spawns) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("publish %s\n", outcome(MPI_Publish_name("ocean", MPI_INFO_NULL, "port#7$")));
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    report_lookup("peer");
    printf("second publish %s\n", outcome(MPI_Publish_name("ocean", MPI_INFO_NULL, "other")));
  }
  if (spawns) {
    char *programs[] = {program, program}, *first[] = {"child a=1", NULL}, *second[] = {"child b", NULL};
    char** args[] = {first, second};
    int counts[] = {1, 1};
    MPI_Info infos[] = {MPI_INFO_NULL, MPI_INFO_NULL};
    MPI_Comm children;
    int error = MPI_Comm_spawn_multiple(2, programs, args, counts, infos, 0, MPI_COMM_WORLD, &children,
                                        MPI_ERRCODES_IGNORE);
    if (error == MPI_SUCCESS)
      meet(children, 0, "parent");
    else
      printf("spawn refused\n");
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    printf("unpublish %s\n", outcome(MPI_Unpublish_name("ocean", MPI_INFO_NULL, "port#7$")));
    report_lookup("later");
  }
}

int main(int argc, char** argv) {
  MPI_Comm parent;
  MPI_Init(&argc, &argv);
  // MPICH turns buffering off, and lines of different ranks would mix.
  static char buffer[BUFSIZ];
  setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Comm_get_parent(&parent);
  if (parent == MPI_COMM_NULL) {
    be_parent(argv[0], argc < 2 || strcmp(argv[1], "names") != 0);
  } else {
    report_lookup(argv[1]);
    meet(parent, 1, argv[1]);
  }
  return MPI_Finalize();
}
