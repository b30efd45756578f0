#include "apps/pixelcrypt-remote/viewer/stream_receiver.h"

#include <numeric>

#include "apps/common/terminal.h"

namespace pxc::remote {
namespace {

constexpr int kRecordsAtOnce = 64;
// This is twice what a server has in flight.
constexpr size_t kMaxQueued = 32;
constexpr size_t kMaxSmallMessage = 2 * kKiB;

void signalEnd(const Event* event) { event->signal(); }

}  // namespace

StreamReceiver::StreamReceiver(const ViewOptions& options, pxc_engine* engine, Connection& connection)
    : limit_(options.frames),
      connection_(connection),
      receiver_(create<DesktopReceiverHandle>(pxc_desktop_receiver_create, engine, nullptr)) {
  if (options.dump.empty()) return;
  dump_.emplace(app::OutputRequest{.path = options.dump, .force = options.force, .inputs = {options.key}},
                query(pxc_engine_get_vulkan, engine));
}

bool StreamReceiver::hasSmallMessage() const {
  return !queue_.empty() && queue_.front().message.size() <= kMaxSmallMessage;
}

bool StreamReceiver::isFull() const {
  return queue_.size() >= kMaxQueued ||
         std::accumulate(queue_.begin(), queue_.end(), size_t{0}, [](size_t sum, const Queued& next) {
           return sum + next.message.size();
         }) >= kMaxToViewer;
}

void StreamReceiver::read(const std::function<void(const Record&)>& onOtherRecord) {
  for (int count = 0; count < kRecordsAtOnce && !isFull(); ++count) {
    std::optional<Record> record = connection_.receive();
    if (!record) return;
    if (record->kind == RecordKind::Message) {
      queue_.push_back({std::move(record->body), connection_.arrival()});
    } else {
      onOtherRecord(*record);
    }
  }
}

bool StreamReceiver::step(const std::function<void(const Record&)>& onOtherRecord) {
  // One link's messages must not be acknowledged on the next.
  if (queue_.empty() && connection_.reconnect()) rekeyIsDue_ = true;
  read(onOtherRecord);
  // With a full queue or no link, there is nothing but the job to wait for.
  if (isBusy() && (isFull() || !connection_.isOpen())) waitFor({awaited()}, kPingInterval);
  const bool endsFrame = jobEnded_.take() && finish();
  if (!isBusy() && std::exchange(rekeyIsDue_, false)) {
    checkStatus(pxc_desktop_receiver_rekey(receiver_.get()));
    sendRequest();
  }
  connection_.flush();
  return endsFrame;
}

void StreamReceiver::startNext() {
  if (isBusy() || queue_.empty()) return;
  job_ = std::async(std::launch::async, [this, message = ByteView(queue_.front().message)] {
    const Owned<const Event, signalEnd> end(&jobEnded_);
    return decode(message);
  });
}

pxc_desktop_state StreamReceiver::decode(ByteView message) {
  auto state = sized<pxc_desktop_state>();
  checkStatus(pxc_desktop_receiver_submit(receiver_.get(), message.data(), message.size()));
  // TLS loses nothing, so after any other refusal a key frame would fare no better.
  const pxc_status status = pxc_desktop_receiver_poll(receiver_.get(), 1, &state);
  if (status == PXC_ERROR_MISSING || status == PXC_ERROR_REPEATED || status == PXC_ERROR_AUTHENTICATION) {
    app::warn(pxc_error_message());
  } else {
    checkStatus(status);
  }
  return state;
}

bool StreamReceiver::finish() {
  const pxc_desktop_state before = std::exchange(state_, job_.get());
  if (state_.keys > before.keys && before.keys > 0) app::say("received a new stream key");
  if (dump_ && state_.pictures > before.pictures)
    dump_->write(pictureIn(images()), {state_.width, state_.height});
  sendRequest();
  const auto held = (Clock::now() - queue_.front().arrivedAt) / std::chrono::microseconds(1);
  connection_.send(recordOf(Receipt{queue_.front().arrival, static_cast<uint32_t>(held)}));
  queue_.pop_front();
  return state_.pictures > 0 && state_.partial == 0;
}

void StreamReceiver::sendRequest() {
  const ByteView request = nextRequest(receiver_.get());
  if (!request.empty()) connection_.send({RecordKind::Request, {request.begin(), request.end()}});
}

}  // namespace pxc::remote
