#include "vault/client/control.h"

#include "base/wire.h"
#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

Bytes nameParameter(std::string_view name) {
  std::string sent(withoutOwner(name));
  if (sent.size() > PXC_VAULT_MAX_NAME)
    fail(PXC_ERROR_ARGUMENT, "a key's name has at most {} characters", PXC_VAULT_MAX_NAME);
  if (sent.size() != name.size()) {
    const std::string owner(name.substr(0, name.find(kOwnerSeparator)));
    sent = fmt::format("{}{}{}", userIdOf(owner), kOwnerSeparator, sent);
  }
  Bytes parameters;
  appendLengthPrefixed<uint8_t>(parameters, viewOf(sent));
  return parameters;
}

Bytes grantParameters(std::string_view name, Grantee grantee, uint32_t id) {
  Bytes parameters = nameParameter(name);
  appendBigEndian(parameters, static_cast<uint8_t>(grantee), 1);
  appendBigEndian(parameters, id, 4);
  return parameters;
}

KeyDescription onlyKeyOf(ByteView answer) {
  KeyPage page = decodeKeyPage(answer);
  if (page.keys.size() != 1)
    fail(PXC_ERROR_UNSUPPORTED, "this client does not know the key's type; upgrade its pixelcrypt");
  return std::move(page.keys.front());
}

}  // namespace

KeyDescription Control::find(std::string_view name) {
  return onlyKeyOf(client_.ask(Operation::Find, nameParameter(name)));
}

std::vector<KeyDescription> Control::list() {
  std::vector<KeyDescription> keys;
  for (std::string after;;) {
    KeyPage page = decodeKeyPage(client_.ask(Operation::List, nameParameter(after)));
    if (page.lastName <= after) return keys;
    after = page.lastName;
    std::ranges::move(page.keys, std::back_inserter(keys));
  }
}

std::vector<StoredObject> Control::listObjects() {
  std::vector<StoredObject> objects;
  for (ObjectName after{};; after = objects.back().name()) {
    Bytes parameters;
    appendBigEndian(parameters, after.first, 4);
    appendBigEndian(parameters, after.second, 8);
    const Bytes answer = client_.ask(Operation::ListObjects, parameters);
    WireReader reader(answer, PXC_ERROR_FORMAT, "the vault's answer is malformed");
    std::vector<StoredObject> page = readObjects(reader);
    if (page.empty()) return objects;
    reader.require(page.back().name() > after);
    std::ranges::move(page, std::back_inserter(objects));
  }
}

DaemonStatus Control::status() { return decodeStatus(client_.ask(Operation::Status, {})); }

std::string Control::metrics() {
  const Bytes text = client_.ask(Operation::Metrics, {});
  return {text.begin(), text.end()};
}

KeyDescription Control::import(std::string_view name, pxc_vault_key_type type, const KeyBinding& binding,
                               ByteView material, ByteView publicKey, Lifetime lifetime) {
  Bytes parameters = nameParameter(name);
  appendBigEndian(parameters, type, 1);
  appendBigEndian(parameters, binding.uses, 4);
  appendBigEndian(parameters, binding.publicExponent, 4);
  appendLengthPrefixed<uint16_t>(parameters, publicKey);
  return onlyKeyOf(client_.ask(lifetime == Lifetime::Stored ? Operation::Import : Operation::ImportSessionKey,
                               parameters, material));
}

KeyDescription Control::generate(std::string_view name, pxc_vault_key_type type, uint32_t bits,
                                 Lifetime lifetime) {
  Bytes parameters = nameParameter(name);
  appendBigEndian(parameters, type, 1);
  appendBigEndian(parameters, bits, 4);
  return onlyKeyOf(client_.ask(
      lifetime == Lifetime::Stored ? Operation::Generate : Operation::GenerateSessionKey, parameters));
}

void Control::remove(std::string_view name) { client_.ask(Operation::Delete, nameParameter(name)); }

void Control::dropSessionKey(std::string_view name) {
  client_.ask(Operation::DropSessionKey, nameParameter(name));
}

void Control::writeObjects(const ObjectChange& change) {
  client_.ask(Operation::WriteObjects, {}, encode(change));
}

void Control::grant(std::string_view name, Grantee grantee, uint32_t id) {
  client_.ask(Operation::Grant, grantParameters(name, grantee, id));
}

void Control::revoke(std::string_view name, Grantee grantee, uint32_t id) {
  client_.ask(Operation::Revoke, grantParameters(name, grantee, id));
}

bool Control::stop(bool force) {
  return client_.ask(Operation::Stop, Bytes{static_cast<uint8_t>(force)}) == Bytes{1};
}

}  // namespace pxc::vault
