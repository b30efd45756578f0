#include "apps/common/keys.h"
#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/damage_report.h"
#include "apps/pixelcrypt/sealed_salvage.h"
#include "apps/pixelcrypt/user_keys.h"
#include "media/key_trial.h"
#include "media/original_file.h"
#include "media/payload.h"
#include "media/protected_file.h"
#include "media/unpacking/clear_file.h"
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
                  std::vector<media::Packet> packets) {
  if (header.last) writer.endTrack(track, header.time);
  for (media::Packet& packet : packets)
    writer.write(track, std::move(packet),
                 header.picture && header.nalLayout() == nullptr ? header.picture->orientation : 0);
}

double secondsIn(const media::PacketReader& reader, uint32_t track, int64_t time) {
  return static_cast<double>(reader.tracks()[track].timeBase.microseconds(time)) / 1e6;
}

using MessageSink = std::function<void(uint32_t track, const frames::Header& header, ByteView payload)>;

// Authenticates every message. `take` gets those of the source's tracks, and `takeRemainder`, if there is
// one, the rest of the description's.
void readMessages(player::SealedInput& input, const media::SealedReader& reader, const MessageSink& take,
                  const std::function<void(ByteView)>& takeRemainder = {}) {
  Progress progress("unpacking", static_cast<double>(input.duration()) / 1e6, "seconds");
  const std::vector<media::TrackInfo>& tracks = input.contents().tracks;
  Bytes payload;
  try {
    while (!input.hasEnded()) {
      input.packets().waitForMoreThan(0);
      const auto packet = input.packets().takeNext();
      if (!packet) continue;
      if (packet->track < tracks.size() && tracks[packet->track].sourceIndex) {
        const frames::Header header = input.readMessage(*packet, payload);
        take(packet->track, header, payload);
        progress.update(secondsIn(reader, packet->track, header.time));
      } else if (packet->track == tracks.size() && takeRemainder) {
        input.readMessage(*packet, payload);
        takeRemainder(payload);
      } else {
        input.check(*packet);
      }
    }
  } catch (const Error& error) {
    if (!SealedSalvage::survives(error.status())) throw;
    failWithSalvageHint(error.status(), error.what());
  }
}

void unpackSealed(media::SealedReader& reader, player::UserKeys keys, const std::string& url,
                  const std::string& name) {
  const EngineHandle engine = withWarning(createEngine("auto", nullptr, nullptr, PXC_ALLOW_UNPROTECTED));
  reader.source().refuseLoss();
  player::SealedInput input(reader, engine.get(), std::move(keys));
  if (media::OriginalWriter::suits(url, name, input.contents())) {
    media::OriginalWriter writer(url, name, input.contents());
    readMessages(
        input, reader,
        [&](uint32_t /*track*/, const frames::Header& header, ByteView payload) {
          for (const media::Packet& packet : media::packetsIn(header, payload)) writer.write(*packet);
        },
        [&](ByteView payload) { writer.writeRemainder(payload); });
    return writer.finish();
  }
  media::ClearWriter writer(url, name, input.contents());
  readMessages(input, reader, [&](uint32_t track, const frames::Header& header, ByteView payload) {
    writeMessage(writer, track, header, media::packetsIn(header, payload));
  });
  finish(writer);
}

void salvageSealed(media::SealedReader& reader, player::UserKeys keys, const std::string& url,
                   const std::string& name) {
  const EngineHandle engine = withWarning(createEngine("auto", nullptr, nullptr, PXC_ALLOW_UNPROTECTED));
  DamageReport report(reader.source().location().name);
  const auto onDamage = [&](const media::Damage& damage) { report.add(damage); };
  reader.source().reportLossTo(onDamage);
  SealedSalvage salvage(reader, engine.get(), std::move(keys), onDamage);
  media::ClearWriter writer(url, name, salvage.contents());

  Progress progress("salvaging", static_cast<double>(reader.duration()) / 1e6, "seconds");
  uint64_t count = 0;
  while (std::optional<SealedSalvage::Message> message = salvage.next()) {
    count += message->packets.size();
    writeMessage(writer, message->track, message->header, std::move(message->packets));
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
    media::Packet clear = media::withBytes(*packet.packet, plaintext);
    if (*std::exchange(config_, packet.config) != *packet.config) {
      if (findNalCodec(track_.codecName()) == nullptr)
        fail(PXC_ERROR_UNSUPPORTED, "the track with id {} changes its codec configuration part way",
             track_.box->id);
      media::SideData{AV_PKT_DATA_NEW_EXTRADATA, *config_}.addTo(*clear);
    }
    if (!media::isHidden(*clear)) end_ = std::max(end_, clear->pts + clear->duration);
    writer.write(packet.track, std::move(clear));
  }

  void end(media::ClearWriter& writer, uint32_t track) const {
    trial_.finish();
    writer.endTrack(track, end_);
  }

 private:
  const media::CencTrack& track_;
  media::KeyTrial trial_;
  std::shared_ptr<const Bytes> config_;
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
  for (const media::CencTrack& track : reader.details()) {
    if (track.isPicture() && !track.isH264() && track.box->isEncrypted())
      warn(fmt::format("a wrong key may go unnoticed in {}; look at the result",
                       avcodec_get_name(track.parameters->codec_id)));
  }
  media::ClearWriter writer(url, name, reader.contents());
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

void unpackFrom(media::SealedReader& reader, player::UserKeys keys, const Unpacking& job) {
  (job.options.salvage ? salvageSealed : unpackSealed)(reader, std::move(keys), job.url,
                                                       job.options.files.output);
}

void unpackFrom(media::CencReader& reader, player::UserKeys keys, const Unpacking& job) {
  reader.source().reportLossTo(job.onDamage);
  const uint64_t count =
      unpackCenc(reader, std::move(keys).forCommonEncryption(), job.url, job.options.files.output);
  job.report.print(fmt::format("unpacked {} samples; Common Encryption cannot prove them intact", count));
}

}  // namespace

void unpack(const UnpackOptions& options) {
  const Files& files = options.files;
  player::UserKeys keys = readUserKeys(files.key);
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
