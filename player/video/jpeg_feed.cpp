#include "player/video/jpeg_feed.h"

#include "frames/message.h"

namespace pxc::player {

bool JpegFeed::canAdvance(int64_t /*now*/) {
  const bool expectsMore = input_.packets().state().expectsMore();
  size_t waiting = 0;
  input_.packets().inspectQueue(kPictureTrack,
                                [&](const ReadAhead::Queue& queue) { waiting = queue.size(); });
  return waiting > (expectsMore ? 1 : 0);
}

// The next header is not yet authenticated. A forged one can cost one picture, and then ends playback.
bool JpegFeed::isNextDue(int64_t now) {
  bool due = false;
  input_.packets().inspectQueue(kPictureTrack, [&](const ReadAhead::Queue& queue) {
    if (queue.empty()) return;
    bestEffort([&] {
      const frames::Header header = frames::Message::parse(queue.front().packet.bytes()).header;
      due = header.picture && header.key && microseconds(header.time) <= now;
    });
  });
  return due;
}

std::optional<Frame> JpegFeed::advance(int64_t now) {
  const auto packet = input_.packets().take(kPictureTrack);
  if (!packet) return std::nullopt;
  const bool isLate = isNextDue(now);
  const pxc_frame_info info = isLate ? input_.authenticate(*packet) : input_.decode(*packet);
  time_ = microseconds(info.time);
  ended_ = info.last != 0;
  if (isLate || info.shown_width == 0) return std::nullopt;
  return Frame{query(pxc_receiver_get_vulkan_picture, input_.receiver()),
               {info.shown_width, info.shown_height},
               time_,
               microseconds(info.previous_time)};
}

void JpegFeed::seek(int64_t time) {
  input_.seek(time);
  ended_ = false;
}

}  // namespace pxc::player
