#include "apps/pixelcrypt-remote/server/audio_capture.h"

#include <algorithm>

#include "apps/common/terminal.h"

namespace pxc::remote {
namespace {

using Operation = Owned<pa_operation, pa_operation_unref>;

constexpr auto kConnectTime = std::chrono::seconds(5);
constexpr auto kRetryInterval = std::chrono::seconds(1);
constexpr int kMaxIterations = 100;
constexpr uint32_t kPacketBytes = kSamplesPerPacket * sizeof(float);
// After a longer stall the sound server drops audio, which would be behind the picture.
constexpr uint32_t kMaxBufferedPackets = 30;
// Packets go on through this much silence, so that their absence does not show the pauses of speech.
constexpr size_t kMaxSilentPackets = 200;

}  // namespace

void AudioCapture::closeContext(pa_context* context) {
  pa_context_disconnect(context);
  pa_context_unref(context);
}

void AudioCapture::closeStream(pa_stream* stream) {
  pa_stream_disconnect(stream);
  pa_stream_unref(stream);
}

AudioCapture::AudioCapture() : loop_(allocated(pa_mainloop_new())) {
  // The server's own loop waits for these descriptors.
  pa_mainloop_set_poll_func(
      loop_.get(),
      [](pollfd* descriptors, unsigned long count, int, void* self) {
        static_cast<AudioCapture*>(self)->awaited_.assign(descriptors, descriptors + count);
        return poll(descriptors, count, 0);
      },
      this);
  connect();
  const Clock::time_point end = Clock::now() + kConnectTime;
  for (;; waitFor(awaited_, kRetryInterval / 10)) {
    take(false);
    if (isConnected_) return;
    const bool hasFailed = pa_context_get_state(context_.get()) == PA_CONTEXT_FAILED;
    if (hasFailed || Clock::now() > end)
      fail(PXC_ERROR_UNAVAILABLE,
           "--audio cannot reach PulseAudio or PipeWire ({}); serve as the user who is logged in, or set "
           "PULSE_SERVER",
           pa_strerror(hasFailed ? pa_context_errno(context_.get()) : PA_ERR_TIMEOUT));
  }
}

void AudioCapture::connect() {
  stream_.reset();
  context_.reset(allocated(pa_context_new(pa_mainloop_get_api(loop_.get()), "pixelcrypt-remote")));
  pa_context_set_subscribe_callback(
      context_.get(),
      [](pa_context*, pa_subscription_event_type_t, uint32_t, void* self) {
        static_cast<AudioCapture*>(self)->defaultsHaveChanged_ = true;
      },
      this);
  pa_context_connect(context_.get(), nullptr, PA_CONTEXT_NOAUTOSPAWN, nullptr);
  nextAttempt_ = Clock::now() + kRetryInterval;
}

void AudioCapture::dispatch() {
  for (int count = 0; count < kMaxIterations && pa_mainloop_iterate(loop_.get(), 0, nullptr) > 0; ++count) {
  }
}

// Older PipeWire does not know @DEFAULT_MONITOR@, so the monitor's own name is looked up.
void AudioCapture::findMonitor() {
  nextAttempt_ = Clock::now() + kRetryInterval;
  const Operation lookup(pa_context_get_sink_info_by_name(
      context_.get(), "@DEFAULT_SINK@",
      [](pa_context*, const pa_sink_info* sink, int, void* self) {
        if (sink != nullptr && sink->monitor_source_name != nullptr)
          static_cast<AudioCapture*>(self)->foundMonitor_ = sink->monitor_source_name;
      },
      this));
}

void AudioCapture::openStream() {
  const pa_sample_spec format{PA_SAMPLE_FLOAT32NE, kAudioRate, kAudioChannels};
  const pa_buffer_attr buffer{.maxlength = kMaxBufferedPackets * kPacketBytes, .fragsize = kPacketBytes};
  monitor_ = std::exchange(foundMonitor_, {});
  samples_.clear();
  stream_.reset(allocated(pa_stream_new(context_.get(), "Remote desktop", &format, nullptr)));
  // If the sink were unplugged, a stream that may move would be moved to the microphone.
  pa_stream_connect_record(stream_.get(), monitor_.c_str(), &buffer,
                           static_cast<pa_stream_flags_t>(PA_STREAM_ADJUST_LATENCY | PA_STREAM_DONT_MOVE));
}

void AudioCapture::readStream() {
  // PipeWire may give a stream another device than the one that it named.
  const char* device = pa_stream_get_device_name(stream_.get());
  if (device == nullptr || device != monitor_) return stream_.reset();
  const void* data = nullptr;
  for (size_t size = 0; pa_stream_peek(stream_.get(), &data, &size) == 0 && size > 0;
       pa_stream_drop(stream_.get())) {
    // There is no data for a hole.
    const std::span part(static_cast<const float*>(data), data != nullptr ? size / sizeof(float) : 0);
    samples_.insert(samples_.end(), part.begin(), part.end());
  }
}

void AudioCapture::followServer(bool isWanted) {
  const pa_context_state_t state = pa_context_get_state(context_.get());
  const bool wasConnected = std::exchange(isConnected_, state == PA_CONTEXT_READY);
  if (wasConnected && !isConnected_) app::warn("the sound server has gone; waiting for it");
  if (!PA_CONTEXT_IS_GOOD(state) && Clock::now() >= nextAttempt_) connect();
  if (!isConnected_) return;
  if (!wasConnected) {
    const Operation subscription(
        pa_context_subscribe(context_.get(), PA_SUBSCRIPTION_MASK_SERVER, nullptr, nullptr));
  }
  if (std::exchange(defaultsHaveChanged_, false) || !isWanted || !wasConnected) {
    stream_.reset();
    foundMonitor_.clear();
    nextAttempt_ = {};
  }
  const bool isGood = stream_ && PA_STREAM_IS_GOOD(pa_stream_get_state(stream_.get()));
  if (!isWanted || isGood) return;
  if (!foundMonitor_.empty()) {
    openStream();
  } else if (Clock::now() >= nextAttempt_) {
    findMonitor();
  }
}

std::vector<Bytes> AudioCapture::take(bool isWanted) {
  dispatch();
  followServer(isWanted);
  if (stream_ && pa_stream_get_state(stream_.get()) == PA_STREAM_READY) readStream();
  dispatch();

  std::vector<Bytes> packets;
  std::span<const float> rest = samples_;
  for (; rest.size() >= kSamplesPerPacket; rest = rest.subspan(kSamplesPerPacket)) {
    const std::span<const float> part = rest.first(kSamplesPerPacket);
    silentPackets_ = std::ranges::count(part, 0.0F) == std::ssize(part) ? silentPackets_ + 1 : 0;
    if (silentPackets_ <= kMaxSilentPackets) packets.push_back(encoder_.encode(part));
  }
  samples_.erase(samples_.begin(), samples_.end() - std::ssize(rest));
  return packets;
}

}  // namespace pxc::remote
