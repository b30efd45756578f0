#include "gl/fixed/backend.h"

#include "base/host_crypto.h"

namespace pxc::gl {
namespace {

std::unique_ptr<Context> withPixelOperations(std::unique_ptr<Context> context) {
  if (context->driver().version >= 31) return context;
  context->run([] {
    for (const char* extension : {"GL_ARB_framebuffer_object", "GL_ARB_pixel_buffer_object",
                                  "GL_ARB_copy_buffer", "GL_ARB_map_buffer_range", "GL_ARB_window_pos"}) {
      if (!epoxy_has_gl_extension(extension)) fail(PXC_ERROR_UNSUPPORTED, "the driver lacks {}", extension);
    }
  });
  return context;
}

Direction directionOfRounds(const Work& work) {
  return work.cipher.takesWholeBlocks() ? work.direction : Direction::Encrypt;
}

}  // namespace

Bytes counterBlocks(const Block& first, uint32_t count) {
  Bytes blocks;
  for (uint32_t i = 0; i < count; ++i) append(blocks, advanced(Mode::Ctr, first, i));
  return blocks;
}

FixedBackend::FixedBackend(std::unique_ptr<Context> opened)
    : PixelBackend(withPixelOperations(std::move(opened)), "fixed", false),
      aes_(context().make([&] { return std::make_unique<PixelAes>(context()); })) {
  device_.detail += fmt::format(", in {}", namesOf(aes_->channels()));
  device_.caveats.emplace_back(
      "its fixed variant keeps keys in host memory, and the driver may run it on the CPU");
}

// Each block has its own copy of its key, so one pass serves as many messages as it has rows for.
void FixedBackend::transform(const Work& work, std::span<const BlockRun> runs) {
  while (!runs.empty()) {
    std::vector<Rows> places;
    int height = 0;
    for (const BlockRun& run : runs) {
      const Rows rows{height, aes_->rowsFor(run.blocks)};
      if (height + rows.count > aes_->height()) break;
      load(work, run, places.emplace_back(rows));
      height += rows.count;
    }
    if (work.cipher.mode != Mode::ChaCha20)
      aes_->runAllRounds(height, directionOfRounds(work), work.cipher.rounds());
    for (size_t i = 0; i < places.size(); ++i) unload(work, runs[i], places[i]);
    runs = runs.subspan(places.size());
  }
  aes_->canvas().clear();
}

void FixedBackend::load(const Work& work, const BlockRun& run, Rows rows) const {
  if (work.cipher.mode == Mode::ChaCha20) {
    Bytes keystream(run.blocks * kAesBlockSize);
    chaCha20(secretOf(*run.key), run.start, keystream);
    aes_->loadData(rows, clientMemory(keystream.data()), run.blocks, Write::Replace);
    return wipe(keystream);
  }
  aes_->loadKey(rows, secretOf(*run.key), directionOfRounds(work));
  if (work.cipher.takesWholeBlocks()) return aes_->loadData(rows, run.input, run.blocks, Write::Replace);
  aes_->loadData(rows, clientMemory(counterBlocks(run.start, run.blocks).data()), run.blocks, Write::Replace);
}

// A keystream is applied as in the paper's section 3: the text is drawn over it with XOR on.
void FixedBackend::unload(const Work& work, const BlockRun& run, Rows rows) const {
  if (work.cipher.mode == Mode::Cbc) {
    aes_->loadData(rows, clientMemory(run.start.data()), 1, Write::Xor);
    aes_->loadData(rows, run.input, run.blocks - 1, Write::Xor, 1);
  } else if (work.cipher.mode != Mode::Ecb) {
    aes_->loadData(rows, run.input, run.blocks, Write::Xor);
  }
  aes_->readData(rows, run.output, run.blocks);
}

}  // namespace pxc::gl
