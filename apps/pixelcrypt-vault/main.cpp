#include <CLI/CLI.hpp>

#include "apps/common/program.h"
#include "apps/pixelcrypt-vault/commands.h"
#include "vault/algorithms/name.h"
#include "vault/protocol/input_error.h"

namespace pxc::vault {
namespace {

constexpr const char* kFirstSteps = R"(To start:
  pixelcrypt-vault init --store my.vault
  export PIXELCRYPT_VAULT_SOCKET=$PWD/vault.sock
  pixelcrypt-vault serve --store my.vault
Then, in another terminal with the same variable:
  pixelcrypt-vault generate p256 --name web)";

using ClientCommand = void (*)(Control&, const CommandOptions&);

const char* hintFor(InputError::Cause cause) {
  using enum InputError::Cause;
  switch (cause) {
    case SymmetricKeyFile:
      return "import it with --aes or --hmac";
    case NoStoreFolder:
      return "make it, or choose another --store";
    case NoSocketFolder:
      return "make it, or choose another --socket";
    case SocketFolderNotWritable:
      return "choose another --socket";
    case NotASocket:
      return "move it, or choose another --socket";
    case SocketInUse:
      return "stop it, or choose another --socket";
    case GpuHasDisplay:
      return "use '--gpu shared', or choose another GPU with CUDA_VISIBLE_DEVICES";
  }
  return "see --help";
}

class CommandLine {
 public:
  explicit CommandLine(CLI::App& program) : program_(program) {
    addStoreCommands();
    addKeyCommands();
    addFiles(addOnKey("encrypt", "Put a file in an authenticated envelope, with an AES key", encryptCommand));
    addFiles(addOnKey("decrypt", "Check and open an envelope", decryptCommand));
    addReports();
    // The footer is set last, or each subcommand would inherit it.
    program_.footer(kFirstSteps);
  }

  void run(int argc, char** argv) {
    try {
      app::parseArguments(program_, argc, argv);
    } catch (const InputError& error) {
      fail(error.status(), "{}; {}", error.what(), hintFor(error.cause()));
    } catch (const Error& error) {
      if (hasStrayStore()) {
        fail(PXC_ERROR_ARGUMENT,
             "only init, passwd and serve take --store, after their name; the other commands ask the daemon "
             "that 'pixelcrypt-vault serve' starts");
      }
      // A missing vault key has the exit status of any other missing key.
      if (error.status() == PXC_ERROR_NO_SUCH_KEY) throw Error(PXC_ERROR_WRONG_KEY, error.what());
      throw;
    }
  }

 private:
  bool hasStrayStore() const {
    return std::ranges::any_of(program_.remaining(/*recurse=*/true), [](const std::string& word) {
      return word == "--store" || word.starts_with("--store=");
    });
  }

  void addPassphraseFile(CLI::App& command, std::string_view whose) {
    command
        .add_option(
            "--passphrase-file", options_.passphraseFile,
            fmt::format(
                "A pipe or file with {} passphrase, or - for standard input; by default the terminal asks",
                whose))
        ->type_name("FILE");
  }

  void addSocket(CLI::App& command) {
    command
        .add_option("--socket", options_.socket,
                    fmt::format("The daemon's socket; by default $PIXELCRYPT_VAULT_SOCKET, or else {}",
                                kDefaultSocket))
        ->type_name("PATH");
  }

  void addEngine(CLI::App& command) {
    command
        .add_option("--engine", options_.engine,
                    "What holds the keys; software is for development, and protects nothing")
        ->type_name("ENGINE")
        ->check(CLI::IsMember({"cuda", "software"}))
        ->capture_default_str();
    command
        .add_option(
            "--gpu", options_.gpu,
            "exclusive takes the whole GPU, and keeps the master key in registers; shared runs only while "
            "there is work, and keeps it in device memory")
        ->type_name("MODE")
        ->check(CLI::IsMember({"exclusive", "shared"}))
        ->capture_default_str();
  }

  CLI::App& addOnStore(const char* name, const char* help, void (*action)(const CommandOptions&)) {
    CLI::App& command = *program_.add_subcommand(name, help);
    command.add_option("--store", options_.store, "The file that holds the keys")
        ->type_name("FILE")
        ->required();
    addPassphraseFile(command, "the store's");
    return *command.callback([this, action] { action(options_); });
  }

  CLI::App& addOnDaemon(const char* name, const char* help, ClientCommand action) {
    CLI::App& command = *program_.add_subcommand(name, help);
    addSocket(command);
    return *command.callback([this, action, &command] {
      if (command.get_option_no_throw("--name") != nullptr) checkKeyName(withoutOwner(options_.name));
      Client client(options_.client());
      Control vault(client);
      action(vault, options_);
    });
  }

  CLI::App& addOnKey(const char* name, const char* help, ClientCommand action) {
    CLI::App& command = addOnDaemon(name, help, action);
    command
        .add_option("--name", options_.name,
                    "The key's name: up to 64 letters, digits, '.', '_' and '-'; OWNER/NAME if it is neither "
                    "yours nor root's")
        ->type_name("NAME")
        ->required();
    return command;
  }

