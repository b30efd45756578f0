#include "player/input/sealed_input.h"

#include "api/memory.h"
#include "media/payload.h"

namespace pxc::player {
namespace {

std::optional<uint64_t> claimedCounter(const media::TrackPacket& packet) {
  std::optional<uint64_t> counter;
  bestEffort([&] { counter = frames::Message::parse(packet.bytes()).frame.header.counter; });
  return counter;
}

}  // namespace

SealedInput::SealedInput(media::SealedReader& reader, pxc_engine* engine, UserKeys keys)
    : ProtectedInput(reader),
      engine_(engine),
      receiver_(api::receiverWith(std::move(keys).open(engine, reader), reader.preamble())) {
  contents_ = reader.readContents([this](const media::TrackPacket& packet) {
    frames::checkMessageSize(packet.bytes().size());
    Bytes payload(packet.bytes().size());
    auto info = sized<pxc_frame_info>();
    checkStatus(pxc_receiver_read(receiver_.get(), packet.track, packet.bytes().data(), payload.size(),
                                  hostMemory(payload), &info));
    payload.resize(info.payload_size);
    return payload;
  });
  const media::TrackInfo& pictures = contents_.tracks[0];
  appearance_ = media::appearanceOf(pictures);
  codec_ = findNalCodec(pictures.codecName());
  if (codec_ == nullptr) return;
  const ByteView config = media::extradataOf(*pictures.parameters);
  config_ = std::make_shared<const Bytes>(config.begin(), config.end());
  if (reader.preamble().version == frames::kFirstVersion)
    firstVersionSetup_ = media::PictureSetup::parse(tracks()[0].setup);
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

// The packet must have been opened.
frames::Header SealedInput::headerOf(const media::TrackPacket& packet) const {
  frames::Header header = frames::Message::parse(packet.bytes()).header;
  const bool isJpeg = contents_.tracks[0].parameters->codec_id == AV_CODEC_ID_MJPEG;
  if (header.picture && (header.nalLayout() == nullptr) != isJpeg)
    fail(PXC_ERROR_FORMAT,
         "a picture is authentic, but does not have its track's codec; seal the video again");
  return header;
}

Appearance SealedInput::appearanceOf(const frames::Header& header) const {
  return firstVersionSetup_ && header.picture ? firstVersionSetup_->appearanceOf(*header.picture)
                                              : appearance_;
}

Opened SealedInput::check(const media::TrackPacket& packet) {
  const int64_t time = authenticate(packet).time;
  return {time, time};
}

frames::Header SealedInput::readMessage(const media::TrackPacket& packet, Bytes& payload) {
  frames::checkMessageSize(packet.bytes().size());
  payload.resize(packet.bytes().size());
  payload.resize(readInto(hostMemory(payload), packet).payload_size);
  return headerOf(packet);
}

Opened SealedInput::read(const media::TrackPacket& packet, std::vector<media::Packet>& packets) {
  Bytes payload;
  const frames::Header header = readMessage(packet, payload);
  packets = media::packetsIn(header, payload);
  return {header.time, header.time};
}

OpenedSample SealedInput::openSample(const media::TrackPacket& packet) {
  const uint64_t size = packet.bytes().size();
  frames::checkMessageSize(size);
  if (payloadRoom_ <= size) {
    payload_ = createBuffer(engine_, roundUp(size + 1, kMiB));
    payloadRoom_ = roundUp(size + 1, kMiB);
  }
  const pxc_memory payload = pxc_buffer_memory(payload_.get(), 0, size);
  const int64_t time = tracks()[packet.track].timeBase.microseconds(readInto(payload, packet).time);
  header_ = headerOf(packet);
  const NalLayout* layout = header_.nalLayout();
  if (layout == nullptr) return {{}, config_, time};
  if (layout->isOpaque)
    fail(PXC_ERROR_UNSUPPORTED, "the video uses features of {} that the GPU path lacks", codec_->title);
  return {{media::protectedNalUnitsOf(*layout, api::memoryOf(payload)), time, layout->hidden,
           appearanceOf(header_)},
          config_,
          0};
}

ClearPicture SealedInput::readPicture(const media::TrackPacket& packet) {
  Bytes payload;
  const frames::TimeBase timeBase = tracks()[packet.track].timeBase;
  const frames::Header header = readMessage(packet, payload);
  const NalLayout* layout = header.nalLayout();
  if (layout == nullptr) return {nullptr, nullptr, {}, timeBase.microseconds(header.time)};
  media::Packet clear = std::move(media::packetsIn(header, payload).at(0));
  if (codec_ != nullptr && !layout->parameterSets.empty())
    clear = media::withParameterSets(*clear, layout->parameterSets, codec_->parseConfig(*config_).lengthSize);
  clear->pts = timeBase.microseconds(clear->pts);
  clear->dts = timeBase.microseconds(clear->dts);
  clear->duration = timeBase.microseconds(clear->duration);
  return {std::move(clear), config_, appearanceOf(header), 0};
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
