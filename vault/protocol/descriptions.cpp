#include "vault/protocol/descriptions.h"

#include "base/wire.h"
#include "vault/protocol/key_types.h"
#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

WireReader readAnswer(ByteView bytes) { return {bytes, PXC_ERROR_FORMAT, "the vault's answer is malformed"}; }

std::string readShortText(WireReader& reader) {
  const ByteView text = reader.bytes(reader.number<uint8_t>());
  return {text.begin(), text.end()};
}

void appendShortText(Bytes& to, std::string_view text) {
  appendLengthPrefixed<uint8_t>(to, viewOf(text.substr(0, UINT8_MAX)));
}

std::vector<uint32_t> readGrantees(WireReader& reader) {
  std::vector<uint32_t> ids(reader.number<uint8_t>());
  for (uint32_t& id : ids) id = reader.number<uint32_t>();
  return ids;
}

void appendGrantees(Bytes& to, const std::vector<uint32_t>& ids) {
  appendBigEndian(to, ids.size(), 1);
  for (const uint32_t id : ids) appendBigEndian(to, id, 4);
}

}  // namespace

void appendDescription(Bytes& to, const KeyDescription& key) {
  Bytes fields;
  appendShortText(fields, key.name);
  appendBigEndian(fields, key.type, 1);
  appendBigEndian(fields, key.id, 8);
  for (const uint32_t number : {key.bits, key.uses, key.owner}) appendBigEndian(fields, number, 4);
  appendBigEndian(fields, key.created, 8);
  appendLengthPrefixed<uint16_t>(fields, key.publicKey);
  appendGrantees(fields, key.users);
  appendGrantees(fields, key.groups);
  appendBigEndian(fields, key.isLocal ? 1 : 0, 1);
  appendLengthPrefixed<uint16_t>(to, fields);
}

KeyPage decodeKeyPage(ByteView bytes) {
  KeyPage page;
  for (WireReader keys = readAnswer(bytes); !keys.rest().empty();) {
    WireReader fields = readAnswer(keys.bytes(keys.number<uint16_t>()));
    KeyDescription key{.name = readShortText(fields)};
    fields.require(key.name > page.lastName && isKeyName(key.name));
    page.lastName = key.name;
    const KeyTypeInfo* type = findKeyType(fields.number<uint8_t>());
    if (type == nullptr) continue;
    key.type = type->id;
    key.id = fields.number<uint64_t>();
    for (uint32_t* number : {&key.bits, &key.uses, &key.owner}) *number = fields.number<uint32_t>();
    key.created = fields.number<uint64_t>();
    key.publicKey = fields.lengthPrefixed<uint16_t>();
    fields.require(key.publicKey.size() <= PXC_VAULT_MAX_PUBLIC_KEY);
    key.users = readGrantees(fields);
    key.groups = readGrantees(fields);
    key.isLocal = !fields.rest().empty() && fields.number<uint8_t>() == 1;
    page.keys.push_back(std::move(key));
  }
  return page;
}

Bytes encode(const DaemonStatus& status) {
  Bytes bytes;
  appendShortText(bytes, status.engine);
  appendShortText(bytes, status.device);
  appendBigEndian(bytes, status.started, 8);
  appendBigEndian(bytes, status.keys, 4);
  appendBigEndian(bytes, status.connections, 4);
  appendBigEndian(bytes, status.shielded, 4);
  return bytes;
}

DaemonStatus decodeStatus(ByteView bytes) {
  WireReader reader = readAnswer(bytes);
  return {readShortText(reader),     readShortText(reader),
          reader.number<uint64_t>(), reader.number<uint32_t>(),
          reader.number<uint32_t>(), reader.rest().empty() ? 0 : reader.number<uint32_t>()};
}

}  // namespace pxc::vault
