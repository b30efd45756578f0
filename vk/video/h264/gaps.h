// Vulkan lets a picture name only DPB slots that something was decoded into. So a reference that the stream
// lacks is decoded from a slice of our own, which copies the latest reference picture on any driver.
#pragma once

#include "codec/h264/syntax.h"

namespace pxc::vk {

struct GapPicture {
  h264::CodedPicture coded;
  Bytes slice;  // with its start code
};

// Follows the DPB slots of one video session.
class GapFiller {
 public:
  // Call it for each picture in decoding order. Returns the gap pictures that must be decoded before it.
  std::vector<GapPicture> picturesBefore(const h264::CodedPicture& picture);

 private:
  bool isDecoded(const h264::Reference& reference) const;

  std::vector<h264::Reference> decoded_;
  std::optional<h264::Reference> latest_;
};

}  // namespace pxc::vk
