#include "player/input/sealed_input.h"

#include "api/handles.h"
#include "media/clear_file.h"
#include "media/h264_track.h"

namespace pxc::player {
namespace {

std::optional<uint64_t> claimedCounter(const media::TrackPacket& packet) {
  std::optional<uint64_t> counter;
  bestEffort([&] { counter = frames::Message::parse(packet.bytes()).frame.header.counter; });
  return counter;
}

}  // namespace

SealedInput::SealedInput(media::SealedReader& reader, pxc_engine* engine, KeyFile keys)
    : ProtectedInput(reader),
      engine_(engine),
      receiver_(
          receiverFor(engine, KeyFile(std::move(keys)), reader.preamble().keyName, reader.preambleBytes())) {
  for (const frames::Track& track : tracks()) {
    const auto& setup = pictureSetups_.emplace_back(track.kind == frames::TrackKind::Picture
                                                        ? media::PictureSetup::parse(track.setup)
                                                        : media::PictureSetup{});
    h264Configs_.push_back(setup.h264 ? std::make_shared<const Bytes>(*setup.h264) : nullptr);
  }
}

// The receiver sees only that a message came early. The queued packets tell a drop from a reordering.
void SealedInput::explain(pxc_status status, const media::TrackPacket& packet) {
  if (status != PXC_ERROR_MISSING) return checkStatus(status);
  const std::string reason = pxc_error_message();
  bool comesLater = false;
  packets().waitForMoreThan(SIZE_MAX);
  packets().inspectQueue(packet.track, [&](const ReadAhead::Queue& queue) {
    for (const ReadAhead::Waiting& later : queue) {
      const std::optional<uint64_t> counter = claimedCounter(later.packet);
      comesLater = comesLater || (counter && counter < claimedCounter(packet));
    }
  });
  fail(status, "{}: {}", comesLater ? "packets are reordered" : "a packet was dropped", reason);
}

pxc_frame_info SealedInput::open(decltype(pxc_receiver_check) call, const media::TrackPacket& packet) {
  auto info = sized<pxc_frame_info>();
  explain(call(receiver_.get(), packet.track, packet.bytes().data(), packet.bytes().size(), &info), packet);
  return info;
}

pxc_frame_info SealedInput::readInto(pxc_memory payload, const media::TrackPacket& packet) {
  auto info = sized<pxc_frame_info>();
  explain(pxc_receiver_read(receiver_.get(), packet.track, packet.bytes().data(), packet.bytes().size(),
                            payload, &info),
          packet);
  return info;
}

frames::Header SealedInput::headerOf(const media::TrackPacket& packet) const {
  frames::Header header = frames::Message::parse(packet.bytes()).header;
  if (header.picture &&
      (header.picture->rectangles[0].encoding == Encoding::H264) != (h264Configs_[packet.track] != nullptr))
    fail(PXC_ERROR_FORMAT,
         "a picture is authentic, but does not have its track's codec; seal the video again");
  return header;
}

Opened SealedInput::check(const media::TrackPacket& packet) {
  const int64_t time = authenticate(packet).time;
  return {time, time};
}

Opened SealedInput::read(const media::TrackPacket& packet, Bytes& payload) {
  frames::checkMessageSize(packet.bytes().size());
  payload.resize(packet.bytes().size());
  const pxc_frame_info info = readInto(hostMemory(payload), packet);
  payload.resize(info.payload_size);
  return {info.time, info.time};
}

OpenedH264 SealedInput::openH264(const media::TrackPacket& packet) {
  const uint64_t size = packet.bytes().size();
  frames::checkMessageSize(size);
  if (payloadRoom_ <= size) {
    payload_ = createBuffer(engine_, roundUp(size + 1, kMiB));
    payloadRoom_ = roundUp(size + 1, kMiB);
  }
  const pxc_memory payload = pxc_buffer_memory(payload_.get(), 0, size);
  const int64_t time = tracks()[packet.track].timeBase.microseconds(readInto(payload, packet).time);
  header_ = headerOf(packet);
  if (!header_.picture) return {{}, h264Configs_[packet.track], time};
  const Picture& picture = *header_.picture;
  const H264Layout& layout = picture.rectangles[0].h264;
  return {{media::protectedNalUnitsOf(layout, api::memoryOf(payload)), time, layout.hidden,
           pictureSetups_[packet.track].appearanceOf(picture)},
          h264Configs_[packet.track],
          0};
}

media::CodecParameters SealedInput::pictureCodec() const {
  return media::ClearTrack::of(tracks()[0]).parameters;
}

ClearPicture SealedInput::readPicture(const media::TrackPacket& packet) {
  Bytes payload;
  const frames::TimeBase timeBase = tracks()[packet.track].timeBase;
  const int64_t ticks = read(packet, payload).time;
  const frames::Header header = headerOf(packet);
  if (!header.picture) return {nullptr, nullptr, {}, timeBase.microseconds(ticks)};
  const Picture& picture = *header.picture;
  const H264Layout& layout = picture.rectangles[0].h264;
  media::Packet clear = media::packetOf(media::joinNalUnits(layout, payload));
  clear->flags = (header.key ? AV_PKT_FLAG_KEY : 0) | (layout.hidden ? AV_PKT_FLAG_DISCARD : 0);
  clear->pts = timeBase.microseconds(ticks);
  clear->dts = timeBase.microseconds(av_sat_sub64(ticks, layout.delay));
  return {std::move(clear), h264Configs_[packet.track], pictureSetups_[packet.track].appearanceOf(picture),
          0};
}

void SealedInput::seek(int64_t microseconds) {
  ProtectedInput::seek(microseconds);
  checkStatus(pxc_receiver_seek(receiver_.get(), microseconds));
}

// A server may reset the connection after the last byte, and then nothing is lost.
void SealedInput::checkEnd(const std::exception_ptr& error) {
  const pxc_status status = pxc_receiver_finish(receiver_.get());
  if (status != PXC_OK && error) std::rethrow_exception(error);
  checkStatus(status);
}

}  // namespace pxc::player
