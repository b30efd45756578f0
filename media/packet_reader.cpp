#include "media/packet_reader.h"

#include "media/cenc_reader.h"
#include "media/sealed_file.h"

namespace pxc::media {

// An MP4 starts with the size of a small box. One byte can always be read again, even from a pipe.
std::unique_ptr<PacketReader> openProtected(const Location& location) {
  auto source = std::make_unique<Source>(location);
  if (source->read(0, 1) == Bytes{0}) return std::make_unique<CencReader>(std::move(source));
  return std::make_unique<SealedReader>(std::move(source));
}

}  // namespace pxc::media
