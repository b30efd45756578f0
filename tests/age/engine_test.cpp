// age on an engine, against the host's implementation and Debian's age.
#include <sys/mman.h>
#include <unistd.h>

#include <future>
#include <random>

#include "age/engine/steps.h"
#include "api/handles.h"
#include "base/host_crypto.h"
#include "engine/key_agreement.h"
#include "tests/age/on_engine.h"
#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

using age::kChunkSize;
// This is more than one step, and ends within a block.
constexpr size_t kLongSize = (age::kChunksPerStep + 3) * kChunkSize + 1001;

struct AgeOnEngine : Sandbox {
  void writeAge(std::span<const pxc_memory> parts,
                std::vector<const char*> recipients = {kExampleRecipient.data()},
                int flags = O_WRONLY | O_TRUNC, const pxc_age_options* options = nullptr) const {
    if (!has("file.age")) write("file.age", {});
    const File file = File::open(path("file.age"), flags, "the file");
    checkStatus(pxc_age_write(engine(), recipients.data(), recipients.size(), parts.data(), parts.size(),
                              file.descriptor(), options));
  }

  static Bytes decryptedOnHost(ByteView file) {
    Refusal refusal;
    Bytes plaintext = decryptedByExample(file, false, refusal);
    CHECK(refusal.message.empty());
    return plaintext;
  }
};

// Lays random ranges, some of them with rows, at odd places in memory, and works out what that must then
// hold.
struct RandomRanges {
  RandomRanges(ByteView plaintext, size_t count, uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto upTo = [&](uint64_t limit) {
      return 1 + random() % std::min(limit, uint64_t{1} << random() % 22);
    };
    for (size_t i = 0; i < count; ++i) {
      const uint64_t offset = random() % plaintext.size() / (i % 3 == 0 ? 16 : 1) * (i % 3 == 0 ? 16 : 1);
      const uint64_t left = plaintext.size() - offset;
      const uint64_t rowSize = upTo(left);
      const uint64_t stride = rowSize + upTo(left) - 1;
      const uint64_t rows = i % 2 == 0 ? 1 : upTo(std::min<uint64_t>(40, (left - rowSize) / stride + 1));
      wanted.resize(i % 3 == 0 ? roundUp(wanted.size() + 1, 16) : wanted.size() + upTo(40), kFiller);
      ranges.push_back({offset, {.offset = wanted.size(), .size = rows * rowSize}, i % 2 * rowSize, stride});
      for (uint64_t row = 0; row < rows; ++row)
        append(wanted, plaintext.subspan(offset + row * stride, rowSize));
    }
    wanted.push_back(kFiller);
  }

  Bytes read(const AgeFileHandle& file, bool toHost) {
    Bytes host(wanted.size(), kFiller);
    const OnDevice device(host);
    for (pxc_age_range& range : ranges) {
      const pxc_memory whole = toHost ? hostMemory(host) : device.all();
      range.memory = {whole.kind, whole.handle, range.memory.offset, range.memory.size};
    }
    checkStatus(pxc_age_read(file.get(), ranges.data(), ranges.size(), nullptr));
    return toHost ? host : device.read();
  }

  static constexpr uint8_t kFiller = 0xa5;
  std::vector<pxc_age_range> ranges;
  Bytes wanted;
};

}  // namespace

TEST_SUITE_BEGIN("age/engine");

TEST_CASE("the device's HMAC is OpenSSL's, at each edge of a block and of a piece") {
  Backend& backend = *engine()->engine->backend;
  const Bytes secret = randomBytes(32, 1);
  const std::unique_ptr<Key> key = backend.importKey({nullptr, secret.size()}, secret);
  for (const size_t size : {0, 1, 55, 56, 64, 3063, 3064, 3072, 70000}) {
    const Bytes message = randomBytes(size, size);
    CHECK(backend.createKeyAgreement()->hmac(*key, message) == hmacSha256(secret, message));
  }
}

