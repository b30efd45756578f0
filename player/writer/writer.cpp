#include "player/writer/writer.h"

#include <fcntl.h>
#include <unistd.h>

#include "age/header.h"
#include "api/key_files.h"
#include "base/c_boundary.h"
#include "media/track_setup.h"

namespace pxc::player {
namespace {

// This leaves room for the message's header and the packet's record.
constexpr size_t kMaxPacketSize = frames::kMaxMessageSize - kMiB;
constexpr size_t kMaxConfigSize = kMiB;

File createFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno == EEXIST) fail(PXC_ERROR_EXISTS, "{} exists already", path);
  if (descriptor < 0) failSystem("create", path);
  return {descriptor, path};
}

std::vector<age::Recipient> recipientsIn(const pxc_writer_options& options) {
  if ((options.key_file != nullptr) == (options.recipient_count > 0))
    fail(PXC_ERROR_ARGUMENT, "give either a key file or recipients");
  age::checkStanzaCount(options.recipient_count);
  std::vector<age::Recipient> recipients;
  for (size_t at = 0; at < options.recipient_count; ++at) {
    const char* text = (&required(options.recipients, "the list of recipients"))[at];
    recipients.push_back(age::parseRecipient(viewOf(&required(text, "a recipient"))));
  }
  return recipients;
}

void addTag(media::Tags& tags, const char* name, const char* value) {
  if (value != nullptr) tags.entries.emplace_back(name, value);
}

uint8_t orientationFor(uint32_t rotation) {
  constexpr std::array<uint8_t, 4> kTurns = {
      0, kTranspose | kMirrorLeftRight, kMirrorLeftRight | kMirrorTopBottom, kTranspose | kMirrorTopBottom};
  if (rotation % 90 != 0 || rotation >= 360)
    fail(PXC_ERROR_ARGUMENT, "the rotation must be 0, 90, 180 or 270");
  return kTurns.at(rotation / 90);
}

Size pictureSizeOf(const pxc_writer_track& track, ByteView config) {
  const NalCodec* codec = findNalCodec(track.codec);
  if (codec == nullptr) return {track.width, track.height};
  const std::unique_ptr<StreamFollower> follower = codec->createFollower();
  for (const Bytes& set : codec->parseConfig(config).parameterSets) follower->addParameterSet(set);
  const std::optional<PictureFormat> format = follower->firstFormat();
  if (!format) fail(PXC_ERROR_ARGUMENT, "the {} track's config has no sequence parameter set", codec->title);
  return format->croppedSize;
}

media::TrackInfo trackInfoOf(const pxc_writer_track& track, uint32_t index) {
  const AVCodecDescriptor* codec = avcodec_descriptor_get_by_name(&required(track.codec, "the codec"));
  if (codec == nullptr) fail(PXC_ERROR_ARGUMENT, "FFmpeg has no codec of that name");
  const AVRational timeBase =
      media::rationalOf(frames::TimeBase{track.time_base_numerator, track.time_base_denominator});
  if (timeBase.num <= 0 || timeBase.den <= 0)
    fail(PXC_ERROR_ARGUMENT, "the time base must be two numbers from 1 to 2^31 - 1");
  const ByteView config = requiredBytes(track.config, track.config_size, "the config");
  if (config.size() > kMaxConfigSize)
    fail(PXC_ERROR_LIMIT, "a track's config is limited to {} MiB", kMaxConfigSize / kMiB);

  media::TrackInfo info{.parameters = media::CodecParameters(allocated(avcodec_parameters_alloc())),
                        .timeBase = timeBase,
                        .disposition = track.is_default != 0 ? AV_DISPOSITION_DEFAULT : 0,
                        .sourceIndex = index};
  addTag(info.tags, "language", track.language);
  addTag(info.tags, "title", track.title);
  AVCodecParameters& parameters = *info.parameters;
  parameters.codec_type = codec->type;
  parameters.codec_id = codec->id;
  media::setExtradata(parameters, config);
  if (codec->type == AVMEDIA_TYPE_VIDEO) {
    const Size size = pictureSizeOf(track, config);
    checkPictureSize(size);
    parameters.width = static_cast<int>(size.width);
    parameters.height = static_cast<int>(size.height);
    media::setOrientation(info, orientationFor(track.rotation));
  }
  if (codec->type == AVMEDIA_TYPE_AUDIO) {
    parameters.sample_rate = static_cast<int>(track.sample_rate);
    av_channel_layout_default(&parameters.ch_layout, static_cast<int>(track.channels));
    if (media::clearTrackOf(info, false).kind != frames::TrackKind::Audio)
      fail(PXC_ERROR_ARGUMENT, "an audio track needs its sample rate, and 1 to 64 channels");
  }
  return info;
}

}  // namespace

