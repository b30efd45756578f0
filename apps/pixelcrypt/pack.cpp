#include "apps/common/keys.h"
#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/damage_report.h"
#include "apps/pixelcrypt/recording_stop.h"
#include "engine/cpu/backend.h"
#include "frames/sender.h"
#include "media/h264_track.h"
#include "media/sealed_file.h"

namespace pxc::app {
namespace {

// Seals the tracks' samples in the order of their decoding, and then each track's last message.
void sealTracks(std::span<media::SourceTrack* const> tracks, frames::Sender& sender,
                media::SealedWriter& writer) {
  const frames::Preamble& preamble = sender.preamble();
  Progress progress("sealing", static_cast<double>(preamble.duration) / 1e6, "seconds");
  std::vector<std::optional<media::Sample>> waiting(tracks.size());
  const auto timeOf = [&](uint32_t track) {
    return preamble.tracks[track].timeBase.microseconds(
        av_sat_sub64(waiting[track]->header.time, waiting[track]->delay));
  };
  int64_t latest = 0;
  while (true) {
    std::optional<uint32_t> earliest;
    for (uint32_t track = 0; track < tracks.size(); ++track) {
      if (!waiting[track]) waiting[track] = tracks[track]->next();
      if (waiting[track] && (!earliest || timeOf(track) < timeOf(*earliest))) earliest = track;
    }
    if (!earliest) {
      if (std::all_of(tracks.begin(), tracks.end(),
                      [](const media::SourceTrack* track) { return track->hasEnded(); }))
        break;
      continue;
    }
    const uint32_t track = *earliest;
    const frames::Header& header = waiting[track]->header;
    // A key frame is stored under its presentation time, so that a seek never lands past its target.
    const int64_t time =
        header.key ? preamble.tracks[track].timeBase.microseconds(header.time) : timeOf(track);
    writer.write(track, sender.seal(track, header, waiting[track]->payload), time, header.key);
    latest = std::max(latest, timeOf(track));
    progress.update(static_cast<double>(latest) / 1e6);
    waiting[track].reset();
  }
  for (uint32_t track = 0; track < tracks.size(); ++track) {
    latest = std::max(latest, preamble.tracks[track].timeBase.microseconds(tracks[track]->endTime()));
  }
  for (uint32_t track = 0; track < tracks.size(); ++track)
    writer.write(track, sender.finish(track, tracks[track]->endTime()), latest);
}

std::unique_ptr<media::SourceTrack> pictureTrackOf(media::SourceStreams& streams,
                                                   const PackOptions& options) {
  if (options.codec == "copy") return std::make_unique<media::H264Track>(streams);
  return std::make_unique<media::PictureTrack>(streams, options.quality.value_or(frames::kDefaultQuality));
}

media::SourceOptions sourceOptionsFor(const PackOptions& options, DamageReport& report) {
  const auto onDamage = [&](const media::Damage& damage) {
    // A stop cuts the last packet short, and no damage may fail a recording that is being finished.
    if (isStopRequested() && damage.kind == media::Damage::Kind::CutOff) return;
    if (!options.salvage && !isStopRequested()) report.refuse(damage);
    report.add(damage);
  };
  return {onDamage, stopRecordingOnSignal, isStopDue};
}

std::string summaryOf(const media::SourceTrack& pictures, const frames::Preamble& preamble) {
  return fmt::format("sealed the {} pictures that could be read, up to {}{}", pictures.pictureCount(),
                     preciseTime(preamble.tracks[0].timeBase.microseconds(pictures.endTime())),
                     preamble.duration > 0 ? " of " + preciseTime(preamble.duration) : "");
}

void seal(const PackOptions& options) {
  const Files& files = options.files;
  const KeyFile keyFile = app::readKeyFile(files.key);
  const NamedKey& key = firstKey(keyFile);
  OutputFile output({files.output, false, files.force, {files.input, files.key}});

  const media::Location location(files.input, say);
  DamageReport report(location.name);
  media::SourceStreams streams(location, sourceOptionsFor(options, report));
  // A short file is refused at once, not after all the rest has been sealed.
  if (const auto shortfall = streams.shortfall(); shortfall && !options.salvage) report.refuse(*shortfall);
  const std::unique_ptr<media::SourceTrack> pictures = pictureTrackOf(streams, options);
  std::optional<media::AudioTrack> audio;
  std::vector<media::SourceTrack*> tracks = {pictures.get()};
  if (streams.audio() != nullptr) tracks.push_back(&audio.emplace(streams, *streams.audio()));
  for (const std::string& track : streams.leftOut()) say("left out: " + track);
  if (pictures->isHighDynamicRange()) warn("the video is HDR, and will look pale; tone-map it first");

  frames::Preamble preamble{.keyName = key.id, .duration = streams.duration()};
  for (const media::SourceTrack* track : tracks) preamble.tracks.push_back(track->describe());
  // The plaintext is on the host already, so a GPU would hide nothing.
  const std::unique_ptr<Backend> host = cpu::createBackend();
  frames::Sender sender(*host, *host->importKey({nullptr, key.secret.size()}, key.secret),
                        std::move(preamble));
  media::SealedWriter writer(output.url(), files.output, sender.preamble());
  sealTracks(tracks, sender, writer);

  if (pictures->pictureCount() == 0)
    fail(PXC_ERROR_FORMAT, "no picture of {} could be decoded", location.name);
  if (const uint64_t count = pictures->skippedAtStart(); count > 0)
    say(fmt::format("left out: {} picture{} before the first key frame, which cannot be decoded", count,
                    count == 1 ? "" : "s"));
  report.print(summaryOf(*pictures, sender.preamble()));
  writer.finish();
  output.commit();
}

}  // namespace

void pack(const PackOptions& options) {
  if (options.codec != "copy") return seal(options);
  if (options.quality) fail(PXC_ERROR_ARGUMENT, "--quality is for --codec jpeg; a copy loses nothing");
  try {
    seal(options);
  } catch (const Error& error) {
    if (error.status() != PXC_ERROR_UNSUPPORTED) throw;
    fail(PXC_ERROR_UNSUPPORTED, "--codec copy cannot be used: {}; --codec jpeg takes any video",
         error.what());
  }
}

}  // namespace pxc::app
