#include "output.h"

#include <cerrno>
#include <system_error>

#include <unistd.h>

#include "bayou/error.h"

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

}  // namespace bayou::cli
