#include "media/cenc/webm_encryption.h"

extern "C" {
#include <libavutil/base64.h>
}

namespace pxc::media {

TrackEncryption takeWebMEncryption(TrackInfo& track) {
  constexpr const char* kTag = "enc_key_id";
  const std::string encoded = track.tags.find(kTag);
  if (encoded.empty()) return {};
  std::erase_if(track.tags.entries, [](const auto& tag) { return tag.first == kTag; });
  KeyId id{};
  av_base64_decode(id.data(), encoded.c_str(), sizeof id);
  return {Scheme::Cenc, id, id};
}

void takeWebMProtection(TrackPacket& packet, const KeyId& keyId) {
  constexpr uint8_t kEncrypted = 1;
  constexpr uint8_t kPartitioned = 2;
  WireReader frame(packet.bytes(), PXC_ERROR_FORMAT, "a frame's encryption header is malformed");
  const auto signal = frame.number<uint8_t>();
  if ((signal & kEncrypted) != 0) {
    Protection protection{Scheme::Cenc, keyId};
    std::ranges::copy(frame.bytes(8), protection.iv.begin());
    // The partitions are clear and encrypted in turn.
    std::vector<uint32_t> offsets((signal & kPartitioned) != 0 ? frame.number<uint8_t>() : 1);
    if ((signal & kPartitioned) != 0)
      std::ranges::generate(offsets, [&] { return frame.number<uint32_t>(); });
    offsets.push_back(static_cast<uint32_t>(frame.rest().size()));
    frame.require(std::ranges::is_sorted(offsets));
    for (size_t i = 0; i + 1 < offsets.size(); i += 2) {
      if (offsets[i + 1] > offsets[i])
        protection.protectedRanges.push_back({offsets[i], offsets[i + 1] - offsets[i]});
    }
    if (!protection.protectedRanges.empty())
      packet.protection = std::make_unique<Protection>(std::move(protection));
  }
  packet.packet = withBytes(*packet.packet, frame.rest());
}

}  // namespace pxc::media
