#include "apps/pixelcrypt-remote/server/users.h"

#include <fcntl.h>

#include "age/key_lines.h"
#include "apps/common/terminal.h"
#include "base/file.h"
#include "base/key_file/encoding.h"

namespace pxc::remote {

Users::Users(std::string path) : path_(std::move(path)) {
  try {
    age::parseRecipientsFile(read());
  } catch (const Error& error) {
    fail(PXC_ERROR_WRONG_KEY, "cannot use the recipients file: {}", error.what());
  }
}

Bytes Users::read() const {
  // Opening a pipe would otherwise wait for a writer.
  File file = File::open(path_, O_RDONLY | O_NONBLOCK, "it");
  const std::optional<uint64_t> size = file.size();
  if (!size)
    fail(PXC_ERROR_WRONG_KEY, "it is not a regular file, and the server must read it again and again");
  if (*size > age::kMaxRecipientsFileSize)
    fail(PXC_ERROR_WRONG_KEY, "it is past the limit of {} MiB", age::kMaxRecipientsFileSize / kMiB);
  Bytes contents(*size);
  contents.resize(file.read(contents));
  return contents;
}

void Users::complain(const std::string& problem) {
  if (std::exchange(problem_, problem) != problem && !problem.empty()) app::warn(problem);
}

void Users::refresh() {
  try {
    Bytes contents = read();
    if (contents == contents_) return;
    contents_ = std::move(contents);
  } catch (const Error& error) {
    contents_.clear();
    recipients_.clear();
    return complain(fmt::format("the recipients file lets nobody in: {}", error.what()));
  }
  recipients_.clear();
  std::string problem;
  Bytes text(contents_.size());
  age::forEachKeyLine(narrowText(contents_, text), [&](ByteView line) {
    try {
      recipients_.insert(age::parseRecipient(line));
    } catch (const Error& error) {
      problem = fmt::format("a line of the recipients file is passed over: {}", error.what());
    }
  });
  complain(problem);
}

}  // namespace pxc::remote
