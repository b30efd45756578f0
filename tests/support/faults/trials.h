// Runs a use of the public API under each fault in turn. A use checks every result that is reported as good.
#pragma once

#include "tests/support/faults/faults.h"
#include "tests/support/vector.h"

namespace pxc::test {

using Use = std::function<void(pxc_engine*)>;

// Turns the layer on, for this program and those that it starts. Call before Vulkan is first used.
void useFaultLayer();

// Runs calls that throw on failure, and retries them for as long as they fail from an injected lack of
// memory.
void step(const std::function<void()>& calls);

// Injects an out-of-memory error at every call site, all on one engine.
void checkUnderOutOfMemory(pxc_engine* engine, const Use& use);
// Loses a new engine's device at each submission in turn. The engine must then refuse to work, although the
// driver would continue.
void checkUnderLoss(Fault loss, const std::function<EngineHandle()>& open, const Use& use);

void checkEncrypts(pxc_engine* engine, const Vector& vector, const KeyHandle& key);
// Exercises whole messages, a stream and a buffer, with a cipher that the backend supports.
void useCipher(pxc_engine* engine, const char* name);

}  // namespace pxc::test
