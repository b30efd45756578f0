#include "vault/modules/provider/async_job.h"

#include <sys/eventfd.h>

#include "vault/modules/common/check.h"

namespace pxc::provider {
namespace {

using Notifier = std::shared_ptr<const File>;

void releaseNotifier(ASYNC_WAIT_CTX* /*waiting*/, const void* /*key*/, OSSL_ASYNC_FD /*descriptor*/,
                     void* notifier) {
  delete static_cast<Notifier*>(notifier);
}

// The descriptor lasts as long as the context, since servers keep it in their poll sets until then.
Notifier notifierOf(ASYNC_WAIT_CTX* waiting, const void* key) {
  OSSL_ASYNC_FD descriptor = OSSL_BAD_ASYNC_FD;
  void* kept = nullptr;
  if (ASYNC_WAIT_CTX_get_fd(waiting, key, &descriptor, &kept) == 1) return *static_cast<Notifier*>(kept);
  auto made = std::make_unique<Notifier>(
      std::make_shared<File>(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an async job's descriptor"));
  descriptor = (*made)->descriptor();
  if (descriptor < 0) failSystem("make", "an async job's descriptor");
  plugin::requireOpenSsl(
      ASYNC_WAIT_CTX_set_wait_fd(waiting, key, descriptor, made.get(), releaseNotifier) == 1,
      "keep an async job's descriptor");
  return *made.release();
}

}  // namespace

ASYNC_WAIT_CTX* currentWaitContext() {
  ASYNC_JOB* job = ASYNC_get_current_job();
  return job != nullptr ? ASYNC_get_wait_ctx(job) : nullptr;
}

void runPaused(RequestQueue& queue, const std::shared_ptr<QueuedRequest>& request, ASYNC_WAIT_CTX* waiting) {
  request->notifier = notifierOf(waiting, &queue);
  queue.submit(request);
  // A program may resume a job early. Waiting for the count too leaves the descriptor unreadable afterwards.
  for (eventfd_t count = 0; count == 0 || !request->isDone;
       eventfd_read(request->notifier->descriptor(), &count))
    plugin::requireOpenSsl(ASYNC_pause_job() == 1, "pause an async job");
}

}  // namespace pxc::provider
