#include "media/manifest/segment_check.h"

#include <bit>

#include "media/ebml.h"
#include "media/framing/framing.h"
#include "media/input_kind.h"
#include "media/mp4/boxes.h"

namespace pxc::media {
namespace {

void checkFragments(ByteView segment) {
  bool hasSamples = false;
  bool awaitsSamples = false;
  while (!segment.empty()) {
    const std::optional<mp4::BoxHeader> box = mp4::BoxHeader::parse(segment, segment.size());
    if (box && !box->hasPlausibleType())
      fail(PXC_ERROR_FORMAT, "no valid box starts where the previous one ends");
    if (!box || box->size > segment.size()) fail(PXC_ERROR_TRUNCATED, "it is cut off");
    hasSamples = hasSamples || box->type == "mdat";
    awaitsSamples = box->type == "moof" || (awaitsSamples && box->type != "mdat");
    segment = segment.subspan(box->size);
  }
  if (!hasSamples || awaitsSamples) fail(PXC_ERROR_TRUNCATED, "it is cut off");
}

// A live encoder's clusters have no size.
void checkClusters(ByteView segment) {
  for (ebml::Element rest{0, 0, segment}; !rest.body.empty();) {
    const std::optional<ebml::Element> element = rest.takeChild();
    if (!element || (element->body.size() < element->size && !std::has_single_bit(element->size + 1)))
      fail(PXC_ERROR_TRUNCATED, "it is cut off");
  }
}

void checkPackets(ByteView segment) {
  Bytes head(segment.begin(), segment.begin() + std::min<ptrdiff_t>(std::ssize(segment), Framing::kHeadSize));
  head.resize(Framing::kHeadSize);
  const std::unique_ptr<Framing> framing = transportStreamFraming(head);
  if (!framing) return;
  framing->feed(0, segment);
  framing->finish(segment.size());
  for (const Damage& damage : framing->takeDamage())
    fail(damage.kind == Damage::Kind::CutOff ? PXC_ERROR_TRUNCATED : PXC_ERROR_FORMAT, "{}", damage.cause);
}

}  // namespace

void openWhole(const Resource& resource, HostDecryptor* decryptor, Bytes& bytes) {
  if (!resource.iv) return;
  if (decryptor == nullptr)
    fail(PXC_ERROR_UNPROTECTED,
         "the stream changes to whole segments in AES-128, whose keys were not kept on the host; start it "
         "again");
  if (decryptor->decryptSegment(*resource.iv, bytes)) return;
  if (bytes.empty() || bytes.size() % kAesBlockSize != 0 || decryptor->opensStartOf(*resource.iv, bytes))
    fail(PXC_ERROR_TRUNCATED, "it is cut off");
  fail(PXC_ERROR_WRONG_KEY,
       "wrong key, or a damaged segment: no key in the key file opens it, and AES-128 names no key id");
}

void checkSegment(ByteView initialisation, ByteView segment) {
  const InputKind kind = inputKindOf(segment);
  const InputKind wanted = initialisation.empty() ? kind : inputKindOf(initialisation);
  if (wanted == InputKind::WebM && (kind == InputKind::WebM || ebml::startsWith(segment, ebml::kCluster)))
    return checkClusters(segment);
  if (kind != wanted || kind == InputKind::Other || kind == InputKind::Playlist ||
      (kind == InputKind::Xml && describeInput(segment) == "a web page"))
    fail(PXC_ERROR_FORMAT, "it is {}, and not the stream's media",
         describeInput(segment).value_or("of another kind"));
  if (kind == InputKind::Mp4) checkFragments(segment);
  if (kind == InputKind::TransportStream) checkPackets(segment);
}

std::optional<uint64_t> firstDecodeTimeOf(ByteView segment) {
  std::optional<uint64_t> time;
  if (inputKindOf(segment) != InputKind::Mp4) return time;
  bestEffort([&] {
    if (const std::optional<ByteView> box = mp4::findBox(segment, "moof/traf/tfdt"))
      time = mp4::FullBox(*box).wide();
  });
  return time;
}

std::optional<int64_t> takeAudioTimestamp(Bytes& segment) {
  using namespace std::string_view_literals;
  constexpr std::string_view kOwner = "com.apple.streaming.transportStreamTimestamp\0"sv;
  constexpr size_t kTagHeaderSize = 10;
  size_t size = 0;
  while (size + kTagHeaderSize <= segment.size() && hasText(segment, size, "ID3")) {
    size_t body = 0;
    for (const uint8_t byte : ByteView(segment).subspan(size + 6, 4)) body = body << 7 | (byte & 0x7f);
    size = std::min(size + kTagHeaderSize + body, segment.size());
  }
  const size_t at = textOf(segment).substr(0, size).find(kOwner);
  std::optional<int64_t> time;
  if (at != std::string_view::npos && at + kOwner.size() + 8 <= size)
    time = static_cast<int64_t>(readBigEndian(ByteView(segment).subspan(at + kOwner.size(), 8)) %
                                (uint64_t{1} << 33) * 100 / 9);
  segment.erase(segment.begin(), segment.begin() + static_cast<ptrdiff_t>(size));
  return time;
}

}  // namespace pxc::media
