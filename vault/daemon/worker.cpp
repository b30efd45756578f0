#include "vault/daemon/worker.h"

#include <algorithm>

#include "core/secret.h"

namespace pxc::vault {
namespace {

// How long a worker with nothing in flight keeps looking. The last one outlasts a client's own sleep, so that
// requests that follow one another need no doorbell.
constexpr std::chrono::microseconds kLinger{200};
constexpr std::chrono::microseconds kLastLinger{1000};
constexpr size_t kPageSize = 64 * kKiB;

}  // namespace

RingWorker::RingWorker(Service& service, Keeper& keeper, std::span<const uint32_t> slots)
    : service_(service), keeper_(keeper), tally_(service.audit.newTally()) {
  for (const uint32_t slot : slots) idle_.push_back(&jobs_.emplace_back(service, slot, tally_));
  running_.reserve(slots.size());
}

Bytes RingWorker::answerTo(const Request& question, const Peer& peer) const {
  if (question.operation == Operation::Status) return encode(service_.status());
  Bytes answer;
  const std::shared_ptr<const KeyTable> table = service_.keys.get();
  if (question.operation == Operation::Metrics) {
    append(answer, viewOf(service_.metrics.text(service_.status())));
  } else if (question.operation == Operation::Find) {
    appendDescription(answer, table->usableBy(peer, question.order.name).describedTo(peer));
  } else {
    for (auto key = table->firstAfter(question.order.name);
         key != table->keys().end() && answer.size() < kPageSize; ++key) {
      if ((*key)->isUsableBy(peer)) appendDescription(answer, (*key)->describedTo(peer));
    }
  }
  return answer;
}

void RingWorker::dispatch(Ticket ticket) {
  BatchJob* job = idle_.back();
  Request& request = job->request();
  try {
    readRequest(ticket.slot(), service_.welcome, request);
    if (!isBatch(request.operation) && !isChange(request.operation))
      return ticket.answerWith(answerTo(request, ticket.peer()));
  } catch (const Error& error) {
    if (request.operation == Operation::Import) wipe(MutableBytes(ticket.slot().data).first(kMostMaterial));
    const std::shared_ptr<const KeyTable> table = service_.keys.get();
    const bool hasName = error.status() == PXC_ERROR_NO_SUCH_KEY;
    return service_.refuse(ticket, error, tally_, request.operation,
                           hasName ? table->withName(request.order.name) : nullptr);
  }
  if (isChange(request.operation))
    return keeper_.enqueue(std::move(ticket), request.operation, std::move(request.order));
  idle_.pop_back();
  running_.push_back(job);
  job->start(std::move(ticket));
}

bool RingWorker::takeRequest() {
  if (service_.scheduler.isStopping()) return false;
  std::optional<Ticket> ticket = service_.scheduler.take(!idle_.empty());
  if (!ticket) return false;
  dispatch(std::move(*ticket));
  return true;
}

// One at a time, so that the engine is fed between the copies.
bool RingWorker::finishOneJob() {
  const auto done = std::ranges::find_if(running_, &BatchJob::isDone);
  if (done == running_.end()) return false;
  (*done)->finish();
  idle_.push_back(*done);
  running_.erase(done);
  return true;
}

void RingWorker::serveUntilStopped() {
  Scheduler& scheduler = service_.scheduler;
  Clock::time_point lastBusy = Clock::now();
  for (uint32_t turn = 0; !scheduler.isStopping() || !running_.empty();) {
    const bool finished = finishOneJob();
    if (takeRequest() || finished) {
      lastBusy = Clock::now();
      turn = 0;
    } else if (!running_.empty()) {
      service_.engine.checkAlive();
      spin(turn++);
    } else if (Clock::now() - lastBusy < (scheduler.isOnlyOneAwake() ? kLastLinger : kLinger)) {
      spin(turn++);
    } else if (std::ranges::none_of(jobs_, &BatchJob::wipeLeftovers)) {
      // One slot is wiped in a turn, so that a new request waits for no more.
      scheduler.sleep();
      lastBusy = Clock::now();
    }
  }
}

void RingWorker::run() {
  try {
    serveUntilStopped();
  } catch (const std::exception& error) {
    service_.failWith(error);
    if (const std::optional<Error> failure = service_.failure()) {
      for (BatchJob& job : jobs_) job.abandon(*failure);
    }
  }
  for (BatchJob& job : jobs_) job.wipeLeftovers();
}

}  // namespace pxc::vault
