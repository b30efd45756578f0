#include "media/pipe_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "base/file.h"

namespace pxc::media {
namespace {

constexpr int kPipePollMilliseconds = 50;

bool isStandardInput(const Location& location) { return location.url.starts_with("pipe:"); }

class PipeStream : public ByteStream {
 public:
  PipeStream(const Location& location, AVIOInterruptCB interrupt) : interrupt_(interrupt) {
    if (!isStandardInput(location)) file_.emplace(File::open(location.name, O_RDONLY, location.name));
  }

  size_t read(MutableBytes to) override {
    pollfd awaited{file_ ? file_->descriptor() : STDIN_FILENO, POLLIN, 0};
    while (interrupt_.callback(interrupt_.opaque) == 0) {
      const int ready = poll(&awaited, 1, kPipePollMilliseconds);
      if (ready == 0) continue;
      const ssize_t count = ready > 0 ? ::read(awaited.fd, to.data(), to.size()) : -1;
      if (count >= 0) return count;
      if (errno != EINTR && errno != EAGAIN)
        throw Error(PXC_ERROR_IO, std::generic_category().message(errno));
    }
    throw Interrupted();
  }

 private:
  AVIOInterruptCB interrupt_;
  std::optional<File> file_;
};

}  // namespace

bool isPipe(const Location& location) {
  struct stat status {};
  return isStandardInput(location) || (!location.isNetwork && stat(location.name.c_str(), &status) == 0 &&
                                       (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)));
}

std::unique_ptr<ByteStream> openPipe(const Location& location, AVIOInterruptCB interrupt) {
  return std::make_unique<PipeStream>(location, interrupt);
}

}  // namespace pxc::media