TEST_CASE_FIXTURE(AgeOnEngine, "files of each awkward size pass between the device and the host's age") {
  for (const size_t size :
       std::initializer_list<size_t>{0, 1, 15, 16, 17, 127, 129, 2049, kChunkSize - 1, kChunkSize,
                                     kChunkSize + 1, age::kChunksPerStep * kChunkSize, kLongSize}) {
    INFO(size);
    const Bytes plaintext = randomBytes(size, size);
    HeldAgeFile held(encryptedOnHost(plaintext));
    CHECK(readWhole(held.open()) == plaintext);
    const OnDevice source(randomBytes(size + 1, size));
    writeAge(std::array{source.at(0, size)});
    CHECK(std::ranges::equal(decryptedOnHost(read("file.age")), ByteView(source.read()).first(size)));
  }
}

TEST_CASE("any ranges and rows arrive at any alignment, and nothing else is written") {
  const Bytes plaintext = randomBytes(kLongSize, 1);
  HeldAgeFile held(encryptedOnHost(plaintext));
  const AgeFileHandle file = held.open();
  for (uint64_t seed = 0; seed < 12; ++seed) {
    INFO(seed);
    RandomRanges ranges(plaintext, seed == 0 ? 150 : 2 * seed, seed);
    CHECK(ranges.read(file, seed % 4 == 3) == ranges.wanted);
  }
}

TEST_CASE_FIXTURE(AgeOnEngine, "parts of any size, on the device or the host, are written end to end") {
  const Bytes bytes = randomBytes(kLongSize, 2);
  const OnDevice device(bytes);
  for (const uint64_t maxSize : {3000, 400000}) {
    std::mt19937_64 random(maxSize);
    std::vector<pxc_memory> parts = {pxc_host_memory(bytes.data(), 77), device.at(0, 0)};
    Bytes wanted(bytes.begin(), bytes.begin() + 77);
    while (wanted.size() < (maxSize < kChunkSize ? 3 * kChunkSize : 2 * kLongSize)) {
      parts.push_back(device.at(random() % (kLongSize - maxSize), random() % maxSize));
      append(wanted, ByteView(bytes).subspan(parts.back().offset, parts.back().size));
    }
    writeAge(parts);
    CHECK(decryptedOnHost(read("file.age")) == wanted);
  }
}

TEST_CASE("a read takes from the file only the chunks that its rows touch") {
  HeldAgeFile held(encryptedOnHost(randomBytes(kLongSize, 3)));
  const AgeFileHandle file = held.open();
  const OnDevice memory(Bytes(400));
  const std::array ranges = {pxc_age_range{kChunkSize - 50, memory.at(0, 100)},
                             pxc_age_range{5 * kChunkSize, memory.at(100, 300), 100, 10 * kChunkSize}};
  held.readSize = 0;
  checkStatus(pxc_age_read(file.get(), ranges.data(), ranges.size(), nullptr));
  CHECK(held.readSize == 5 * age::kSealedChunkSize);
}

TEST_CASE("a changed chunk is named and gives zeros, and the others can still be read") {
  Bytes plaintext = randomBytes(3 * kChunkSize + 5, 4);
  const Bytes intact = encryptedOnHost(plaintext);
  const size_t second = intact.size() - age::sealedSize(plaintext.size()) + age::kSealedChunkSize;
  std::fill_n(plaintext.begin() + kChunkSize, kChunkSize, 0);
  for (const size_t at : {size_t{0}, kChunkSize - 1, kChunkSize, kChunkSize + 15}) {
    HeldAgeFile held(intact);
    held.bytes[second + at] ^= 0x10;
    const AgeFileHandle file = held.open();
    const OnDevice memory(Bytes(plaintext.size(), 1));
    pxc_age_range range{.memory = memory.all()};
    CHECK(pxc_age_read(file.get(), &range, 1, nullptr) == PXC_ERROR_AUTHENTICATION);
    CHECK(std::string_view(pxc_error_message()).ends_with("starts at byte 65536 of the plaintext"));
    CHECK(memory.read() == plaintext);
    range = {2 * kChunkSize, memory.at(0, kChunkSize + 5)};
    CHECK(pxc_age_read(file.get(), &range, 1, nullptr) == PXC_OK);
  }
}

