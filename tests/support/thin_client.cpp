#include "tests/support/thin_client.h"

#include <fmt/format.h>

#include <map>

#include "vk/picture_reader.h"

namespace pxc::test {

size_t sizeOf(const Messages& messages) {
  size_t size = 0;
  for (const Bytes& message : messages) size += message.size();
  return size;
}

std::string encodingsIn(const Messages& messages) {
  constexpr std::array kNames = {"", "jpeg", "h264", "raw", "tiles", "copy", "cursor"};
  std::map<Encoding, const char*> found;
  for (const Bytes& message : messages) {
    if (frames::Grant::begins(message)) continue;
    const Picture picture = frames::Message::parse(message).header.picture.value_or(Picture{});
    for (const Rectangle& rectangle : picture.rectangles)
      found[rectangle.encoding] = kNames.at(static_cast<size_t>(rectangle.encoding));
  }
  std::string names;
  for (const auto& [encoding, name] : found) names += fmt::format("{}{}", names.empty() ? "" : " ", name);
  return names;
}

Sending::Sending(uint64_t flags) {
  const pxc_desktop_sender_options options{sizeof options, flags};
  sender_ = create<DesktopSenderHandle>(pxc_desktop_sender_create, &options);
}

void Sending::accept(ByteView request) const {
  checkStatus(pxc_desktop_sender_accept(handle(), request.data(), request.size()));
}

void Sending::update(const Surface& desktop, const std::vector<pxc_rectangle>& damage) const {
  const pxc_pixels pixels = desktop.described();
  checkStatus(
      pxc_desktop_sender_update(handle(), &pixels, damage.empty() ? nullptr : damage.data(), damage.size()));
}

Messages Sending::take(int64_t microseconds) {
  time_ += microseconds;
  Messages messages;
  for (ByteView message; !(message = nextMessage(handle(), time_)).empty();)
    messages.push_back(copyOf(message));
  return messages;
}

Receiving::Receiving(uint64_t inFlight) {
  const pxc_desktop_receiver_options options{sizeof options, inFlight};
  receiver_ = create<DesktopReceiverHandle>(pxc_desktop_receiver_create, engine(), &options);
}

void Receiving::submit(ByteView message) const {
  checkStatus(pxc_desktop_receiver_submit(handle(), message.data(), message.size()));
}

pxc_status Receiving::apply(const Messages& messages) {
  for (const Bytes& message : messages) submit(message);
  return pxc_desktop_receiver_poll(handle(), 1, &state);
}

Bytes Receiving::rgb() const {
  const pxc_vulkan_picture picture = pictureIn(images());
  return vk::PictureReader(query(pxc_engine_get_vulkan, engine()))
      .read(picture, {picture.width, picture.height});
}

bool Receiving::shows(const Surface& desktop) const {
  return Size{state.width, state.height} == desktop.size && rgb() == desktop.rgb();
}

ThinClient::ThinClient(uint64_t flags, uint64_t inFlight) : sender(flags), receiver(inFlight) {
  sender.accept(receiver.request());
  deliver();
}

Messages ThinClient::send(const Surface& desktop, const std::vector<pxc_rectangle>& damage) {
  sender.update(desktop, damage);
  return deliver();
}

Messages ThinClient::deliver(int64_t microseconds) {
  Messages messages = sender.take(microseconds);
  const pxc_status status = receiver.apply(messages);
  REQUIRE_MESSAGE(status == PXC_OK, std::string(pxc_error_message()));
  return messages;
}

}  // namespace pxc::test
