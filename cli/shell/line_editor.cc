#include "line_editor.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <filesystem>
#include <utility>

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "output.h"
#include "signal_watch.h"
#include "terminal.h"

namespace bayou::cli {
namespace {

constexpr int kHistoryEntries = 2000;
constexpr size_t kListedCompletions = 120;

History* LoadHistory(const std::string& file) {
  History* entries = history_init();
  HistEvent event;
  history(entries, &event, H_SETSIZE, kHistoryEntries);
  history(entries, &event, H_SETUNIQUE, 1);
  if (!file.empty()) history(entries, &event, H_LOAD, file.c_str());
  return entries;
}

bool HasPendingInput() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

std::string CommonStart(const std::vector<std::string>& words) {
  size_t size = words[0].size();
  for (const std::string& word : words) {
    size = std::min<size_t>(size, std::ranges::mismatch(word, words[0]).in1 - word.begin());
  }
  while (size > 0 && !StartsCharacter(words[0][size])) {
    --size;
  }
  return words[0].substr(0, size);
}

void List(const std::vector<std::string>& words) {
  const size_t count = std::min(words.size(), kListedCompletions);
  size_t widest = 0;
  for (size_t i = 0; i < count; ++i) {
    widest = std::max(widest, DisplayWidth(words[i]) + 2);
  }
  const size_t per_line = std::max<size_t>(TerminalWidth().value_or(80) / widest, 1);
  std::string out;
  for (size_t i = 0; i < count; ++i) {
    if (i % per_line == 0) out += '\n';
    out += words[i] + std::string(widest - DisplayWidth(words[i]), ' ');
  }
  if (count < words.size()) out += "\nand " + std::to_string(words.size() - count) + " more";
  std::puts(out.c_str());
}

}  // namespace

LineEditor::LineEditor(std::string history_file, Completer completer)
    : history_file_(std::move(history_file)), completer_(std::move(completer)) {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  // A bundled ncurses knows only the folder that it was built in.
  setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo", /*overwrite=*/0);
  history_ = LoadHistory(history_file_);
  const sigset_t signals = StopSignals();
  signals_ = signalfd(-1, &signals, SFD_CLOEXEC);

  editor_ = el_init("bayou", stdin, stdout, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, history, history_);
  el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return Of(editor).prompt_.data(); });
  el_set(
      editor_, EL_ADDFN, "complete", "Complete a word",
      +[](EditLine* editor, int) { return Of(editor).Complete(); });
  for (const auto& [keys, action] : {std::pair("^I", "complete"),
                                     {"^R", "em-inc-search-prev"},
                                     {"^W", "ed-delete-prev-word"},
                                     {"\\e[3~", "ed-delete-next-char"},
                                     {"\\e[1;5C", "em-next-word"},
                                     {"\\e[1;5D", "ed-prev-word"}}) {
    el_set(editor_, EL_BIND, keys, action, nullptr);
  }
  el_wset(
      editor_, EL_GETCFN, +[](EditLine* editor, wchar_t* key) { return Of(editor).ReadKey(*key); });
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
  close(signals_);
}

LineEditor& LineEditor::Of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

LineEditor::Input LineEditor::Read(std::string prompt) {
  prompt_ = std::move(prompt);
  signal_ = 0;
  el_resize(editor_);
  // libedit would do this only after the prompt, and the terminal would echo a quick key itself.
  el_set(editor_, EL_PREP_TERM, 1);
  int size = 0;
  const char* line = el_gets(editor_, &size);
  if (signal_ == SIGTERM) return {Outcome::kTerminated};
  if (signal_ == SIGINT) return {Outcome::kInterrupted};
  return line != nullptr && size > 0 ? Input{Outcome::kLine, line} : Input{Outcome::kEnded};
}

int LineEditor::ReadKey(wchar_t& key) {
  std::mbstate_t state{};
  while (true) {
    std::array<pollfd, 2> sources = {{{signals_, POLLIN}, {STDIN_FILENO, POLLIN}}};
    if (poll(sources.data(), sources.size(), -1) < 0) {
      if (errno == EINTR) continue;
      return -1;
    }
    if (signalfd_siginfo info{};
        sources[0].revents != 0 && read(signals_, &info, sizeof info) > 0) {
      signal_ = static_cast<int>(info.ssi_signo);
      return -1;
    }

    char byte = 0;
    if (read(STDIN_FILENO, &byte, 1) != 1) return 0;
    const size_t used = std::mbrtowc(&key, &byte, 1, &state);
    if (used <= 1) return 1;
    // What is not UTF-8 is dropped.
    if (used == static_cast<size_t>(-1)) state = {};
  }
}

void LineEditor::Remember(const std::string& entry) {
  HistEvent event;
  history(history_, &event, H_ENTER, entry.c_str());
}

// It reads the file anew, as other shells add to it too. A shell works without it, so a failure
// is no error. libedit lets only the owner read what it saves.
void LineEditor::Save(const std::string& entry) const {
  if (history_file_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(history_file_).parent_path(), ignored);
  History* saved = LoadHistory(history_file_);
  HistEvent event;
  history(saved, &event, H_ENTER, entry.c_str());
  history(saved, &event, H_SAVE, history_file_.c_str());
  history_end(saved);
}

unsigned char LineEditor::Complete() {
  const LineInfo* line = el_line(editor_);
  const std::string before(line->buffer, line->cursor);
  const std::string after(line->cursor, line->lastchar);
  // A tab that indents a line, or has pasted text after it, is white space.
  if (before.find_first_not_of(" \t") == std::string::npos || HasPendingInput()) {
    el_insertstr(editor_, "\t");
    return CC_REFRESH;
  }

  const Completions completions = completer_(before, after);
  if (completions.words.empty()) return CC_ERROR;
  const std::string common = CommonStart(completions.words);
  if (completions.words.size() > 1 && common.size() <= completions.replaced) {
    List(completions.words);
    return CC_REDISPLAY;
  }
  const std::string typed = before.substr(before.size() - completions.replaced);
  el_deletestr(editor_, static_cast<int>(std::ranges::count_if(typed, StartsCharacter)));
  el_insertstr(editor_, common.c_str());
  return CC_REFRESH;
}

}  // namespace bayou::cli
