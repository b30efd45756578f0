#include <pixelcrypt/vault.h>

#include <algorithm>

#include "vault/client/batch.h"
#include "vault/client/control.h"
#include "vault/client/released_sizes.h"
#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

thread_local ErrorMessage latestFailure{};

pxc_status recordFailure() noexcept {
  const pxc_status status = describeCurrentException(latestFailure);
  makePlain({latestFailure.data(), std::strlen(latestFailure.data())});
  return status;
}

template <typename Action>
pxc_status guarded(Action&& action) noexcept {
  return callFromC<recordFailure>(action);
}

template <typename Describe>
pxc_status callBatch(pxc_vault* vault, pxc_vault_message* messages, size_t count, Describe&& describe,
                     const pxc_vault_bytes* associated = nullptr) {
  Call call{};
  const pxc_status status = guarded([&] {
    required(vault, "vault");
    if (count != 0) required(messages, "messages");
    call = describe();
  });
  if (status == PXC_OK) return guarded([&] { runBatch(*vault, call, {messages, count}, associated); });
  for (size_t i = 0; messages != nullptr && i < count; ++i) messages[i].status = status;
  return status;
}

pxc_vault_key_info infoOf(const KeyDescription& key) {
  pxc_vault_key_info info{sizeof info, key.id,   {},        key.type,
                          key.bits,    key.uses, key.owner, key.publicKey.size()};
  std::ranges::copy(key.name, info.name);
  std::ranges::copy(key.publicKey, info.public_key);
  return info;
}

}  // namespace
}  // namespace pxc::vault

using namespace pxc;
using namespace pxc::vault;

pxc_status pxc_vault_create(const pxc_vault_options* options, pxc_vault** vault) {
  return guarded([&] {
    required(vault, "the place for the result") = nullptr;
    *vault = std::make_unique<pxc_vault>(readOptions(options)).release();
  });
}

void pxc_vault_destroy(pxc_vault* vault) { delete vault; }

const char* pxc_vault_error_message() { return latestFailure.data(); }

pxc_status pxc_vault_find(pxc_vault* vault, const char* name, pxc_vault_key_info* info) {
  return guarded([&] {
    resultStruct(info);
    writeResult(*info, infoOf(Control(required(vault, "vault")).find(&required(name, "name"))));
  });
}

pxc_status pxc_vault_list(pxc_vault* vault, void (*visit)(const pxc_vault_key_info* info, void* context),
                          void* context) {
  return guarded([&] {
    required(visit, "visit");
    for (const KeyDescription& key : Control(required(vault, "vault")).list()) {
      const pxc_vault_key_info info = infoOf(key);
      visit(&info, context);
    }
  });
}

pxc_status pxc_vault_sign(pxc_vault* vault, const pxc_vault_signing* signing, pxc_vault_message* messages,
                          size_t count) {
  return callBatch(vault, messages, count,
                   [&] { return signingCall(readOptions(&required(signing, "signing"))); });
}

pxc_status pxc_vault_decrypt(pxc_vault* vault, const pxc_vault_oaep* oaep, pxc_vault_message* messages,
                             size_t count) {
  return callBatch(vault, messages, count, [&] { return oaepCall(readOptions(&required(oaep, "oaep"))); });
}

pxc_status pxc_vault_decrypt_pkcs1(pxc_vault* vault, pxc_vault_message* messages, size_t count) {
  return callBatch(vault, messages, count, [] { return Call{Operation::DecryptPkcs1}; });
}

pxc_status pxc_vault_encrypt_cbc(pxc_vault* vault, pxc_vault_message* messages, size_t count) {
  return callBatch(vault, messages, count, [] { return Call{Operation::EncryptCbc}; });
}

pxc_status pxc_vault_decrypt_cbc(pxc_vault* vault, pxc_vault_message* messages, size_t count) {
  return callBatch(vault, messages, count, [] { return Call{Operation::DecryptCbc}; });
}

pxc_status pxc_vault_encrypt_gcm(pxc_vault* vault, const pxc_vault_bytes* associated,
                                 pxc_vault_message* messages, size_t count) {
  return callBatch(
      vault, messages, count, [] { return Call{Operation::EncryptGcm}; }, associated);
}

pxc_status pxc_vault_decrypt_gcm(pxc_vault* vault, const pxc_vault_bytes* associated,
                                 pxc_vault_message* messages, size_t count) {
  return callBatch(
      vault, messages, count, [] { return Call{Operation::DecryptGcm}; }, associated);
}

pxc_status pxc_vault_wrap(pxc_vault* vault, pxc_vault_wrapping wrapping, pxc_vault_message* messages,
                          size_t count) {
  return callBatch(vault, messages, count, [&] { return wrappingCall(Operation::WrapKey, wrapping); });
}

pxc_status pxc_vault_unwrap(pxc_vault* vault, pxc_vault_wrapping wrapping, pxc_vault_message* messages,
                            size_t count) {
  return callBatch(vault, messages, count, [&] { return wrappingCall(Operation::UnwrapKey, wrapping); });
}

pxc_status pxc_vault_mac(pxc_vault* vault, pxc_vault_message* messages, size_t count) {
  return callBatch(vault, messages, count, [] { return Call{Operation::Mac}; });
}

pxc_status pxc_vault_derive(pxc_vault* vault, pxc_vault_message* messages, size_t count) {
  return callBatch(vault, messages, count, [] { return Call{Operation::Derive}; });
}
