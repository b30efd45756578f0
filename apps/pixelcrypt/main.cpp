#include <CLI/CLI.hpp>

#include "apps/common/program.h"
#include "apps/pixelcrypt/commands.h"

namespace pxc::app {
namespace {

constexpr const char* kPlayerKeys = R"(Keys:
  Space              pause            Up, Down, wheel  volume
  Left, Right        seek 5 seconds   M                mute
  Page Up, Page Down seek a minute    F, double click  fullscreen
  Home               to the start     Q, Escape        quit
  . and ,            step one frame   Click or drag the bar to seek.)";

constexpr const char* kProtectedFile =
    "A sealed file or an MP4 with Common Encryption, or its http(s) address";

void addKey(CLI::App& command, Files& files) {
  command.add_option("--key", files.key, "The key file")->type_name("KEYFILE")->required();
  command.add_flag("--force", files.force, "Replace an output that exists");
}

void addDevices(CLI::App& program) {
  CLI::App* command = program.add_subcommand("devices", "Test each device, and say which is chosen");
  const CLI::Option* json = command->add_flag("--json")->description("Print JSON");
  command->callback([json] { listDevices(json->count() > 0); });
}

void addKeygen(CLI::App& program, Files& files, size_t& bits) {
  CLI::App* command = program.add_subcommand("keygen", "Make a key file");
  command->add_option("-o,--output", files.output, "The new file; an existing one is never replaced")
      ->type_name("KEYFILE")
      ->required();
  command->add_option("--bits", bits, "The key's size")
      ->check(CLI::IsMember({128, 192, 256, 512}))
      ->capture_default_str();
  command->callback([&] { generateKey(files.output, bits); });
}

void addCipher(CLI::App& program, CipherOptions& options) {
  CLI::App* command =
      program.add_subcommand("cipher", "Encrypt or decrypt a file, byte for byte as OpenSSL does");
  command->add_option("DIRECTION", options.direction)
      ->check(CLI::IsMember({"encrypt", "decrypt"}))
      ->required();
  command->add_option("IN", options.files.input, "A file, or - for standard input")->required();
  command
      ->add_option("OUT", options.files.output,
                   "A file, or - for standard output; a tag follows its ciphertext")
      ->required();
  command->add_option("--cipher", options.cipher, "Such as aes-128-gcm; 'pixelcrypt devices' lists them")
      ->type_name("NAME")
      ->required();
  addKey(*command, options.files);
  command
      ->add_option("--iv", options.iv,
                   "12 bytes with a tag, none for ECB, else 16; never use one twice with a key")
      ->type_name("HEX");
  command->add_option("--aad", options.aad, "Data that the tag also covers")->type_name("HEX");
  command->add_flag("--no-pad", options.noPadding, "ECB and CBC take whole blocks, with no PKCS#7 padding");
  command->add_option("--sector-size", options.sectorSize, "For XTS; 4096 unless told")
      ->type_name("BYTES")
      ->check(CLI::Range(16, 1 << 20));
  command->add_option("--backend", options.backend, "auto, cuda, vk, gl or cpu")
      ->type_name("NAME")
      ->capture_default_str();
  command
      ->add_option("--variant", options.variant,
                   "The backend's way of working, such as shader or fixed for gl")
      ->type_name("NAME");
  command->callback([&] { runCipher(options); });
}

void addPack(CLI::App& program, PackOptions& options) {
  CLI::App* command = program.add_subcommand("pack", "Seal a video");
  command->add_option("VIDEO", options.files.input, "Any video that FFmpeg reads")->required();
  command->add_option("-o,--output", options.files.output, "The sealed file")
      ->type_name("SEALED")
      ->required();
  addKey(*command, options.files);
  command
      ->add_option("--codec", options.codec,
                   "jpeg plays on any Vulkan device; copy keeps H.264 as it is, and needs a video decoder")
      ->check(CLI::IsMember({"jpeg", "copy"}))
      ->capture_default_str();
  command
      ->add_option("--quality", options.quality,
                   fmt::format("JPEG quality; {} unless told", frames::kDefaultQuality))
      ->check(CLI::Range(1, 100));
  command->callback([&] { pack(options); });
}

void addPlay(CLI::App& program, PlayOptions& options) {
  CLI::App* command = program.add_subcommand(
      "play", "Play a sealed or encrypted video, decrypting and decoding it in the GPU");
  command->add_option("FILE", options.files.input, kProtectedFile)->required();
  addKey(*command, options.files);
  command->add_option("--start", options.startSeconds, "Where to start")->type_name("SECONDS");
  command->add_option("--frames", options.frames, "Stop after this many pictures")
      ->type_name("N")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  command->add_flag("--paused", options.paused, "Wait on the first picture; with --headless, until Enter");
  command->add_flag("--headless", options.headless, "As fast as it can, with no window or sound");
  command
      ->add_option("--dump", options.files.output,
                   "Write each picture there, in the clear, as 000001.ppm onward")
      ->type_name("DIR");
  command->footer(kPlayerKeys);
  command->callback([&] { play(options); });
}

void addUnpack(CLI::App& program, Files& files) {
  CLI::App* command =
      program.add_subcommand("unpack", "Turn a sealed or encrypted video into an ordinary one");
  command->add_option("FILE", files.input, kProtectedFile)->required();
  command->add_option("-o,--output", files.output, "Ends in .mkv, .mp4, .mov or .avi")
      ->type_name("CLEAR")
      ->required();
  addKey(*command, files);
  command->callback([&] { unpack(files); });
}

void addInfo(CLI::App& program, Files& files) {
  CLI::App* command = program.add_subcommand("info", "Describe a sealed or encrypted video, without its key");
  command->add_option("FILE", files.input, kProtectedFile)->required();
  const CLI::Option* json = command->add_flag("--json")->description("Print JSON");
  command->callback([&files, json] { printInfo(files.input, json->count() > 0); });
}

void addPixels(CLI::App& program, std::optional<std::string>& image) {
  CLI::App* command =
      program.add_subcommand("pixels", "Watch AES run as OpenGL pixel operations, and decrypt an image");
  command->add_option("IMAGE", image, "Any image that FFmpeg reads; a drawn one if none");
  command->callback([&] { showPixels(image); });
}

void run(int argc, char** argv) {
  CLI::App program("Cryptography inside the GPU, so that keys and plaintext stay out of host memory.",
                   "pixelcrypt");
  program.require_subcommand(1);
  Files files;
  size_t bits = 128;
  CipherOptions cipher;
  PackOptions packing;
  PlayOptions playing;
  std::optional<std::string> image;
  addDevices(program);
  addKeygen(program, files, bits);
  addCipher(program, cipher);
  addPack(program, packing);
  addPlay(program, playing);
  addUnpack(program, files);
  addInfo(program, files);
  addPixels(program, image);
  parseArguments(program, argc, argv);
}

}  // namespace
}  // namespace pxc::app

int main(int argc, char** argv) {
  return pxc::app::runProgram("pixelcrypt", [&] { pxc::app::run(argc, argv); });
}
