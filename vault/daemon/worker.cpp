#include "vault/daemon/worker.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/secret.h"

namespace pxc::vault {
namespace {

// How long a worker with nothing in flight keeps polling. The last one awake outlasts a client's own sleep,
// so that consecutive requests need no doorbell.
constexpr std::chrono::microseconds kIdleSpin{200};
constexpr std::chrono::microseconds kLastIdleSpin{1000};
constexpr size_t kListPageSize = 64 * kKiB;

// Certificates that belong to no key are their owner's chains, which all who use its keys need.
Bytes objectsAfter(const KeyTable& table, ObjectName after, const Peer& peer) {
  std::set<uint32_t> lenders;
  for (const auto& key : table.keys()) {
    if (key->isUsableBy(peer)) lenders.insert(key->record.owner);
  }
  const auto isShown = [&](const StoredObject& object) {
    if (const KeyEntry* key = table.withId(object.key)) return key->isUsableBy(peer);
    return object.owner == peer.user ||
           (object.kind == ObjectKind::Certificate && lenders.contains(object.owner));
  };
  Bytes answer;
  for (auto next = table.objects().upper_bound(after);
       next != table.objects().end() && answer.size() < kListPageSize; ++next) {
    if (isShown(*next->second)) appendObject(answer, *next->second);
  }
  return answer;
}

}  // namespace

RingWorker::RingWorker(Service& service, KeyManager& keyManager, std::span<const uint32_t> slots)
    : service_(service), keyManager_(keyManager), tally_(service.audit.newTally()) {
  for (const uint32_t slot : slots) idle_.push_back(&jobSlots_.emplace_back(service, slot, tally_));
  running_.reserve(slots.size());
}

Bytes RingWorker::describeKeys(const Request& query, const Peer& peer) const {
  Bytes answer;
  const std::shared_ptr<const KeyTable> table = service_.keys.get();
  if (query.operation == Operation::Find) {
    appendDescription(answer,
                      table->resolve(peer, query.arguments.name, query.arguments.owner).describedTo(peer));
  } else {
    for (auto key = table->firstAfter(query.arguments.name);
         key != table->keys().end() && answer.size() < kListPageSize; ++key) {
      if (!(*key)->session && (*key)->isUsableBy(peer)) appendDescription(answer, (*key)->describedTo(peer));
    }
  }
  return answer;
}

bool RingWorker::stopFor(const Peer& peer, bool force) const {
  if (peer.user != 0 && peer.user != geteuid())
    fail(PXC_ERROR_DENIED, "only root and user {}, who runs the vault, may stop it", geteuid());
  if (!service_.sessions.close(force)) return false;
  service_.audit.record("stop-asked", fmt::format(R"(,"uid":{},"pid":{},"shielded":{})", peer.user,
                                                  peer.process, service_.sessions.count()));
  service_.isAskedToStop = true;
  return true;
}

Bytes RingWorker::answerTo(const Request& query, Connection& connection) const {
  switch (query.operation) {
    case Operation::Status:
      return encode(service_.status());
    case Operation::Metrics: {
      const std::string text = service_.metrics.text(service_.status());
      return {text.begin(), text.end()};
    }
    case Operation::ListObjects:
      return objectsAfter(*service_.keys.get(), query.arguments.after, connection.peer);
    case Operation::Enrol:
      service_.sessions.enrol(connection, query.arguments.forkToken);
      return {};
    case Operation::CreateForkToken: {
      const ForkToken forkToken = service_.sessions.createForkToken(connection);
      return {forkToken.begin(), forkToken.end()};
    }
    case Operation::Stop:
      return {static_cast<uint8_t>(stopFor(connection.peer, query.arguments.force))};
    default:
      return describeKeys(query, connection.peer);
  }
}

void RingWorker::dispatch(Ticket ticket) {
  JobSlot& jobSlot = *idle_.back();
  Request& request = jobSlot.batch.request();
  try {
    readRequest(ticket.slot(), service_.welcome, request);
    if (isPaging(request.operation)) {
      PageJob::admit(ticket.connection(), request);
    } else if (ticket.connection().session.isEnrolled() && request.operation != Operation::CreateForkToken) {
      // The process can reach the ring, and may since have given up the user that connected.
      fail(PXC_ERROR_DENIED, "a shielded process's connection serves only its pages; open another");
    } else if (!isBatch(request.operation) && !isChange(request.operation)) {
      return ticket.answerWith(answerTo(request, ticket.connection()));
    }
  } catch (const Error& error) {
    if (isImport(request.operation)) wipe(MutableBytes(ticket.slot().data).first(kMaxMaterial));
    const std::shared_ptr<const KeyTable> table = service_.keys.get();
    const bool hasName = error.status() == PXC_ERROR_NO_SUCH_KEY;
    return service_.refuse(ticket, error, tally_, request.operation,
                           hasName ? table->withName(request.arguments.name) : nullptr);
  }
  if (isChange(request.operation))
    return keyManager_.enqueue(std::move(ticket), request.operation, std::move(request.arguments));
  idle_.pop_back();
  running_.push_back(&jobSlot);
  if (isPaging(request.operation)) {
    jobSlot.job = &jobSlot.pages;
    jobSlot.pages.start(std::move(ticket), request);
  } else {
    jobSlot.job = &jobSlot.batch;
    jobSlot.batch.start(std::move(ticket));
  }
}

bool RingWorker::takeRequest() {
  if (service_.scheduler.isStopping()) return false;
  std::optional<Ticket> ticket = service_.scheduler.take(!idle_.empty());
  if (!ticket) return false;
  dispatch(std::move(*ticket));
  return true;
}

// Jobs are finished one at a time, so that the engine is fed between the copies.
bool RingWorker::finishOneJob() {
  const auto done = std::ranges::find_if(running_, [](JobSlot* jobSlot) { return jobSlot->job->isDone(); });
  if (done == running_.end()) return false;
  (*done)->job->finish();
  idle_.push_back(*done);
  running_.erase(done);
  return true;
}

void RingWorker::serveUntilStopped() {
  Scheduler& scheduler = service_.scheduler;
  Clock::time_point lastBusy = Clock::now();
  for (uint32_t iteration = 0; !scheduler.isStopping() || !running_.empty();) {
    const bool finished = finishOneJob();
    if (takeRequest() || finished) {
      lastBusy = Clock::now();
      iteration = 0;
    } else if (!running_.empty()) {
      service_.engine.checkAlive();
      spin(iteration++);
    } else if (Clock::now() - lastBusy < (scheduler.isOnlyOneAwake() ? kLastIdleSpin : kIdleSpin)) {
      spin(iteration++);
    } else if (std::ranges::none_of(jobSlots_, &BatchJob::wipeLeftovers, &JobSlot::batch)) {
      // Each iteration wipes at most one slot, so that a new request waits for no more than that.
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
      for (const JobSlot& jobSlot : jobSlots_) jobSlot.job->abandon(*failure);
    }
  }
  for (JobSlot& jobSlot : jobSlots_) jobSlot.batch.wipeLeftovers();
}

}  // namespace pxc::vault
