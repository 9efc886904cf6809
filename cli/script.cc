#include "script.h"

#include <cerrno>
#include <string_view>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include "bayou/error.h"

namespace bayou::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr size_t kLargestScript = size_t{1} << 30;

[[noreturn]] void FailToRead(const std::string& name, const std::string& reason) {
  throw Error("CANNOT_READ_SCRIPT", "Cannot read " + name + ": " + reason + ".");
}

std::string ReadToEnd(int descriptor, const std::string& name) {
  std::string content;
  std::vector<char> block(64 << 10);
  while (const ssize_t size = read(descriptor, block.data(), block.size())) {
    if (size < 0) FailToRead(name, std::generic_category().message(errno));
    content.append(block.data(), size);
    if (content.size() > kLargestScript) FailToRead(name, "it is larger than 1 GiB");
  }
  if (content.starts_with(kByteOrderMark)) content.erase(0, kByteOrderMark.size());
  return content;
}

}  // namespace

void AddScriptArguments(Command& command, ScriptArguments& script) {
  command.arguments.push_back({"SQL", "", "The script; by default standard input",
                               [&script](const std::string& text) { script.text = text; }});
  command.arguments.push_back({"-f,--file", "FILE", "Read the script from a file",
                               [&script](const std::string& file) { script.file = file; }});
}

std::string ReadScript(const ScriptArguments& script) {
  if (script.text && script.file) throw UsageError("Give the script or --file, not both");
  if (script.text) return *script.text;
  if (!script.file || *script.file == "-") return ReadToEnd(STDIN_FILENO, "standard input");

  const int descriptor = open(script.file->c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) FailToRead(*script.file, std::generic_category().message(errno));
  std::string content = ReadToEnd(descriptor, *script.file);
  close(descriptor);
  return content;
}

}  // namespace bayou::cli
