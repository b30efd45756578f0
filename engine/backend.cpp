#include "engine/backend.h"

#include <algorithm>

#include "engine/chunk_slot.h"
#include "engine/key_agreement.h"

namespace pxc {

Piece Piece::part(uint64_t start, uint64_t limit) const {
  Piece part = *this;
  part.input = input + start;
  part.output = output + start;
  part.size = std::min(limit, size - start);
  part.position += start;
  part.first = first && start == 0;
  part.last = last && start + part.size == size;
  return part;
}

uint64_t Backend::maxPartSize(const Work& work, uint64_t maxSize) const {
  maxSize = std::min(maxSize, work.isSerial() ? maxSerialPieceSize() : maxPieceSize());
  return maxSize - maxSize % work.framing.unit;
}

void Backend::checkSupports(const Cipher& cipher, Direction direction) const {
  if (supports(cipher, direction)) return;
  fail(PXC_ERROR_UNSUPPORTED, "the {} backend lacks {} {} in its {} variant", device().backend, cipher.name,
       nameOf(direction), device().variant);
}

std::unique_ptr<KeyAgreement> Backend::createKeyAgreement() {
  fail(PXC_ERROR_UNSUPPORTED, "the {} backend lacks X25519; use cuda or vk", device().backend);
}

std::unique_ptr<ChunkSlot> Backend::createChunkSlot(uint64_t /*chunkCount*/) { return nullptr; }

}  // namespace pxc
