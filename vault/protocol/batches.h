// What the client and the daemon both know of each operation on a batch.
#pragma once

#include "vault/protocol/hashes.h"
#include "vault/protocol/job.h"
#include "vault/protocol/ring.h"

namespace pxc::vault {

// A GCM entry is the size of its associated data, in this many bytes, then that data, the nonce and the
// input.
constexpr uint32_t kGcmSizeField = 4;
constexpr uint32_t kGcmOverhead = PXC_VAULT_GCM_NONCE_SIZE + PXC_VAULT_GCM_TAG_SIZE;
// An entry of a RewrapFileKey is a stanza's share and body and then the next recipient. Its result is the
// next stanza's share and body.
constexpr uint32_t kFileKeyEntrySize = offsetof(FileKeyItem, recipient);
constexpr uint32_t kFileKeyResultSize = offsetof(FileKeyItem, nextRecipient);

struct BatchInfo {
  const char* name;
  VaultOperation engineOperation;
  // The greeting has limits for operations 1 to 5. This is the one whose limit holds.
  Operation limitedAs;
  uint32_t maxEntrySize;
  uint32_t maxResultSize;
  // If so, each copy of an entry or a result is wiped as soon as it has been used.
  bool holdsSecrets;
};

// The operation must be a batch operation.
inline const BatchInfo& batchInfo(Operation operation) {
  using enum Operation;
  using Engine = VaultOperation;
  constexpr uint32_t kNumber = PXC_VAULT_MAX_SIGNATURE;
  constexpr uint32_t kCbc = kCbcBlockSize + PXC_VAULT_MAX_CBC_SIZE;
  constexpr uint32_t kMessage = PXC_VAULT_MAX_MESSAGE;
  constexpr uint32_t kGcm = kGcmSizeField + PXC_VAULT_GCM_NONCE_SIZE + kMessage;
  constexpr uint32_t kKey = PXC_VAULT_MAX_KEY_TO_WRAP;
  static_assert(kKey + kSemiblockSize == kMaxKeyWrapItemSize);
  static constexpr std::array<BatchInfo, kLastBatchOperation> kBatches{{
      {"sign-rsa", Engine::RsaSign, SignRsa, kNumber, kNumber, false},
      {"sign-ecdsa", Engine::EcdsaSign, SignEcdsa, kNumber, kMaxEcdsaDerSize, false},
      {"decrypt-oaep", Engine::RsaDecrypt, DecryptOaep, kNumber, kNumber, true},
      {"encrypt-cbc", Engine::AesCbcEncrypt, EncryptCbc, kCbc, kCbc, false},
      {"decrypt-cbc", Engine::AesCbcDecrypt, DecryptCbc, kCbc, kCbc, false},
      {"decrypt-pkcs1", Engine::RsaDecryptPkcs1, DecryptOaep, kNumber, kNumber, true},
      {"sign-ed25519", Engine::Ed25519Sign, SignEcdsa, kMessage, kEd25519SignatureSize, false},
      {"mac", Engine::HmacSha256, EncryptCbc, kMessage, kHmacSize, false},
      {"derive", Engine::Derive, SignEcdsa, kNumber, PXC_VAULT_MAX_SHARED_SECRET, true},
      {"encrypt-gcm", Engine::AesGcmEncrypt, EncryptCbc, kGcm, kMessage + kGcmOverhead, true},
      {"decrypt-gcm", Engine::AesGcmDecrypt, DecryptCbc, kGcm + PXC_VAULT_GCM_TAG_SIZE, kMessage, true},
      {"wrap", Engine::AesKeyWrap, EncryptCbc, kKey, kMaxKeyWrapItemSize, true},
      {"unwrap", Engine::AesKeyUnwrap, DecryptCbc, kMaxKeyWrapItemSize, kKey, true},
      {"rewrap-file-key", Engine::RewrapFileKey, SignEcdsa, kFileKeyEntrySize, kFileKeyResultSize, false},
  }};
  return kBatches.at(static_cast<uint32_t>(operation) - 1);
}

}  // namespace pxc::vault
