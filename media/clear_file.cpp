#include "media/clear_file.h"

#include <cstring>

#include "frames/jpeg_encoder.h"
#include "media/track_setup.h"

extern "C" {
#include <libavutil/avstring.h>
}

namespace pxc::media {
namespace {

const AVOutputFormat* formatFor(const std::string& name) {
  const AVOutputFormat* format = av_guess_format(nullptr, name.c_str(), nullptr);
  if (format == nullptr) return av_guess_format("matroska", nullptr, nullptr);
  // Some muxers accept any codec, and write what no player can read.
  if (av_match_name(format->name, "matroska,mp4,mov,nut,avi") == 0) {
    fail(PXC_ERROR_ARGUMENT,
         "the {} format cannot hold Motion JPEG with sound; end the output's name in .mkv, .mp4, .mov, .nut "
         "or .avi",
         format->name);
  }
  return format;
}

bool storesOrientation(const AVOutputFormat* format) { return av_match_name(format->name, "mp4,mov") != 0; }

void describePicture(AVStream& stream, const PictureSetup& setup) {
  const Picture& picture = setup.picture;
  AVCodecParameters& parameters = *stream.codecpar;
  parameters.codec_type = AVMEDIA_TYPE_VIDEO;
  parameters.codec_id = AV_CODEC_ID_MJPEG;
  parameters.width = static_cast<int>(picture.size.width);
  parameters.height = static_cast<int>(picture.size.height);
  parameters.color_range = AVCOL_RANGE_JPEG;
  parameters.color_space = AVCOL_SPC_BT470BG;
  parameters.sample_aspect_ratio = {static_cast<int>(picture.pixelAspect.width),
                                    static_cast<int>(picture.pixelAspect.height)};
  stream.sample_aspect_ratio = parameters.sample_aspect_ratio;
  stream.avg_frame_rate = setup.frameRate;
  if (picture.orientation == 0) return;
  const DisplayMatrix matrix = displayMatrixOf(picture.orientation);
  std::memcpy(allocated(av_stream_new_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, sizeof matrix)),
              matrix.data(), sizeof matrix);
}

// Puts an Exif segment with the one tag, 0x0112, behind the JPEG's first marker.
Bytes withExifOrientation(ByteView jpeg, uint8_t orientation) {
  constexpr std::array<uint8_t, 8> kExifValues = {1, 5, 2, 6, 4, 8, 3, 7};
  Bytes result = fromHex(
                     "ffd8ffe10022"
                     "457869660000"
                     "4d4d002a00000008"
                     "0001"
                     "011200030000000100")
                     .value();
  result.push_back(kExifValues.at(orientation));
  result.resize(result.size() + 6);
  append(result, jpeg.subspan(std::min<size_t>(2, jpeg.size())));
  return result;
}

}  // namespace

ClearWriter::ClearWriter(const std::string& url, const std::string& name, const frames::Preamble& preamble)
    : format_(formatFor(name)), muxer_(format_, url, name) {
  for (const frames::Track& track : preamble.tracks) {
    AVStream& stream = muxer_.addStream(rationalOf(track.timeBase));
    if (track.kind == frames::TrackKind::Picture) {
      const PictureSetup setup = PictureSetup::parse(track.setup);
      describePicture(stream, setup);
      // AVI has a place for a frame at every tick.
      if (std::string_view(format_->name) == "avi" && setup.frameRate.num > 0)
        stream.time_base = av_inv_q(setup.frameRate);
    } else {
      check(avcodec_parameters_copy(stream.codecpar, parseSoundSetup(track.setup).get()),
            "describe the sound");
    }
    tracks_.push_back({&stream, rationalOf(track.timeBase)});
  }
  Options options;
  muxer_.start(options);
}

void ClearWriter::writeHeld(Track& track, int64_t endTime) {
  const Packet packet = std::move(track.held);
  const AVRational timeBase = track.stream->time_base;
  packet->duration = std::max<int64_t>(av_sat_sub64(endTime, packet->pts), 0);
  av_packet_rescale_ts(packet.get(), track.timeBase, timeBase);
  // The container's ticks may be too coarse to tell two packets apart.
  if (track.latest) packet->pts = std::max(packet->pts, av_sat_add64(*track.latest, 1));
  track.latest = packet->dts = packet->pts;
  muxer_.write(track.stream->index, *packet, timeBase);
}

void ClearWriter::write(uint32_t track, const frames::Header& header, ByteView payload) {
  Track& state = tracks_.at(track);
  if (state.held) writeHeld(state, header.time);
  if (payload.empty()) return;

  const uint8_t orientation = header.picture && !storesOrientation(format_) ? header.picture->orientation : 0;
  if (header.picture) payload = frames::jpegIn(payload, header.picture->rectangles[0]);
  state.held = orientation == 0 ? packetOf(payload) : packetOf(withExifOrientation(payload, orientation));
  state.held->pts = header.time;
  state.held->flags = AV_PKT_FLAG_KEY;
}

}  // namespace pxc::media