  void addGrantee(CLI::App& command) {
    CLI::Option* user =
        command.add_option("--user", options_.user, "The user, by name or number")->type_name("USER");
    command.add_option("--group", options_.group, "The group, by name or number")
        ->type_name("GROUP")
        ->excludes(user);
  }

  void addFiles(CLI::App& command) {
    command.add_option("IN", options_.input, "The input, or - for standard input")->type_name("")->required();
    command.add_option("OUT", options_.output, "The output, or - for standard output")
        ->type_name("")
        ->required();
    command.add_flag("--force", options_.force, "Replace the output if it is there");
  }

  void addStoreCommands() {
    addOnStore("init", "Make an empty store, under a new passphrase", initCommand);
    CLI::App& passwd = addOnStore(
        "passwd", "Change a store's passphrase and master key, while no daemon serves it", passwdCommand);
    addEngine(passwd);
    passwd
        .add_option(
            "--new-passphrase-file", options_.newPassphraseFile,
            "A pipe or file with the new passphrase, or - for standard input; by default the terminal asks")
        ->type_name("FILE");
    CLI::App& serve =
        addOnStore("serve", "Unlock a store, and serve its keys as a daemon in the foreground", serveCommand);
    addSocket(serve);
    addEngine(serve);
    serve
        .add_option("--audit-log", options_.auditLog,
                    "Append the audit log here, not to standard error; SIGHUP reopens it")
        ->type_name("FILE");
    serve
        .add_option("--watchdog", options_.watchdog,
                    "Have the GPU wipe its keys if the daemon is stopped for this long with no shielded "
                    "program, from 1 to 86400")
        ->type_name("SECONDS")
        ->check(CLI::Range(1U, 86400U).description(""))
        ->default_str(std::to_string(kDefaultWatchdog));
    serve
        .add_option("--stop-timeout", options_.stopTimeout,
                    "After SIGTERM, wait this long for shielded programs and then stop, which ends them; by "
                    "default it goes on serving them")
        ->type_name("SECONDS")
        ->check(CLI::Range(0U, 86400U).description(""));
    serve.add_flag("--read-only", options_.readOnly,
                   "Refuse changes to the store, which is a copy of another vault's");
    addOnDaemon("stop", "Stop the daemon, and wait until it has gone", stopCommand)
        .add_flag("--force", options_.force, "Stop even if that ends shielded programs");
  }

  void addKeyCommands() {
    CLI::App& importing = addOnKey("import", "Put a key from a file in the vault", importCommand);
    CLI::Option* pem = importing
                           .add_option("PEMFILE", options_.pemFile,
                                       "An RSA, P-256, P-384, Ed25519 or X25519 private key in PEM or DER, "
                                       "an Ed25519 key of OpenSSH, or an age identity; - is standard input")
                           ->type_name("");
    CLI::Option* aes =
        importing
            .add_option("--aes", options_.aesFile,
                        "Import an AES key instead, from a file as 'pixelcrypt keygen' writes it")
            ->type_name("KEYFILE")
            ->excludes(pem);
    CLI::Option* hmac =
        importing
            .add_option("--hmac", options_.hmacFile, "Import an HMAC-SHA-256 key instead, from such a file")
            ->type_name("KEYFILE")
            ->excludes(pem, aes);
    importing
        .add_option("--hmac-secret", options_.hmacSecretFile,
                    "Import the file's own text or bytes as an HMAC-SHA-256 key, as for a webhook's secret")
        ->type_name("FILE")
        ->excludes(pem, aes, hmac);
    addPassphraseFile(importing, "an encrypted key's");
    addOnKey("generate", "Make a new key in the vault", generateCommand)
        .add_option("TYPE", options_.type, fmt::format("The kind of key: {}", kGeneratedTypes))
        ->type_name("")
        ->required();
    addOnKey("certificate", "Store a key's certificate and its issuers, for PKCS#11", certificateCommand)
        .add_option("CERTFILE", options_.certificateFile,
                    "X.509 certificates in PEM, or one in DER; - is standard input")
        ->type_name("")
        ->required();
    addOnKey("delete", "Remove a key from the vault for good", deleteCommand);
    addGrantee(addOnKey("grant", "Let a user or a group use a key", grantCommand));
    addGrantee(addOnKey("revoke", "Stop a user or a group from using a key", revokeCommand));
  }

  void addReports() {
    addOnKey("public", "Print a key's public half, as PEM or, for X25519, as an age recipient",
             publicCommand);
    addOnKey("reference", "Print a PEM file that the OpenSSL provider takes in place of a private key's file",
             referenceCommand);
    addOnDaemon("list", "List the keys that you may use", listCommand)
        .add_flag("--json", options_.json, "Print JSON");
    addOnDaemon("status", "Show the daemon's engine and device, and count its keys and clients",
                statusCommand)
        .add_flag("--json", options_.json, "Print JSON");
    addOnDaemon("metrics", "Print the daemon's counters, for Prometheus", metricsCommand);
  }

  CLI::App& program_;
  CommandOptions options_;
};

}  // namespace
}  // namespace pxc::vault

int main(int argc, char** argv) {
  return pxc::app::runProgram("pixelcrypt-vault", [&] {
    CLI::App program("A key service whose private keys are usable only inside the GPU.", "pixelcrypt-vault");
    program.require_subcommand(1);
    pxc::vault::CommandLine(program).run(argc, argv);
  });
}
