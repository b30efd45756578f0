// unpack for Common Encryption, which needs no GPU.
#pragma once

#include "apps/common/output_file.h"
#include "apps/pixelcrypt/damage_report.h"
#include "base/key_file/key_file.h"
#include "media/protected_file.h"

namespace pxc::app {

struct CencUnpacking {
  const KeyFile& keys;
  OutputFile& output;
  const std::string& outputName;
  bool salvages;
  DamageReport& report;
};

// An MP4 that goes alone to an MP4 is copied, and anything else is muxed anew. `mp4` may be null.
void unpackCenc(media::CencReader& reader, media::Source* mp4, const CencUnpacking& job);
void unpackManifest(media::Manifest& manifest, const CencUnpacking& job);

}  // namespace pxc::app
