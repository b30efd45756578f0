#include "bench/jpeg_clip.h"
#include "bench/limits.h"
#include "bench/suites.h"
#include "vk/picture_reader.h"

namespace pxc::bench {
namespace {

constexpr int kTolerance = 2;

void checkPicture(pxc_engine* engine, const pxc_vulkan_picture& picture, ByteView jpeg,
                  const std::string& name) {
  const reference::Rgb wanted = reference::decodeJpeg(jpeg);
  const Bytes shown = vk::PictureReader(query(pxc_engine_get_vulkan, engine)).read(picture, wanted.size);
  if (const int difference = reference::largestDifference(shown, wanted.pixels); difference > kTolerance)
    fail(PXC_ERROR_DEVICE, "{} differs from libjpeg-turbo's picture by {} levels", name, difference);
}

// GCM costs the same in both directions.
double hostMilliseconds(const Run& run, const JpegClip& clip) {
  Bytes text = clip.coded.front().payload;
  return 1000 * run.medianSeconds(5, [&] {
    reference::Encryptor("aes-128-gcm", clip.secret, Bytes(12)).update(text);
    reference::decodeJpeg(clip.jpeg(0));
  });
}

double busSeconds(Run& run, ByteView message) {
  return static_cast<double>(message.size()) / busRate(run, "vk", true).value / 1e9;
}

// Times batches through the whole clip, again and again. The clip's last batch is left in the receiver.
double secondsPerBatch(const Run& run, const JpegClip& clip, pxc_receiver* receiver, size_t batchSize) {
  std::vector<pxc_sealed_message> all;
  for (const Bytes& message : clip.messages) all.push_back({message.data(), message.size(), nullptr});
  size_t next = 0;
  const auto decodeNext = [&] {
    if (next == all.size()) {
      checkStatus(pxc_receiver_seek(receiver, 0));
      next = 0;
    }
    checkStatus(pxc_receiver_decode_batch(receiver, 0, &all[next], batchSize, nullptr));
    next += batchSize;
  };
  const double seconds = run.medianSeconds(4 * static_cast<int>(all.size()) + 1, decodeNext);
  while (next != all.size()) decodeNext();
  return seconds;
}

bool isDiscrete(pxc_engine* engine) { return query(pxc_engine_get_info, engine).discrete != 0; }

void measureLatency(Run& run, pxc_engine* engine, const std::string& name, Size size) {
  if (!run.wants(name)) return;
  const JpegClip clip(size, isDiscrete(engine) ? 51 : 5);
  const ReceiverHandle receiver = createReceiver(engine, clip.secret, clip.preamble);
  const double seconds = secondsPerBatch(run, clip, receiver.get(), 1);
  checkPicture(engine, query(pxc_receiver_get_vulkan_picture, receiver.get()),
               clip.jpeg(clip.coded.size() - 1), name);
  const Bytes& last = clip.messages.back();
  const double busMilliseconds = 1000 * busSeconds(run, last);
  run.report({name, 1000 * seconds, "ms"},
             {run.once(name + "/one-core", "ms", [&] { return hostMilliseconds(run, clip); }),
              run.once(name + "/pcie", "ms", [&] { return busMilliseconds; }),
              run.once(name + "/size", "kB", [&] { return static_cast<double>(last.size()) / 1000; })});
}

void measurePipelined(Run& run, pxc_engine* engine) {
  const std::string name = "frames/jpeg-1080p/pipelined";
  if (!run.wants(name)) return;
  const size_t batchSize = isDiscrete(engine) ? 16 : 2;
  const JpegClip clip({1920, 1080}, (isDiscrete(engine) ? 4 : 1) * batchSize);
  const ReceiverHandle receiver = createReceiver(engine, clip.secret, clip.preamble);
  const double seconds = secondsPerBatch(run, clip, receiver.get(), batchSize);
  for (size_t i = 0; i < batchSize; ++i) {
    auto picture = sized<pxc_vulkan_picture>();
    checkStatus(pxc_receiver_get_vulkan_batch_picture(receiver.get(), i, &picture));
    checkPicture(engine, picture, clip.jpeg(clip.coded.size() - batchSize + i), name);
  }
  const double limit = 1 / busSeconds(run, clip.messages.back());
  run.report({name, static_cast<double>(batchSize) / seconds, "frames/s"},
             {run.once(name + "/pcie", "frames/s", [&] { return limit; })});
}

}  // namespace

void measureFrames(Run& run) {
  if (!run.wantsAnyOf("frames")) return;
  const EngineHandle engine = run.open("frames", "vk");
  if (!engine) return;
  measureLatency(run, engine.get(), "frames/jpeg-1080p", {1920, 1080});
  measureLatency(run, engine.get(), "frames/jpeg-4k", {3840, 2160});
  measurePipelined(run, engine.get());
  measureDesktop(run, engine.get());
}

}  // namespace pxc::bench
