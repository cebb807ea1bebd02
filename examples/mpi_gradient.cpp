// Sums a loss and its gradient over MPI ranks. Run it as: mpiexec -n 2 mpi_gradient
#include <mpi.h>

#include <fluxion/fluxion.hpp>
#include <iostream>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const auto [slope, offset] = fluxion::variables(1.0, 0.0);
  fluxion::Dual<double, 2> loss;
  for (int i = rank; i < 100; i += ranks) loss += pow(slope * i + offset - 2 * i, 2);

  // A dual is a row of doubles, and a sum of duals is their sum entry by entry.
  MPI_Allreduce(MPI_IN_PLACE, &loss, sizeof loss / sizeof(double), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

  if (rank == 0) std::cout << "loss and gradient over " << ranks << " ranks: " << with_tangents(loss) << '\n';
  MPI_Finalize();
  return loss == 328350 && loss.tangents() == std::array{-2.0 * 328350, -2.0 * 4950} ? 0 : 1;
}
