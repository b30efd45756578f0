#include "apps/common/options.h"
#include "apps/common/program.h"
#include "apps/pixelcrypt-remote/commands.h"

namespace pxc::remote {
namespace {

void addNoClipboard(CLI::App& command, bool& isSet) {
  command.add_flag("--no-clipboard", isSet, "Neither send nor take the clipboard");
}

void addServe(CLI::App& program, ServeOptions& options) {
  CLI::App* command = program.add_subcommand("serve", "Share an X11 display, with its keyboard and mouse");
  command->add_option("--display", options.display, "The X11 display to share, which must be on this machine")
      ->type_name(":N")
      ->required();
  CLI::Option* recipients =
      command
          ->add_option("-R,--recipients-file", options.recipientsFile,
                       "The users' age public keys, one on each line; removing a line locks that user out")
          ->type_name("FILE");
  CLI::Option* hostKey =
      command
          ->add_option("--host-key", options.hostKey,
                       "The server's own private key, for -R; it is made if the file does not exist")
          ->type_name("FILE");
  recipients->needs(hostKey);
  hostKey->needs(recipients);
  command->add_option("--key", options.key, "A key file that viewers share; 'pixelcrypt keygen' makes one")
      ->type_name("KEYFILE");
  command
      ->add_option("--listen", options.listen,
                   "Where to listen; 0.0.0.0:5970 lets other machines in, and port 0 takes any that is free")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command->add_flag("--view-only", options.viewOnly,
                    "Take no keys, mouse or size from viewers, and share no clipboard");
  addNoClipboard(*command, options.noClipboard);
  command->add_flag("--audio", options.audio,
                    "Also send what the default output of PulseAudio or PipeWire plays");
  command->add_option("--quality", options.quality, "The JPEG quality of moving pictures, from 1 to 100")
      ->type_name("N")
      ->transform(app::wholeNumber(1, 100))
      ->capture_default_str();
  command->footer("Whoever may view has the display's keyboard and mouse. Ctrl-C stops the sharing.");
  command->callback([&] { serve(options); });
}

void addView(CLI::App& program, ViewOptions& options) {
  CLI::App* command =
      program.add_subcommand("view", "Show a shared display, decrypting and decoding it in the GPU");
  command->add_option("ADDRESS", options.address, "Where the server listens, such as localhost:5970")
      ->type_name("HOST:PORT")
      ->required();
  command
      ->add_option("--key", options.key,
                   "The shared key file; or with --server-key, your age identity file or pixelcrypt:NAME")
      ->type_name("KEYFILE")
      ->required();
  command
      ->add_option("--server-key", options.serverKey, "The public key that the server prints when it starts")
      ->type_name("pxchost1...");
  command->add_flag("--headless", options.headless, "Open no window, and send no input");
  addNoClipboard(*command, options.noClipboard);
  command->add_flag("--no-audio", options.noAudio, "Play no audio, even if the server offers it");
  command->add_flag("--no-resize", options.noResize,
                    "Scale the desktop to the window, and leave its size alone");
  command->add_option("--frames", options.frames, "Stop after this many pictures; a still desktop gives one")
      ->type_name("N")
      ->transform(app::wholeNumber(1));
  app::addAllowUnprotected(*command, options.allowUnprotected);
  app::addDump(*command, options.dump, options.force);
  command->footer(
      "Keys go to the shared display, so close the window to quit. Ctrl+Alt+Enter toggles full screen. "
      "A tap of right Ctrl grabs the keyboard, for Alt+Tab, or lets it go. SIGUSR1 asks for a new stream "
      "key.");
  command->callback([&] { view(options); });
}

}  // namespace
}  // namespace pxc::remote

int main(int argc, char** argv) {
  return pxc::app::runProgram("pixelcrypt-remote", [&] {
    CLI::App program("A remote desktop whose viewer keeps its stream key and its pixels inside the GPU.",
                     "pixelcrypt-remote");
    program.require_subcommand(1);
    pxc::remote::ServeOptions serving;
    pxc::remote::ViewOptions viewing;
    pxc::remote::addServe(program, serving);
    pxc::remote::addView(program, viewing);
    pxc::app::parseArguments(program, argc, argv);
  });
}
