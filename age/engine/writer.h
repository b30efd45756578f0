// Writes an age file from a backend's memory.
#pragma once

#include "age/engine/keys.h"
#include "age/engine/step_runner.h"
#include "base/file.h"

namespace pxc::age {

// The parts must lie end to end in the plaintext, from its start, and not be empty. Any thread may call this,
// without the backend's lock.
void writeFile(StepRunner& runner, const std::vector<Recipient>& recipients,
               std::span<const PlainRange> parts, File& file, const CallOptions& options);

}  // namespace pxc::age
