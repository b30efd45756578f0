#include "apps/pixelcrypt/unpack_cenc.h"

#include "apps/common/input_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/recording_stop.h"
#include "media/manifest/streaming.h"
#include "media/unpacking/cenc_remuxer.h"
#include "media/unpacking/mp4_copy.h"

namespace pxc::app {
namespace {

constexpr uint64_t kCopyWritebackStep = 16 * kMiB;

void finishTrial(const media::KeyTrial& trial) {
  trial.finish();
  for (const std::string& key : trial.uncheckedKeys())
    warn(fmt::format("a wrong key would go unnoticed for {}; try the result", key));
}

// Returns null if the copy is complete, and otherwise why the file must be muxed anew.
const char* copyMp4(media::Source& source, media::HostDecryptor& decryptor, const CencUnpacking& job) {
  if (job.salvages) return "--salvage is given";
  if (!source.canSeek() || source.size() == UINT64_MAX) return "it cannot seek";
  media::KeyTrial trial;
  Progress progress("unpacking", mebibytes(source.size()), "MiB");
  uint64_t size = 0;
  const auto write = [&](ByteView bytes) {
    job.output.write(bytes);
    if (size / kCopyWritebackStep != (size + bytes.size()) / kCopyWritebackStep) job.output.startWriteback();
    progress.update(mebibytes(size += bytes.size()));
  };
  const char* obstacle = media::copyDecrypted(
      {source, decryptor, trial, [&](const media::Damage& damage) { job.report.refuse(damage); }, write});
  if (obstacle == nullptr) finishTrial(trial);
  return obstacle;
}

void remux(media::CencReader& reader, media::HostDecryptor& decryptor, const CencUnpacking& job) {
  media::KeyTrial trial;
  media::CencRemuxer remuxer(reader, decryptor, trial, job.output.url(), job.outputName);
  for (const std::string& track : reader.leftOut()) say("left out: " + track);
  const bool isLive = reader.liveWindow().has_value();
  int64_t reached = 0;
  try {
    Progress progress("unpacking", static_cast<double>(reader.duration()) / 1e6, "seconds");
    while (const std::optional<int64_t> time = remuxer.advance())
      progress.update(static_cast<double>(reached = *time) / 1e6);
    finishTrial(trial);
  } catch (const Error& error) {
    // What came before a later key, or before a change that a track cannot hold, is sound.
    const bool isChange = error.status() == PXC_ERROR_WRONG_KEY || error.status() == PXC_ERROR_UNSUPPORTED;
    if (!isChange || remuxer.count() == 0 || !trial.hasOpenedEachTrack()) throw;
    if (!isLive && !job.salvages) failWithSalvageHint(error.status(), error.what());
    job.report.add(
        {.kind = media::Damage::Kind::CutOff, .cause = error.what(), .microseconds = {{reached, reached}}});
  }
  for (const std::string& loss : remuxer.finish()) warn(loss);
  job.report.print(
      fmt::format("unpacked {} samples; Common Encryption cannot prove them intact", remuxer.count()));
}

}  // namespace

void unpackCenc(media::CencReader& reader, media::Source* mp4, const CencUnpacking& job) {
  media::HostDecryptor decryptor(job.keys);
  decryptor.keys().require(reader.firstKeyIds());
  const char* obstacle = nullptr;
  if (mp4 != nullptr && media::Container(job.outputName, "").isMp4() && media::pathIn(job.output.url())) {
    obstacle = copyMp4(*mp4, decryptor, job);
    if (obstacle == nullptr) return;
  }
  remux(reader, decryptor, job);
  if (obstacle != nullptr)
    say(fmt::format("the container is written anew, with the same sample entries and tags, since {}",
                    obstacle));
}

// A recording cannot be made again, so it is never discarded for a missing segment.
void unpackManifest(media::Manifest& manifest, const CencUnpacking& job) {
  const bool isLive = manifest.outline().video.isLive;
  const auto onDamage = [&](const media::Damage& damage) {
    if (!job.salvages && !isLive) job.report.refuse(damage);
    job.report.add(damage);
  };
  manifest.fetcher().onLocalFile = [&output = job.output](const std::string& path) {
    output.refuseIfItIs(path);
  };
  const std::unique_ptr<media::CencReader> reader = media::openStreams(
      manifest, job.keys, {.onDamage = onDamage, .onWarning = warn, .isStopped = isStopDue});
  if (isLive) {
    stopRecordingOnSignal();
    say("recording a live stream, until it ends or until Ctrl-C");
  }
  unpackCenc(*reader, nullptr, job);
}

}  // namespace pxc::app
