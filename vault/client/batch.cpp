#include "vault/client/batch.h"

#include <algorithm>
#include <deque>

#include "base/secret.h"
#include "vault/client/entries.h"

namespace pxc::vault {
namespace {

using Messages = std::span<pxc_vault_message>;

// This spin covers an ECDSA signature. RSA takes so much longer than waking from a sleep that it never spins.
constexpr std::chrono::microseconds kAnswerSpin{400};
// One core copies far less than the GPU encrypts. The daemon needs the other half of the cores.
constexpr size_t kBytesPerPipeline = 2 * kMiB;
constexpr size_t kMaxPipelines = 8;

// Messages are in flight together, so none can continue the chain of another.
bool shareAnIv(Messages messages) {
  std::vector<uintptr_t> addresses;
  addresses.reserve(messages.size());
  for (const pxc_vault_message& message : messages) {
    if (message.iv != nullptr && message.input_size != 0)
      addresses.push_back(reinterpret_cast<uintptr_t>(message.iv));
  }
  if (!std::ranges::is_sorted(addresses)) std::ranges::sort(addresses);
  const auto overlap = [](uintptr_t first, uintptr_t second) { return second - first < kCbcBlockSize; };
  return std::ranges::adjacent_find(addresses, overlap) != addresses.end();
}

size_t pipelinesFor(Operation operation, Messages messages) {
  if (!isCbc(operation)) return 1;
  size_t total = 0;
  for (const pxc_vault_message& message : messages)
    total += std::min<size_t>(message.input_size, PXC_VAULT_MAX_CBC_SIZE);
  if (total < 2 * kBytesPerPipeline) return 1;
  return std::min(total / kBytesPerPipeline, std::clamp<size_t>(usableCores() / 2, 2, kMaxPipelines));
}

// The state that the pipelines share: the messages that are still to be sent, and the first failure.
class Backlog {
 public:
  Backlog(const EntryCodec& codec, Messages messages) : codec_(codec), unsent_{messages} {}

  bool isEmpty() {
    const std::lock_guard lock(mutex_);
    return unsent_.empty() || abandoned_.has_value();
  }

  // Takes as many messages as fit in a slot. Those that are valid, and are to be sent, have the status
  // PXC_OK.
  Messages take(uint32_t maxEntries) {
    const std::lock_guard lock(mutex_);
    if (unsent_.empty()) return {};
    Messages& run = unsent_.back();
    size_t count = 0;
    for (uint64_t used = 0; count < std::min<size_t>(run.size(), maxEntries); ++count) {
      pxc_vault_message& message = run[count];
      const Validation validation = codec_.validate(message);
      message.status = validation.status;
      if (validation.status != PXC_OK) {
        keepIfFirst(message, validation.reason);
      } else {
        used += codec_.entryOf(message).span();
        if (used > kRingDataSize) break;
      }
    }
    const Messages taken = run.first(count);
    run = run.subspan(count);
    if (run.empty()) unsent_.pop_back();
    return taken;
  }

  void requeue(Messages messages) {
    const std::lock_guard lock(mutex_);
    unsent_.push_back(messages);
  }

  void noteFailure(const pxc_vault_message& message, std::string_view reason) {
    const std::lock_guard lock(mutex_);
    keepIfFirst(message, reason);
  }

  void abandon(const Error& error) {
    const std::lock_guard lock(mutex_);
    if (!abandoned_) abandoned_ = error;
  }

  // Throws the first failure. Call it once the pipelines have ended.
  void finish() {
    if (abandoned_) {
      for (const Messages run : unsent_) {
        for (pxc_vault_message& message : run) message.status = abandoned_->status();
        keepIfFirst(run.front(), abandoned_->what());
      }
    }
    if (firstFailed_ != nullptr) throw Error(firstFailed_->status, reason_);
  }

 private:
  void keepIfFirst(const pxc_vault_message& message, std::string_view reason) {
    if (firstFailed_ != nullptr && firstFailed_ < &message) return;
    firstFailed_ = &message;
    reason_ = reason;
  }

  const EntryCodec& codec_;
  std::mutex mutex_;
  std::vector<Messages> unsent_;
  std::optional<Error> abandoned_;
  const pxc_vault_message* firstFailed_ = nullptr;
  std::string reason_;
};

// One thread's pipeline. An output is written only from an answer, so an unanswered message can be sent
// again.
class Pipeline {
 public:
  Pipeline(Client& client, const EntryCodec& codec, ByteView parameters, Backlog& backlog, size_t pipelines)
      : client_(client),
        codec_(codec),
        operation_(codec.operation()),
        parameters_(parameters),
        backlog_(backlog),
        pipelines_(pipelines) {}

