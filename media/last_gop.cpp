#include "media/last_gop.h"

#include "media/concealment.h"

namespace pxc::media {
namespace {

// A longer GOP is not checked.
constexpr uint64_t kMaxGopSize = 64 * kMiB;
constexpr size_t kMaxGopPackets = 4096;

}  // namespace

void LastGop::add(const AVPacket& packet) {
  const bool isKey = (packet.flags & AV_PKT_FLAG_KEY) != 0;
  if (isKey || size_ > kMaxGopSize || packets_.size() == kMaxGopPackets) *this = {};
  if (!isKey && packets_.empty()) return;
  packets_.emplace_back(allocated(av_packet_clone(&packet)));
  size_ += packet.size;
}

bool LastGop::endsInPartialPicture(const AVStream& stream) const {
  ConcealmentDetector detector;
  const Codec decoder = openDecoder(*stream.codecpar, stream.time_base, Faults::Report);
  detector.attach(*decoder);
  const Frame frame = makeFrame();
  bool hasFailed = false;
  bool previousHasFailed = false;
  for (const Packet& packet : packets_) {
    int result = avcodec_send_packet(decoder.get(), packet.get());
    while (result >= 0) result = avcodec_receive_frame(decoder.get(), frame.get());
    previousHasFailed = std::exchange(hasFailed, detector.take() || result != AVERROR(EAGAIN));
  }
  return hasFailed && !previousHasFailed;
}

}  // namespace pxc::media