TEST_CASE("a file that is cut off or lengthened does not open") {
  const Bytes intact = encryptedOnHost(randomBytes(2 * kChunkSize, 5));
  const IdentityHandle identity = importIdentity();
  constexpr auto kSealed = static_cast<ptrdiff_t>(age::kSealedChunkSize);
  for (const ptrdiff_t change :
       std::initializer_list<ptrdiff_t>{-1, -16, 16 - kSealed, 5 - kSealed, -kSealed, -2 * kSealed,
                                        -2 * kSealed - 1, 1, 16, 17, kSealed}) {
    INFO(change);
    HeldAgeFile held(intact);
    held.bytes.resize(intact.size() + change);
    CHECK(statusOf([&] { held.open(identity); }) == PXC_ERROR_TRUNCATED);
  }
}

TEST_CASE_FIXTURE(AgeOnEngine, "a file that shrinks once it is open, or cannot be read, is reported") {
  write("file.age", encryptedOnHost(randomBytes(2 * kChunkSize, 6)));
  const IdentityHandle identity = importIdentity();
  const auto open = [&](const char* name) {
    return create<AgeFileHandle>(pxc_age_open, identity.get(), path(name).c_str());
  };
  const AgeFileHandle file = open("file.age");
  HeldAgeFile held(read("file.age"));
  const AgeFileHandle called = held.open();
  must("truncate -s 70000 file.age; mkfifo pipe");
  held.bytes.clear();
  CHECK(statusOf([&] { readWhole(file); }) == PXC_ERROR_TRUNCATED);
  CHECK(statusOf([&] { readWhole(called); }) == PXC_ERROR_IO);
  for (const char* name : {"absent", "pipe", "."}) CHECK(statusOf([&] { open(name); }) == PXC_ERROR_IO);
  CHECK(statusOf([&] { open("key"); }) == PXC_ERROR_FORMAT);
}

TEST_CASE_FIXTURE(AgeOnEngine, "a generated identity opens what is written to it, and stays where it is") {
  const auto made = create<IdentityHandle>(pxc_identity_generate, engine());
  const char* recipient = pxc_identity_recipient(made.get(), 0);
  CHECK(pxc_identity_recipient(made.get(), 1) == nullptr);
  CHECK(std::string(recipient) !=
        pxc_identity_recipient(create<IdentityHandle>(pxc_identity_generate, engine()).get(), 0));
  const age::FileKey key = age::FileKey::generate();
  HeldAgeFile held({});
  age::encrypt(
      key.headerFor({age::parseRecipient(viewOf(kExampleRecipient)), age::parseRecipient(viewOf(recipient))}),
      key, {age::sourceOf(viewOf("text"))}, appendingTo(held.bytes));
  CHECK(std::ranges::equal(readWhole(held.open(made)), viewOf("text")));
  CHECK(refusalOf([&] {
          HeldAgeFile(encryptedOnHost({})).open(made);
        }).says(fmt::format("not encrypted to {}", recipient)));
  CHECK(statusOf([&] { create<IdentityHandle>(pxc_identity_copy, made.get(), engine()); }) ==
        PXC_ERROR_DENIED);
}

TEST_CASE_FIXTURE(AgeOnEngine, "identities are loaded, and copied to the host and back") {
  const age::NewIdentity other = age::generateIdentity();
  write("me.key", other.fileText.view());
  must(fmt::format("printf '%s\\r\\n' {} >>me.key", kExampleIdentity));
  const auto loaded = create<IdentityHandle>(pxc_identity_load, engine(), path("me.key").c_str());
  CHECK(pxc_identity_recipient(loaded.get(), 0) == age::textOf(other.recipient));
  CHECK(pxc_identity_recipient(loaded.get(), 1) == kExampleRecipient);
  const auto onHost = create<IdentityHandle>(pxc_identity_copy, loaded.get(), createEngine("cpu").get());
  const auto back = create<IdentityHandle>(pxc_identity_copy, onHost.get(), engine());
  CHECK(readWhole(HeldAgeFile(inArmour(encryptedOnHost(hex("0102")))).open(back)) == hex("0102"));
  CHECK(statusOf([&] { create<IdentityHandle>(pxc_identity_load, engine(), "absent"); }) == PXC_ERROR_IO);
  CHECK(statusOf([&] { importIdentity(kExampleRecipient); }) == PXC_ERROR_WRONG_KEY);
}

