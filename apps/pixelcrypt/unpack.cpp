#include "apps/common/keys.h"
#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/damage_report.h"
#include "apps/pixelcrypt/locations.h"
#include "apps/pixelcrypt/sealed_salvage.h"
#include "apps/pixelcrypt/unpack_cenc.h"
#include "apps/pixelcrypt/user_keys.h"
#include "media/original_file.h"
#include "media/payload.h"
#include "media/protected_file.h"
#include "media/unpacking/clear_file.h"
#include "player/input/sealed_input.h"

namespace pxc::app {
namespace {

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

struct Unpacking {
  void operator()(media::SealedReader& reader) {
    (options.salvage ? salvageSealed : unpackSealed)(reader, std::move(keys), output.url(),
                                                     options.files.output);
  }
  void operator()(media::CencReader& reader) {
    unpackCenc(
        reader, file.loneMp4(),
        {std::move(keys).forCommonEncryption(), output, options.files.output, options.salvage, report});
  }
  void operator()(media::Manifest& manifest) {
    unpackManifest(manifest, {std::move(keys).forCommonEncryption(), output, options.files.output,
                              options.salvage, report});
  }

  const UnpackOptions& options;
  const media::ProtectedFile& file;
  player::UserKeys keys;
  OutputFile& output;
  DamageReport& report;
};

}  // namespace

void unpack(const UnpackOptions& options) {
  const TitleFiles& files = options.files;
  player::UserKeys keys = readUserKeys(files.key);
  OutputFile output({files.output, true, files.force, files.allRead()});
  const std::vector<media::Location> locations = locationsOf(files.inputs);
  DamageReport report(locations.size() == 1 ? locations[0].name : "one of the files");
  const media::DamageHandler onDamage = [&](const media::Damage& damage) {
    if (!options.salvage) report.refuse(damage);
    report.add(damage);
  };
  const media::ProtectedFile file(locations, onDamage);
  file.visit(Unpacking{options, file, std::move(keys), output, report});
  output.commit();
}

}  // namespace pxc::app
