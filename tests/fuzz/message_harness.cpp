#include "tests/fuzz/message_harness.h"

#include "apps/pixelcrypt-remote/link/records.h"
#include "codec/desktop_update.h"
#include "codec/h264/nal_units.h"
#include "frames/desktop/control.h"
#include "frames/message.h"
#include "frames/preamble.h"
#include "media/track_setup.h"

namespace pxc::test {
namespace {

void insist(bool condition, const char* complaint) {
  if (!condition) throw std::logic_error(complaint);
}

// What the shaders rely on.
void drillUpdate(ByteView bytes) {
  const frames::Message message = frames::Message::parse(bytes);
  if (!message.header.picture) return;
  const Picture& update = *message.header.picture;
  checkUpdate(update, message.frame.ciphertext.size());
  insist(std::ranges::equal(message.header.serialise(), message.headerBytes), "a header has two forms");
  uint64_t end = dictionarySize(update, message.frame.ciphertext.size());
  for (const Rectangle& rectangle : update.rectangles) {
    const Size room =
        rectangle.coding == Encoding::Cursor ? Size{2 * kMaxCursorSide, 2 * kMaxCursorSide} : update.size;
    insist(uint64_t{std::max(rectangle.x, rectangle.source.x)} + rectangle.size.width <= room.width &&
               uint64_t{std::max(rectangle.y, rectangle.source.y)} + rectangle.size.height <= room.height,
           "a rectangle is off its image");
    insist(end % 4 == 0, "a rectangle starts inside a word");
    end += rectangle.payloadSize;
  }
  insist(end == message.frame.ciphertext.size(), "the rectangles do not fill the payload");
}

// Anyone can mend the hash, and a fuzzer could not.
frames::Preamble parseWithMendedHash(ByteView bytes) {
  const ByteView hashed = bytes.first(bytes.size() - std::min(bytes.size(), sizeof(Digest)));
  Bytes mended(hashed.begin(), hashed.end());
  append(mended, sha256(hashed));
  frames::Preamble preamble = frames::Preamble::parse(mended);
  insist(preamble.serialise() == mended, "a preamble has two forms");
  return preamble;
}

void drillPictureSetup(ByteView bytes) {
  const auto setup = media::PictureSetup::parse(bytes);
  const Size shown = setup.picture.shownSize();
  insist(shown.width > 0 && shown.height > 0 && setup.frameRate.den > 0, "a picture cannot be shown");
  if (setup.h264) h264::Config::parse(*setup.h264);
}

void drillAudioSetup(ByteView bytes) {
  const media::CodecParameters sound = media::parseAudioSetup(bytes);
  insist(sound->sample_rate > 0 && av_channel_layout_check(&sound->ch_layout) == 1,
         "a sound cannot be played");
}

void drillGrant(ByteView bytes) {
  const frames::Grant grant = frames::Grant::parse(bytes);
  insist(std::ranges::equal(ByteView(grant.serialise()).subspan(4), bytes.subspan(4)),
         "a grant has two forms");
  for (const frames::Track& track : parseWithMendedHash(grant.preamble).tracks)
    track.timeBase.microseconds(INT64_MIN);
}

void drillRequest(ByteView bytes) {
  insist(std::ranges::equal(frames::serialise(frames::parseRequest(bytes)), bytes),
         "a request has two forms");
}

template <typename Action>
size_t countIfParsed(Action action) {
  try {
    action();
    return 1;
  } catch (const Error& error) {
    const pxc_status status = error.status();
    if (status != PXC_ERROR_AUTHENTICATION && status != PXC_ERROR_FORMAT && status != PXC_ERROR_VERSION &&
        status != PXC_ERROR_LIMIT)
      throw;
    return 0;
  }
}

size_t drillBody(ByteView bytes) {
  size_t count = 0;
  for (const auto drill : {drillUpdate, drillGrant, drillRequest})
    count += countIfParsed([&] { drill(bytes); });
  return count;
}

}  // namespace

size_t drillMessages(ByteView bytes) {
  for (const auto drill : {drillPictureSetup, drillAudioSetup}) countIfParsed([&] { drill(bytes); });
  size_t count = drillBody(bytes);
  remote::RecordReader reader(remote::kMaxToViewer);
  reader.feed(bytes);
  countIfParsed([&] {
    while (const std::optional<remote::Record> record = reader.next()) {
      count += drillBody(record->body);
      if (const auto input = remote::inputIn(*record))
        insist(remote::recordOf(*input).body == record->body, "an input has two forms");
    }
  });
  return count;
}

}  // namespace pxc::test
