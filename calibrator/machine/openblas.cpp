#include "calibrator/machine/openblas.hpp"

#include "calibrator/machine/library.hpp"

#include <fmt/core.h>

namespace nodetwin {

namespace {

/// Calls the Fortran interface, which takes every argument by address and needs no header.
template <class Real>
class BlasTiles {
public:
  BlasTiles(const Library& library, char prefix) : library_(library), prefix_(prefix) {}

  void run(const TileCall& call) {
    const int n = call.order;
    const int cells = n * n;
    const int unit = 1;
    const int five = 5;
    const Real one = 1;
    const Real minus_one = -1;
    const Real zero = 0;
    const std::array<Real, 5> weights{0.5, 0.125, 0.125, 0.125, 0.125};
    const auto* in = static_cast<const Real*>(call.inputs.address());
    auto* out = static_cast<Real*>(call.output.address());
    int info = 0;
    pivots_.resize(n);
    switch (call.kernel) {
    case TileKernel::Potrf:
      invoke("potrf", "L", &n, out, &n, &info);
      break;
    case TileKernel::Trsm:
      invoke("trsm", "R", "L", "T", "N", &n, &n, &one, in, &n, out, &n);
      break;
    case TileKernel::Syrk:
      invoke("syrk", "L", "N", &n, &n, &minus_one, in, &n, &one, out, &n);
      break;
    case TileKernel::Gemm:
      invoke("gemm", "N", "T", &n, &n, &n, &minus_one, in, &n, in + cells, &n, &one, out, &n);
      break;
    case TileKernel::Getrf:
      invoke("getrf", &n, &n, out, &n, pivots_.data(), &info);
      break;
    case TileKernel::Stencil:
      invoke("gemv", "N", &cells, &five, &one, in, &cells, weights.data(), &unit, &zero, out, &unit);
      break;
    case TileKernel::Scal:
      invoke("scal", &cells, &minus_one, out, &unit);
      break;
    }
    if (info != 0)
      throw MachineError(fmt::format("CPU: OpenBLAS failed to factor a tile (info {})", info));
  }

private:
  template <class... Addresses>
  void invoke(std::string_view name, Addresses... addresses) const {
    library_.find<void(Addresses...)>(fmt::format("{}{}_", prefix_, name))(addresses...);
  }

  const Library& library_;
  char prefix_;
  std::vector<int> pivots_;
};

class OpenBlasKernels final : public TileKernels {
public:
  OpenBlasKernels() { library_.find<void(int)>("openblas_set_num_threads")(1); }

  void launch(Stream& /*stream*/, const TileCall& call) override {
    call.is_double ? doubles_.run(call) : floats_.run(call);
  }

private:
  Library library_{"libopenblas.so.0"};
  BlasTiles<float> floats_{library_, 's'};
  BlasTiles<double> doubles_{library_, 'd'};
};

} // namespace

std::unique_ptr<TileKernels> open_openblas(Warnings& warnings) {
  try {
    return std::make_unique<OpenBlasKernels>();
  } catch (const MachineError& failure) {
    warnings.push_back(fmt::format("no kernel is measured on the cores; install OpenBLAS ({})", failure.what()));
    return nullptr;
  }
}

} // namespace nodetwin
