#include "media/framing/framing.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>

namespace pxc::media {
namespace {

// Fewer stray bytes than this at a file's end are taken for the start of a header.
constexpr uint64_t kMaxPartialHeader = 32;

// Matroska's checksum is zlib's, whose code is several times as fast as FFmpeg's.
uint32_t crcAfter(AVCRCId kind, uint32_t state, ByteView bytes) {
  if (bytes.empty()) return state;
  if (kind == AV_CRC_32_IEEE_LE) return ~static_cast<uint32_t>(crc32_z(~state, bytes.data(), bytes.size()));
  return av_crc(av_crc_get_table(kind), state, bytes.data(), bytes.size());
}

}  // namespace

uint64_t Framing::wanted() const {
  return next_ > offset_ && !needsBodies() ? next_ : offset_ + pending_.size();
}

void Framing::feed(uint64_t offset, ByteView bytes) {
  const uint64_t from = wanted();
  if (from < offset || from - offset >= bytes.size()) return;
  if (pending_.empty()) offset_ = from;
  append(pending_, bytes.subspan(from - offset));
  advance(false);
}

void Framing::advance(bool atEnd) {
  ByteView rest = pending_;
  while (true) {
    const ByteView body = rest.first(std::min<uint64_t>(rest.size(), next_ - offset_));
    if (!body.empty()) pass(body);
    rest = rest.subspan(body.size());
    if (rest.size() >= kHeadSize) {
      examine(rest.first(kHeadSize));
      continue;
    }
    if (rest.empty() || !atEnd) break;
    std::array<uint8_t, kHeadSize> padded{};
    std::ranges::copy(rest, padded.begin());
    examine(padded);
  }
  pending_.erase(pending_.begin(), pending_.end() - std::ssize(rest));
}

void Framing::pass(ByteView bytes) {
  const uint64_t start = std::exchange(offset_, offset_ + bytes.size());
  takeBody(bytes);
  if (!checksum_ || offset_ <= checksum_->bytes.from) return;
  const uint64_t from = std::max(start, checksum_->bytes.from);
  const ByteView covered = bytes.subspan(from - start, std::min(offset_, checksum_->bytes.to) - from);
  checksum_->state = crcAfter(checksum_->kind, checksum_->state, covered);
  if (offset_ < checksum_->bytes.to) return;
  if (checksum_->state != checksum_->finalState)
    report(fmt::format("the {} checksum does not match", container_), checksum_->bytes);
  checksum_.reset();
}

void Framing::examine(ByteView head) {
  const std::optional<uint64_t> distance = !break_ || resynchronise(head) ? step(head) : std::nullopt;
  if (distance) {
    if (break_ && !break_->followsEnd && !(break_->isPadding && allowsPaddingBetweenElements()))
      reportBreak(offset_);
    break_.reset();
    next_ += std::min(*distance, INT64_MAX - next_);
    return;
  }
  if (!break_) break_ = Break{offset_, isComplete()};
  break_->isPadding = break_->isPadding && (head[0] == 0 || head[0] == 0xff);
  checksum_.reset();
  ++next_;
}

void Framing::report(std::string cause, Extent<uint64_t> bytes) {
  damage_.push_back({Damage::Kind::Corrupt, std::move(cause), bytes});
}

void Framing::reportBreak(uint64_t end) {
  hasBroken_ = true;
  report(break_->isPadding ? "a part of it is blank" : fmt::format("its {} structure is broken", container_),
         {break_->offset, end});
}

void Framing::finish(uint64_t size) {
  advance(true);
  const auto reportCut = [&](std::string cause) {
    damage_.push_back({Damage::Kind::CutOff, std::move(cause), Extent<uint64_t>{size, size}});
  };
  hasTrailer_ = break_ && (break_->followsEnd || (break_->isPadding && break_->offset >= declaredSize_));
  const bool endsInHeader =
      break_ && !hasTrailer_ && !break_->isPadding && size - break_->offset < kMaxPartialHeader;
  if (break_ && !hasTrailer_ && !endsInHeader) return reportBreak(size);
  // A hole also makes a file shorter than declared, so that alone is no cut once a break has been reported.
  if (declaredSize_ > size && !(hasBroken_ && next_ <= size))
    return reportCut(fmt::format("it declares {} bytes", declaredSize_));
  if (next_ > size || endsInHeader)
    return reportCut(fmt::format("its last {} element is incomplete", container_));
  if (const char* cause = unfinished()) reportCut(cause);
}

}  // namespace pxc::media
