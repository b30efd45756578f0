// The functions of <pixelcrypt/writer.h>.
#include "api/handles.h"
#include "player/released_sizes.h"
#include "player/writer/writer.h"

struct pxc_writer : pxc::player::Writer {
  using Writer::Writer;

  std::mutex mutex;
};

using namespace pxc;

namespace {

template <typename Action>
pxc_status onWriter(pxc_writer* writer, const Action& action) noexcept {
  return api::guarded([&] {
    const std::lock_guard lock(required(writer, "the writer").mutex);
    action();
  });
}

}  // namespace

pxc_status pxc_writer_create(const pxc_writer_options* options, pxc_writer** writer) {
  return api::creating(
      writer, [&] { return std::make_unique<pxc_writer>(readOptions(&required(options, "the options"))); });
}

void pxc_writer_destroy(pxc_writer* writer) { delete writer; }

pxc_status pxc_writer_add_track(pxc_writer* writer, const pxc_writer_track* track) {
  return onWriter(writer, [&] { writer->addTrack(readOptions(&required(track, "the track"))); });
}

pxc_status pxc_writer_write(pxc_writer* writer, const pxc_writer_packet* packet) {
  return onWriter(writer, [&] { writer->write(readOptions(&required(packet, "the packet"))); });
}

pxc_status pxc_writer_finish(pxc_writer* writer) {
  return onWriter(writer, [&] { writer->finish(); });
}
