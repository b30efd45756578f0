#include <pixelcrypt/vault.h>

#include <algorithm>

#include "vault/client/batch.h"
#include "vault/client/control.h"
#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

thread_local PlainMessage latestFailure{};

template <typename Action>
pxc_status atBoundary(Action&& action) noexcept {
  try {
    action();
    return PXC_OK;
  } catch (const std::exception& error) {
    latestFailure = plainMessageOf(error.what());
    if (const auto* ours = dynamic_cast<const Error*>(&error)) return ours->status();
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? PXC_ERROR_OUT_OF_MEMORY
                                                                  : PXC_ERROR_INTERNAL;
  }
}

template <typename T>
T* nonNull(T* pointer, const char* name) {
  if (pointer == nullptr) fail(PXC_ERROR_ARGUMENT, "{} is NULL", name);
  return pointer;
}

template <typename T>
void checkSize(const T* given, const char* name) {
  constexpr size_t kLargest = 4096;
  if (nonNull(given, name)->struct_size < sizeof(T) || given->struct_size > kLargest)
    fail(PXC_ERROR_ARGUMENT, "the struct_size of {} is {}; set it to its sizeof", name, given->struct_size);
}

// A later release's struct will do, if what this one lacks is zero.
template <typename T>
const T& understood(const T* given, const char* name) {
  checkSize(given, name);
  if (std::ranges::any_of(viewOf(given, given->struct_size).subspan(sizeof(T)), std::identity()))
    fail(PXC_ERROR_UNSUPPORTED, "{} uses fields that this release lacks", name);
  return *given;
}

struct Call {
  Operation operation;
  Bytes parameters;
};

Call signingCall(const pxc_vault_signing& signing) {
  const uint32_t scheme = numberIn(signing.scheme);
  Call call{scheme >= PXC_VAULT_ECDSA_DER ? Operation::SignEcdsa : Operation::SignRsa};
  for (const uint32_t number :
       {scheme, numberIn(signing.hash), numberIn(signing.mgf1_hash), numberIn(signing.salt_size)})
    appendBigEndian(call.parameters, number, 4);
  return call;
}

Call oaepCall(const pxc_vault_oaep& oaep) {
  if (oaep.label_size > kMostLabelSize) fail(PXC_ERROR_LIMIT, "a label has at most {} bytes", kMostLabelSize);
  Call call{Operation::DecryptOaep};
  appendBigEndian(call.parameters, numberIn(oaep.hash), 4);
  appendBigEndian(call.parameters, numberIn(oaep.mgf1_hash), 4);
  if (oaep.label_size != 0) append(call.parameters, {nonNull(oaep.label, "label"), oaep.label_size});
  return call;
}

template <typename Describe>
pxc_status callBatch(pxc_vault* vault, pxc_vault_message* messages, size_t count, Describe&& describe) {
  Call call{};
  const pxc_status status = atBoundary([&] {
    nonNull(vault, "vault");
    if (count != 0) nonNull(messages, "messages");
    call = describe();
  });
  if (status == PXC_OK)
    return atBoundary([&] { runBatch(*vault, call.operation, call.parameters, {messages, count}); });
  for (size_t i = 0; messages != nullptr && i < count; ++i) messages[i].status = status;
  return status;
}

pxc_vault_key_info infoOf(const KeyDescription& key, size_t structSize) {
  pxc_vault_key_info info{structSize, key.id,   {},        key.type,
                          key.bits,   key.uses, key.owner, key.publicKey.size()};
  std::ranges::copy(key.name, info.name);
  std::ranges::copy(key.publicKey, info.public_key);
  return info;
}

}  // namespace
}  // namespace pxc::vault

using namespace pxc::vault;

pxc_status pxc_vault_create(const pxc_vault_options* options, pxc_vault** vault) {
  return atBoundary([&] {
    *nonNull(vault, "the place for the result") = nullptr;
    *vault =
        std::make_unique<pxc_vault>(options != nullptr ? understood(options, "options") : pxc_vault_options{})
            .release();
  });
}

void pxc_vault_destroy(pxc_vault* vault) { delete vault; }

const char* pxc_vault_error_message() { return latestFailure.data(); }

pxc_status pxc_vault_find(pxc_vault* vault, const char* name, pxc_vault_key_info* info) {
  return atBoundary([&] {
    checkSize(info, "info");
    *info = infoOf(Control(*nonNull(vault, "vault")).find(nonNull(name, "name")), info->struct_size);
  });
}

pxc_status pxc_vault_list(pxc_vault* vault, void (*visit)(const pxc_vault_key_info* info, void* context),
                          void* context) {
  return atBoundary([&] {
    nonNull(visit, "visit");
    for (const KeyDescription& key : Control(*nonNull(vault, "vault")).list()) {
      const pxc_vault_key_info info = infoOf(key, sizeof(pxc_vault_key_info));
      visit(&info, context);
    }
  });
}

pxc_status pxc_vault_sign(pxc_vault* vault, const pxc_vault_signing* signing, pxc_vault_message* messages,
                          size_t count) {
  return callBatch(vault, messages, count, [&] { return signingCall(understood(signing, "signing")); });
}

pxc_status pxc_vault_decrypt(pxc_vault* vault, const pxc_vault_oaep* oaep, pxc_vault_message* messages,
                             size_t count) {
  return callBatch(vault, messages, count, [&] { return oaepCall(understood(oaep, "oaep")); });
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
