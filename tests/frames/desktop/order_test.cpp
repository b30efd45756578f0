#include "tests/support/held_keys.h"
#include "tests/support/thin_client.h"
#include "vk/commands.h"

namespace pxc::test {
namespace {

struct Ordered : ThinClient {
  explicit Ordered(uint64_t inFlight = 0) : ThinClient(PXC_DESKTOP_LOSSLESS, inFlight) {
    keyFrame = send(desktop).at(0);
  }

  // Each update changes a different part, so none hides the loss of another.
  Bytes nextUpdate() {
    sender.update(desktop, {desktop.paste({10 * count, 5}, reference::noise({9, 9}, count))});
    ++count;
    return sender.take().at(0);
  }

  // Checks that the receiver has asked for a key frame, and that the key frame restores the picture.
  void recover() {
    const Bytes request = receiver.request();
    REQUIRE(!request.empty());
    sender.accept(request);
    const Messages messages = deliver();
    REQUIRE(!messages.empty());
    CHECK(frames::Message::parse(messages.back()).header.key);
    CHECK(receiver.shows(desktop));
    CHECK(receiver.apply({nextUpdate()}) == PXC_OK);
    CHECK((receiver.shows(desktop) && receiver.request().empty()));
  }

  Surface desktop = reference::textScreen({200, 70});
  Bytes keyFrame;
  uint32_t count = 0;
};

}  // namespace

TEST_SUITE_BEGIN("frames/desktop/order");

TEST_CASE_FIXTURE(Ordered, "a missing message is noticed, and one key frame answers all that followed it") {
  const Surface before = desktop;
  nextUpdate();
  const Bytes second = nextUpdate();
  const Bytes third = nextUpdate();
  CHECK(receiver.apply({second}) == PXC_ERROR_MISSING);
  sender.accept(receiver.request());
  const Messages recovery = sender.take();
  CHECK(receiver.apply({third}) == PXC_ERROR_MISSING);
  CHECK(receiver.shows(before));
  sender.accept(receiver.request());
  CHECK(sender.take().empty());
  CHECK(receiver.apply(recovery) == PXC_OK);
  CHECK(receiver.shows(desktop));
}

TEST_CASE_FIXTURE(Ordered, "a lost key frame is asked for again") {
  nextUpdate();
  CHECK(receiver.apply({nextUpdate()}) == PXC_ERROR_MISSING);
  sender.accept(receiver.request());
  sender.take();
  CHECK(receiver.apply({nextUpdate()}) == PXC_ERROR_MISSING);
  recover();
}

TEST_CASE_FIXTURE(Ordered, "a replayed message changes nothing, even a key frame") {
  const Bytes first = nextUpdate();
  REQUIRE(receiver.apply({first, nextUpdate()}) == PXC_OK);
  for (const Bytes& replayed : {first, keyFrame}) {
    CHECK(receiver.apply({replayed}) == PXC_ERROR_REPEATED);
    CHECK(receiver.shows(desktop));
    recover();
  }
}

TEST_CASE_FIXTURE(Ordered, "messages out of order are noticed") {
  const Bytes first = nextUpdate();
  const Surface afterFirst = desktop;
  CHECK(receiver.apply({nextUpdate(), first}) == PXC_ERROR_MISSING);
  CHECK(receiver.shows(afterFirst));
  recover();
}

TEST_CASE_FIXTURE(Ordered, "a change to any byte is refused, and so is any cut") {
  const Surface before = desktop;
  const Bytes message = nextUpdate();
  for (size_t at = 0; at < message.size(); ++at) {
    Bytes changed = message;
    changed[at] ^= 1 << at % 8;
    CHECK(receiver.apply({changed}) == PXC_ERROR_AUTHENTICATION);
    CHECK(receiver.apply({copyOf(ByteView(message).first(at))}) == PXC_ERROR_AUTHENTICATION);
  }
  CHECK((receiver.shows(before) && receiver.state.pictures == 1));
  CHECK(receiver.apply({message}) == PXC_OK);
  CHECK(receiver.shows(desktop));
}

TEST_CASE("nothing in flight behind a forgery is drawn") {
  for (const uint64_t inFlight : {1, 2, 16}) {
    Ordered client(inFlight);
    Messages messages = {client.nextUpdate()};
    const Surface before = client.desktop;
    for (int i = 0; i < 6; ++i) messages.push_back(client.nextUpdate());
    messages[1].back() ^= 1;
    CHECK(client.receiver.apply(messages) == PXC_ERROR_AUTHENTICATION);
    CHECK((client.receiver.shows(before) && client.receiver.state.pictures == 2));
    client.recover();
  }
}

TEST_CASE_FIXTURE(Ordered,
                  "several messages are in flight, between the caller's semaphore and the receiver's") {
  const vk::Device device(query(pxc_engine_get_vulkan, engine()));
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  const auto gate =
      device.make(device->vkCreateSemaphore, device->vkDestroySemaphore,
                  VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type}, "make a semaphore");
  const pxc_vulkan_desktop before = receiver.images();
  constexpr uint64_t kMinute = 60000000000;
  const auto reaches = [&](uint64_t value, uint64_t nanoseconds) {
    const VkSemaphoreWaitInfo wait{
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &before.semaphore, &value};
    return device->vkWaitSemaphoresKHR(device.handle(), &wait, nanoseconds) == VK_SUCCESS;
  };
  CHECK(reaches(before.value, kMinute));

