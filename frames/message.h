// One message: a clear header, then an SFrame. See docs/format.md.
#pragma once

#include <optional>

#include "frames/preamble.h"
#include "frames/sframe.h"

namespace pxc::frames {

constexpr size_t kMaxMessageSize = 64 * kMiB;

struct Header {
  bool key = true;
  bool last = false;
  int64_t time = 0;
  int64_t previousTime = 0;  // the latest time among the track's earlier messages
  std::optional<Picture> picture{};
  // Only desktops use the fields below.
  bool more = false;  // the frame goes on in the next message
  std::optional<Point> pointer{};
  // From the second version on, a picture that needs a video decoder has this in place of `picture`.
  std::optional<NalLayout> layout{};
  uint8_t version = kFirstVersion;

  // Returns null unless the message has a picture that needs a video decoder, in either version.
  const NalLayout* nalLayout() const;
  Bytes serialise() const;
};

// A parsed message, which points into the bytes that it was parsed from. Trust none of it until its tag is
// verified.
struct Message {
  Header header;
  ByteView headerBytes;
  SFrame frame;

  static Message parse(ByteView bytes);
};

void checkMessageSize(uint64_t size);
void appendPicture(Bytes& to, const Picture& picture);
Picture readPicture(WireReader& reader);

}  // namespace pxc::frames
