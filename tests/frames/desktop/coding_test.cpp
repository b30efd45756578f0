#include <random>

#include "api/handles.h"
#include "apps/pixelcrypt-remote/link/records.h"
#include "base/host_crypto.h"
#include "frames/desktop/receiver.h"
#include "tests/support/sandbox.h"
#include "tests/support/thin_client.h"
#include "vk/backend.h"
#include "vk/picture_reader.h"

namespace pxc::test {
namespace {

using reference::noise;
using reference::textScreen;
using reference::videoFrame;

constexpr int64_t kStill = frames::Planner::kStillTime;

double meanDifference(ByteView a, ByteView b) {
  double total = 0;
  for (size_t i = 0; i < a.size(); ++i) total += std::abs(a[i] - b[i]);
  return total / static_cast<double>(a.size());
}

// Makes one random change of the kind that a desktop might have.
pxc_rectangle changeAtRandom(Surface& desktop, std::mt19937& random) {
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  const auto [width, height] = desktop.size;
  const Size size =
      below(4) == 0 ? Size{1 + below(5), 1 + below(5)} : Size{1 + below(width), 1 + below(height)};
  const auto anywhere = [&, room = Size{width - size.width + 1, height - size.height + 1}] {
    return Point{below(room.width), below(room.height)};
  };
  switch (below(5)) {
    case 0:
      return desktop.paste(anywhere(), textScreen(size, random()));
    case 1:
      return desktop.paste(anywhere(), noise(size, random()));
    case 2:
      return desktop.paste(anywhere(), videoFrame(size, below(100)));
    case 3:
      return desktop.paste(anywhere(), Surface(size, below(1 << 24)));
    default:
      return desktop.paste(anywhere(), desktop.part(anywhere(), size));
  }
}

}  // namespace

TEST_CASE("the largest desktop goes in several messages, and scrolls both ways" *
          doctest::test_suite("frames/desktop/coding:largest")) {
  ThinClient client;
  Surface desktop({8192, 8192}, 0x204060);
  for (const uint32_t place : {0U, 3000U, 7500U})
    desktop.paste({place, place}, textScreen({900, 900}, place));
  desktop.paste({8000, 0}, videoFrame({192, 8192}, 0));
  desktop.at(8191, 8191) = 0xff0000;
  client.sender.update(desktop);
  const Messages messages = client.sender.take();
  REQUIRE(messages.size() > 1);
  REQUIRE(client.receiver.apply({messages.front()}) == PXC_OK);
  CHECK((client.receiver.state.partial != 0 && client.receiver.state.pictures == 0));
  REQUIRE(client.receiver.apply({messages.begin() + 1, messages.end()}) == PXC_OK);
  CHECK((client.receiver.state.partial == 0 && client.receiver.state.pictures == 1));
  client.deliver(kStill);

  // Each is more than one band of a copy.
  client.send(desktop, {desktop.paste({}, textScreen({2400, 1818}, 1))});
  for (const uint64_t firstLine : {2, 0})
    CHECK(encodingsIn(client.send(desktop, {desktop.paste({}, textScreen({2400, 1818}, firstLine))}))
              .ends_with("copy"));
  CHECK(client.receiver.shows(desktop));
}

TEST_SUITE_BEGIN("frames/desktop/coding");

TEST_CASE("desktops of every shape arrive exactly, each replacing the last") {
  ThinClient client(PXC_DESKTOP_LOSSLESS);
  for (const Size size : std::vector<Size>{
           {1, 1}, {2, 1}, {3, 5}, {63, 31}, {64, 32}, {65, 33}, {333, 211}, {4096, 1}, {1, 4096}}) {
    for (const Surface& desktop :
         {textScreen(size), noise(size, 1), Surface(size, 0xff0001), videoFrame(size, 0)}) {
      INFO(size.width, "x", size.height);
      CHECK(encodingsIn(client.send(desktop)).find("jpeg") == std::string::npos);
      CHECK(client.receiver.shows(desktop));
    }
  }
}

TEST_CASE("each region gets its encoding, and a photograph is resent losslessly once it is still") {
  ThinClient client;
  Surface desktop = textScreen({640, 384});
  for (uint32_t y = 0; y < 384; ++y) desktop.at(100, y) = 0xff0000;
  CHECK(encodingsIn(client.send(desktop)) == "tiles");
  CHECK(client.receiver.shows(desktop));

  const Point corner = {203, 77};
  const Size size = {301, 203};
  for (uint32_t frame = 0; frame < 3; ++frame) {
    const Messages messages = client.send(desktop, {desktop.paste(corner, videoFrame(size, frame))});
    CHECK(encodingsIn(messages).starts_with("jpeg"));
    CHECK(sizeOf(messages) < 3 * size.width * size.height / 5);
  }
  const Surface shown(reference::Rgb{desktop.size, client.receiver.rgb()});
  CHECK(meanDifference(shown.part(corner, size).rgb(), desktop.part(corner, size).rgb()) < 4);
  CHECK(!client.receiver.shows(desktop));
  Surface around = desktop;
  around.paste(corner, shown.part(corner, size));
  CHECK(client.receiver.shows(around));

  CHECK(client.deliver(kStill / 2).empty());
  CHECK(!client.deliver(kStill / 2).empty());
  CHECK(client.receiver.shows(desktop));
  CHECK(client.deliver(kStill).empty());
}

TEST_CASE("JPEG rectangles are drawn in their places as libjpeg-turbo decodes them") {
  Receiving receiver;
  reference::BareSender sender;
  Surface expected(Size{200, 120});
  frames::CodedUpdate update{{.size = expected.size}};
  for (const auto& [corner, size] :
       std::vector<std::pair<Point, Size>>{{{0, 0}, {1, 1}}, {{3, 5}, {97, 51}}, {{101, 57}, {99, 63}}}) {
    auto [rectangle, payload] =
        frames::encodeJpeg(reference::photograph(size, corner.x).view(), 80, frames::kHalfChroma);
    expected.paste(corner, Surface(reference::decodeJpeg(frames::jpegIn(payload, rectangle))));
    rectangle.x = corner.x;
    rectangle.y = corner.y;
    update.add(rectangle, payload);
  }
  REQUIRE(receiver.apply({sender.grantFor(receiver.request()), sender.seal(update, true)}) == PXC_OK);
  CHECK(reference::largestDifference(receiver.rgb(), expected.rgb()) <= 2);
}

TEST_CASE("scrolling and a moved window are copies") {
  ThinClient client;
  Surface desktop = textScreen({800, 594}, 10);
  const size_t whole = sizeOf(client.send(desktop));
  for (const uint64_t firstLine : {11, 10}) {
    desktop = textScreen(desktop.size, firstLine);
    const Messages messages = client.send(desktop);
    CHECK(encodingsIn(messages) == "tiles copy");
    CHECK(sizeOf(messages) < whole / 4);
    CHECK(client.receiver.shows(desktop));
  }

  const Surface window = textScreen({400, 300});
  std::vector<size_t> sizes;
  for (const Point corner : {Point{50, 60}, {57, 63}, {350, 200}, {341, 200}}) {
    desktop = Surface(desktop.size, 0x336699);
    desktop.paste(corner, window);
    sizes.push_back(sizeOf(client.send(desktop)));
    CHECK(client.receiver.shows(desktop));
  }
  CHECK(*std::max_element(sizes.begin() + 1, sizes.end()) < sizes[0] / 10);
}

TEST_CASE("whatever happens, a still desktop is exact") {
  for (const uint64_t flags : {PXC_DESKTOP_LOSSLESS, UINT64_C(0)}) {
    ThinClient client(flags);
    std::mt19937 random(6);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    Surface desktop = textScreen({421, 263});
    client.send(desktop);
    for (int step = 0; step < 150; ++step) {
      std::vector<pxc_rectangle> damage(1 + random() % 3);
      for (pxc_rectangle& rectangle : damage) rectangle = changeAtRandom(desktop, random);
      client.sender.update(desktop, damage);
      client.deliver(static_cast<int64_t>(random() % (kStill / 2)));
      if (flags == 0 && step % 5 != 0) continue;
      client.deliver(flags == 0 ? kStill : 0);
      REQUIRE_MESSAGE(client.receiver.shows(desktop), "at step ", step);
    }
  }
}

TEST_CASE("only the damage is taken, in either byte order and at any stride") {
  ThinClient client(PXC_DESKTOP_LOSSLESS);
  Surface expected({50, 40}, 0x101010);
  client.send(expected);
  const Surface offered = noise(expected.size, 3);
  constexpr size_t kStride = 203;
  Bytes rgba(1 + kStride * 40, 0x55);
  const Bytes rgb = offered.rgb();
  for (size_t i = 0; i < offered.pixels.size(); ++i)
    std::copy_n(&rgb[3 * i], 3, &rgba[1 + i / 50 * kStride + i % 50 * 4]);
  const pxc_pixels pixels{sizeof pixels, &rgba[1], kStride, 50, 40, PXC_PIXELS_RGBA};
  const std::vector<pxc_rectangle> damage = {
      {-5, -5, 10, 8}, {45, 38, UINT32_MAX, UINT32_MAX}, {20, 20, 1, 1}, {9, 9, 0, 5}, {INT32_MAX, 0, 9, 9}};
  checkStatus(pxc_desktop_sender_update(client.sender.handle(), &pixels, damage.data(), damage.size()));
  client.deliver();
  for (const auto& [corner, size] :
       std::vector<std::pair<Point, Size>>{{{0, 0}, {5, 3}}, {{45, 38}, {5, 2}}, {{20, 20}, {1, 1}}})
    expected.paste(corner, offered.part(corner, size));
  CHECK(client.receiver.shows(expected));
}

TEST_CASE("the cursor has an image of its own, and moving it sends no pixels") {
  ThinClient client;
  const Surface desktop = textScreen({200, 100});
  client.send(desktop);
  const pxc_desktop_state& state = client.receiver.state;
  for (const Size size : {Size{256, 256}, {1, 1}, {17, 23}}) {
    const Surface shape = noise(size, 4);
    const pxc_pixels pixels = shape.described();
    checkStatus(
        pxc_desktop_sender_set_cursor(client.sender.handle(), &pixels, size.width - 1, size.height / 2));
    CHECK(encodingsIn(client.deliver()) == "cursor");
    CHECK((Size{state.cursor_width, state.cursor_height} == size && state.cursor_hot_x == size.width - 1 &&
           state.cursor_hot_y == size.height / 2));
    pxc_vulkan_picture image = pictureIn(client.receiver.images());
    image = {image.struct_size, client.receiver.images().cursor, image.format, image.layout, size.width,
             size.height};
    CHECK((vk::PictureReader(query(pxc_engine_get_vulkan, engine())).read(image, size) == shape.rgb()));
  }
  CHECK(state.cursor_shown == 0);
  checkStatus(pxc_desktop_sender_move_pointer(client.sender.handle(), 199, 7));
  CHECK(sizeOf(client.deliver()) < 64);
  CHECK((state.cursor_shown != 0 && state.pointer_x == 199 && state.pointer_y == 7));
  checkStatus(pxc_desktop_sender_move_pointer(client.sender.handle(), 200, 7));
  client.deliver();
  CHECK((state.cursor_shown == 0 && state.pictures == 1 && client.receiver.shows(desktop)));
}

// The recording has every encoding. Never regenerate it.
TEST_CASE_FIXTURE(Sandbox, "a recording of version 1 plays") {
  frames::DesktopReceiver receiver(*engine()->engine->backend, 3);
  receiver.rekey(Bytes(32, 1));
  remote::RecordReader recording(remote::kMaxToViewer);
  recording.feed(read(absolute(dataFile("stored/version-1.desktop"))));
  vk::PictureReader reader(query(pxc_engine_get_vulkan, engine()));
  const auto images = [&] { return vk::imagesOf(receiver.decoder()); };
  const frames::DesktopState& state = receiver.state();
  Messages messages;
  Bytes picture;
  Bytes shown;
  while (const auto record = recording.next()) {
    receiver.submit(messages.emplace_back(record->body));
    receiver.settle(true);
    if (state.pictures > 0) append(shown, picture = reader.read(pictureIn(images()), state.size));
  }
  CHECK(encodingsIn(messages) == "jpeg raw tiles copy cursor");
  CHECK((!receiver.takeRefusal() && state.ended && state.pointer == Point{30, 40}));
  // This is the hash of the pixels that were last given to the sender.
  CHECK(toHex(sha256(picture)) == "b46ffd24e6237187c7eb816109f62215cac510f0d5fa4c2113d84292e989b081");

  // The next hash covers every intermediate picture, since later ones hide the JPEG, and also the cursor.
  pxc_vulkan_picture cursor = pictureIn(images());
  cursor.image = images().cursor;
  cursor.width = state.cursorSize.width;
  cursor.height = state.cursorSize.height;
  append(shown, reader.read(cursor, state.cursorSize));
  CHECK(toHex(sha256(shown)) == "7f0a278e9d68284e3cd2c1d39be1a7ab1754c729afce17beaa79a3f8edb705b5");
}

TEST_SUITE_END();

}  // namespace pxc::test