Writer::Writer(const pxc_writer_options& options)
    : recipients_(recipientsIn(options)),
      keys_(recipients_.empty() ? std::optional(api::keyFileAt(options.key_file)) : std::nullopt),
      path_(&required(options.path, "the path")),
      file_(createFile(path_)) {
  addTag(contents_.tags, "title", options.title);
}

Writer::~Writer() {
  if (!sealer_) unlink(path_.c_str());
}

void Writer::checkOpen() const {
  if (isClosed_) fail(PXC_ERROR_STATE, "the writer has finished or failed, and can only be destroyed");
}

void Writer::checkDecodable() const {
  if (!pictures_->isDecodable())
    fail(PXC_ERROR_UNSUPPORTED, "the pictures could not be played: {}", pictures_->obstacle());
}

void Writer::atRisk(const std::function<void()>& action) {
  isClosed_ = true;
  action();
  isClosed_ = false;
}

void Writer::addTrack(const pxc_writer_track& track) {
  checkOpen();
  if (sealer_) fail(PXC_ERROR_STATE, "add every track before the first packet");
  if (latestTimes_.size() + 1 >= frames::kMaxTracks)
    fail(PXC_ERROR_LIMIT, "a file has at most {} tracks", frames::kMaxTracks - 1);
  media::TrackInfo info = trackInfoOf(track, static_cast<uint32_t>(latestTimes_.size()));
  if (pictures_) {
    others_.emplace_back(std::move(info), 0);
  } else if (findNalCodec(track.codec) == nullptr) {
    fail(PXC_ERROR_UNSUPPORTED, "the first track must be H.264 or H.265");
  } else {
    // An encoder may drop pictures on purpose, so only a malformed one is refused.
    pictures_.emplace(std::move(info), 0, nullptr);
  }
  latestTimes_.emplace_back();
}

void Writer::startSealing() {
  std::vector<media::Framer*> framers = {&*pictures_};
  for (media::PacketFramer& framer : others_) framers.push_back(&framer);
  // The descriptor's own name is used, since the application may have changed its folder since.
  sealer_.emplace(media::Sealer::Output{fmt::format("file:/proc/self/fd/{}", file_.descriptor()), path_},
                  keys_ ? media::Audience(keys_->keys().front()) : recipients_, std::move(framers),
                  std::move(contents_), 0);
  keys_.reset();
}

void Writer::write(const pxc_writer_packet& packet) {
  checkOpen();
  if (packet.track >= latestTimes_.size()) fail(PXC_ERROR_ARGUMENT, "there is no track {}", packet.track);
  if (packet.size > kMaxPacketSize)
    fail(PXC_ERROR_LIMIT, "a packet is limited to {} MiB", kMaxPacketSize / kMiB);
  std::optional<int64_t>& latest = latestTimes_[packet.track];
  if (packet.decoding_time < latest || packet.decoding_time == AV_NOPTS_VALUE ||
      packet.presentation_time < packet.decoding_time || packet.duration < 0)
    fail(PXC_ERROR_ARGUMENT,
         "a track's decoding times may not fall, nor follow the presentation times; nor may a duration be "
         "negative");
  media::Packet copy = media::packetOf(requiredBytes(packet.data, packet.size, "the packet's data"));
  copy->pts = packet.presentation_time;
  copy->dts = packet.decoding_time;
  copy->duration = packet.duration;
  const bool isVideo = packet.track == 0 || others_[packet.track - 1].info().type() == AVMEDIA_TYPE_VIDEO;
  copy->flags = packet.is_key_frame != 0 || !isVideo ? AV_PKT_FLAG_KEY : 0;
  packet.track == 0 ? pictures_->add(std::move(copy)) : others_[packet.track - 1].add(std::move(copy));
  latest = packet.decoding_time;
  atRisk([this] {
    checkDecodable();
    if (!sealer_) startSealing();
    sealer_->writeReady(false);
  });
}

void Writer::finish() {
  checkOpen();
  if (!pictures_ || pictures_->packetCount() == 0) fail(PXC_ERROR_STATE, "the file has no picture");
  isClosed_ = true;
  sealer_->finish();
  if (fsync(file_.descriptor()) != 0) failSystem("write", path_);
  checkDecodable();
}

}  // namespace pxc::player
