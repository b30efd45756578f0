#include "vault/protocol/object.h"

namespace pxc::vault {

void appendObject(Bytes& to, const StoredObject& object) {
  if (object.encodedSize() > kMaxObjectSize)
    fail(PXC_ERROR_LIMIT, "a certificate or another object has at most {} KiB", kMaxObjectSize / kKiB);
  appendBigEndian(to, object.owner, 4);
  appendBigEndian(to, object.id, 8);
  appendBigEndian(to, static_cast<uint8_t>(object.kind), 1);
  appendBigEndian(to, object.key, 8);
  appendLengthPrefixed<uint32_t>(to, object.value);
  appendLengthPrefixed<uint32_t>(to, object.attributes);
}

Bytes encode(const ObjectChange& change) {
  Bytes bytes;
  appendBigEndian(bytes, change.removed.size(), 4);
  for (const uint64_t id : change.removed) appendBigEndian(bytes, id, 8);
  for (const StoredObject& object : change.written) appendObject(bytes, object);
  return bytes;
}

std::vector<StoredObject> readObjects(WireReader& reader) {
  std::vector<StoredObject> objects;
  while (!reader.rest().empty()) {
    const StoredObject& object = objects.emplace_back(StoredObject{
        reader.number<uint32_t>(), reader.number<uint64_t>(), ObjectKind{reader.number<uint8_t>()},
        reader.number<uint64_t>(), reader.lengthPrefixed<uint32_t>(), reader.lengthPrefixed<uint32_t>()});
    reader.require(object.id != 0 && object.encodedSize() <= kMaxObjectSize &&
                   (!isKeyItself(object.kind) || object.key != kNoKey));
  }
  return objects;
}

ObjectChange readObjectChange(WireReader reader) {
  ObjectChange change;
  for (auto left = reader.number<uint32_t>(); left > 0; --left)
    change.removed.push_back(reader.number<uint64_t>());
  change.written = readObjects(reader);
  return change;
}

}  // namespace pxc::vault
