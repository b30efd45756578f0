#include <map>

#include "apps/common/keys.h"
#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/age_files.h"
#include "apps/pixelcrypt/damage_report.h"
#include "apps/pixelcrypt/recording_stop.h"
#include "media/packing/packer.h"
#include "media/sealing/sealer.h"
#include "media/track_setup.h"
#include "media/unpacking/container.h"

namespace pxc::app {
namespace {

using Pictures = media::PackPlan::Pictures;

media::PackPlan planFor(const PackOptions& options) {
  const std::string codec = options.codec.value_or(options.quality ? "jpeg" : "auto");
  if (options.quality && codec != "jpeg")
    fail(PXC_ERROR_ARGUMENT, "--quality is for --codec jpeg; --codec {} loses nothing", codec);
  const std::map<std::string, Pictures> names = {
      {"auto", Pictures::Auto}, {"copy", Pictures::Copy}, {"jpeg", Pictures::Jpeg}};
  return {names.at(codec), options.quality.value_or(frames::kDefaultQuality), options.salvage};
}

media::SourceOptions sourceOptionsFor(const PackOptions& options, const media::PackPlan& plan,
                                      DamageReport& report) {
  const auto onDamage = [&](const media::Damage& damage) {
    // A stop cuts the last packet short, and no damage may fail a recording that is being finished.
    if (isStopRequested() && damage.kind == media::Damage::Kind::CutOff) return;
    if (!options.salvage && !isStopRequested()) report.refuse(damage);
    report.add(damage);
  };
  return {onDamage, stopRecordingOnSignal, isStopDue, plan.hasLateTracks};
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string salvageSummaryOf(const media::Framer& pictures, int64_t duration) {
  return fmt::format("sealed the {} pictures that could be read, up to {}{}", pictures.packetCount(),
                     preciseTime(pictures.describe().timeBase.microseconds(pictures.endTime())),
                     duration > 0 ? " of " + preciseTime(duration) : "");
}

void sayWhatIsKept(const media::Packer& packer, const media::SourceStreams& streams,
                   const media::PackPlan& plan) {
  const media::Contents contents = packer.contents();
  const bool keepsEveryByte = !contents.originalEndings.empty();
  std::vector<std::string> kept;
  for (const media::Framer* framer :
       std::span(packer.framers()).subspan(plan.pictures == Pictures::Jpeg ? 1 : 0)) {
    const media::TrackInfo& track = framer->info();
    if (!track.sourceIndex || framer->packetCount() == 0) continue;
    if (keepsEveryByte || media::isWritable(track)) {
      kept.push_back(track.describe());
    } else {
      warn(fmt::format("{} is sealed, but FFmpeg does not know its codec, so unpack will leave it out",
                       track.describe()));
    }
  }
  if (!contents.chapters.empty()) kept.push_back(counted(contents.chapters.size(), "chapter"));
  if (!contents.attachments.empty()) kept.push_back(counted(contents.attachments.size(), "attachment"));
  if (!contents.tags.entries.empty()) kept.push_back(counted(contents.tags.entries.size(), "tag"));
  if (keepsEveryByte) kept.emplace_back("and every other byte of the file");
  if (!kept.empty()) say(fmt::format("kept without loss: {}", fmt::join(kept, ", ")));
  for (const media::TrackInfo& track : streams.lateTracks())
    warn(fmt::format("left out: {}, which begins part way; pack from a file to a file to keep it",
                     track.describe()));
  for (const std::string& loss : packer.losses()) warn("unpack will not give back " + loss);
  if (const uint64_t count = packer.hiddenPictureCount(); count > 0) {
    warn(fmt::format(
        "the sealed file holds footage that the source's edit list trims away ({}), and anyone who can "
        "open it can recover that; to leave it out, encode the video anew first, or use --codec jpeg",
        counted(count, "picture")));
  }
}

void sayWhatIsShown(const media::Packer& packer, const media::SourceStreams& streams,
                    const media::PackPlan& plan) {
  const std::string codec = packer.framers()[0]->describe().codec;
  if (plan.pictures == Pictures::Jpeg) {
    say(fmt::format("replaced: {}, by JPEG pictures of quality {}", streams.video().describe(),
                    plan.jpegQuality));
    if (const uint64_t count = packer.skippedAtStart(); count > 0)
      say(fmt::format("left out: {} before the first key frame, which cannot be decoded",
                      counted(count, "picture")));
  } else if (!packer.renditionCause().empty()) {
    say(fmt::format("added for playing: {}video ({}), because {}",
                    packer.hasDeinterlaced() ? "deinterlaced " : "", codec, packer.renditionCause()));
  } else if (!packer.obstacle().empty()) {
    warn(fmt::format(
        "it may play only with --allow-unprotected, because {}; --codec auto, from a file to a file, adds "
        "pictures that play protected",
        packer.obstacle()));
  }
  if (codec == media::kJpegCodec && media::isHighDynamicRange(streams.video().parameters->color_trc))
    warn("the video is HDR, and its JPEG pictures will look pale");
}

void saySize(uint64_t size, std::optional<uint64_t> sourceSize) {
  const auto bytes = static_cast<double>(size);
  const std::string amount =
      bytes >= 1e6 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.1f} kB", bytes / 1e3);
  say(sourceSize > 0 ? fmt::format("sealed {}, {:.1f}% of the source", amount,
                                   100 * bytes / static_cast<double>(*sourceSize))
                     : "sealed " + amount);
}

// Returns true, with a better plan, if the source has turned out to need a rendition or to have more tracks.
bool revise(media::PackPlan& plan, const media::Packer& packer, const media::SourceStreams& streams) {
  if (plan.pictures == Pictures::Auto && !packer.obstacle().empty()) {
    plan.obstacle = packer.obstacle();
    return true;
  }
  return !streams.lateTracks().empty() && !std::exchange(plan.hasLateTracks, true);
}

// Returns false if it must start again with a revised plan.
bool seal(const PackOptions& options, const OutputRequest& request, const media::Audience& audience,
          media::PackPlan& plan) {
  const Files& files = options.files;
  OutputFile output(request);
  const media::Location location(files.input, say);
  DamageReport report(location.name);
  media::SourceStreams streams(location, sourceOptionsFor(options, plan, report));
  // A short file is refused at once, not after all the rest has been sealed.
  if (const auto shortfall = streams.shortfall(); shortfall && !options.salvage) report.refuse(*shortfall);

  media::Packer packer(streams, plan);
  media::Sealer sealer({output.url(), files.output}, audience, packer.framers(), packer.contents(),
                       streams.duration());
  // A recording is written as it comes, but a file can be read while the disk works.
  if (streams.fileSize()) sealer.writeInBackground([&output] { output.startWriteback(); });
  media::Remainder* remainder = packer.remainder();
  const media::Remainder::Sink sealRemainder = std::bind_front(&media::Sealer::writeRemainder, &sealer);
  const bool canStartAgain = streams.fileSize() && !isStream(files.output);
  for (Progress progress("sealing", static_cast<double>(streams.duration()) / 1e6, "seconds");
       !packer.hasEnded();) {
    packer.advance(sealer.lacksPictures());
    if (plan.pictures == Pictures::Copy && !packer.isDecodable())
      fail(PXC_ERROR_UNSUPPORTED, "--codec copy cannot be used: {}; --codec auto takes any video",
           packer.obstacle());
    if (canStartAgain && revise(plan, packer, streams)) return false;
    sealer.writeReady(streams.readsApart());
    if (remainder != nullptr) remainder->writeSome(sealRemainder);
    progress.update(static_cast<double>(sealer.position()) / 1e6);
  }
  const media::Framer& pictures = *packer.framers()[0];
  if (pictures.packetCount() == 0) fail(PXC_ERROR_FORMAT, "no picture of {} could be decoded", location.name);
  if (remainder != nullptr) remainder->writeRest(sealRemainder);
  const uint64_t size = sealer.finish();
  output.commit();

  report.print(salvageSummaryOf(pictures, streams.duration()));
  sayWhatIsKept(packer, streams, plan);
  sayWhatIsShown(packer, streams, plan);
  saySize(size, streams.fileSize());
  return true;
}

}  // namespace

void pack(const PackOptions& options) {
  media::PackPlan plan = planFor(options);
  const OutputRequest request = outputRequestOf(options);
  std::optional<KeyFile> keyFile;
  try {
    if (!options.hasRecipients()) keyFile.emplace(app::readKeyFile(options.files.key));
  } catch (const Error& error) {
    fail(error.status(), "{}; to seal to an age public key, use -r", error.what());
  }
  const media::Audience audience = keyFile ? media::Audience(firstKey(*keyFile)) : recipientsOf(options);
  while (!seal(options, request, audience, plan)) continue;
}

}  // namespace pxc::app
