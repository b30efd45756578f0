// Runs a use of the public API under each fault in turn. A use checks every result that is reported as good.
#pragma once

#include "tests/support/faults/faults.h"
#include "tests/support/vector.h"

namespace pxc::test {

using Use = std::function<void(pxc_engine*)>;

// Turns the layer on, for this program and those that it starts. Call before Vulkan is first used.
void useFaultLayer();

// Calls of a use that throw if they fail. They are made again for as long as they lack memory.
void step(const std::function<void()>& calls);

// Runs short of memory at every place, all on that one engine.
void checkUnderScarcity(pxc_engine* engine, const Use& use);
// Loses a new engine's device at each submission. It must then refuse to work, though the driver would.
void checkUnderLoss(Fault loss, const std::function<EngineHandle()>& open, const Use& use);

void checkEncrypts(pxc_engine* engine, const Vector& vector, const KeyHandle& key);
// Whole messages, a stream and a buffer, with a cipher that the backend has.
void useCipher(pxc_engine* engine, const char* name);

}  // namespace pxc::test
