// Reads file.age into an engine's buffer with me.key, writes it to copy.age, and waits to be scanned. Its
// argument names the backend. With a second argument, it waits in the middle of the read instead.
#include <fcntl.h>
#include <unistd.h>

#include "api/owners.h"
#include "base/file.h"

namespace {

int waitToBeScanned(void* /*user*/, uint64_t /*done*/, uint64_t /*total*/) {
  fmt::print(stderr, "paused\n");
  return pause();
}

}  // namespace

int main(int count, char** arguments) try {
  using namespace pxc;
  const EngineHandle engine = createEngine(arguments[1]);
  const auto identity = create<IdentityHandle>(pxc_identity_load, engine.get(), "me.key");
  const auto file = create<AgeFileHandle>(pxc_age_open, identity.get(), "file.age");
  const BufferHandle buffer = createBuffer(engine.get(), pxc_age_size(file.get()));
  const pxc_age_range range{.memory = pxc_buffer_memory(buffer.get(), 0, pxc_age_size(file.get()))};
  const pxc_age_options options{.struct_size = sizeof options,
                                .progress = count > 2 ? waitToBeScanned : nullptr};
  checkStatus(pxc_age_read(file.get(), &range, 1, &options));
  const char* recipient = pxc_identity_recipient(identity.get(), 0);
  const File copy = File::open("copy.age", O_WRONLY, "the copy");
  checkStatus(pxc_age_write(engine.get(), &recipient, 1, &range.memory, 1, copy.descriptor(), nullptr));
  return waitToBeScanned(nullptr, 0, 0);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
