#include "vault/daemon/worker.h"

#include <unistd.h>

#include <algorithm>

#include "base/secret.h"

namespace pxc::vault {
namespace {

// How long a worker with nothing in flight keeps looking. The last one outlasts a client's own sleep, so that
// requests that follow one another need no doorbell.
constexpr std::chrono::microseconds kLinger{200};
constexpr std::chrono::microseconds kLastLinger{1000};
constexpr size_t kListPageSize = 64 * kKiB;

}  // namespace

RingWorker::RingWorker(Service& service, Keeper& keeper, std::span<const uint32_t> slots)
    : service_(service), keeper_(keeper), tally_(service.audit.newTally()) {
  for (const uint32_t slot : slots) idle_.push_back(&bays_.emplace_back(service, slot, tally_));
  running_.reserve(slots.size());
}

Bytes RingWorker::keysAskedFor(const Request& question, const Peer& peer) const {
  Bytes answer;
  const std::shared_ptr<const KeyTable> table = service_.keys.get();
  if (question.operation == Operation::Find) {
    appendDescription(answer,
                      table->resolve(peer, question.order.name, question.order.owner).describedTo(peer));
  } else {
    for (auto key = table->firstAfter(question.order.name);
         key != table->keys().end() && answer.size() < kListPageSize; ++key) {
      if ((*key)->isUsableBy(peer)) appendDescription(answer, (*key)->describedTo(peer));
    }
  }
  return answer;
}

bool RingWorker::stopFor(const Peer& peer, bool force) const {
  if (peer.user != 0 && peer.user != geteuid())
    fail(PXC_ERROR_DENIED, "only root and user {}, who runs the vault, may stop it", geteuid());
  if (!service_.tenancies.close(force)) return false;
  service_.audit.record("stop-asked", fmt::format(R"(,"uid":{},"pid":{},"shielded":{})", peer.user,
                                                  peer.process, service_.tenancies.count()));
  service_.isAskedToStop = true;
  return true;
}

Bytes RingWorker::answerTo(const Request& question, Connection& connection) const {
  switch (question.operation) {
    case Operation::Status:
      return encode(service_.status());
    case Operation::Metrics: {
      const std::string text = service_.metrics.text(service_.status());
      return {text.begin(), text.end()};
    }
    case Operation::Enrol:
      service_.tenancies.enrol(connection, question.order.will);
      return {};
    case Operation::Bequeath: {
      const Will will = service_.tenancies.bequeath(connection);
      return {will.begin(), will.end()};
    }
    case Operation::Stop:
      return {static_cast<uint8_t>(stopFor(connection.peer, question.order.force))};
    default:
      return keysAskedFor(question, connection.peer);
  }
}

void RingWorker::dispatch(Ticket ticket) {
  Bay& bay = *idle_.back();
  Request& request = bay.batch.request();
  try {
    readRequest(ticket.slot(), service_.welcome, request);
    if (isPaging(request.operation)) {
      PageJob::admit(ticket.connection(), request);
    } else if (ticket.connection().tenant.isEnrolled() && request.operation != Operation::Bequeath) {
      // The process can reach the ring, and may since have given up the user that connected.
      fail(PXC_ERROR_DENIED, "a shielded process's connection serves only its pages; open another");
    } else if (!isBatch(request.operation) && !isChange(request.operation)) {
      return ticket.answerWith(answerTo(request, ticket.connection()));
    }
  } catch (const Error& error) {
    if (request.operation == Operation::Import) wipe(MutableBytes(ticket.slot().data).first(kMaxMaterial));
    const std::shared_ptr<const KeyTable> table = service_.keys.get();
    const bool hasName = error.status() == PXC_ERROR_NO_SUCH_KEY;
    return service_.refuse(ticket, error, tally_, request.operation,
                           hasName ? table->withName(request.order.name) : nullptr);
  }
  if (isChange(request.operation))
    return keeper_.enqueue(std::move(ticket), request.operation, std::move(request.order));
  idle_.pop_back();
  running_.push_back(&bay);
  if (isPaging(request.operation)) {
    bay.job = &bay.pages;
    bay.pages.start(std::move(ticket), request);
  } else {
    bay.job = &bay.batch;
    bay.batch.start(std::move(ticket));
  }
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
  const auto done = std::ranges::find_if(running_, [](Bay* bay) { return bay->job->isDone(); });
  if (done == running_.end()) return false;
  (*done)->job->finish();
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
    } else if (std::ranges::none_of(bays_, &BatchJob::wipeLeftovers, &Bay::batch)) {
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
      for (const Bay& bay : bays_) bay.job->abandon(*failure);
    }
  }
  for (Bay& bay : bays_) bay.batch.wipeLeftovers();
}

}  // namespace pxc::vault
