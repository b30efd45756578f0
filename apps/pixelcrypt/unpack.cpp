#include "apps/common/keys.h"
#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/damage_report.h"
#include "apps/pixelcrypt/sealed_salvage.h"
#include "codec/h264/nal_units.h"
#include "media/clear_file.h"
#include "media/h264_track.h"
#include "media/key_trial.h"
#include "media/protected_file.h"
#include "player/input/cenc_keys.h"
#include "player/input/sealed_input.h"

namespace pxc::app {
namespace {

// Samples are small, so many go to the device at once.
constexpr uint64_t kBatchSize = 4 * kMiB;
constexpr size_t kMaxInBatch = 1024;

void finish(media::ClearWriter& writer) {
  writer.finish();
  for (const std::string& loss : writer.losses()) warn(loss);
}

void writeMessage(media::ClearWriter& writer, uint32_t track, const frames::Header& header,
                  ByteView payload) {
  if (header.last) return writer.endTrack(track, header.time);
  if (!header.picture) return writer.write(track, {payload, header.time});
  const Rectangle& whole = header.picture->rectangles[0];
  if (whole.encoding == Encoding::Jpeg) {
    return writer.write(track, {.bytes = frames::jpegIn(payload, whole),
                                .time = header.time,
                                .orientation = header.picture->orientation});
  }
  writer.write(track, {media::joinNalUnits(whole.h264, payload), header.time, whole.h264.delay, header.key,
                       whole.h264.hidden});
}

std::vector<media::ClearTrack> clearTracksOf(const media::SealedReader& reader) {
  std::vector<media::ClearTrack> tracks;
  for (const frames::Track& track : reader.tracks()) tracks.push_back(media::ClearTrack::of(track));
  return tracks;
}

double secondsIn(const media::PacketReader& reader, uint32_t track, int64_t time) {
  return static_cast<double>(reader.tracks()[track].timeBase.microseconds(time)) / 1e6;
}

void unpackSealed(media::SealedReader& reader, KeyFile keys, const std::string& url,
                  const std::string& name) {
  const EngineHandle engine = withWarning(createEngine("auto", nullptr, nullptr, PXC_ALLOW_UNPROTECTED));
  reader.source().reportLossTo([source = reader.source().location().name](const media::Damage& damage) {
    fail(PXC_ERROR_TRUNCATED, "{} is cut off: {}", source, damage.cause);
  });
  player::SealedInput input(reader, engine.get(), std::move(keys));
  media::ClearWriter writer(url, name, clearTracksOf(reader));

  Progress progress("unpacking", static_cast<double>(input.duration()) / 1e6, "seconds");
  Bytes payload;
  try {
    while (!input.hasEnded()) {
      input.packets().waitForMoreThan(0);
      const auto packet = input.packets().takeNext();
      if (!packet) continue;
      const player::Opened opened = input.read(*packet, payload);
      writeMessage(writer, packet->track, input.headerOf(*packet), payload);
      progress.update(secondsIn(reader, packet->track, opened.time));
    }
  } catch (const Error& error) {
    if (!SealedSalvage::survives(error.status())) throw;
    failWithSalvageHint(error.status(), error.what());
  }
  finish(writer);
}

void salvageSealed(media::SealedReader& reader, KeyFile keys, const std::string& url,
                   const std::string& name) {
  const EngineHandle engine = withWarning(createEngine("auto", nullptr, nullptr, PXC_ALLOW_UNPROTECTED));
  DamageReport report(reader.source().location().name);
  const auto onDamage = [&](const media::Damage& damage) { report.add(damage); };
  reader.source().reportLossTo(onDamage);
  SealedSalvage salvage(reader, engine.get(), std::move(keys), onDamage);
  media::ClearWriter writer(url, name, clearTracksOf(reader));

  Progress progress("salvaging", static_cast<double>(reader.duration()) / 1e6, "seconds");
  uint64_t count = 0;
  while (const std::optional<SealedSalvage::Message> message = salvage.next()) {
    writeMessage(writer, message->track, message->header, message->payload);
    count += message->header.last ? 0 : 1;
    progress.update(secondsIn(reader, message->track, message->header.time));
  }
  if (count == 0)
    fail(PXC_ERROR_AUTHENTICATION, "no packet of {} is intact", reader.source().location().name);
  report.print(fmt::format("unpacked {} packets, all of them authentic", count));
  finish(writer);
}

// Writes one track of a file with Common Encryption.
class CencOutput {
 public:
  explicit CencOutput(const media::CencTrack& track)
      : track_(track), trial_(track), config_(track.box->entries[0].config) {}

  void write(media::ClearWriter& writer, const media::TrackPacket& packet, ByteView plaintext) {
    trial_.add(packet, plaintext);
    const AVPacket& times = *packet.packet;
    const bool needsSets =
        *packet.config != *config_ || (hasChanged_ && (times.flags & AV_PKT_FLAG_KEY) != 0);
    Bytes sample = needsSets ? changeTo(packet.config) : Bytes{};
    append(sample, plaintext);
    const bool hidden = track_.isPicture() && (times.flags & AV_PKT_FLAG_DISCARD) != 0;
    writer.write(packet.track,
                 {sample, times.pts, times.pts - times.dts, (times.flags & AV_PKT_FLAG_KEY) != 0, hidden});
    if (!hidden) end_ = std::max(end_, times.pts + times.duration);
  }