  void run() {
    try {
      for (deadline_ = client_.deadline(); !inFlight_.empty() || !backlog_.isEmpty();) step();
    } catch (const Error& error) {
      withdrawAll();
      backlog_.abandon(error);
    } catch (const std::bad_alloc&) {
      withdrawAll();
      backlog_.abandon({PXC_ERROR_OUT_OF_MEMORY, "out of host memory"});
    }
  }

 private:
  struct PendingRequest {
    uint32_t slot;
    Messages messages;
    size_t dataSize;
  };

  void step() {
    if (inFlight_.empty()) {
      if (Clock::now() >= deadline_) client_.failTimeout();
      link_ = client_.link(deadline_);
    }
    while (inFlight_.size() < kRingSlots / pipelines_ && !backlog_.isEmpty()) {
      const auto slot = inFlight_.empty() ? link_->acquire(deadline_) : link_->acquireAnother();
      if (!slot) break;
      send(*slot, backlog_.take(link_->welcome().maxEntriesOf(operation_)));
    }
    if (inFlight_.empty()) return;

    const bool isRsa = operation_ == Operation::SignRsa || isRsaDecryption(operation_);
    const Clock::duration busy = isRsa ? Clock::duration::zero() : kAnswerSpin;
    if (link_->await(inFlight_.front().slot, busy, deadline_) != Link::Wait::Answered) return withdrawAll();
    receive(inFlight_.front());
    inFlight_.pop_front();
    deadline_ = client_.deadline();
  }

  void send(uint32_t number, Messages messages) {
    RingSlot& slot = link_->slot(number);
    uint32_t count = 0;
    // It counts as in flight already, so that a failure here still gives its messages a status.
    size_t& offset = inFlight_.emplace_back(PendingRequest{number, messages, 0}).dataSize;
    for (const pxc_vault_message& message : messages) {
      if (message.status != PXC_OK) continue;
      const Entry entry = codec_.entryOf(message);
      slot.entries[count++] = entry;
      codec_.send(message, slot.data.data() + offset);
      offset += entry.span();
    }
    if (count == 0) {
      inFlight_.pop_back();
      return link_->release(number);
    }
    slot.request = {operation_, count, static_cast<uint32_t>(parameters_.size())};
    std::ranges::copy(parameters_, slot.parameters.begin());
    link_->submit(number);
  }

  void receive(const PendingRequest& pending) {
    RingSlot& slot = link_->slot(pending.slot);
    const AnswerHeader answer = slot.answer;
    const Result* next = slot.results.data();
    const uint8_t* cursor = slot.data.data();
    bool hasFailed = false;
    for (pxc_vault_message& message : pending.messages) {
      if (message.status != PXC_OK) continue;
      const Entry entry = codec_.entryOf(message);
      const Result result = answer.status == PXC_OK ? *next++ : Result{answer.status};
      message.status = result.size <= entry.capacity ? statusOfNumber(result.status) : PXC_ERROR_FORMAT;
      if (message.status == PXC_OK) {
        codec_.receive(message, {cursor, result.size}, pipelines_ > 1);
      } else if (!std::exchange(hasFailed, true)) {
        backlog_.noteFailure(message, result.size <= entry.capacity ? link_->reason(pending.slot)
                                                                    : "the vault's answer is malformed");
      }
      cursor += entry.span();
    }
    wipePlaintext(pending);
    link_->release(pending.slot);
  }

  void wipePlaintext(const PendingRequest& pending) {
    if (codec_.holdsSecrets()) wipe(MutableBytes(link_->slot(pending.slot).data).first(pending.dataSize));
  }

  // Returns the requests in flight to the backlog. Their slots are never released, as the daemon may yet
  // write to them.
  void withdrawAll() {
    for (; !inFlight_.empty(); inFlight_.pop_back()) {
      link_->withdraw(inFlight_.back().slot);
      wipePlaintext(inFlight_.back());
      backlog_.requeue(inFlight_.back().messages);
    }
    link_.reset();
  }

  Client& client_;
  const EntryCodec& codec_;
  Operation operation_;
  ByteView parameters_;
  Backlog& backlog_;
  size_t pipelines_;
  Clock::time_point deadline_;
  std::shared_ptr<Link> link_;
  std::deque<PendingRequest> inFlight_;
};

}  // namespace

void runBatch(Client& client, const Call& call, std::span<pxc_vault_message> messages,
              const pxc_vault_bytes* associated) {
  const Operation operation = call.operation;
  if (messages.empty()) return;
  const EntryCodec codec(operation, messages.data(), associated);
  Backlog backlog(codec, messages);
  if (isCbc(operation) && shareAnIv(messages)) {
    backlog.abandon(
        {PXC_ERROR_ARGUMENT,
         "two messages share an iv; give each its own, or send the parts of one chain in separate calls"});
  } else {
    const size_t pipelines = pipelinesFor(operation, messages);
    client.runOnThreads(pipelines,
                        [&] { Pipeline(client, codec, call.parameters, backlog, pipelines).run(); });
  }
  backlog.finish();
}

}  // namespace pxc::vault
