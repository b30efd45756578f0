#include "media/demuxer.h"

namespace pxc::media {
namespace {

// Reordered pictures go back by less than this.
constexpr int64_t kSmallestJump = 500000;

}  // namespace

Demuxer::Demuxer(const Location& location, const std::function<void(const Input&)>& beforeDecoding)
    : name_(location.name), input_(openInput(location, nullptr)) {
  beforeDecoding(input_);
  check(avformat_find_stream_info(input_.get(), nullptr), "understand " + name_);
}

Packet Demuxer::next() {
  Packet packet = makePacket();
  int result = 0;
  do {
    result = av_read_frame(input_.get(), packet.get());
  } while (result == AVERROR(EAGAIN));
  if (result < 0) {
    if (input_->pb != nullptr && input_->pb->error != AVERROR_EOF) check(input_->pb->error, "read " + name_);
    if (result != AVERROR_EOF && result != AVERROR_INVALIDDATA) check(result, "read " + name_);
    sawDamage_ = sawDamage_ || result == AVERROR_INVALIDDATA;
    return nullptr;
  }
  if (av_packet_get_side_data(packet.get(), AV_PKT_DATA_ENCRYPTION_INFO, nullptr) != nullptr) {
    fail(PXC_ERROR_FORMAT, "{} is encrypted already (Common Encryption); 'pixelcrypt unpack' decrypts it",
         name_);
  }
  sawDamage_ = sawDamage_ || (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
  if ((input_->iformat->flags & AVFMT_TS_DISCONT) != 0) joinParts(*packet);
  return packet;
}

void Demuxer::joinParts(AVPacket& packet) {
  const AVRational timeBase = input_->streams[packet.stream_index]->time_base;
  const auto microseconds = [timeBase](int64_t ticks) {
    return av_rescale_q(ticks, timeBase, kMicroseconds);
  };
  StreamClock& clock = clocks_[packet.stream_index];
  if (packet.dts != AV_NOPTS_VALUE) {
    const int64_t shown = microseconds(packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts);
    if (av_sat_add64(microseconds(packet.dts), kSmallestJump) < clock.latest) ++clock.part;
    clock.latest = microseconds(packet.dts);
    if (clock.part == partOffsets_.size()) partOffsets_.push_back(av_sat_sub64(end_, shown));
    end_ = std::max(
        end_, av_sat_add64(av_sat_add64(shown, partOffsets_[clock.part]), microseconds(packet.duration)));
  }
  const int64_t offset = av_rescale_q(partOffsets_[clock.part], kMicroseconds, timeBase);
  for (int64_t* time : {&packet.pts, &packet.dts}) {
    if (*time != AV_NOPTS_VALUE) *time = av_sat_add64(*time, offset);
  }
}

}  // namespace pxc::media