  checkStatus(pxc_desktop_receiver_follow_vulkan(receiver.handle(), gate.get(), 1));
  for (int i = 0; i < 3; ++i) receiver.submit(nextUpdate());
  CHECK(receiver.images().value == before.value + 3);
  CHECK(!reaches(before.value + 1, 100000000));
  CHECK(pxc_desktop_receiver_poll(receiver.handle(), 0, &receiver.state) == PXC_OK);
  CHECK((receiver.state.in_flight == 3 && receiver.state.pictures == 1));

  const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate.get(), 1};
  REQUIRE(device->vkSignalSemaphoreKHR(device.handle(), &signal) == VK_SUCCESS);
  CHECK(reaches(before.value + 3, kMinute));
  CHECK(receiver.apply({}) == PXC_OK);
  CHECK((receiver.state.in_flight == 0 && receiver.state.pictures == 4 && receiver.shows(desktop)));
}

TEST_CASE_FIXTURE(Ordered,
                  "each rekeying has a fresh pair, and the old key serves only until the new has come") {
  std::set<Bytes> offers;
  for (uint64_t round = 2; round < 5; ++round) {
    checkStatus(pxc_desktop_receiver_rekey(receiver.handle()));
    const Bytes offer = receiver.request();
    CHECK(offers.insert(offer).second);
    CHECK(receiver.apply({nextUpdate()}) == PXC_OK);
    const Bytes underOldKey = nextUpdate();
    sender.accept(offer);
    const Bytes grant = deliver().at(0);
    CHECK((receiver.state.keys == round && receiver.shows(desktop)));
    CHECK(receiver.apply({underOldKey}) == PXC_ERROR_AUTHENTICATION);
    CHECK(receiver.apply({grant}) == PXC_ERROR_REPEATED);
    CHECK(receiver.state.keys == round);
  }
}

TEST_CASE("a grant that is lost, damaged, weak or for another pair is refused, and asked for again") {
  Sending sender;
  Receiving receiver;
  const Surface desktop = reference::textScreen({90, 40});
  CHECK(statusOf([&] { receiver.images(); }) == PXC_ERROR_STATE);
  const Bytes offer = receiver.request();
  sender.accept(offer);
  sender.update(desktop);
  const Messages first = sender.take();
  CHECK(receiver.apply({first.at(1)}) == PXC_ERROR_MISSING);
  for (const size_t at : {size_t{5}, size_t{40}, size_t{84}, size_t{100}, first[0].size() - 1}) {
    Bytes damaged = first[0];
    damaged[at] ^= 1;
    CHECK(receiver.apply({damaged}) == PXC_ERROR_AUTHENTICATION);
  }
  Bytes newer = first[0];
  newer[4] = 2;
  CHECK(receiver.apply({newer}) == PXC_ERROR_VERSION);
  CHECK(std::string(pxc_error_message()) ==
        "the other end uses format version 2, and this release uses version 1; upgrade pixelcrypt");
  const reference::BareSender other;
  CHECK(receiver.apply({other.grant({lowOrderPoints()[4], Bytes(48)})}) == PXC_ERROR_WEAK_KEY);
  CHECK(receiver.apply({other.grantFor(Receiving().request())}) == PXC_ERROR_AUTHENTICATION);
  CHECK(receiver.state.keys == 0);

  CHECK(receiver.request() == offer);
  sender.accept(offer);
  CHECK(receiver.apply(sender.take()) == PXC_OK);
  CHECK(receiver.shows(desktop));
}

TEST_CASE_FIXTURE(Ordered, "the last message says that nothing was cut off") {
  const Bytes update = nextUpdate();
  checkStatus(pxc_desktop_sender_finish(sender.handle()));
  const Messages last = sender.take();
  CHECK(receiver.apply(last) == PXC_ERROR_MISSING);
  CHECK(receiver.state.ended == 0);
  CHECK(receiver.apply({update, last.at(0)}) == PXC_OK);
  CHECK((receiver.state.ended != 0 && receiver.shows(desktop)));
}

TEST_CASE_FIXTURE(Ordered, "a loss just before the last message is recovered") {
  nextUpdate();
  checkStatus(pxc_desktop_sender_finish(sender.handle()));
  CHECK(receiver.apply(sender.take()) == PXC_ERROR_MISSING);
  sender.accept(receiver.request());
  deliver();
  CHECK((receiver.state.ended != 0 && receiver.shows(desktop)));
}

TEST_CASE_FIXTURE(Ordered, "it settles after an old offer comes late, and when every message comes twice") {
  bool twice = false;
  SUBCASE("an old offer") { sender.accept(frames::serialise(frames::KeyOffer{{9}})); }
  SUBCASE("twice") { twice = true; }
  sender.update(desktop, {desktop.paste({}, reference::noise({5, 5}, 1))});
  for (int round = 0; round < 4; ++round) {
    for (const Bytes& message : sender.take()) receiver.apply(Messages(twice ? 2 : 1, message));
    if (const Bytes request = receiver.request(); !request.empty()) sender.accept(request);
  }
  CHECK(sender.take().empty());
  CHECK(receiver.shows(desktop));
}

TEST_CASE("a receiver needs Vulkan, with timeline semaphores") {
  pxc_desktop_receiver* receiver = nullptr;
  CHECK(pxc_desktop_receiver_create(createEngine("cpu").get(), nullptr, &receiver) == PXC_ERROR_UNSUPPORTED);
  pxc_vulkan_device device = query(pxc_engine_get_vulkan, engine());
  device.flags = 0;
  CHECK(pxc_desktop_receiver_create(createEngine(device).get(), nullptr, &receiver) == PXC_ERROR_UNSUPPORTED);
  CHECK(statusOf([] { Receiving(17); }) == PXC_ERROR_LIMIT);
}

TEST_SUITE_END();

}  // namespace pxc::test
