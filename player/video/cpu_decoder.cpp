#include "player/video/cpu_decoder.h"

#include "codec/damage_policy.h"
#include "codec/loss_detector.h"
#include "media/frame_uploader.h"

namespace pxc::player {
namespace {

// Starting in an open GOP fails a few pictures even with the right key.
constexpr uint64_t kFailuresToBlameKey = 8;

class CpuDecoder : public TrackDecoder {
 public:
  CpuDecoder(ProtectedInput& input, Backend& backend)
      : input_(input), parameters_(input.pictureCodec()), uploader_(backend) {
    open();
  }

  bool add(const media::TrackPacket& packet) override {
    const ClearPicture picture = input_.readPicture(packet);
    end_ = std::max(end_, picture.end);
    if (!picture.packet || picture.packet->size == 0) return true;
    if (picture.config && !std::ranges::equal(*picture.config, config())) {
      drain();
      media::setExtradata(*parameters_, *picture.config);
      open();
    }
    appearance_ = picture.appearance;
    key_ = picture.unverifiedKeyId;
    latestSent_ = picture.packet->pts;
    if (losses_ && losses_->followsLoss(media::bytesOf(*picture.packet)))
      damage_.noteConcealed({*latestSent_}, kLostReference);
    send(picture.packet.get());
    return true;
  }

  // libavcodec outputs its delayed pictures only when it is drained, which also discards its references.
  void release(int64_t time) override {
    if (!latestSent_ || *latestSent_ > time) return;
    const int64_t latest = *latestSent_;
    drain();
    // Most decoders skip noise silently. For H.264, the IDR pictures have already been trial-decoded.
    const Score& score = scores_[key_];
    if (time == INT64_MAX && !hasSought_ && score.decoded == 0 &&
        (score.failed > 0 || parameters_->codec_id != AV_CODEC_ID_H264))
      damage_.noteDamage({latest, key_}, "the decoder outputs no picture");
  }
  bool releasesWithoutLoss() const override { return false; }
  void restart() override {
    flush();
    ready_.clear();
    hasSought_ = true;
  }
  bool isEmpty() const override { return ready_.empty() && !latestSent_; }

  size_t readyCount() const override { return ready_.size(); }
  int64_t readyTime(size_t index) const override { return ready_[index]->best_effort_timestamp; }
  Planes takePlanes() override {
    Planes planes = uploader_.upload(*ready_.front(), appearance_);
    drop();
    return planes;
  }
  void drop() override { ready_.pop_front(); }
  const std::optional<std::string>& firstDamage() const override { return damage_.firstDamage(); }

 private:
  struct Score {
    uint64_t decoded = 0;
    uint64_t failed = 0;
  };

  ByteView config() const { return viewOf(parameters_->extradata, parameters_->extradata_size); }

  void open() {
    decoder_ = media::openDecoder(*parameters_, media::kMicroseconds);
    if (const NalCodec* codec = findNalCodec(avcodec_get_name(parameters_->codec_id)))
      losses_.emplace(*codec, config());
  }

  void flush() {
    avcodec_flush_buffers(decoder_.get());
    latestSent_.reset();
    if (losses_) losses_->restart();
  }

  void drain() {
    if (!latestSent_) return;
    send(nullptr);
    flush();
  }

  void noteFailure(int64_t time) {
    Score& score = scores_[key_];
    const bool blamesKey = ++score.failed >= kFailuresToBlameKey && score.failed > score.decoded;
    damage_.noteDamage({time, blamesKey ? key_ : ""}, kDecoderError);
  }

  void noteResult(int result) {
    if (result == AVERROR(ENOMEM)) throw std::bad_alloc();
    if (result < 0) noteFailure(*latestSent_);
  }

  void send(const AVPacket* packet) {
    noteResult(avcodec_send_packet(decoder_.get(), packet));
    while (true) {
      media::Frame frame = media::makeFrame();
      const int result = avcodec_receive_frame(decoder_.get(), frame.get());
      if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return;
      noteResult(result);
      if (result < 0) continue;
      if (frame->best_effort_timestamp == AV_NOPTS_VALUE) frame->best_effort_timestamp = *latestSent_;
      if (frame->decode_error_flags != 0) {
        noteFailure(frame->best_effort_timestamp);
      } else {
        ++scores_[key_].decoded;
        damage_.noteDecoded({frame->best_effort_timestamp, key_});
      }
      ready_.push_back(std::move(frame));
    }
  }

  ProtectedInput& input_;
  media::CodecParameters parameters_;
  media::FrameUploader uploader_;
  media::Codec decoder_;
  std::optional<LossDetector> losses_;
  DamagePolicy damage_;
  std::string key_;  // the latest packet's unverified key id
  std::map<std::string, Score> scores_;
  bool hasSought_ = false;
  Appearance appearance_;
  std::optional<int64_t> latestSent_;  // empty if the decoder holds no picture
  std::deque<media::Frame> ready_;
};

}  // namespace

std::unique_ptr<TrackDecoder> createCpuDecoder(ProtectedInput& input, Backend& backend) {
  return std::make_unique<CpuDecoder>(input, backend);
}

}  // namespace pxc::player
