#include "bench/limits.h"
#include "bench/suites.h"
#include "engine/cpu/backend.h"
#include "frames/sender.h"
#include "tests/oracles/reference.h"
#include "vk/picture_reader.h"

namespace pxc::bench {
namespace {

constexpr int kTolerance = 2;

// Every message is a different picture at a different address, as in a real stream.
struct Clip {
  Clip(Size size, int count) {
    const auto host = cpu::createBackend();
    frames::Sender sender(*host, *host->importKey({nullptr, secret.size()}, secret),
                          {.tracks = {{frames::TrackKind::Picture}}});
    preamble = sender.preamble().serialise();
    constexpr uint32_t kPan = 3;
    const reference::Rgb scene = reference::photograph({size.width + kPan * count, size.height});
    for (int i = 0; i < count; ++i) {
      last = frames::encodeJpeg({scene.pixels.data() + size_t{3} * kPan * i, size, scene.view().stride},
                                frames::kDefaultQuality, frames::kHalfChroma);
      messages.push_back(sender.seal(
          0, {.time = i, .picture = Picture{.size = size, .rectangles = {last.rectangle}}}, last.payload));
    }
  }

  ByteView lastJpeg() const { return frames::jpegIn(last.payload, last.rectangle); }

  Bytes secret = reference::randomBytes(16, 1);
  Bytes preamble;
  std::vector<Bytes> messages;
  frames::CodedRectangle last;
};

// GCM costs the same in both directions.
double hostMilliseconds(const Run& run, const Clip& clip) {
  Bytes text = clip.last.payload;
  return 1000 * run.medianSeconds(5, [&] {
    reference::Encryptor("aes-128-gcm", clip.secret, Bytes(12)).update(text);
    reference::decodeJpeg(clip.lastJpeg());
  });
}

void measure(Run& run, pxc_engine* engine, const std::string& name, Size size) {
  if (!run.wants(name)) return;
  const int count = query(pxc_engine_get_info, engine).discrete != 0 ? 51 : 5;
  const Clip clip(size, count);
  const ReceiverHandle receiver = createReceiver(engine, clip.secret, clip.preamble);
  auto next = clip.messages.begin();
  const auto decodeNext = [&] {
    if (next == clip.messages.end()) {
      checkStatus(pxc_receiver_seek(receiver.get(), 0));
      next = clip.messages.begin();
    }
    checkStatus(pxc_receiver_decode(receiver.get(), 0, next->data(), next->size(), nullptr));
    ++next;
  };
  const double seconds = run.medianSeconds(4 * count + 1, decodeNext);
  while (next != clip.messages.end()) decodeNext();

  const Bytes shown = vk::PictureReader(query(pxc_engine_get_vulkan, engine))
                          .read(query(pxc_receiver_get_vulkan_picture, receiver.get()), size);
  if (const int difference =
          reference::largestDifference(shown, reference::decodeJpeg(clip.lastJpeg()).pixels);
      difference > kTolerance) {
    fail(PXC_ERROR_DEVICE, "{} differs from libjpeg-turbo's picture by {} levels", name, difference);
  }
  const auto bytes = static_cast<double>(clip.messages.back().size());
  const double busMilliseconds = bytes / busRate(run, "vk", true).value / 1e6;
  run.report({name, 1000 * seconds, "ms"},
             {run.once(name + "/one-core", "ms", [&] { return hostMilliseconds(run, clip); }),
              run.once(name + "/pcie", "ms", [&] { return busMilliseconds; }),
              run.once(name + "/size", "kB", [&] { return bytes / 1000; })});
}

}  // namespace

void measureFrames(Run& run) {
  if (!run.wantsAnyOf("frames")) return;
  const EngineHandle engine = run.open("frames", "vk");
  if (!engine) return;
  measure(run, engine.get(), "frames/jpeg-1080p", {1920, 1080});
  measure(run, engine.get(), "frames/jpeg-4k", {3840, 2160});
  measureDesktop(run, engine.get());
}

}  // namespace pxc::bench
