#include <sched.h>

#include <deque>
#include <future>
#include <thread>

#include "bench/limits.h"
#include "bench/suites.h"
#include "tests/oracles/bare_sender.h"
#include "tests/oracles/png_reference.h"
#include "vk/picture_reader.h"

namespace pxc::bench {
namespace {

using reference::Surface;

constexpr Size kFullHd = {1920, 1080};
constexpr uint32_t kDistinctUpdates = 8;

// A receiver that takes one message at a time.
class Client {
 public:
  explicit Client(pxc_engine* engine)
      : engine_(engine),
        receiver_(create<DesktopReceiverHandle>(pxc_desktop_receiver_create, engine, nullptr)) {}

  pxc_desktop_receiver* receiver() const { return receiver_.get(); }

  void apply(ByteView message) const {
    checkStatus(pxc_desktop_receiver_submit(receiver(), message.data(), message.size()));
    checkStatus(pxc_desktop_receiver_poll(receiver(), 1, nullptr));
  }

  void offerTo(pxc_desktop_sender* sender) const {
    const ByteView offer = nextRequest(receiver());
    checkStatus(pxc_desktop_sender_accept(sender, offer.data(), offer.size()));
  }

  void requireShown(const std::string& name, const Surface& sent) const {
    const pxc_vulkan_picture picture = pictureIn(query(pxc_desktop_receiver_get_vulkan, receiver()));
    if (vk::PictureReader(query(pxc_engine_get_vulkan, engine_)).read(picture, sent.size) != sent.rgb())
      fail(PXC_ERROR_DEVICE, "{} differs from the pixels that were sent", name);
  }

