// Decodes a track of text subtitles, and keeps only the events that have not ended.
#pragma once

#include <deque>

#include "api/reporter.h"
#include "player/packet_sink.h"
#include "player/text/text_renderer.h"

namespace pxc::player {

bool isTextSubtitle(AVCodecID codec);

// Times are in microseconds.
class Subtitles : public PacketSink {
 public:
  // The contents must outlive this. Throws PXC_ERROR_UNSUPPORTED unless the track is text.
  Subtitles(const media::Contents& contents, uint32_t track, api::Reporter report);

  bool wantsMore() override { return true; }
  void add(const AVPacket& packet) override;
  void forgetQueued() override;

  // Returns whether an event has begun or ended.
  bool moveTo(int64_t time);
  const std::string& text() const { return text_; }
  // These are as TextRenderer's, for the latest time.
  bool render(Size picture, Size frame);
  const ASS_Image* images() const { return renderer_ ? renderer_->images() : nullptr; }

 private:
  struct Event {
    int64_t start;
    int64_t end;
    std::string fields;
    bool hasBegun = false;
    bool isInRenderer = false;
  };

  void skip(std::string_view reason);

  const media::Contents& contents_;
  AVRational timeBase_;
  api::Reporter report_;
  media::Codec decoder_;
  std::deque<Event> events_;
  size_t eventBytes_ = 0;
  int64_t time_ = 0;
  std::string text_;
  bool wasFlushed_ = false;
  bool hasWarned_ = false;
  std::optional<TextRenderer>
      renderer_;  // finding fonts takes time, so this waits for the first event to draw
};

}  // namespace pxc::player
