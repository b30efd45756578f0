#include <random>

#include "apps/pixelcrypt-remote/link/records.h"
#include "apps/pixelcrypt-remote/link/socket.h"
#include "tests/fuzz/message_harness.h"
#include "tests/support/sandbox.h"

namespace pxc::test {

TEST_SUITE_BEGIN("frames/desktop/parser");

TEST_CASE_FIXTURE(Sandbox, "every cut and many changes of a recording's headers are parsed or refused") {
  remote::RecordReader reader(remote::kMaxToViewer);
  reader.feed(read(absolute(dataFile("stored/version-1.desktop"))));
  std::mt19937 random(2);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  size_t count = 0;
  for (; const std::optional<remote::Record> record = reader.next(); ++count) {
    const Bytes& message = record->body;
    CHECK(fuzzMessages(message) == 1);
    const size_t headSize = std::min<size_t>(message.size(), 200);
    for (size_t size = 0; size < headSize; ++size) CHECK_NOTHROW(fuzzMessages(ByteView(message).first(size)));
    for (int round = 0; round < 1000; ++round) {
      Bytes changed = message;
      for (int i = 0; i <= round % 3; ++i) changed[random() % headSize] = static_cast<uint8_t>(random());
      CHECK_NOTHROW(fuzzMessages(changed));
    }
  }
  CHECK(count > 4);
}

TEST_CASE("input records are as the format says, however they are cut") {
  using namespace remote;
  RecordReader reader(kMaxToServer);
  std::vector<Input> inputs;
  for (const uint8_t byte : hex("060000000503010020ac"
                                "0100000000"
                                "07000000020104"
                                "6300000001ff"
                                "080000000401020304")) {
    reader.feed({&byte, 1});
    const std::optional<Record> record = reader.next();
    if (record && inputIn(*record)) inputs.push_back(*inputIn(*record));
  }
  CHECK(inputs ==
        std::vector<Input>{KeyInput{0x10020ac, true, true}, ButtonInput{4, true}, MotionInput{258, 772}});
  for (const Record& record : {Record{RecordKind::Button, {1, 0}},
                               {RecordKind::Button, {1, 10}},
                               {RecordKind::Key, {1, 0, 0, 0, 0}},
                               {RecordKind::Motion, {1, 2, 3}},
                               {RecordKind::Motion, Bytes(5)}})
    CHECK(statusOf([&] { inputIn(record); }) == PXC_ERROR_FORMAT);
  reader.feed(hex("0a00100001"));
  CHECK(statusOf([&] { reader.next(); }) == PXC_ERROR_LIMIT);
}

TEST_CASE("addresses") {
  for (const char* text : {"127.0.0.1:5970", "[::1]:65535", "0.0.0.0:0"})
    CHECK(remote::resolve(text).at(0).name() == text);
  for (const char* text : {"", "5970", ":5970", "localhost", "localhost:", "localhost:65536", "localhost:-1",
                           "localhost:59x", "::1:5970", "[]:1"})
    CHECK(statusOf([&] { remote::resolve(text); }) == PXC_ERROR_ARGUMENT);
}

TEST_SUITE_END();

}  // namespace pxc::test
