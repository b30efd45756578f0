// OpenSSL's async jobs: a job pauses while the vault works, and a descriptor tells the program to resume it.
#pragma once

#include <openssl/async.h>

#include "vault/modules/provider/request_queue.h"

namespace pxc::provider {

// Returns null unless this is a job that can say when to resume it.
ASYNC_WAIT_CTX* currentWaitContext();
// Returns the request once it is done. The caller must keep no copy of it meanwhile.
std::shared_ptr<QueuedRequest> runPaused(RequestQueue& queue, std::shared_ptr<QueuedRequest> request,
                                         ASYNC_WAIT_CTX* waiting);

}  // namespace pxc::provider
