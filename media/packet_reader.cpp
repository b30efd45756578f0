#include "media/packet_reader.h"

#include "media/cenc_reader.h"
#include "media/sealed_file.h"

namespace pxc::media {

std::unique_ptr<PacketReader> openProtected(const Location& location) {
  auto source = std::make_unique<Source>(location);
  if (CencReader::recognises(*source)) return std::make_unique<CencReader>(std::move(source));
  return std::make_unique<SealedReader>(std::move(source));
}

}  // namespace pxc::media
