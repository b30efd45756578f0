#include "vault/client/call.h"

#include "base/c_boundary.h"

namespace pxc::vault {

Call signingCall(const pxc_vault_signing& signing) {
  const uint32_t scheme = rawValueOf(signing.scheme);
  if (scheme == PXC_VAULT_EDDSA) {
    if (rawValueOf(signing.hash) != PXC_VAULT_NO_HASH)
      fail(PXC_ERROR_ARGUMENT, "Ed25519 signs the message itself, and takes no hash");
    return {Operation::SignEd25519};
  }
  Call call{scheme >= PXC_VAULT_ECDSA_DER ? Operation::SignEcdsa : Operation::SignRsa};
  for (const uint32_t number :
       {scheme, rawValueOf(signing.hash), rawValueOf(signing.mgf1_hash), rawValueOf(signing.salt_size)})
    appendBigEndian(call.parameters, number, 4);
  return call;
}

Call wrappingCall(Operation operation, const pxc_vault_wrapping& wrapping) {
  Call call{operation};
  appendBigEndian(call.parameters, rawValueOf(wrapping), 4);
  return call;
}

Call oaepCall(const pxc_vault_oaep& oaep) {
  if (oaep.label_size > kMaxLabelSize) fail(PXC_ERROR_LIMIT, "a label has at most {} bytes", kMaxLabelSize);
  Call call{Operation::DecryptOaep};
  appendBigEndian(call.parameters, rawValueOf(oaep.hash), 4);
  appendBigEndian(call.parameters, rawValueOf(oaep.mgf1_hash), 4);
  append(call.parameters, requiredBytes(oaep.label, oaep.label_size, "label"));
  return call;
}

}  // namespace pxc::vault
