#include "vault/client/entries.h"

#include <sys/random.h>

#include <algorithm>
#include <cstring>

#include "base/file.h"
#include "base/secret.h"
#include "base/streaming_copy.h"

namespace pxc::vault {
namespace {

Validation validateCbc(const pxc_vault_message& message) {
  if (message.iv == nullptr) return {PXC_ERROR_ARGUMENT, "a message's iv is NULL"};
  if (message.input_size % kCbcBlockSize != 0)
    return {PXC_ERROR_LENGTH, "CBC takes whole blocks of 16 bytes"};
  if (message.input_size > PXC_VAULT_MAX_CBC_SIZE)
    return {PXC_ERROR_LIMIT,
            "a CBC message has at most 512 KiB; send its parts in separate calls, with the same iv"};
  if (message.output_size < message.input_size) return {PXC_ERROR_LIMIT, kOutputTooSmall};
  return {};
}

Validation refusalOfLongInput(Operation operation) {
  switch (operation) {
    case Operation::DecryptOaep:
    case Operation::DecryptPkcs1:
      return {PXC_ERROR_PADDING, kDecryptionFailure};
    case Operation::SignRsa:
    case Operation::SignEcdsa:
      return {PXC_ERROR_ARGUMENT, "the input is too long to be a digest"};
    case Operation::Derive:
      return {PXC_ERROR_ARGUMENT, "the input is too long to be a public key"};
    case Operation::WrapKey:
    case Operation::UnwrapKey:
      return {PXC_ERROR_LIMIT, "the vault wraps keys of at most 4,096 bytes"};
    default:
      return {PXC_ERROR_LIMIT, "a message has at most 512 KiB, with any associated data"};
  }
}

}  // namespace

pxc_vault_bytes EntryCodec::associatedOf(const pxc_vault_message& message) const {
  return associated_ != nullptr ? associated_[&message - messages_] : pxc_vault_bytes{};
}

size_t EntryCodec::gcmPrefixOf(const pxc_vault_message& message) const {
  const bool inputHasNonce = operation_ == Operation::DecryptGcm && message.iv == nullptr;
  return kGcmSizeField + associatedOf(message).size + (inputHasNonce ? 0 : PXC_VAULT_GCM_NONCE_SIZE);
}

size_t EntryCodec::resultPrefixOf(const pxc_vault_message& message) const {
  if (isCbc(operation_)) return kCbcBlockSize;
  return operation_ == Operation::EncryptGcm && message.iv != nullptr ? PXC_VAULT_GCM_NONCE_SIZE : 0;
}

Validation EntryCodec::validateGcm(const pxc_vault_message& message) const {
  const pxc_vault_bytes associated = associatedOf(message);
  if (associated.data == nullptr && associated.size != 0)
    return {PXC_ERROR_ARGUMENT, "a message's associated data is NULL"};
  if (associated.size > PXC_VAULT_MAX_MESSAGE ||
      gcmPrefixOf(message) + message.input_size > batch_.maxEntrySize)
    return refusalOfLongInput(operation_);
  return {};
}

Validation EntryCodec::validate(const pxc_vault_message& message) const {
  if ((message.input == nullptr && message.input_size != 0) ||
      (message.output == nullptr && message.output_size != 0))
    return {PXC_ERROR_ARGUMENT, "a message's input or output is NULL"};
  if (isCbc(operation_)) return validateCbc(message);
  if (message.input_size > batch_.maxEntrySize) return refusalOfLongInput(operation_);
  return isGcm(operation_) ? validateGcm(message) : Validation{};
}

Entry EntryCodec::entryOf(const pxc_vault_message& message) const {
  const size_t size =
      message.input_size + (isGcm(operation_) ? gcmPrefixOf(message) : resultPrefixOf(message));
  // Room that no result can fill would only leave less for other messages.
  const size_t room =
      isCbc(operation_) ? size : std::max<size_t>(size + PXC_VAULT_GCM_TAG_SIZE, PXC_VAULT_MAX_SIGNATURE);
  const size_t longest = std::min<size_t>(batch_.maxResultSize, room);
  const size_t capacity = std::min(std::min(message.output_size, longest) + resultPrefixOf(message), longest);
  return {message.key, static_cast<uint32_t>(size), static_cast<uint32_t>(capacity)};
}

void EntryCodec::send(const pxc_vault_message& message, uint8_t* cursor) const {
  if (isCbc(operation_)) cursor = std::copy_n(message.iv, kCbcBlockSize, cursor);
  if (isGcm(operation_)) {
    const pxc_vault_bytes associated = associatedOf(message);
    for (size_t byte = kGcmSizeField; byte-- > 0;)
      *cursor++ = static_cast<uint8_t>(associated.size >> 8 * byte);
    cursor = std::copy_n(associated.data, associated.size, cursor);
    if (message.iv != nullptr) {
      cursor = std::copy_n(message.iv, PXC_VAULT_GCM_NONCE_SIZE, cursor);
    } else if (operation_ == Operation::EncryptGcm) {
      if (getentropy(cursor, PXC_VAULT_GCM_NONCE_SIZE) != 0) failSystem("draw", "a nonce");
      cursor += PXC_VAULT_GCM_NONCE_SIZE;
    }
  }
  if (holdsSecrets()) return copySecret(cursor, {message.input, message.input_size});
  std::copy_n(message.input, message.input_size, cursor);
}

void EntryCodec::receive(pxc_vault_message& message, ByteView result, bool isLarge) const {
  result = result.subspan(std::min(result.size(), resultPrefixOf(message)));
  if (isCbc(operation_) && result.size() >= kCbcBlockSize) {
    // The last block of ciphertext, which the output may be about to replace.
    const uint8_t* ciphertext = operation_ == Operation::EncryptCbc ? result.data() : message.input;
    std::memmove(message.iv, ciphertext + result.size() - kCbcBlockSize, kCbcBlockSize);
  }
  message.output_size = result.size();
  if (holdsSecrets()) {
    copySecret(message.output, result);
  } else if (isLarge) {
    // Non-temporal stores pay only here. Using them for the ring too gave 8.3 GB/s instead of 11.1.
    streamingCopy(message.output, result);
  } else {
    std::ranges::copy(result, message.output);
  }
}

}  // namespace pxc::vault
