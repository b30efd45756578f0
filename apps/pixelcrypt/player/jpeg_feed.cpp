#include "apps/pixelcrypt/player/jpeg_feed.h"

#include "frames/message.h"

namespace pxc::app {
namespace {

bool isPicture(const media::TrackPacket& packet) { return packet.track == kPictureTrack; }

}  // namespace

bool JpegFeed::canAdvance(int64_t /*now*/) {
  const bool expectsMore = input_.packets().state().expectsMore();
  ptrdiff_t waiting = 0;
  input_.packets().look(
      [&](const ReadAhead::Queue& queue) { waiting = std::count_if(queue.begin(), queue.end(), isPicture); });
  return waiting > (expectsMore ? 1 : 0);
}

// The next header is not yet authentic. A forged one can cost one picture, and then ends the playing.
bool JpegFeed::isNextDue(int64_t now) {
  bool due = false;
  input_.packets().look([&](const ReadAhead::Queue& queue) {
    const auto next = std::find_if(queue.begin(), queue.end(), isPicture);
    if (next == queue.end()) return;
    bestEffort([&] {
      const frames::Header header = frames::Message::parse(next->bytes()).header;
      due = header.picture && header.key && microseconds(header.time) <= now;
    });
  });
  return due;
}

std::optional<Frame> JpegFeed::advance(int64_t now) {
  const auto packet = input_.packets().take([](uint32_t track) { return track == kPictureTrack; });
  if (!packet) return std::nullopt;
  const bool overtaken = isNextDue(now);
  const pxc_frame_info info = overtaken ? input_.authenticate(*packet) : input_.decode(*packet);
  time_ = microseconds(info.time);
  ended_ = info.last != 0;
  if (overtaken || info.shown_width == 0) return std::nullopt;
  return Frame{query(pxc_receiver_get_vulkan_picture, input_.receiver()),
               {info.shown_width, info.shown_height},
               time_,
               microseconds(info.previous_time)};
}

void JpegFeed::seek(int64_t time) {
  input_.seek(time);
  ended_ = false;
}

}  // namespace pxc::app