TEST_CASE_FIXTURE(AgeOnEngine,
                  "a file starts at the descriptor's position, on a disk, on tmpfs or in a pipe") {
  const Bytes plaintext = randomBytes(kLongSize, 7);
  const OnDevice source(plaintext);
  const pxc_memory part = source.all();
  const char* recipient = kExampleRecipient.data();
  const auto writeTo = [&](File file) {
    file.write(viewOf("before"));
    checkStatus(pxc_age_write(engine(), &recipient, 1, &part, 1, file.descriptor(), nullptr));
    file.write(viewOf("after"));
  };
  const auto check = [&](ByteView all) {
    CHECK(std::ranges::equal(all.last(5), viewOf("after")));
    CHECK(decryptedOnHost(all.subspan(6, all.size() - 11)) == plaintext);
  };
  for (const int flags : {O_RDWR, O_WRONLY | O_APPEND}) {
    write("file.age", {});
    writeTo(File::open(path("file.age"), flags, "the file"));
    check(read("file.age"));
  }
  const File inMemory(memfd_create("age", MFD_CLOEXEC), "a file in memory");
  writeTo(File(dup(inMemory.descriptor()), "a file in memory"));
  Bytes all(inMemory.size().value());
  inMemory.readAt(0, all);
  check(all);
  const auto reader = start("mkfifo pipe; cat pipe >piped");
  REQUIRE(eventually([&] { return has("pipe"); }));
  writeTo(File::open(path("pipe"), O_WRONLY, "the pipe"));
  reader->wait();
  check(read("piped"));
  CHECK(statusOf([&] { writeTo(File::open("/dev/full", O_WRONLY, "the file")); }) == PXC_ERROR_IO);
  CHECK(pxc_age_write(engine(), &recipient, 1, &part, 1, -1, nullptr) == PXC_ERROR_IO);
}

TEST_CASE_FIXTURE(AgeOnEngine, "progress ends at the total, and can cancel") {
  const Bytes plaintext = randomBytes(kLongSize, 8);
  HeldAgeFile held(encryptedOnHost(plaintext));
  const OnDevice memory(plaintext);
  const pxc_age_range range{.memory = memory.all()};
  uint64_t latest = 0;
  auto options = sized<pxc_age_options>();
  options.user = &latest;
  options.progress = [](void* user, uint64_t done, uint64_t total) {
    return std::exchange(*static_cast<uint64_t*>(user), done) <= done && total == kLongSize ? 0 : 1;
  };
  CHECK(pxc_age_read(held.open().get(), &range, 1, &options) == PXC_OK);
  CHECK(latest == kLongSize);
  options.progress = [](void*, uint64_t, uint64_t) { return 1; };
  CHECK(pxc_age_read(held.open().get(), &range, 1, &options) == PXC_ERROR_CANCELLED);
  CHECK(statusOf([&] {
          writeAge(std::array{memory.all()}, {kExampleRecipient.data()}, O_WRONLY, &options);
        }) == PXC_ERROR_CANCELLED);
}

TEST_CASE("progress goes on while the source stalls") {
  struct Stalling {
    Bytes file = encryptedOnHost(Bytes(kLongSize));
    std::atomic<int> reportsToWaitFor = 0;
  } source;
  const auto read = [](void* user, uint64_t offset, void* to, size_t size) {
    auto& stalling = *static_cast<Stalling*>(user);
    std::copy_n(&stalling.file.at(offset), size, static_cast<uint8_t*>(to));
    return eventually([&] { return stalling.reportsToWaitFor <= 0; }) ? 0 : 1;
  };
  const auto file = create<AgeFileHandle>(pxc_age_open_callback, importIdentity().get(), +read, &source,
                                          source.file.size());
  source.reportsToWaitFor = 3;
  auto options = sized<pxc_age_options>();
  options.user = &source;
  options.progress = [](void* user, uint64_t, uint64_t) {
    --static_cast<Stalling*>(user)->reportsToWaitFor;
    return 0;
  };
  const OnDevice memory((Bytes(kLongSize)));
  const pxc_age_range range{.memory = memory.all()};
  CHECK(pxc_age_read(file.get(), &range, 1, &options) == PXC_OK);
}

