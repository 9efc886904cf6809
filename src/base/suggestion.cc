#include "base/suggestion.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"

namespace bayou {

size_t EditDistance(std::string_view left, std::string_view right) {
  constexpr size_t kCompared = 100;
  left = left.substr(0, kCompared);
  right = right.substr(0, kCompared);
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == right[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string Suggest(std::string_view wanted, std::span<const std::string> names) {
  const std::string folded = FoldName(wanted);
  // Two letters that changed places are two edits.
  const size_t farthest = folded.size() < 4 ? 1 : std::max<size_t>(2, folded.size() / 3);
  const std::string* nearest = nullptr;
  std::pair best(farthest + 1, false);
  for (const std::string& name : names) {
    const std::string other = FoldName(name);
    const size_t distance = EditDistance(folded, other);
    if (distance == 0 || distance > farthest) continue;
    const bool is_swap = distance == 2 && std::ranges::is_permutation(folded, other);
    if (const std::pair rank(is_swap ? size_t{1} : distance, !is_swap); rank < best) {
      best = rank;
      nearest = &name;
    }
  }
  return nearest == nullptr ? "" : " Did you mean " + SpellName(*nearest) + "?";
}

std::string SuggestField(std::string_view wanted, const Schema& fields) {
  std::vector<std::string> names;
  for (const Field& field : fields) {
    names.push_back(field.name);
  }
  return Suggest(wanted, names);
}

}  // namespace bayou
