// Rank 0 sends 32 MiB to each other rank in turn, and prints where that rank is and how long the message took.
//   nodetwin export PLATFORM --to smpi -o smpi
//   smpicc send.c -o send && smpirun -platform smpi/platform.xml -hostfile smpi/hostfile -np 4 ./send
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const int bytes = 32 << 20;
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  char* buffer = SMPI_SHARED_MALLOC(bytes);
  char place[MPI_MAX_PROCESSOR_NAME] = "";
  int length = 0;
  if (rank > 0) {
    MPI_Get_processor_name(place, &length);
    MPI_Send(place, length + 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  for (int other = 1; rank == 0 && other < ranks; ++other) {
    MPI_Recv(place, sizeof place, MPI_CHAR, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const double start_s = MPI_Wtime();
    MPI_Ssend(buffer, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD);
    printf("%s %.9f\n", place, MPI_Wtime() - start_s);
  }
  SMPI_SHARED_FREE(buffer);
  MPI_Finalize();
  return 0;
}
