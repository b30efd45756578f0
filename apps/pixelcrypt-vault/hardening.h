// Closes the ways by which a process's secrets reach a file or another program.
#pragma once

namespace pxc::vault {

// No core dump, and no debugger but root's.
void forbidDumps();
// Throws if the environment has CUDA dump the GPU, or load a tool into this process.
void refuseCudaTools();

}  // namespace pxc::vault
