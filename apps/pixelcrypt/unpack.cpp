#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt/commands.h"
#include "apps/pixelcrypt/sealed_input.h"
#include "media/clear_file.h"

namespace pxc::app {

void unpack(const Files& files) {
  KeyFile keys = KeyFile::read(files.key);
  OutputFile output({files.output, true, files.force, {files.input, files.key}});
  media::SealedReader reader{media::Location(files.input)};
  const EngineHandle engine = withWarning(createEngine("auto"));
  SealedInput input(reader, engine.get(), std::move(keys));
  media::ClearWriter writer(output.url(), files.output, input.preamble());

  Progress progress("unpacking", static_cast<double>(input.duration()) / 1e6, "seconds");
  Bytes payload;
  while (!input.hasEnded()) {
    input.packets().waitForMoreThan(0);
    const auto packet = input.packets().take([](uint32_t /*track*/) { return true; });
    if (!packet) continue;
    const pxc_frame_info info = input.read(*packet, payload);
    writer.write(packet->track, frames::Message::parse(packet->bytes()).header, payload);
    progress.update(
        static_cast<double>(input.preamble().tracks[packet->track].timeBase.microseconds(info.time)) / 1e6);
  }
  writer.finish();
  output.commit();
}

}  // namespace pxc::app
