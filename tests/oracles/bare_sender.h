// A desktop's sender that seals whatever it is given, under a stream key that the caller knows.
#pragma once

#include "engine/cpu/backend.h"
#include "frames/desktop/sender.h"
#include "tests/oracles/surface.h"

namespace pxc::reference {

class BareSender {
 public:
  const Bytes streamKey = randomBytes(frames::kStreamKeySize, 6);

  const frames::Preamble& preamble() const { return sender_.preamble(); }

  Bytes grant(frames::WrappedKey wrapped) const {
    return frames::Grant{std::move(wrapped), preamble().serialise()}.serialise();
  }
  Bytes grantFor(ByteView offer) const {
    frames::Hpke hpke(*host_, viewOf(frames::kStreamKeyInfo));
    const PublicKey recipient = std::get<frames::KeyOffer>(frames::parseRequest(offer)).publicKey;
    return grant(hpke.wrap(*key_, streamKey.size(), recipient, hpke.generateKeyPair()));
  }

  Bytes seal(const frames::CodedUpdate& update, bool isKey) {
    return sender_.seal(frames::kDesktopTrack, {.key = isKey, .picture = update.picture}, update.payload);
  }

 private:
  std::unique_ptr<Backend> host_ = cpu::createBackend();
  std::unique_ptr<Key> key_ = host_->importKey({nullptr, streamKey.size()}, streamKey);
  frames::Sender sender_{*host_, *key_, {.tracks = {{frames::TrackKind::Picture, {1, 1000000}}}}};
};

// Returns the update that the real sender would make for the surface, covering all changes since the last
// plan.
inline frames::CodedUpdate codeChanges(frames::Planner& planner, const Surface& surface, bool isKey) {
  planner.take(frames::Area::of(surface.size),
               {bytesOf(surface.pixels).data(), surface.size, size_t{4} * surface.size.width});
  const std::vector<frames::Region> regions = planner.plan(0, isKey, UINT64_MAX);
  Workers workers;
  return frames::encodeUpdate(planner.planned(), regions, frames::DesktopSettings{}.quality, workers);
}

}  // namespace pxc::reference
