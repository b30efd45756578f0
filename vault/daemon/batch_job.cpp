#include "vault/daemon/batch_job.h"

#include <algorithm>

#include "base/secret.h"

namespace pxc::vault {
namespace {

constexpr Verdict kNoSuchKey{
    PXC_ERROR_NO_SUCH_KEY,
    "there is no such key that this user may use; it may have been deleted or revoked"};
constexpr Verdict kWrongUse{PXC_ERROR_DENIED, "the key's type or uses do not allow this operation"};

// Whatever fits in a slot of the ring must fit in a slot of the engine.
static_assert(kMaxEntries <= kSlotItems && kRingDataSize + kMaxEntries * kMaxItemOverhead <= kSlotDataSize &&
              kMaxEntries * (kMaxMaterial / 4 + sizeof(Pkcs1Trailer)) <= kSlotDataSize);

Verdict admit(const KeyEntry* key, const Peer& peer, Operation operation) {
  if (key == nullptr || !key->isUsableBy(peer)) return kNoSuchKey;
  return keyAllows(key->record.wrapped.binding, batchInfo(operation).engineOperation) ? Verdict{} : kWrongUse;
}

Verdict verdictOn(ItemStatus status) {
  if (status == ItemStatus::Done) return {};
  if (status == ItemStatus::Inauthentic) return {PXC_ERROR_AUTHENTICATION, kInauthentic};
  if (status == ItemStatus::BadPoint)
    return {PXC_ERROR_WEAK_KEY,
            "the peer's public key is not a point of the key's curve, or has a low order"};
  if (status == ItemStatus::Faulty)
    return {PXC_ERROR_DEVICE,
            "the result failed its check and was withheld; the device or the key is faulty"};
  if (status == ItemStatus::Forged)
    return {PXC_ERROR_DEVICE, "the key has been changed in the engine's memory; restart the daemon"};
  return {PXC_ERROR_INTERNAL, "the engine refused an item that the daemon had validated"};
}

}  // namespace

void BatchJob::start(Ticket ticket) {
  started_ = Clock::now();
  keys_ = service_.keys.get();
  const Ticket& taken = ticket_.emplace(std::move(ticket));
  const uint8_t* input = taken.slot().data.data();
  const BatchInfo& batch = batchInfo(request_.operation);
  codec_ = itemCodecOf(request_.operation);
  holdsSecrets_ = batch.holdsSecrets;
  items_ = dataSize_ = 0;
  const KeyEntry* key = nullptr;
  Verdict admission;
  for (uint32_t i = 0; i < request_.count; input += request_.entries[i++].span()) {
    const Entry& entry = request_.entries[i];
    if (i == 0 || entry.key != request_.entries[i - 1].key) {
      key = keys_->withId(entry.key);
      admission = admit(key, taken.peer(), request_.operation);
    }
    Message& message = messages_[i] = {key, admission};
    if (key == nullptr || admission.status != PXC_OK) continue;
    MutableBytes item = MutableBytes(slot_.data).subspan(dataSize_);
    message.verdict = codec_.fill({request_, *key, entry}, {input, entry.size}, item);
    if (message.verdict.status != PXC_OK || item.empty()) continue;
    message.item = item;
    slot_.items[items_++] = {*key->index, dataSize_, static_cast<uint32_t>(item.size()), ItemStatus::Pending};
    dataSize_ += static_cast<uint32_t>(roundUp(item.size(), 16));
  }
  if (!holdsSecrets_) leftoverSize_ = std::max(leftoverSize_, dataSize_);
  if (items_ != 0) service_.engine.start(number_, batch.engineOperation, items_);
}

Verdict BatchJob::deliver(const Message& message, const Entry& entry, uint8_t* output, uint32_t& size) const {
  MutableBytes result = message.item;
  std::array<uint8_t, kMaxEcdsaDerSize> spare;
  const Verdict verdict = codec_.extract({request_, *message.key, entry}, result, spare);
  if (verdict.status != PXC_OK) return verdict;
  if (result.size() > entry.capacity) return kNoCapacity;
  if (holdsSecrets_) {
    copySecret(output, result);
  } else {
    std::ranges::copy(result, output);
  }
  size = static_cast<uint32_t>(result.size());
  return {};
}

void BatchJob::count() {
  Counts all;
  Counts* ofKey = nullptr;
  Tally::Update update(tally_, ticket_->peer(), request_.operation);
  for (uint32_t i = 0; i < request_.count; ++i) {
    if (i == 0 || messages_[i].key != messages_[i - 1].key) ofKey = &update.countsOf(messages_[i].key);
    ofKey->add(messages_[i].verdict.status);
    all.add(messages_[i].verdict.status);
  }
  service_.metrics.countBatch(request_.operation, all, Clock::now() - started_);
}

void BatchJob::finish() {
  RingSlot& shared = ticket_->slot();
  uint8_t* output = shared.data.data();
  const VaultItem* item = slot_.items;
  const char* firstReason = nullptr;
  for (uint32_t i = 0; i < request_.count; output += request_.entries[i++].span()) {
    Message& message = messages_[i];
    uint32_t size = 0;
    if (!message.item.empty()) {
      message.verdict = verdictOn(item++->status);
      if (message.verdict.status == PXC_OK)
        message.verdict = deliver(message, request_.entries[i], output, size);
    }
    shared.results[i] = {message.verdict.status, size};
    if (firstReason == nullptr && message.verdict.status != PXC_OK) firstReason = message.verdict.reason;
  }
  if (holdsSecrets_) wipe({slot_.data, dataSize_});
  count();
  ticket_->answerBatch(firstReason != nullptr ? firstReason : "");
  ticket_.reset();
  keys_.reset();
}

bool BatchJob::wipeLeftovers() {
  wipe({slot_.data, leftoverSize_});
  return std::exchange(leftoverSize_, 0) != 0;
}

void BatchJob::abandon(const Error& error) {
  if (!ticket_) return;
  wipe({slot_.data, dataSize_});
  ticket_->refuse(error);
  ticket_.reset();
}

}  // namespace pxc::vault
