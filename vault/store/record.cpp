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
         record.uses() <= (kUseSign | kUseDecrypt | kUseEncrypt | kUseDerive) &&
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

void appendVersion2(Bytes& body, ContentsView& contents) {
  for (const KeyRecord* record : contents.records) body.push_back(record->isLocal ? 1 : 0);
  std::ranges::sort(contents.objects, {}, &StoredObject::name);
  const size_t start = body.size();
  for (const StoredObject* object : contents.objects) appendObject(body, *object);
  if (body.size() - start > kMaxObjectBytes)
    fail(PXC_ERROR_LIMIT, "a store holds up to {} MiB of certificates and other objects; delete some first",
         kMaxObjectBytes / kMiB);
}

void readVersion2(WireReader& reader, StoreContents& contents) {
  for (KeyRecord& record : contents.records) {
    const auto origin = reader.number<uint8_t>();
    reader.require(origin <= 1);
    record.isLocal = origin == 1;
  }
  reader.require(reader.rest().size() <= kMaxObjectBytes);
  contents.objects = readObjects(reader);
  reader.require(std::ranges::adjacent_find(contents.objects, std::greater_equal(), &StoredObject::name) ==
                     contents.objects.end() &&
                 addressesOf(contents).version() == 2);
}

}  // namespace

uint16_t ContentsView::version() const {
  const auto fitsVersion1 = [](const KeyRecord* record) {
    return !record->isLocal && record->type <= PXC_VAULT_P256 && (record->uses() & kUseDerive) == 0;
  };
  return objects.empty() && std::ranges::all_of(records, fitsVersion1) ? 1 : 2;
}

ContentsView addressesOf(const StoreContents& contents) {
  ContentsView view;
  for (const KeyRecord& record : contents.records) view.records.push_back(&record);
  for (const StoredObject& object : contents.objects) view.objects.push_back(&object);
  return view;
}

Bytes encodeBody(ContentsView contents) {
  std::vector<const KeyRecord*>& records = contents.records;
  if (records.size() > kMaxKeys)
    fail(PXC_ERROR_LIMIT, "a store holds up to {} keys; delete one first", kMaxKeys);
  std::ranges::sort(records, {}, &KeyRecord::name);
  if (const auto twice = std::ranges::adjacent_find(records, {}, &KeyRecord::name); twice != records.end()) {
    fail(PXC_ERROR_EXISTS, "there is a key '{}' already; choose another name", (*twice)->name);
  }
  Bytes body;
  appendBigEndian(body, records.size(), 2);
  for (const KeyRecord* record : records) appendRecord(body, *record);
  if (contents.version() == 2) appendVersion2(body, contents);
  return body;
}

StoreContents parseBody(ByteView body) {
  WireReader reader(body, PXC_ERROR_FORMAT, "the store's records are damaged; restore a copy");
  const auto count = reader.number<uint16_t>();
  reader.require(count <= kMaxKeys);
  StoreContents contents;
  std::vector<KeyRecord>& records = contents.records;
  while (records.size() < count) {
    KeyRecord record = readRecord(reader);
    reader.require(records.empty() || records.back().name < record.name);
    records.push_back(std::move(record));
  }
  if (!reader.rest().empty()) readVersion2(reader, contents);
  return contents;
}

}  // namespace pxc::vault
