#include "media/original_file.h"

#include <fcntl.h>
#include <zlib.h>

#include "base/wire.h"
#include "media/payload.h"

namespace pxc::media {
namespace {

constexpr uint64_t kRemainderPieceSize = kMiB;
constexpr uint64_t kMaxInflatedSize = 3 * kRemainderPieceSize;
// A Matroska frame begins within this many bytes of its block, behind the sizes of any laced frames.
constexpr size_t kMaxBlockHeaderSize = 2 * kKiB;
// Matroska may strip a header from each frame, and always does from ProRes and WavPack.
constexpr size_t kMaxStrippedSize = 32;
// Attachments lie within this many bytes of each other, and of the file's start or end.
constexpr size_t kMaxAttachmentDistance = kMiB;
constexpr size_t kRangesBetweenWrites = 4096;
// A longer gap may hold a packet that is still to come, so it waits until this many ranges follow it.
constexpr uint64_t kMaxHeaderGap = 128;
constexpr size_t kMaxWaitingRanges = 65536;
constexpr const char* kMalformedRemainder =
    "the file is authentic, but its parts do not make up the source; seal the video again";

std::optional<size_t> offsetIn(ByteView window, ByteView bytes) {
  // Preparing to search for a whole picture takes longer than comparing it, so its start is tried first.
  constexpr size_t kProbeSize = 64;
  if (bytes.empty()) return std::nullopt;
  for (const size_t size : {std::min(kProbeSize, bytes.size()), bytes.size()}) {
    const auto* found = static_cast<const uint8_t*>(memmem(window.data(), window.size(), bytes.data(), size));
    if (found == nullptr) break;
    const size_t offset = found - window.data();
    if (window.size() - offset >= bytes.size() && std::memcmp(found, bytes.data(), bytes.size()) == 0)
      return offset;
  }
  return std::nullopt;
}

}  // namespace

void ByteRanges::add(uint64_t start, uint64_t end) {
  if (start == end) return;
  auto range = ends_.upper_bound(start);
  range = range != ends_.begin() && std::prev(range)->second >= start ? std::prev(range)
                                                                      : ends_.emplace_hint(range, start, end);
  range->second = std::max(range->second, end);
  for (auto next = std::next(range); next != ends_.end() && next->first <= range->second;
       next = ends_.erase(next))
    range->second = std::max(range->second, next->second);
}

ByteView Remainder::read(uint64_t position, size_t size) {
  buffer_.resize(std::max(buffer_.size(), size));
  return ByteView(buffer_).first(source_.readAt(position, MutableBytes(buffer_).first(size)));
}

// Any place that has the same bytes will do, so a wrong match costs only space.
void Remainder::exclude(AVPacket& packet) {
  LatestPacket& latest = latest_[packet.stream_index];
  const int64_t block = std::exchange(packet.pos, -1);
  // Laced frames have their block's position, and follow one another.
  const uint64_t start = block < 0 || std::exchange(latest.block, block) == block ? latest.end : block;
  const ByteView bytes = bytesOf(packet);
  const ByteView window = read(start, bytes.size() + kMaxBlockHeaderSize);
  size_t stripped = 0;
  std::optional<size_t> offset = offsetIn(window, bytes);
  if (!offset && bytes.size() > kMaxStrippedSize) {
    stripped = kMaxStrippedSize;
    offset = offsetIn(window, bytes.subspan(stripped));
  }
  if (!offset) return;
  size_t at = *offset;
  for (; stripped > 0 && at > 0 && window[at - 1] == bytes[stripped - 1]; --at) --stripped;
  setStrippedSize(packet, static_cast<uint8_t>(stripped));
  packet.pos = static_cast<int64_t>(start + at);
  latest.end = start + at + bytes.size() - stripped;
  covered_.add(packet.pos, latest.end);
}

// The demuxer does not say where an attachment lies.
void Remainder::exclude(std::span<Attachment> attachments, uint64_t fileSize) {
  uint64_t reach = kMaxAttachmentDistance;
  for (const Attachment& attachment : attachments) reach += attachment.bytes.size();
  uint64_t latestEnd = 0;
  for (auto& [info, bytes, position] : attachments) {
    for (const uint64_t start : {latestEnd, fileSize - std::min(fileSize, reach)}) {
      const std::optional<size_t> offset =
          offsetIn(read(start, bytes.size() + kMaxAttachmentDistance), bytes);
      if (!offset) continue;
      position = static_cast<int64_t>(start + *offset);
      latestEnd = position + bytes.size();
      covered_.add(position, latestEnd);
      break;
    }
    reach -= bytes.size();
  }
  buffer_ = Bytes();
}

void Remainder::addRuns(uint64_t position, uint64_t end, const Sink& sink) {
  while (position < end) {
    const ByteView bytes = read(position, std::min(end - position, kRemainderPieceSize));
    if (bytes.empty()) break;
    appendSignedVarint(payload_, static_cast<int64_t>(position - runsEnd_));
    appendVarint(payload_, bytes.size());
    append(payload_, bytes);
    ++runCount_;
    runsEnd_ = position += bytes.size();
    if (payload_.size() >= kRemainderPieceSize) flush(sink);
  }
  if (position < end && end != UINT64_MAX) fail(PXC_ERROR_IO, "the source became shorter while it was read");
}

// Blocks' headers shrink to a fraction. Long runs are mostly footage, on which deflating would waste time.
void Remainder::flush(const Sink& sink) {
  if (payload_.empty()) return;
  const bool deflates = payload_.size() <= runCount_ * kMaxHeaderGap;
  Bytes message;
  appendVarint(message, deflates ? payload_.size() : 0);
  if (deflates) {
    uLongf size = compressBound(payload_.size());
    Bytes deflated(size);
    if (compress(deflated.data(), &size, payload_.data(), payload_.size()) != Z_OK) throw std::bad_alloc();
    append(message, ByteView(deflated).first(size));
  } else {
    append(message, payload_);
  }
  payload_.clear();
  runsEnd_ = runCount_ = 0;
  sink(std::move(message));
}

void Remainder::writeSome(const Sink& sink) {
  size_t following = covered_.ends().size();
  if (following < countAfterWriting_ + kRangesBetweenWrites) return;
  std::vector<std::pair<uint64_t, uint64_t>> gaps;
  uint64_t position = 0;
  for (const auto& [start, end] : covered_.ends()) {
    if (following-- > kMaxWaitingRanges || start - position <= kMaxHeaderGap)
      gaps.emplace_back(position, start);
    position = end;
  }
  for (const auto& [start, end] : gaps) {
    addRuns(start, end, sink);
    covered_.add(start, end);
  }
  flush(sink);
  countAfterWriting_ = covered_.ends().size();
}

void Remainder::writeRest(const Sink& sink) {
  uint64_t position = 0;
  for (const auto& [start, end] : covered_.ends()) addRuns(std::exchange(position, end), start, sink);
  addRuns(position, UINT64_MAX, sink);
  flush(sink);
}

std::vector<RemainderRun> runsIn(ByteView payload) {
  constexpr uint64_t kMaxPosition = uint64_t{1} << 62;
  if (payload.empty()) return {};  // the track's last message
  WireReader message(payload, PXC_ERROR_FORMAT, kMalformedRemainder);
  uLongf size = message.varint();
  message.require(size <= kMaxInflatedSize);
  Bytes inflated(size);
  const ByteView body = message.rest();
  message.require(size == 0 || (uncompress(inflated.data(), &size, body.data(), body.size()) == Z_OK &&
                                size == inflated.size()));
  std::vector<RemainderRun> runs;
  uint64_t end = 0;
  for (WireReader reader(size > 0 ? ByteView(inflated) : body, PXC_ERROR_FORMAT, kMalformedRemainder);
       !reader.rest().empty();) {
    const auto distance = static_cast<uint64_t>(reader.signedVarint());
    reader.require(distance < kMaxPosition && end + distance < kMaxPosition);
    const ByteView bytes = reader.bytes(reader.varint());
    runs.push_back({end + distance, {bytes.begin(), bytes.end()}});
    end += distance + bytes.size();
  }
  return runs;
}

bool OriginalWriter::suits(const std::string& url, const std::string& name, const Contents& contents) {
  return pathIn(url) && av_match_ext(name.c_str(), contents.originalEndings.c_str()) != 0;
}

OriginalWriter::OriginalWriter(const std::string& url, const std::string& name, const Contents& contents)
    : file_(File::open(pathIn(url).value(), O_WRONLY, name)) {
  for (const Attachment& attachment : contents.attachments) {
    if (attachment.position >= 0) writeAt(attachment.position, attachment.bytes);
  }
}

void OriginalWriter::writeAt(uint64_t position, ByteView bytes) {
  file_.writeAt(position, bytes);
  written_.add(position, position + bytes.size());
}

void OriginalWriter::write(const AVPacket& packet) {
  if (packet.pos >= 0) writeAt(packet.pos, bytesOf(packet).subspan(strippedSizeOf(packet)));
}

void OriginalWriter::writeRemainder(ByteView payload) {
  for (const auto& [position, bytes] : runsIn(payload)) writeAt(position, bytes);
}

void OriginalWriter::finish() const {
  if (written_.ends().size() != 1 || !written_.ends().contains(0))
    throw Error(PXC_ERROR_FORMAT, kMalformedRemainder);
}

}  // namespace pxc::media