TEST_CASE("threads read one file at once, while keys come and go") {
  const Bytes plaintext = randomBytes(kLongSize, 9);
  HeldAgeFile held(encryptedOnHost(plaintext));
  const AgeFileHandle file = held.open();
  std::vector<std::future<Bytes>> results;
  results.reserve(3);
  for (int i = 0; i < 3; ++i)
    results.push_back(std::async(std::launch::async, [&] { return readWhole(file); }));
  std::vector<KeyHandle> keys;
  while (keys.size() < 70) keys.push_back(importKey(engine(), nullptr, hex("01")));
  for (std::future<Bytes>& result : results) CHECK(result.get() == plaintext);
}

TEST_CASE_FIXTURE(AgeOnEngine, "wrong calls are refused, and write nothing") {
  HeldAgeFile held(encryptedOnHost(Bytes(100, 7)));
  const AgeFileHandle file = held.open();
  const OnDevice memory(Bytes(200));
  const auto statusFor = [&](std::vector<pxc_age_range> ranges, const pxc_age_options* options = nullptr) {
    ranges.insert(ranges.begin(), {0, memory.at(190, 10)});
    return pxc_age_read(file.get(), ranges.data(), ranges.size(), options);
  };
  for (const pxc_age_range& range : std::vector<pxc_age_range>{{0, memory.at(0, 101)},
                                                               {100, memory.at(0, 1)},
                                                               {UINT64_MAX, memory.at(0, 2)},
                                                               {0, memory.at(0, 10), 3, 4},
                                                               {0, memory.at(0, 10), 5, 4},
                                                               {0, memory.at(0, 10), 5, 96},
                                                               {0, memory.at(0, 15), 5, uint64_t{1} << 63},
                                                               {0, memory.at(195, 10)}})
    CHECK(statusFor({range}) == PXC_ERROR_ARGUMENT);
  CHECK(statusFor({{0, memory.at(181, 10)}}) == PXC_ERROR_OVERLAP);
  auto options = sized<pxc_age_options>();
  options.verdict = memory.at(0, 4);
  CHECK(statusFor({}, &options) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_age_read(file.get(), nullptr, 1, nullptr) == PXC_ERROR_ARGUMENT);
  CHECK(pxc_age_read(nullptr, nullptr, 0, nullptr) == PXC_ERROR_ARGUMENT);
  CHECK(memory.read() == Bytes(200));

  const std::string lowOrder = age::textOf(age::Recipient{});
  CHECK(statusOf([&] { writeAge({}, {}); }) == PXC_ERROR_ARGUMENT);
  CHECK(statusOf([&] { writeAge({}, {"age1"}); }) == PXC_ERROR_WRONG_KEY);
  CHECK(statusOf([&] { writeAge({}, {kExampleRecipient.data(), lowOrder.c_str()}); }) == PXC_ERROR_WEAK_KEY);
  CHECK(statusOf([&] { writeAge({}, std::vector(4097, kExampleRecipient.data())); }) == PXC_ERROR_LIMIT);
  CHECK(read("file.age").empty());
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(AgeOnEngine, "Debian's age opens the device's file, and the device opens its" *
                                   doctest::test_suite("age/engine:interop")) {
  need({"age", "age-keygen"});
  const Bytes plaintext = randomBytes(kLongSize, 10);
  write("plain", plaintext);
  must("age-keygen -o me.key; age -e -i me.key -o theirs.age plain");
  const auto me = create<IdentityHandle>(pxc_identity_load, engine(), path("me.key").c_str());
  CHECK(readWhole(create<AgeFileHandle>(pxc_age_open, me.get(), path("theirs.age").c_str())) == plaintext);
  const OnDevice source(plaintext);
  writeAge(std::array{source.all()}, {kExampleRecipient.data(), pxc_identity_recipient(me.get(), 0)});
  must("age -d -i me.key file.age | cmp - plain");
}

TEST_CASE("an engine with no X25519 says so" * doctest::test_suite("age/engine:refusal")) {
  CHECK(refusalOf([] { importIdentity(); }).says("the gl backend lacks X25519"));
}

}  // namespace pxc::test
