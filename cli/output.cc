#include "output.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include <sys/ioctl.h>
#include <unistd.h>

#include "bayou/error.h"
#include "terminal.h"

namespace bayou::cli {

void WriteOutput(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(STDOUT_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EPIPE) {
      throw ClosedPipe();
    } else if (errno != EINTR) {
      const std::string reason = std::generic_category().message(errno);
      throw Error("IO_ERROR", "Cannot write to standard output: " + reason + ".");
    }
  }
}

std::optional<size_t> TerminalWidth() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

void ReportFailure(std::string_view message) {
  std::fprintf(stderr, "error: %s\n", MakeHarmless(message, LineBreaks::kKeep).c_str());
}

}  // namespace bayou::cli
