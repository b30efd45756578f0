#include "media/unpacking/mp4_copy.h"

#include "frames/message.h"
#include "media/cenc/mp4_stream.h"
#include "media/mp4/encryption_boxes.h"

namespace pxc::media {
namespace {

// This much stays in the CPU's cache from its reading to its writing.
constexpr uint64_t kCopyStep = 512 * kKiB;

// A sample, or else the `moov` or `moof` box.
struct CopiedPart {
  uint64_t offset;
  uint64_t size;
  const mp4::Sample* sample = nullptr;
  uint32_t track = 0;
};

class Mp4Copier {
 public:
  explicit Mp4Copier(const Mp4Copy& copy) : copy_(copy), movie_(copy.source, copy.refuse) {}

  const char* run() {
    for (const mp4::Track& track : movie_.tracks()) {
      if (track.kind == mp4::TrackKind::Other && track.isEncrypted()) return "a track of data is encrypted";
    }
    for (std::optional<mp4::Batch> batch = movie_.first(); batch; batch = movie_.after(*batch)) {
      if (movie_.isJoined()) return "it is several streams, one after another";
      if (!copyBatch(*batch)) return "its samples overlap, or lie apart from their fragments";
    }
    if (movie_.isJoined()) return "it ends in another header";
    if (!hasSamples_) return "it has no samples";
    copyUpTo(copy_.source.size());
    return nullptr;
  }

 private:
  std::vector<CopiedPart> partsOf(const mp4::Batch& batch) const {
    const auto [from, to] =
        batch.start == 0 ? movie_.headerExtent() : Extent<uint64_t>{batch.start, batch.end};
    std::vector<CopiedPart> parts = {{from, to - from}};
    for (uint32_t track = 0; track < batch.lists.size(); ++track) {
      for (const mp4::Sample& sample : batch.lists[track].samples()) {
        if (sample.size > 0) parts.push_back({sample.offset, sample.size, &sample, track});
      }
    }
    std::ranges::stable_sort(parts, {}, &CopiedPart::offset);
    return parts;
  }

  void refuse(const mp4::Batch& batch, const CopiedPart& part, Damage::Kind kind, const char* cause) const {
    const int64_t time =
        frames::TimeBase{1, batch.lists[part.track].track().timeScale}.microseconds(part.sample->decodeTime);
    const uint64_t end = kind == Damage::Kind::CutOff ? part.offset : part.offset + part.size;
    copy_.refuse({kind, cause, {{part.offset, end}}, {{time, time}}});
  }

  // The window never reaches past the batch, so a server is not asked for the next fragment twice.
  bool copyBatch(const mp4::Batch& batch) {
    const std::vector<CopiedPart> parts = partsOf(batch);
    const uint64_t fileSize = copy_.source.size();
    uint64_t end = position_;
    for (const CopiedPart& part : parts) {
      if (part.size > fileSize || part.offset > fileSize - part.size)
        refuse(batch, part, Damage::Kind::CutOff, kSamplesPastEnd);
      if (part.sample != nullptr && part.size > frames::kMaxMessageSize)
        fail(PXC_ERROR_LIMIT, "a sample is past the limit of {} MiB", frames::kMaxMessageSize / kMiB);
      if (part.offset < std::exchange(end, part.offset + part.size)) return false;
    }
    for (auto first = parts.begin(), last = first; first != parts.end(); first = last) {
      if (first->offset - position_ > kCopyStep) copyUpTo(first->offset);
      last = std::find_if(first + 1, parts.end(), [this](const CopiedPart& part) {
        return part.offset + part.size - position_ > kCopyStep;
      });
      const MutableBytes window = load(last[-1].offset + last[-1].size);
      for (const CopiedPart& part : std::span(first, last))
        edit(batch, part, window.subspan(part.offset - position_, part.size));
      store(window);
    }
    return true;
  }

  void edit(const mp4::Batch& batch, const CopiedPart& part, MutableBytes bytes) {
    if (part.sample == nullptr) return mp4::removeEncryptionBoxes(bytes);
    hasSamples_ = true;
    const mp4::SampleList& list = batch.lists[part.track];
    const std::optional<Protection> protection = list.protectionOf(*part.sample);
    const std::shared_ptr<const CencTrack>& format =
        formats_.of(list.track(), list.track().entries[part.sample->entry]);
    if (const char* fault = faultInSample(*format, bytes, protection ? &*protection : nullptr))
      refuse(batch, part, Damage::Kind::Corrupt, fault);
    if (!protection) return;
    copy_.decryptor.decrypt(*protection, bytes);
    if ((!part.sample->isSync && format->isPicture()) || !copy_.trial.wants(part.track, protection->keyId))
      return;
    const TrackPacket packet{part.track, makePacket(), std::make_unique<Protection>(*protection), format};
    packet.packet->pts = part.sample->decodeTime;
    packet.packet->flags = AV_PKT_FLAG_KEY;
    copy_.trial.add(packet, bytes);
  }

  MutableBytes load(uint64_t end) {
    buffer_.resize(std::max<uint64_t>(buffer_.size(), end - position_));
    const MutableBytes window = MutableBytes(buffer_).first(end - position_);
    if (copy_.source.read(position_, window) != window.size()) mp4::failCutOff(copy_.source);
    return window;
  }

  void store(ByteView window) {
    copy_.write(window);
    position_ += window.size();
  }

  void copyUpTo(uint64_t end) {
    while (position_ < end) store(load(std::min(end, position_ + kCopyStep)));
  }

  const Mp4Copy& copy_;
  mp4::Movie movie_;
  Mp4Formats formats_;
  Bytes buffer_;
  uint64_t position_ = 0;  // all before this has been written
  bool hasSamples_ = false;
};

}  // namespace

const char* copyDecrypted(const Mp4Copy& copy) { return Mp4Copier(copy).run(); }

}  // namespace pxc::media
