#include "apps/common/terminal.h"
#include "apps/pixelcrypt/age_files.h"
#include "apps/pixelcrypt/user_keys.h"
#include "frames/receiver.h"
#include "frames/recipients.h"
#include "media/protected_file.h"

namespace pxc::app {
namespace {

constexpr uint64_t kWritebackStep = 8 * kMiB;

bool givesDuration(frames::TrackKind kind) {
  return kind == frames::TrackKind::Picture || kind == frames::TrackKind::Audio ||
         kind == frames::TrackKind::Video;
}

// The container is written anew, since its index has offsets. Each message is authenticated before it is
// copied.
void copyMessages(media::SealedReader& reader, frames::Receiver& receiver, ByteView recipients,
                  OutputFile& output, const std::string& name) {
  const std::string url = output.url();
  Progress progress("sharing", static_cast<double>(reader.duration()) / 1e6, "seconds");
  // A stream gets nothing until a message has shown that the base key is right.
  std::optional<media::SealedWriter> writer;
  int64_t position = 0;
  uint64_t unsent = 0;
  while (const std::optional<media::TrackPacket> packet = reader.next()) {
    const frames::Header header = receiver.check(packet->track, packet->bytes()).header;
    const frames::Track& track = reader.tracks()[packet->track];
    const int64_t time = track.timeBase.microseconds(header.time);
    if (givesDuration(track.kind)) position = std::max(position, time);
    if (!writer) writer.emplace(url, name, reader.preamble(), recipients);
    writer->write(packet->track, packet->bytes(), header.last ? position : time, header.key);
    unsent += packet->bytes().size();
    if (unsent < kWritebackStep) continue;
    unsent = 0;
    output.startWriteback();
    progress.update(static_cast<double>(position) / 1e6);
  }
  receiver.finish();
  writer.value().finish();
}

media::SealedReader& sealedReaderOf(media::SealedReader& reader) { return reader; }

media::SealedReader& sealedReaderOf(media::CencReader& reader) {
  fail(PXC_ERROR_FORMAT,
       "{} is {} with Common Encryption, which has no recipients; unpack it, and pack the result with -r",
       reader.name(), reader.container());
}

media::SealedReader& sealedReaderOf(media::Manifest& manifest) {
  fail(PXC_ERROR_FORMAT,
       "{} is a stream's manifest, which has no recipients; unpack it, and pack the result with -r",
       manifest.outline().name);
}

}  // namespace

void share(const SealingOptions& options) {
  if (!options.hasRecipients()) fail(PXC_ERROR_ARGUMENT, "say who may open the copy, with -r or -R");
  OutputFile output(outputRequestOf(options));
  const std::vector<age::Recipient> recipients = recipientsOf(options);
  player::UserKeys keys = readUserKeys(options.files.key);
  const media::ProtectedFile file(media::Location(options.files.input, say));
  media::SealedReader& reader =
      file.visit([](auto& each) -> media::SealedReader& { return sealedReaderOf(each); });
  reader.source().refuseLoss();

  const EngineHandle engine = vault::namesVaultKey(options.files.key)
                                  ? engineForVaultIdentity()
                                  : createEngine("cpu", nullptr, nullptr, PXC_ALLOW_UNPROTECTED);
  const api::OnEngine<Key> baseKey = std::move(keys).open(engine.get(), reader);
  Backend& backend = *baseKey.engine->backend;
  const frames::Preamble& preamble = reader.preamble();
  frames::Receiver receiver(backend, preamble, frames::StreamKeys(backend, *baseKey.object, preamble));
  copyMessages(reader, receiver, frames::wrapBaseKey(backend, *baseKey.object, preamble, recipients), output,
               options.files.output);
  output.commit();
  say(fmt::format("the copy opens for {} recipient{}{}", recipients.size(), recipients.size() == 1 ? "" : "s",
                  frames::isForRecipientsOnly(preamble) ? "" : ", and with the key file that sealed it"));
}

}  // namespace pxc::app
