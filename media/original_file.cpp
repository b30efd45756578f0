#include "media/original_file.h"

#include <fcntl.h>

#include "base/wire.h"

namespace pxc::media {
namespace {

constexpr uint64_t kRemainderPieceSize = kMiB;
constexpr const char* kMalformedRemainder =
    "the file is authentic, but its parts do not make up the source; seal the video again";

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

bool Remainder::exclude(const AVPacket& packet) {
  if (packet.pos < 0 || packet.size == 0) return false;
  const ByteView bytes = bytesOf(packet);
  buffer_.resize(std::max(buffer_.size(), bytes.size()));
  if (source_.readAt(packet.pos, MutableBytes(buffer_).first(bytes.size())) != bytes.size() ||
      std::memcmp(buffer_.data(), bytes.data(), bytes.size()) != 0)
    return false;
  excluded_.add(packet.pos, packet.pos + bytes.size());
  return true;
}

void Remainder::write(const std::function<void(ByteView)>& sink) {
  Bytes payload;
  uint64_t position = 0;
  // Stops early at the end of the file.
  const auto addUpTo = [&](uint64_t end) {
    while (position < end) {
      buffer_.resize(std::min(end - position, kRemainderPieceSize));
      const size_t size = source_.readAt(position, buffer_);
      if (size == 0) return;
      appendSignedVarint(payload, static_cast<int64_t>(position));
      appendVarint(payload, size);
      append(payload, ByteView(buffer_).first(size));
      position += size;
      if (payload.size() < kRemainderPieceSize) continue;
      sink(payload);
      payload.clear();
    }
  };
  for (const auto& [start, end] : excluded_.ends()) {
    addUpTo(start);
    if (position < start) fail(PXC_ERROR_IO, "the source became shorter while it was read");
    position = end;
  }
  addUpTo(UINT64_MAX);
  if (!payload.empty()) sink(payload);
}

std::vector<RemainderRun> runsIn(ByteView payload) {
  std::vector<RemainderRun> runs;
  for (WireReader reader(payload, PXC_ERROR_FORMAT, kMalformedRemainder); !reader.rest().empty();) {
    const int64_t position = reader.signedVarint();
    reader.require(position >= 0);
    runs.push_back({static_cast<uint64_t>(position), reader.bytes(reader.varint())});
  }
  return runs;
}

bool OriginalWriter::suits(const std::string& url, const std::string& name, const Contents& contents) {
  return pathIn(url) && av_match_ext(name.c_str(), contents.originalEndings.c_str()) != 0;
}

OriginalWriter::OriginalWriter(const std::string& url, const std::string& name)
    : file_(File::open(pathIn(url).value(), O_WRONLY, name)) {}

void OriginalWriter::writeAt(uint64_t position, ByteView bytes) {
  file_.writeAt(position, bytes);
  written_.add(position, position + bytes.size());
}

void OriginalWriter::write(const AVPacket& packet) {
  if (packet.pos >= 0) writeAt(packet.pos, bytesOf(packet));
}

void OriginalWriter::writeRemainder(ByteView payload) {
  for (const auto& [position, bytes] : runsIn(payload)) writeAt(position, bytes);
}

void OriginalWriter::finish() const {
  if (written_.ends().size() != 1 || !written_.ends().contains(0))
    throw Error(PXC_ERROR_FORMAT, kMalformedRemainder);
}

}  // namespace pxc::media
