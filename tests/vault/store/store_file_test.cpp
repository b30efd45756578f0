#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "tests/vault/store/support.h"

namespace pxc::test {
namespace {

using namespace vault;
using FileNames = std::vector<std::string>;

struct NewStore : Sandbox {
  NewStore() { createStore(store, fixedPassphrase(kStorePassphrase), kCheapScrypt); }
  const std::string store = path("store");
};

void addNumberedKey(OpenStore& open) {
  open.records.push_back(open.aesRecord(std::to_string(open.records.size()), Bytes(16)));
  open.save();
}

TEST_SUITE("vault/store/store_file") {
  TEST_CASE_FIXTURE(NewStore, "a new store replaces nothing") {
    must("ln -s nowhere dangling; mkdir folder");
    const Bytes before = read("store");
    for (const char* name : {"store", "key", "dangling", "folder"}) {
      checkRefusal([&] { createStore(path(name), neverAsked); }, PXC_ERROR_EXISTS, "never overwritten");
    }
    CHECK(read("store") == before);
    const auto whileAsking = [&] {
      write("late", viewOf("mine"));
      return fixedPassphrase("passphrase")();
    };
    checkRefusal([&] { createStore(path("late"), whileAsking, kCheapScrypt); }, PXC_ERROR_EXISTS,
                 "never overwritten");
    CHECK(read("late").size() == 4);
    CHECK(list() == FileNames{"dangling", "folder", "key", "late", "store"});
  }

  TEST_CASE_FIXTURE(Sandbox, "what is not a store is named, and left alone") {
    must("mkfifo pipe; truncate -s 1G huge");
    checkRefusal([&] { Store{path("missing")}; }, PXC_ERROR_IO, "pixelcrypt-vault init");
    checkRefusal([&] { Store{path("pipe")}; }, PXC_ERROR_IO, "not a regular file");
    checkRefusal([&] { Store{path("key")}; }, PXC_ERROR_FORMAT, "not a vault's store");
    checkRefusal([&] { Store{path("huge")}; }, PXC_ERROR_FORMAT, "too large");
    checkRefusal([&] { createStore(path("missing/store"), neverAsked); }, PXC_ERROR_IO, "does not exist");
    CHECK(list() == FileNames{"huge", "key", "pipe"});
  }

  TEST_CASE_FIXTURE(NewStore, "a store has one user at a time, by whichever link") {
    must("mkdir elsewhere; ln -s ../store elsewhere/link");
    {
      OpenStore open(path("elsewhere/link"));
      addNumberedKey(open);
      checkRefusal([&] { Store{store}; }, PXC_ERROR_STATE, "in use");
      checkRefusal([&] { changeOnHost(store, neverAsked, neverAsked); }, PXC_ERROR_STATE, "in use");
    }
    CHECK(is_symlink(path("elsewhere/link")));
    CHECK(OpenStore(store).records.size() == 1);
  }

  TEST_CASE_FIXTURE(NewStore, "a write keeps the owner, and the mode is 0600 whatever the umask") {
    CHECK(must("stat -c %a store").output == "600\n");
    const uid_t owner = geteuid() == 0 ? 65534 : geteuid();
    must(fmt::format("chown {} store; chmod 644 store", owner));
    const mode_t mask = umask(0277);
    changeOnHost(store, fixedPassphrase(kStorePassphrase), fixedPassphrase("next"));
    umask(mask);
    CHECK(must("stat -c '%a %u' store").output == fmt::format("600 {}\n", owner));
  }

  TEST_CASE_FIXTURE(NewStore, "a lock that is left behind has the store's owner, or else the folder's") {
    const uid_t owner = geteuid() == 0 ? 65534 : geteuid();
    must(fmt::format("mkdir folder; chown {} store folder", owner));
    for (const char* name : {"store", "folder/new"}) {
      std::optional<StoreLock> lock;
      {
        const StoppedChild killed([&] {
          umask(0277);
          lock.emplace(path(name));
        });
      }
      CHECK(must(fmt::format("stat -c '%a %u' {}.lock", name)).output == fmt::format("600 {}\n", owner));
    }
    must("ln -f key store.lock");
    const StoreLock linked(store);
    CHECK(must("stat -c %u key").output == fmt::format("{}\n", geteuid()));
  }

  TEST_CASE_FIXTURE(NewStore, "a write that runs out of room changes nothing") {
    const Bytes before = read("store");
    OpenStore open(store);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{before.size(), usual.rlim_max};
    static_cast<void>(signal(SIGXFSZ, SIG_IGN));
    setrlimit(RLIMIT_FSIZE, &tight);
    const pxc_status status = statusOf([&] { addNumberedKey(open); });
    setrlimit(RLIMIT_FSIZE, &usual);
    CHECK(status == PXC_ERROR_IO);
    CHECK(read("store") == before);
    CHECK(open.store.load(open.job).records.empty());
    CHECK(list() == FileNames{"key", "store", "store.lock"});
    CHECK_NOTHROW(open.save());
  }

  TEST_CASE_FIXTURE(NewStore,
                    "a writer that is killed loses no key that it had saved, and leaves no stray file") {
    size_t acknowledged = 0;
    for (int round = 0; round < 60; ++round) {
      std::array<int, 2> ends{};
      REQUIRE(pipe(ends.data()) == 0);
      File fromWriter(ends[0], "the pipe");
      {
        File toTest(ends[1], "the pipe");
        const StoppedChild writer([&] {
          OpenStore open(store);
          static_cast<void>(raise(SIGSTOP));
          while (true) {
            addNumberedKey(open);
            toTest.write(viewOf("+"));
          }
        });
        kill(writer.id(), SIGCONT);
        std::this_thread::sleep_for(std::chrono::microseconds(170 * round));
      }
      Bytes marks(kMaxKeys);
      acknowledged += fromWriter.read(marks);
      const size_t found = OpenStore(store).records.size();
      REQUIRE((found == acknowledged || found == acknowledged + 1));
      acknowledged = found;
      CHECK(list() == FileNames{"key", "store"});
    }
    CHECK(acknowledged > 0);
  }
}

}  // namespace
}  // namespace pxc::test
