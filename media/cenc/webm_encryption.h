// WebM's encryption is Common Encryption's `cenc` scheme, with the IV and the subsamples at the front of each
// frame.
#pragma once

#include "media/cenc/track.h"
#include "media/packet_reader.h"

namespace pxc::media {

// Takes the key id out of the tags, where libavformat has put it.
TrackEncryption takeWebMEncryption(TrackInfo& track);
// Moves the frame's header to the packet's `protection`. Throws PXC_ERROR_FORMAT.
void takeWebMProtection(TrackPacket& packet, const KeyId& keyId);

}  // namespace pxc::media