  void end(media::ClearWriter& writer, uint32_t track) const {
    trial_.finish();
    writer.endTrack(track, end_);
  }

 private:
  // The output has one sample entry for each track, so a later entry's parameter sets go in band, at each key
  // frame so that a seek finds them.
  Bytes changeTo(const std::shared_ptr<const Bytes>& config) {
    const auto lengthSizeOf = [](const Bytes& bytes) { return h264::parseConfig(bytes).lengthSize; };
    if (!track_.isH264() || lengthSizeOf(*config) != lengthSizeOf(*config_))
      fail(PXC_ERROR_UNSUPPORTED, "the track with id {} changes its codec configuration part way",
           track_.box->id);
    config_ = config;
    hasChanged_ = true;
    Bytes nalUnits;
    for (const Bytes& nalUnit : h264::parseConfig(*config).parameterSets)
      appendNalUnit(nalUnits, nalUnit, lengthSizeOf(*config));
    return nalUnits;
  }

  const media::CencTrack& track_;
  media::KeyTrial trial_;
  std::shared_ptr<const Bytes> config_;
  bool hasChanged_ = false;
  int64_t end_ = 0;
};

std::vector<media::TrackPacket> nextBatch(media::CencReader& reader) {
  std::vector<media::TrackPacket> batch;
  for (uint64_t size = 0; size < kBatchSize && batch.size() < kMaxInBatch;
       size += batch.back().bytes().size()) {
    std::optional<media::TrackPacket> packet = reader.next();
    if (!packet) break;
    batch.push_back(std::move(*packet));
  }
  return batch;
}

// Returns the count of samples.
uint64_t unpackCenc(media::CencReader& reader, KeyFile keyFile, const std::string& url,
                    const std::string& name) {
  const EngineHandle engine = withWarning(createEngine("vk", nullptr, nullptr, PXC_ALLOW_UNPROTECTED));
  player::CencKeys keys(engine.get(), std::move(keyFile));
  for (const std::string& track : reader.leftOut()) say("left out: " + track);
  std::vector<media::ClearTrack> tracks;
  for (const media::CencTrack& track : reader.details()) {
    tracks.push_back({media::copyOf(*track.parameters), track.timeBase(), track.frameRate,
                      track.appearance.orientation, track.language, track.box->enabled});
    if (track.isPicture() && !track.isH264() && track.box->isEncrypted())
      warn(fmt::format("a wrong key may go unnoticed in {}; look at the result",
                       avcodec_get_name(track.parameters->codec_id)));
  }
  media::ClearWriter writer(url, name, tracks);
  std::vector<CencOutput> outputs(reader.details().begin(), reader.details().end());

  Progress progress("unpacking", static_cast<double>(reader.duration()) / 1e6, "seconds");
  uint64_t count = 0;
  for (auto batch = nextBatch(reader); !batch.empty(); batch = nextBatch(reader)) {
    const Bytes plaintext = keys.decryptToHost(batch);
    ByteView rest = plaintext;
    for (const media::TrackPacket& packet : batch) {
      outputs[packet.track].write(writer, packet, rest.first(packet.bytes().size()));
      rest = rest.subspan(packet.bytes().size());
    }
    count += batch.size();
    progress.update(secondsIn(reader, batch.back().track, batch.back().packet->pts));
  }
  if (count == 0) {
    fail(PXC_ERROR_FORMAT,
         "{} has no samples; if it is an initialisation segment, put the stream's other segments behind it",
         reader.source().location().name);
  }
  for (uint32_t track = 0; track < outputs.size(); ++track) outputs[track].end(writer, track);
  finish(writer);
  return count;
}

struct Unpacking {
  const UnpackOptions& options;
  std::string url;
  DamageReport& report;
  const media::DamageHandler& onDamage;
};

void unpackFrom(media::SealedReader& reader, KeyFile keys, const Unpacking& job) {
  (job.options.salvage ? salvageSealed : unpackSealed)(reader, std::move(keys), job.url,
                                                       job.options.files.output);
}

void unpackFrom(media::CencReader& reader, KeyFile keys, const Unpacking& job) {
  reader.source().reportLossTo(job.onDamage);
  const uint64_t count = unpackCenc(reader, std::move(keys), job.url, job.options.files.output);
  job.report.print(fmt::format("unpacked {} samples; Common Encryption cannot prove them intact", count));
}

}  // namespace

void unpack(const UnpackOptions& options) {
  const Files& files = options.files;
  KeyFile keys = app::readKeyFile(files.key);
  OutputFile output({files.output, true, files.force, {files.input, files.key}});
  const media::Location location(files.input, say);
  DamageReport report(location.name);
  const media::DamageHandler onDamage = [&](const media::Damage& damage) {
    if (!options.salvage) report.refuse(damage);
    report.add(damage);
  };
  media::ProtectedFile(location, onDamage).visit([&](auto& reader) {
    unpackFrom(reader, std::move(keys), {options, output.url(), report, onDamage});
  });
  output.commit();
}

}  // namespace pxc::app
