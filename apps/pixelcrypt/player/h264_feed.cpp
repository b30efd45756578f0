#include "apps/pixelcrypt/player/h264_feed.h"

#include "media/h264/units.h"
#include "media/track_setup.h"

namespace pxc::app {

H264Feed::H264Feed(ProtectedInput& input, const vk::Device& device, Backend& backend)
    : input_(input),
      decoder_(openVideoDecoder(device, backend)),
      samples_(backend),
      decoding_(samples_, *decoder_),
      colour_(device.handles()) {
  // A stream that the decoder cannot take is refused before a window opens.
  takeConfig(media::PictureSetup::parse(input.tracks()[kPictureTrack].setup).h264.value());
}

void H264Feed::takeConfig(ByteView bytes) {
  for (const Bytes& unit : h264::Config::parse(bytes).parameterSets) decoding_.addParameterSet(unit);
}

void H264Feed::decode(const media::TrackPacket& packet) {
  const OpenedH264 opened = input_.openH264(packet);
  if (std::exchange(config_, opened.config) != opened.config) takeConfig(*config_);
  end_ = std::max(end_, opened.end);
  const bool hasBegun = decoding_.add(opened.sample);
  // A stream that refreshes its picture bit by bit marks key frames that cannot be decoded alone.
  if (std::exchange(hasJustSought_, false) && !hasBegun) input_.seek(0);
}

void H264Feed::noteEnd() {
  ended_ = inputEnded_ && decoding_.isEmpty();
  if (ended_) time_ = std::max(time_, end_);
}

bool H264Feed::canAdvance(int64_t now) {
  while (decoding_.ready().size() < 2) {
    const ReadAhead::State state = input_.packets().state();
    if (const auto packet = input_.packets().take(kPictureTrack)) {
      decode(*packet);
      continue;
    }
    if (state.expectsMore()) return false;
    // With the queue full of sound, no picture that is due by now can still be to come.
    decoding_.release(state.atEnd ? INT64_MAX : now);
    inputEnded_ = state.atEnd;
    noteEnd();
    if (ended_ && !hasPicture_ && seekTime_ == 0 && input_.hasEnded())
      fail(PXC_ERROR_FORMAT,
           "the video has no picture that can be shown; decoding must begin at an intra one");
    break;
  }
  return !decoding_.ready().empty();
}

std::optional<Frame> H264Feed::advance(int64_t now) {
  std::deque<h264::ShownPicture>& ready = decoding_.ready();
  if (ready.empty()) return std::nullopt;
  const auto [planes, time] = std::move(ready.front());
  ready.pop_front();
  // Where a seek lands, it is known only that there are earlier pictures.
  const int64_t previous = std::exchange(hasPicture_, true) ? time_
                           : time > 0 && time <= seekTime_  ? time - 1
                                                            : time;
  time_ = time;
  noteEnd();
  if (!ready.empty() && ready.front().microseconds <= now) return std::nullopt;
  return Frame{colour_.convert(planes), planes.picture.shownSize(), time, previous};
}

void H264Feed::seek(int64_t time) {
  input_.seek(time);
  decoding_.restart();
  config_.reset();
  inputEnded_ = ended_ = hasPicture_ = false;
  seekTime_ = time;
  hasJustSought_ = time > 0;
}

}  // namespace pxc::app
