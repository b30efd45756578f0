#include <CLI/CLI.hpp>

#include "apps/common/program.h"
#include "apps/pixelcrypt-remote/commands.h"

namespace pxc::remote {
namespace {

void addKeyFile(CLI::App& command, std::string& path) {
  command.add_option("--key", path, "The key file, the same at both ends; 'pixelcrypt keygen' makes one")
      ->type_name("KEYFILE")
      ->required();
}

void addServe(CLI::App& program, ServeOptions& options) {
  CLI::App* command = program.add_subcommand("serve", "Share an X11 display, with its keyboard and mouse");
  command->add_option("--display", options.display, "A display on this machine")->type_name(":N")->required();
  addKeyFile(*command, options.key);
  command
      ->add_option("--listen", options.listen,
                   "0.0.0.0 lets other machines in; port 0 takes any that is free")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command->callback([&] { serve(options); });
}

void addView(CLI::App& program, ViewOptions& options) {
  CLI::App* command =
      program.add_subcommand("view", "Show a shared display, decrypting and decoding it in the GPU");
  command->add_option("ADDRESS", options.address, "The server")->type_name("HOST:PORT")->required();
  addKeyFile(*command, options.key);
  command->add_flag("--headless", options.headless, "With no window");
  command->add_option("--frames", options.frames, "Stop after this many pictures; a still desktop gives one")
      ->type_name("N")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  command->add_option("--dump", options.dump, "Write each picture there, in the clear, as 000001.ppm onward")
      ->type_name("DIR");
  command->add_flag("--force", options.force, "Replace pictures that are there");
  command->footer(
      "Keys go to the shared display, so close the window to quit. SIGUSR1 asks for a new stream "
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
