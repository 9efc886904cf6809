#include "sql_command.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include "output.h"
#include "signal_watch.h"
#include "terminal.h"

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

std::string ReadScript(const SqlCommand& command) {
  if (command.text) return *command.text;
  if (!command.file || *command.file == "-") return ReadToEnd(STDIN_FILENO, "standard input");

  const int descriptor = open(command.file->c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) FailToRead(*command.file, std::generic_category().message(errno));
  std::string script = ReadToEnd(descriptor, *command.file);
  close(descriptor);
  return script;
}

void Report(const std::string& message) {
  std::fprintf(stderr, "error: %s\n", MakeHarmless(message, LineBreaks::kKeep).c_str());
}

int RunStatements(const std::vector<std::string>& statements, const SqlCommand& command) {
  BlockStopSignals();
  Session session(command.options);
  const SignalWatch watch(session);

  for (size_t i = 0; i < statements.size(); ++i) {
    try {
      if (watch.received() != 0) throw Error("OPERATION_CANCELED", "The script was interrupted.");
      Print(session, session.Sql(statements[i], command.parameters), command.format);
    } catch (const Error& error) {
      const std::string place =
          "\n(in statement " + std::to_string(i + 1) + " of " + std::to_string(statements.size());
      Report(error.what() + (statements.size() > 1 ? place + ")" : ""));
      return watch.received() != 0 ? ExitStatusFor(watch.received()) : EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}

}  // namespace

int Run(const SqlCommand& command) {
  // A closed pipe unwinds like a failure, so that the session removes its spill files.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return RunStatements(SplitStatements(ReadScript(command)), command);
  } catch (const ClosedPipe&) {
    return ExitStatusFor(SIGPIPE);
  } catch (const Error& error) {
    Report(error.what());
  } catch (const std::exception& error) {
    Report(Error("INTERNAL_ERROR", error.what()).what());
  }
  return EXIT_FAILURE;
}

}  // namespace bayou::cli
