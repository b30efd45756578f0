// Stands in for the cuda backend in a build that leaves it out.
#include "cuda/not_built.h"
#include "cuda/backend.h"

namespace pxc::cuda {

std::vector<Candidate> findDevices() { failNotBuilt(); }

}  // namespace pxc::cuda
