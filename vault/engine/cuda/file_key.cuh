// Opens age's X25519 stanza, and makes another with the same file key, which is only ever in registers.
//
// Layout: three of an item's four lanes each take one product of X25519. The first and the last of them then
// do the same steps on the old stanza and the new. Timing: no branch or address depends on a secret.
#pragma once

#include "vault/engine/cuda/hmac.cuh"
#include "vault/engine/cuda/x25519.cuh"

namespace pxc::cuda::vault {

// HKDF-SHA-256, whose salt is the share and the recipient.
PXC_DEVICE_FN Words stanzaKey(const VaultTables& tables, const Words& secret, const Words& share,
                              const Words& recipient) {
  Hmac hmac(tables.sha256);
  hmac.setKey(share, recipient);
  hmac.setKey(hmac.macOf(secret));
  return hmac.macOf(tables.stanzaInfo, tables.stanzaInfoSize);
}

PXC_DEVICE_FN uvec4 stanzaTag(const Words& key, uvec4 ciphertext) {
  const ChaChaState polyKey = chaChaBlock(key, uvec4(0));
  const Residue multiplier = multiplierOf(polyKey);
  const Residue hash = residueProduct(residueOf(ciphertext, 1), multiplier);
  return polyTag(residueProduct(residueSum(hash, residueOf({0, 0, sizeof ciphertext, 0}, 1)), multiplier),
                 polyKey.b);
}

PXC_DEVICE_FN void rewrapFileKey(Item& item, Secrets& secrets, const VaultTables& tables) {
  constexpr uint kOpener = 0;
  constexpr uint kSharer = 1;
  constexpr uint kSealer = 2;
  item.require(item.size() == sizeof(FileKeyItem) && item.lanes() == 1 << kFileKeyLaneBits,
               ItemStatus::Malformed);
  FileKeyItem& given = *reinterpret_cast<FileKeyItem*>(item.data());
  const auto read = [&](const uint8_t* bytes) { return item.isGood() ? loadWords(bytes) : Words{}; };
  const uint first = laneId() - item.rank();
  const bool isOpener = item.rank() == kOpener;
  const Words ephemeral = secrets.random(item.lanes());
  const Words point = chosen(maskOf(item.rank() == kSharer), {{kX25519Base}},
                             read(isOpener ? given.share : given.nextRecipient));
  const Words product =
      Ladder::product(chosen(maskOf(isOpener), item.material(secrets).first, ephemeral), point);
  item.require(item.holdsInAllLanes(!isZero(product)), ItemStatus::BadPoint);

  const Words nextShare = shuffled(product, first + kSharer);
  const Words key = stanzaKey(tables, product, chosen(maskOf(isOpener), point, nextShare),
                              chosen(maskOf(isOpener), read(given.recipient), point));
  const Words body = read(given.body);
  const uvec4 keystream = chaChaBlock(key, {1, 0, 0, 0}).a;
  const uvec4 ciphertext = shuffled(blockAt(body, 0) ^ keystream, first + kOpener) ^ keystream;
  const uvec4 tag = stanzaTag(key, ciphertext);
  item.require(item.holdsInAllLanes(!isOpener || areEqual(tag, blockAt(body, 1))), ItemStatus::Inauthentic);
  if (!item.isGood() || item.rank() != kSealer) return;
  storeWords(given.share, nextShare);
  storeWords(given.body, wordsOf(ciphertext, tag));
}

}  // namespace pxc::cuda::vault
