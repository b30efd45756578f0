#include "tests/fuzz/message_harness.h"

#include <cmath>

#include "apps/pixelcrypt-remote/audio/jitter_buffer.h"
#include "apps/pixelcrypt-remote/link/login.h"
#include "apps/pixelcrypt-remote/server/pacer.h"
#include "codec/desktop_update.h"
#include "codec/h264/nal_units.h"
#include "frames/desktop/control.h"
#include "frames/message.h"
#include "frames/preamble.h"
#include "media/description.h"
#include "media/payload.h"
#include "media/track_setup.h"

namespace pxc::test {
namespace {

void require(bool condition, const char* failure) {
  if (!condition) throw std::logic_error(failure);
}

// Checks the invariants that the shaders rely on.
void fuzzUpdate(ByteView bytes) {
  const frames::Message message = frames::Message::parse(bytes);
  if (!message.header.picture) return;
  const Picture& update = *message.header.picture;
  checkUpdate(update, message.frame.ciphertext.size());
  require(std::ranges::equal(message.header.serialise(), message.headerBytes), "a header has two forms");
  uint64_t end = dictionarySize(update, message.frame.ciphertext.size());
  for (const Rectangle& rectangle : update.rectangles) {
    const Size room =
        rectangle.encoding == Encoding::Cursor ? Size{2 * kMaxCursorSide, 2 * kMaxCursorSide} : update.size;
    require(uint64_t{std::max(rectangle.x, rectangle.source.x)} + rectangle.size.width <= room.width &&
                uint64_t{std::max(rectangle.y, rectangle.source.y)} + rectangle.size.height <= room.height,
            "a rectangle is off its image");
    require(end % 4 == 0, "a rectangle starts inside a word");
    end += rectangle.payloadSize;
  }
  require(end == message.frame.ciphertext.size(), "the rectangles do not fill the payload");
}

// An attacker can recompute the hash, but a fuzzer could not, so the harness does it.
frames::Preamble parseWithFixedHash(ByteView bytes) {
  const ByteView hashed = bytes.first(bytes.size() - std::min(bytes.size(), sizeof(Digest)));
  Bytes fixed(hashed.begin(), hashed.end());
  append(fixed, sha256(hashed));
  frames::Preamble preamble = frames::Preamble::parse(fixed);
  require(preamble.serialise() == fixed, "a preamble has two forms");
  return preamble;
}

void fuzzPictureSetup(ByteView bytes) {
  const auto setup = media::PictureSetup::parse(bytes);
  const Size shown = setup.picture.shownSize();
  require(shown.width > 0 && shown.height > 0 && setup.frameRate.den > 0, "a picture cannot be shown");
  if (setup.h264) h264::parseConfig(*setup.h264);
}

void fuzzAudioSetup(ByteView bytes) {
  const media::CodecParameters audio = media::parseAudioSetup(bytes);
  require(audio->sample_rate > 0 && av_channel_layout_check(&audio->ch_layout) == 1,
          "the audio cannot be played");
}

// The harness takes the ciphertext for plaintext, as if the file's author had made it up.
void fuzzPackets(ByteView bytes) {
  const frames::Message message = frames::Message::parse(bytes);
  const ByteView payload = message.frame.ciphertext;
  if (message.header.picture) message.header.picture->check(payload.size());
  if (message.header.layout) message.header.layout->check(payload.size());
  for (const media::Packet& packet : media::packetsIn(message.header, payload))
    require(packet->duration >= 0, "a packet lasts less than no time");
}

void fuzzDescription(ByteView bytes) {
  const media::Contents contents = media::DescriptionReader(bytes).take();
  for (const media::TrackInfo& track : contents.tracks) {
    require(track.timeBase.num > 0 && track.timeBase.den > 0, "a track has no time base");
    media::appearanceOf(track);
    track.copy().describe();
  }
}

void fuzzGrant(ByteView bytes) {
  const frames::Grant grant = frames::Grant::parse(bytes);
  require(std::ranges::equal(ByteView(grant.serialise()).subspan(4), bytes.subspan(4)),
          "a grant has two forms");
  for (const frames::Track& track : parseWithFixedHash(grant.preamble).tracks)
    track.timeBase.microseconds(INT64_MIN);
}

void fuzzRequest(ByteView bytes) {
  require(std::ranges::equal(frames::serialise(frames::parseRequest(bytes)), bytes),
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

void fuzzChallenge(const remote::Record& record) {
  const auto findFileKey = [](const age::Input& input) {
    return age::FileKey::fromIdentity(input, Bytes(age::kCurveKeySize, 1));
  };
  try {
    remote::responseTo(record, {}, findFileKey);
  } catch (const Error&) {
    return;
  }
  require(false, "a challenge for nobody was answered");
}

void fuzzAudio(ByteView packet, remote::AudioDecoder& decoder) {
  const std::vector<float> samples = decoder.decode(packet);
  require(std::ranges::all_of(samples, [](float sample) { return std::abs(sample) <= 1; }),
          "a sample is out of range");
  remote::JitterBuffer buffer;
  for (int count = 0; count < 3; ++count) buffer.push(samples);
}

void fuzzRecord(const remote::Record& record, remote::AudioDecoder& audio) {
  using remote::RecordKind;
  if (record.kind == RecordKind::Features) remote::featuresIn(record);
  if (record.kind == RecordKind::Clipboard)
    require(std::ranges::count(remote::clipboardTextIn(record), 0) == 0, "a clipboard's text has a NUL");
  if (record.kind == RecordKind::Resize)
    require(remote::recordOf(remote::sizeIn(record)).body == record.body, "a size has two forms");
  if (record.kind == RecordKind::Login)
    require(remote::loginRecordOf(remote::recipientsIn(record)).body == record.body, "a login has two forms");
  if (record.kind == RecordKind::Challenge) fuzzChallenge(record);
  if (record.kind == RecordKind::Audio) fuzzAudio(record.body, audio);
  if (record.kind == RecordKind::Done) {
    remote::Pacer pacer;
    pacer.noteMessage(kMiB, false, {});
    pacer.noteDone(remote::receiptIn(record), {});
    pacer.noteMessage(kMiB, false, {});
    require(pacer.budget(remote::Clock::time_point(std::chrono::seconds(1))) > 0,
            "an acknowledgement stops the frames");
  }
  if (const auto input = remote::inputIn(record))
    require(remote::recordOf(*input).body == record.body, "an input has two forms");
}

size_t fuzzBody(ByteView bytes) {
  size_t count = 0;
  for (const auto fuzz : {fuzzUpdate, fuzzGrant, fuzzRequest}) count += countIfParsed([&] { fuzz(bytes); });
  return count;
}

}  // namespace

size_t fuzzMessages(ByteView bytes) {
  for (const auto fuzz : {fuzzPictureSetup, fuzzAudioSetup, fuzzPackets, fuzzDescription})
    countIfParsed([&] { fuzz(bytes); });
  size_t count = fuzzBody(bytes);
  remote::RecordReader reader(remote::kMaxToViewer);
  remote::AudioDecoder audio;
  reader.feed(bytes);
  countIfParsed([&] {
    while (const std::optional<remote::Record> record = reader.next()) {
      count += fuzzBody(record->body);
      fuzzRecord(*record, audio);
    }
  });
  return count;
}

}  // namespace pxc::test
