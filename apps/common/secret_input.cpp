#include "apps/common/secret_input.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "apps/common/terminal.h"
#include "base/key_file/secret_file.h"
#include "base/owned.h"

namespace pxc::app {
namespace {

constexpr size_t kMaxPassphraseSize = 1024;
constexpr size_t kLineEndSize = 2;

// Errors do not repeat the path, which may be a secret given by mistake.
File openSecretFile(const std::string& path, const char* name) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT)
    fail(PXC_ERROR_IO, "{} does not exist; give a file's path, or - for standard input", name);
  if (descriptor < 0) failSystem("open", name);
  return {descriptor, name};
}

// The terminal gets its echo back, even if a signal ends the program.
class EchoOff : public NonCopyable {
 public:
  explicit EchoOff(const File& terminal) {
    descriptor = terminal.descriptor();
    if (tcgetattr(descriptor, &before) != 0) failSystem("control", "the terminal");
    for (size_t i = 0; i < kSignals.size(); ++i) {
      struct sigaction action {};
      action.sa_handler = restoreAndEnd;
      action.sa_flags = SA_RESETHAND;
      sigaction(kSignals[i], &action, &actions_[i]);
    }
    termios quiet = before;
    quiet.c_lflag = (quiet.c_lflag & ~ECHO) | ECHONL | ICANON;
    if (tcsetattr(descriptor, TCSADRAIN, &quiet) != 0) failSystem("control", "the terminal");
  }

  ~EchoOff() override {
    tcsetattr(descriptor, TCSANOW, &before);
    for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &actions_[i], nullptr);
  }

 private:
  static void restoreAndEnd(int signal) {
    tcsetattr(descriptor, TCSAFLUSH, &before);
    kill(getpid(), signal);
  }

  static constexpr std::array<int, 4> kSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  static inline int descriptor = -1;
  static inline termios before{};
  std::array<struct sigaction, kSignals.size()> actions_{};
};

Secret passphraseIn(ByteView line) {
  if (!line.empty() && line.back() == '\n') {
    line = line.first(line.size() - 1);
    if (!line.empty() && line.back() == '\r') line = line.first(line.size() - 1);
  }
  if (line.empty()) fail(PXC_ERROR_WRONG_KEY, "the passphrase is empty; give one");
  if (line.size() > kMaxPassphraseSize)
    fail(PXC_ERROR_WRONG_KEY, "the passphrase is too long; it may have {} bytes", kMaxPassphraseSize);
  return Secret::copyOf(line);
}

Secret askOnce(File& prompts, const File& keyboard, std::string_view question) {
  const EchoOff quiet(keyboard);
  prompts.write(viewOf(printable(question) + ": "));
  // A terminal gives one whole line, so none of a long one is left for the shell.
  Secret line(4 * kKiB);
  const ssize_t size = read(keyboard.descriptor(), line.bytes().data(), line.bytes().size());
  if (size < 0) failSystem("read", "the terminal");
  return passphraseIn(line.view().first(size));
}

Secret askOn(File& prompts, const File& keyboard, const PassphrasePrompt& prompt) {
  Secret first = askOnce(prompts, keyboard, prompt.question);
  if (!prompt.isNew) return first;
  const Secret second = askOnce(prompts, keyboard, "The same passphrase again");
  if (first.view().size() != second.view().size() ||
      CRYPTO_memcmp(first.view().data(), second.view().data(), first.view().size()) != 0) {
    fail(PXC_ERROR_WRONG_KEY, "the two passphrases differ; try again");
  }
  return first;
}

File openTerminal(const PassphrasePrompt& prompt) {
  const int descriptor = open("/dev/tty", O_RDWR | O_CLOEXEC);
  if (descriptor < 0) {
    fail(PXC_ERROR_WRONG_KEY, "there is no terminal on which to ask for a passphrase{}",
         prompt.option != nullptr ? fmt::format("; pipe it in, with '{} -'", prompt.option) : "");
  }
  return {descriptor, "the terminal"};
}

}  // namespace

std::function<Secret()> passphraseFrom(const std::optional<std::string>& file,
                                       const PassphrasePrompt& prompt) {
  return [=] {
    File source = file ? openSecretFile(*file, "the passphrase file") : openTerminal(prompt);
    if (isatty(source.descriptor()) != 0) {
      File terminal = openTerminal(prompt);
      return askOn(terminal, source, prompt);
    }
    if (source.size()) warn("the passphrase is in a regular file, and so stays on disk; prefer a pipe");
    return passphraseIn(readSecret(source, kMaxPassphraseSize + kLineEndSize).view());
  };
}

Secret readSecretFile(const std::string& path, const char* name, size_t maxSize) {
  File file = openSecretFile(path, name);
  return readSecret(file, maxSize);
}

}  // namespace pxc::app