 private:
  pxc_engine* engine_;
  DesktopReceiverHandle receiver_;
};

// Sealing costs the same as opening, so it stands in for that.
void sealOnHost(MutableBytes text) {
  reference::Encryptor encryptor("aes-128-gcm", Bytes(16), Bytes(12));
  encryptor.update(text);
  encryptor.finish();
}

// The CPU baseline: the same pixels as a sealed PNG.
double updateMillisecondsOnHost(const Run& run, const Surface& content) {
  const Bytes png = reference::encodePng(content);
  Bytes text = png;
  reference::Rgb shown;
  const double seconds = run.medianSeconds(5, [&] {
    sealOnHost(text);
    shown = reference::decodePng(png);
  });
  if (shown.pixels != content.rgb()) fail(PXC_ERROR_FORMAT, "libpng's picture differs from its pixels");
  return 1000 * seconds;
}

// The CPU baseline: one key pair and one key agreement for each end.
double rekeyMillisecondsOnHost(const Run& run) {
  const Bytes secret = reference::randomBytes(kX25519Size, 1);
  const Bytes point = reference::randomBytes(kX25519Size, 2);
  return 1000 * run.medianSeconds(21, [&] { reference::x25519(secret, reference::x25519(secret, point)); });
}

// The CPU baseline: a sealed JPEG of the whole frame, with no search for what has changed.
double senderRateOnHost(const Run& run, const Surface& frame) {
  const reference::Rgb picture{frame.size, frame.rgb()};
  return 1 / run.medianSeconds(5, [&] {
    frames::CodedRectangle coded =
        frames::encodeJpeg(picture.view(), frames::DesktopSettings{}.quality, frames::kHalfChroma);
    sealOnHost(coded.payload);
  });
}

// The median time of the action at a typist's pace, once the GPU has had five seconds to lower its clocks.
double pacedSeconds(const std::function<void()>& action) {
  constexpr std::chrono::milliseconds kPause{50};
  constexpr size_t kUntimed = 100;
  std::array<double, kUntimed + 61> times{};
  for (double& time : times) {
    std::this_thread::sleep_for(kPause);
    time = secondsOf(action);
  }
  return medianOf(std::span(times).subspan(kUntimed));
}

enum class Pace { BackToBack, Typing };

// Each update replaces the top left of a 1080p desktop, without loss.
void measureUpdates(Run& run, pxc_engine* engine, const std::string& name,
                    const std::function<Surface(uint32_t)>& contents, Pace pace = Pace::BackToBack) {
  if (!run.wants(name)) return;
  const Client client(engine);
  reference::BareSender sender;
  client.apply(sender.grantFor(nextRequest(client.receiver())));
  Surface desktop(kFullHd);
  frames::Planner planner(kFullHd, false);
  client.apply(sender.seal(reference::codeChanges(planner, desktop, true), true));
  std::vector<frames::CodedUpdate> updates;
  for (uint32_t i = 0; i < kDistinctUpdates; ++i) {
    const Surface content = contents(i);
    desktop.paste({}, content);
    updates.push_back(reference::codeChanges(planner, desktop, content.size == kFullHd));
  }

  // Sealing happens in one call of each batch, which the median ignores.
  const uint32_t batchSize = kDistinctUpdates * (query(pxc_engine_get_info, engine).discrete != 0 ? 6 : 1);
  std::vector<Bytes> batch(batchSize);
  auto next = batch.end();
  const auto applyNext = [&] {
    if (next == batch.end()) {
      for (size_t i = 0; i < batch.size(); ++i) batch[i] = sender.seal(updates[i % updates.size()], false);
      next = batch.begin();
    }
    client.apply(*next++);
  };
  const double seconds = pace == Pace::Typing
                             ? pacedSeconds(applyNext)
                             : run.medianSeconds(static_cast<int>(4 * batchSize + 1), applyNext);
  while (next != batch.end()) applyNext();
  client.requireShown(name, desktop);

  const auto bytes = static_cast<double>(batch.back().size());
  const double busMilliseconds = bytes / busRate(run, "vk", true).value / 1e6;
  run.report({name, 1000 * seconds, "ms"},
             {run.once(name + "/one-core", "ms", [&] { return updateMillisecondsOnHost(run, contents(0)); }),
              run.once(name + "/pcie", "ms", [&] { return busMilliseconds; }),
              run.once(name + "/size", "kB", [&] { return bytes / 1000; })});
}

// Measures both ends' work, from the request for a key pair until the stream key is ready.
void measureRekeying(Run& run, pxc_engine* engine, const std::string& name) {
  if (!run.wants(name)) return;
  const Client client(engine);
  const auto sender = create<DesktopSenderHandle>(pxc_desktop_sender_create, nullptr);
  const double seconds = run.medianSeconds(21, [&] {
    checkStatus(pxc_desktop_receiver_rekey(client.receiver()));
    client.offerTo(sender.get());
    client.apply(nextMessage(sender.get(), 0));
  });
  const Surface desktop = reference::textScreen({320, 200});
  const pxc_pixels pixels = desktop.described();
  checkStatus(pxc_desktop_sender_update(sender.get(), &pixels, nullptr, 0));
  client.apply(nextMessage(sender.get(), 0));
  client.requireShown(name, desktop);
  run.report({name, 1000 * seconds, "ms"},
             {run.once(name + "/one-core", "ms", [&] { return rekeyMillisecondsOnHost(run); })});
}

// Restricts this thread, and the threads that it starts, to two cores.
void keepToTwoCores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  for (int core = CPU_SETSIZE - 1; CPU_COUNT(&allowed) > 2; --core) CPU_CLR(core, &allowed);
  if (sched_setaffinity(0, sizeof allowed, &allowed) != 0)
    fail(PXC_ERROR_UNAVAILABLE, "cannot keep the sender to two cores");
}

// Measures the mean frame rate, from pixels to messages, over two seconds of full-screen video.
void measureSender(Run& run, pxc_engine* engine, const std::string& name) {
  if (!run.wants(name)) return;
  constexpr int kFrames = 60;
  constexpr int64_t kFrameTime = 33333;
  std::vector<Surface> video;
  for (uint32_t i = 0; i < kDistinctUpdates; ++i) video.push_back(reference::videoFrame(kFullHd, i));
  const Client client(engine);
  const auto sender = create<DesktopSenderHandle>(pxc_desktop_sender_create, nullptr);
  client.offerTo(sender.get());

  std::deque<Bytes> messages;
  double bytes = 0;
  const auto collect = [&](int64_t time) {
    for (ByteView message; !(message = nextMessage(sender.get(), time)).empty();) {
      messages.emplace_back(message.begin(), message.end());
      bytes += static_cast<double>(message.size());
    }
  };
  const auto sendAll = [&] {
    keepToTwoCores();
    for (int frame = 0; frame < kFrames; ++frame) {
      const pxc_pixels pixels = video[frame % video.size()].described();
      checkStatus(pxc_desktop_sender_update(sender.get(), &pixels, nullptr, 0));
      collect(frame * kFrameTime);
    }
  };
  const double seconds = secondsOf([&] { std::async(std::launch::async, sendAll).get(); });
  const double kilobytes = bytes / kFrames / 1000;

  collect(kFrames * kFrameTime + frames::Planner::kStillTime);
  for (const Bytes& message : messages) client.apply(message);
  client.requireShown(name, video[(kFrames - 1) % video.size()]);
  run.report({name, kFrames / seconds, "frames/s"},
             {run.once(name + "/one-core", "frames/s", [&] { return senderRateOnHost(run, video[0]); }),
              run.once(name + "/size", "kB", [&] { return kilobytes; })});
}

}  // namespace

void measureDesktop(Run& run, pxc_engine* engine) {
  const auto text = [](Size size) {
    return [size](uint32_t number) { return reference::textScreen(size, uint64_t{1000} * number); };
  };
  measureUpdates(run, engine, "frames/update-64", text({64, 64}));
  measureUpdates(run, engine, "frames/update-64/noise", [](uint32_t number) {
    return reference::noise({64, 64}, number);
  });
  measureUpdates(run, engine, "frames/lossless-1080p", text(kFullHd));
  measureUpdates(run, engine, "frames/lossless-1080p/noise",
                 [](uint32_t number) { return reference::noise(kFullHd, number); });
  measureRekeying(run, engine, "frames/rekey");
  measureSender(run, engine, "frames/sender-1080p");
  // This goes last, as it lets the clocks fall.
  measureUpdates(run, engine, "frames/update-64/paced", text({64, 64}), Pace::Typing);
}

}  // namespace pxc::bench
