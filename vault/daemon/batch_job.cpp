#include "vault/daemon/batch_job.h"

#include <algorithm>

#include "base/secret.h"

namespace pxc::vault {
namespace {

constexpr Verdict kNoSuchKey{
    PXC_ERROR_NO_SUCH_KEY,
    "there is no such key that this user may use; it may have been deleted or revoked"};
constexpr Verdict kWrongUse{PXC_ERROR_DENIED, "the key's type or uses do not allow this operation"};
constexpr Verdict kNoCapacity{PXC_ERROR_LIMIT, kOutputTooSmall};

// Whatever fits in a slot of the ring must fit in a slot of the engine.
static_assert(kMaxEntries <= kSlotItems && kRingDataSize <= kSlotDataSize &&
              kMaxEntries * (kMaxMaterial / 4 + sizeof(Pkcs1Trailer)) <= kSlotDataSize);

Verdict admit(const KeyEntry* key, const Peer& peer, Operation operation) {
  if (key == nullptr || !key->isUsableBy(peer)) return kNoSuchKey;
  return keyAllows(key->record.wrapped.binding, engineOperationOf(operation)) ? Verdict{} : kWrongUse;
}

uint32_t itemSizeFor(const KeyBinding& key, Operation operation, const Entry& entry) {
  switch (key.kind) {
    case KeyKind::Aes:
      return entry.size == kCbcBlockSize ? 0 : entry.size;
    case KeyKind::Rsa:
      return key.size / 4 + (operation == Operation::DecryptPkcs1 ? uint32_t{sizeof(Pkcs1Trailer)} : 0);
    case KeyKind::P256:
      return kEcdsaItemSize;
    case KeyKind::Seal:
      break;
  }
  return 0;
}

Verdict verdictOn(ItemStatus status) {
  if (status == ItemStatus::Done) return {};
  if (status == ItemStatus::Faulty)
    return {PXC_ERROR_DEVICE,
            "the result failed its check and was withheld; the device or the key is faulty"};
  if (status == ItemStatus::Forged)
    return {PXC_ERROR_DEVICE, "the key has been changed in the engine's memory; restart the daemon"};
  return {PXC_ERROR_INTERNAL, "the engine refused an item that the daemon had validated"};
}

}  // namespace

Verdict BatchJob::fillItem(const KeyEntry& key, const Entry& entry, const uint8_t* input,
                           MutableBytes item) const {
  if (isCbc(request_.operation)) {
    std::copy_n(input, item.size(), item.data());
    return {};
  }
  std::array<uint8_t, PXC_VAULT_MAX_SIGNATURE> copy;
  const ByteView own(copy.data(), std::copy_n(input, entry.size, copy.data()));
  if (request_.operation == Operation::DecryptOaep)
    return encodeCiphertext(key.properties, request_.oaep, own, item);
  if (request_.operation == Operation::DecryptPkcs1) return encodePkcs1Ciphertext(key.properties, own, item);
  if (entry.capacity < key.properties.modulus.size()) return kNoCapacity;
  return encodeDigest(key.properties, request_.signing, own, item);
}

void BatchJob::start(Ticket ticket) {
  started_ = Clock::now();
  keys_ = service_.keys.get();
  const Ticket& taken = ticket_.emplace(std::move(ticket));
  const uint8_t* input = taken.slot().data.data();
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
    const uint32_t size = itemSizeFor(key->record.wrapped.binding, request_.operation, entry);
    const MutableBytes item = MutableBytes(slot_.data).subspan(dataSize_, size);
    message.verdict = fillItem(*key, entry, input, item);
    if (message.verdict.status != PXC_OK || size == 0) continue;
    message.item = item;
    slot_.items[items_++] = {*key->index, dataSize_, size, ItemStatus::Pending};
    dataSize_ += size;
  }
  if (isCbc(request_.operation)) leftoverSize_ = std::max(leftoverSize_, dataSize_);
  if (items_ != 0) service_.engine.start(number_, engineOperationOf(request_.operation), items_);
}

Verdict BatchJob::deliver(const Message& message, MutableBytes output, uint32_t& size) const {
  ByteView result = message.item;
  std::array<uint8_t, kMaxEcdsaDerSize> der;
  if (request_.operation == Operation::SignRsa) {
    result = result.last(message.key->properties.modulus.size());
  } else if (request_.operation == Operation::SignEcdsa && request_.signing.scheme == PXC_VAULT_ECDSA_DER) {
    result = {der.data(), encodeEcdsaDer(result.first<kEcdsaItemSize>(), der)};
  } else if (request_.operation == Operation::DecryptOaep) {
    const std::optional<size_t> plaintextSize =
        removeOaep(message.key->properties, request_.oaep, message.item);
    if (!plaintextSize) return kBadCiphertext;
    result = result.first(*plaintextSize);
  } else if (request_.operation == Operation::DecryptPkcs1) {
    result = pkcs1MessageIn(result);
  }
  if (result.size() > output.size()) return kNoCapacity;
  if (isRsaDecryption(request_.operation)) {
    copySecret(output.data(), result);
  } else {
    std::ranges::copy(result, output.data());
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
        message.verdict = deliver(message, {output, request_.entries[i].capacity}, size);
    }
    shared.results[i] = {message.verdict.status, size};
    if (firstReason == nullptr && message.verdict.status != PXC_OK) firstReason = message.verdict.reason;
  }
  if (isRsaDecryption(request_.operation)) wipe({slot_.data, dataSize_});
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
