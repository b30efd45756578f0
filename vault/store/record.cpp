#include "vault/store/record.h"

#include <algorithm>
#include <cstring>

#include "base/wire.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/name.h"

namespace pxc::vault {
namespace {

// The store leaves out the kind and the label, which follow from the rest.
KeyBinding impliedBinding(const KeyRecord& record) {
  KeyBinding binding = record.wrapped.binding;
  binding.kind = keyType(record.type).kind;
  return withLabel(binding, record.name, record.type);
}

bool isWellFormed(const KeyRecord& record) {
  return isKeyName(record.name) && isPossible(record.wrapped.binding) &&
         record.uses() <= (kUseSign | kUseDecrypt | kUseEncrypt) &&
         record.publicKey.size() <= PXC_VAULT_MAX_PUBLIC_KEY &&
         record.publicKey.empty() != keyType(record.type).hasPublicKey();
}

void appendGrants(Bytes& body, const std::vector<uint32_t>& ids) {
  if (ids.size() > kMaxGrants) {
    fail(PXC_ERROR_LIMIT, "a key can be granted to {0} users and {0} groups; grant it to a group of them",
         kMaxGrants);
  }
  appendBigEndian(body, ids.size(), 1);
  for (const uint32_t id : ids) appendBigEndian(body, id, 4);
}

std::vector<uint32_t> readGrants(WireReader& reader) {
  std::vector<uint32_t> ids(reader.number<uint8_t>());
  reader.require(ids.size() <= kMaxGrants);
  for (uint32_t& id : ids) id = reader.number<uint32_t>();
  return ids;
}

void appendRecord(Bytes& body, const KeyRecord& record) {
  const WrappedKey& key = record.wrapped;
  checkKeyName(record.name);
  const KeyBinding implied = impliedBinding(record);
  if (!isWellFormed(record) || std::memcmp(&implied, &key.binding, sizeof implied) != 0) {
    fail(PXC_ERROR_ARGUMENT, "the key '{}' was not wrapped for its name and type", record.name);
  }
  appendLengthPrefixed<uint8_t>(body, viewOf(record.name));
  appendBigEndian(body, record.type, 1);
  appendBigEndian(body, record.uses(), 1);
  appendBigEndian(body, record.owner, 4);
  appendGrants(body, record.users);
  appendGrants(body, record.groups);
  appendBigEndian(body, record.created, 8);
  appendLengthPrefixed<uint16_t>(body, record.publicKey);
  appendBigEndian(body, key.binding.publicExponent, 4);
  append(body, key.nonce);
  append(body, key.tag);
  appendLengthPrefixed<uint16_t>(body, viewOf(key.material, key.binding.size));
}

KeyRecord readRecord(WireReader& reader) {
  KeyRecord record{};
  WrappedKey& key = record.wrapped;
  const Bytes name = reader.lengthPrefixed<uint8_t>();
  record.name.assign(name.begin(), name.end());
  const auto type = reader.number<uint8_t>();
  reader.require(findKeyType(type) != nullptr);
  record.type = keyType(type).id;
  key.binding.uses = reader.number<uint8_t>();
  record.owner = reader.number<uint32_t>();
  record.users = readGrants(reader);
  record.groups = readGrants(reader);
  record.created = reader.number<uint64_t>();
  record.publicKey = reader.lengthPrefixed<uint16_t>();
  key.binding.publicExponent = reader.number<uint32_t>();
  std::ranges::copy(reader.bytes(sizeof key.nonce), key.nonce);
  std::ranges::copy(reader.bytes(sizeof key.tag), key.tag);
  key.binding.size = reader.number<uint16_t>();
  key.binding = impliedBinding(record);
  reader.require(isWellFormed(record));
  std::ranges::copy(reader.bytes(key.binding.size), key.material);
  return record;
}

}  // namespace

std::vector<const KeyRecord*> addressesOf(const std::vector<KeyRecord>& records) {
  std::vector<const KeyRecord*> addresses(records.size());
  std::ranges::transform(records, addresses.begin(), [](const KeyRecord& record) { return &record; });
  return addresses;
}

Bytes encodeRecords(std::vector<const KeyRecord*> records) {
  if (records.size() > kMaxKeys)
    fail(PXC_ERROR_LIMIT, "a store holds up to {} keys; delete one first", kMaxKeys);
  std::ranges::sort(records, {}, &KeyRecord::name);
  if (const auto twice = std::ranges::adjacent_find(records, {}, &KeyRecord::name); twice != records.end()) {
    fail(PXC_ERROR_EXISTS, "there is a key '{}' already; choose another name", (*twice)->name);
  }
  Bytes body;
  appendBigEndian(body, records.size(), 2);
  for (const KeyRecord* record : records) appendRecord(body, *record);
  return body;
}

std::vector<KeyRecord> parseRecords(ByteView body) {
  WireReader reader(body, PXC_ERROR_FORMAT, "the store's records are damaged; restore a copy");
  const auto count = reader.number<uint16_t>();
  reader.require(count <= kMaxKeys);
  std::vector<KeyRecord> records;
  while (records.size() < count) {
    KeyRecord record = readRecord(reader);
    reader.require(records.empty() || records.back().name < record.name);
    records.push_back(std::move(record));
  }
  reader.require(reader.rest().empty());
  return records;
}

}  // namespace pxc::vault
