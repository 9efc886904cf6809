#include "progress_bar.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <unistd.h>

#include "output.h"

namespace bayou::cli {
namespace {

constexpr std::chrono::milliseconds kDelay(500);
constexpr std::chrono::milliseconds kInterval(100);
constexpr int64_t kCells = 30;

bool IsWanted() {
  const auto is = [](const char* variable, std::string_view value) {
    const char* found = std::getenv(variable);
    return found != nullptr && found == value;
  };
  return isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0 && !is("TERM", "dumb") &&
         !is("BAYOU_PROGRESS", "0");
}

// Where nothing can be counted, a mark goes round.
std::string Describe(const Progress& progress, std::chrono::milliseconds elapsed) {
  std::string bar(kCells, ' ');
  std::string stage = "working";
  if (progress.done < progress.total) {
    std::fill_n(bar.begin(), progress.done * kCells / progress.total, '#');
    stage =
        std::string(progress.stage) + " " + std::to_string(progress.done * 100 / progress.total);
    stage += '%';
  } else {
    bar[elapsed / kInterval % kCells] = '#';
  }
  return "[" + bar + "] " + stage + ", " + std::to_string(elapsed.count() / 1000) + " s";
}

}  // namespace

ProgressBar::ProgressBar() {
  if (IsWanted()) thread_ = std::thread([this] { Draw(); });
}

void ProgressBar::Remove() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    removed_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

void ProgressBar::Draw() {
  const auto start = std::chrono::steady_clock::now();
  const auto is_removed = [this] { return removed_; };
  std::unique_lock lock(mutex_);
  if (woken_.wait_for(lock, kDelay, is_removed)) return;
  do {
    const auto elapsed = std::chrono::duration_cast<std::chrono::milliseconds>(
        std::chrono::steady_clock::now() - start);
    // A line that wrapped could not be drawn over.
    const std::string line =
        Describe(control_.progress(), elapsed).substr(0, TerminalWidth().value_or(80) - 1);
    std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
  } while (!woken_.wait_for(lock, kInterval, is_removed));
  std::fputs("\r\x1b[K", stderr);
}

}  // namespace bayou::cli
