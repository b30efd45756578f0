#include "frames/message.h"

#include "codec/nal_codec.h"

namespace pxc::frames {
namespace {

enum Flag : uint8_t { kKey = 1, kLast = 2, kHasPicture = 4, kMore = 8, kHasPointer = 16, kHasLayout = 32 };
enum LayoutFlag : uint8_t { kHidden = 1, kOpaque = 2, kHasParameterSets = 4, kCountUnit = 8 };

void appendSize(Bytes& to, Size size) {
  appendBigEndian(to, size.width, 2);
  appendBigEndian(to, size.height, 2);
}

Size readSize(WireReader& reader) { return {reader.number<uint16_t>(), reader.number<uint16_t>()}; }

Point readPoint(WireReader& reader) { return {reader.number<uint16_t>(), reader.number<uint16_t>()}; }

bool hasLayout(Encoding encoding) {
  return encoding != Encoding::Raw && encoding != Encoding::Tiles && encoding != Encoding::Cursor;
}

void appendH264Layout(Bytes& to, const NalLayout& layout) {
  to.push_back(layout.hidden ? 1 : 0);
  appendBigEndian(to, layout.delay, 4);
  appendBigEndian(to, layout.nalUnits.size(), 2);
  for (const SplitNalUnit& nalUnit : layout.nalUnits) {
    appendVarint(to, static_cast<uint32_t>(nalUnit.clear.size()));
    append(to, nalUnit.clear);
    appendVarint(to, nalUnit.sealedSize);
  }
}

NalLayout readH264Layout(WireReader& reader) {
  NalLayout layout{reader.number<uint8_t>() != 0, reader.number<uint32_t>()};
  for (auto left = reader.number<uint16_t>(); left > 0; --left) {
    const ByteView clear = reader.bytes(reader.varint());
    layout.nalUnits.push_back({{clear.begin(), clear.end()}, reader.varint()});
  }
  return layout;
}

void appendCounted(Bytes& to, ByteView bytes) {
  appendVarint(to, bytes.size());
  append(to, bytes);
}

Bytes readCounted(WireReader& reader) {
  const ByteView bytes = reader.bytes(reader.varint());
  return {bytes.begin(), bytes.end()};
}

void appendLayout(Bytes& to, const NalLayout& layout) {
  const bool hasSets = !layout.parameterSets.empty();
  appendVarint(to, kCountUnit * layout.nalUnits.size() + (layout.hidden ? kHidden : 0) +
                       (layout.isOpaque ? kOpaque : 0) + (hasSets ? kHasParameterSets : 0));
  if (hasSets) appendVarint(to, layout.parameterSets.size());
  for (const Bytes& set : layout.parameterSets) appendCounted(to, set);
  for (const SplitNalUnit& nalUnit : layout.nalUnits) {
    appendVarint(to, nalUnit.skippedSize);
    appendCounted(to, nalUnit.clear);
    appendVarint(to, nalUnit.sealedSize);
  }
}

NalLayout readLayout(WireReader& reader) {
  const uint32_t first = reader.varint();
  NalLayout layout{.hidden = (first & kHidden) != 0, .isOpaque = (first & kOpaque) != 0};
  const uint32_t setCount = (first & kHasParameterSets) != 0 ? reader.varint() : 0;
  reader.require(first / kCountUnit <= kMaxNalUnits && setCount <= kMaxNalUnits);
  while (layout.parameterSets.size() < setCount) layout.parameterSets.push_back(readCounted(reader));
  while (layout.nalUnits.size() < first / kCountUnit) {
    const uint32_t skippedSize = reader.varint();
    layout.nalUnits.push_back({readCounted(reader), reader.varint(), skippedSize});
  }
  return layout;
}

}  // namespace

void checkMessageSize(uint64_t size) {
  if (size <= kMaxMessageSize) return;
  fail(PXC_ERROR_LIMIT, "a message of {} MiB is past the limit of {}", divideUp(size, kMiB),
       kMaxMessageSize / kMiB);
}

void appendPicture(Bytes& to, const Picture& picture) {
  appendSize(to, picture.size);
  appendSize(to, picture.pixelAspect);
  to.push_back(static_cast<uint8_t>(picture.colour));
  to.push_back(picture.orientation);
  appendBigEndian(to, picture.rectangles.size(), 2);
  for (const Rectangle& rectangle : picture.rectangles) {
    appendSize(to, {rectangle.x, rectangle.y});
    appendSize(to, rectangle.size);
    to.push_back(static_cast<uint8_t>(rectangle.encoding));
    if (rectangle.encoding == Encoding::H264) {
      appendH264Layout(to, rectangle.h264);
    } else if (rectangle.encoding == Encoding::Copy) {
      appendSize(to, {rectangle.source.x, rectangle.source.y});
    } else if (hasLayout(rectangle.encoding)) {
      append(to, std::array{rectangle.jpeg.lumaSampling, rectangle.jpeg.mcusPerInterval});
    }
    appendBigEndian(to, rectangle.payloadSize, 4);
  }
}

Picture readPicture(WireReader& reader) {
  Picture picture{readSize(reader), readSize(reader), static_cast<Colour>(reader.number<uint8_t>()),
                  reader.number<uint8_t>()};
  for (auto left = reader.number<uint16_t>(); left > 0; --left) {
    Rectangle& rectangle = picture.rectangles.emplace_back(
        Rectangle{reader.number<uint16_t>(), reader.number<uint16_t>(), readSize(reader),
                  static_cast<Encoding>(reader.number<uint8_t>())});
    if (rectangle.encoding == Encoding::H264) {
      rectangle.h264 = readH264Layout(reader);
    } else if (rectangle.encoding == Encoding::Copy) {
      rectangle.source = readPoint(reader);
    } else if (hasLayout(rectangle.encoding)) {
      rectangle.jpeg = {reader.number<uint8_t>(), reader.number<uint8_t>()};
    }
    rectangle.payloadSize = reader.number<uint32_t>();
  }
  return picture;
}

const NalLayout* Header::nalLayout() const {
  if (layout) return &*layout;
  const bool isH264 =
      picture && !picture->rectangles.empty() && picture->rectangles[0].encoding == Encoding::H264;
  return isH264 ? &picture->rectangles[0].h264 : nullptr;
}

Bytes Header::serialise() const {
  Bytes bytes = {version, static_cast<uint8_t>((key ? kKey : 0) | (last ? kLast : 0) |
                                               (picture ? kHasPicture : 0) | (more ? kMore : 0) |
                                               (pointer ? kHasPointer : 0) | (layout ? kHasLayout : 0))};
  appendBigEndian(bytes, static_cast<uint64_t>(time), 8);
  appendBigEndian(bytes, static_cast<uint64_t>(previousTime), 8);
  if (picture) appendPicture(bytes, *picture);
  if (pointer) appendSize(bytes, {pointer->x, pointer->y});
  if (layout) appendLayout(bytes, *layout);
  return bytes;
}

Message Message::parse(ByteView bytes) {
  checkMessageSize(bytes.size());
  // The preamble has fixed the version, so a header that does not match it is modified or from another
  // stream.
  WireReader reader(bytes, PXC_ERROR_AUTHENTICATION, "a message is damaged: its header cannot be read");
  const auto version = reader.number<uint8_t>();
  if (version > kLatestVersion) {
    fail(PXC_ERROR_AUTHENTICATION,
         "a message is damaged, or is of format version {}, and this release reads up to version {}; if so, "
         "upgrade pixelcrypt",
         version, kLatestVersion);
  }
  const auto flags = reader.number<uint8_t>();
  reader.require(version >= kFirstVersion &&
                 flags < (version == kFirstVersion ? kHasLayout : 2 * kHasLayout));

  Message message;
  message.header = {(flags & kKey) != 0, (flags & kLast) != 0, reader.number<int64_t>(),
                    reader.number<int64_t>()};
  if ((flags & kHasPicture) != 0) message.header.picture = readPicture(reader);
  message.header.more = (flags & kMore) != 0;
  if ((flags & kHasPointer) != 0) message.header.pointer = readPoint(reader);
  if ((flags & kHasLayout) != 0) message.header.layout = readLayout(reader);
  message.header.version = version;
  message.headerBytes = bytes.first(bytes.size() - reader.rest().size());
  message.frame = SFrame::read(reader);
  return message;
}

}  // namespace pxc::frames
