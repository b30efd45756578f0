// Closes the ways by which a process's secrets reach a file or another program.
#pragma once

namespace pxc::vault {

// Throws if the environment would make CUDA dump the GPU, or load a tool into this process.
void refuseCudaTools();

}  // namespace pxc::vault
