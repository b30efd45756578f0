#include "vault/modules/provider/async_job.h"

#include <sys/eventfd.h>

#include "vault/modules/common/check.h"

namespace pxc::provider {
namespace {

// A server may drop a paused job, whose stack is then never unwound. So the wait context owns all of this.
struct Waiter {
  std::shared_ptr<Notifier> notifier = std::make_shared<Notifier>();
  std::shared_ptr<QueuedRequest> request;
};

void releaseWaiter(ASYNC_WAIT_CTX* /*waiting*/, const void* /*key*/, OSSL_ASYNC_FD /*descriptor*/,
                   void* kept) {
  const std::unique_ptr<Waiter> waiter(static_cast<Waiter*>(kept));
  waiter->notifier->close();
}

// The descriptor lasts as long as the context, since servers keep it in their poll sets until then.
Waiter& waiterOf(ASYNC_WAIT_CTX* waiting, const void* key) {
  OSSL_ASYNC_FD descriptor = OSSL_BAD_ASYNC_FD;
  void* kept = nullptr;
  if (ASYNC_WAIT_CTX_get_fd(waiting, key, &descriptor, &kept) == 1) return *static_cast<Waiter*>(kept);
  auto made = std::make_unique<Waiter>();
  plugin::requireOpenSsl(
      ASYNC_WAIT_CTX_set_wait_fd(waiting, key, made->notifier->descriptor(), made.get(), releaseWaiter) == 1,
      "keep an async job's descriptor");
  return *made.release();
}

}  // namespace

ASYNC_WAIT_CTX* currentWaitContext() {
  ASYNC_JOB* job = ASYNC_get_current_job();
  return job != nullptr ? ASYNC_get_wait_ctx(job) : nullptr;
}

std::shared_ptr<QueuedRequest> runPaused(RequestQueue& queue, std::shared_ptr<QueuedRequest> request,
                                         ASYNC_WAIT_CTX* waiting) {
  Waiter& waiter = waiterOf(waiting, &queue);
  request->notifier = waiter.notifier;
  waiter.request = std::move(request);
  queue.submit(waiter.request);
  // A program may resume a job early. Waiting for the count too leaves the descriptor unreadable afterwards.
  for (eventfd_t count = 0; count == 0 || !waiter.request->isDone;
       eventfd_read(waiter.notifier->descriptor(), &count))
    plugin::requireOpenSsl(ASYNC_pause_job() == 1, "pause an async job");
  return std::move(waiter.request);
}

}  // namespace pxc::provider
