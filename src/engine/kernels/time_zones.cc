// Java's zone ids, over the system's time zone database (RFC 8536).

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <utility>
#include <vector>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text_cursor.h"
#include "engine/kernels/kernels.h"

namespace bayou::engine {
namespace {

constexpr int64_t kSecondsPerDay = 86'400;

// "The second Sunday of March at 02:00", by the clock before the change.
struct YearlyChange {
  int month = 1;
  // 5 is the last.
  int week = 1;
  // 0 is Sunday.
  int weekday = 0;
  int64_t time = 7200;

  int64_t LocalSecondsIn(int32_t year) const {
    const int64_t first = DaysSinceEpoch({year, month, 1});
    int64_t offset = FloorModulo(weekday - (first + 4), 7) + 7 * (week - 1);
    if (offset >= DaysInMonth(year, month)) offset -= 7;
    return (first + offset) * kSecondsPerDay + time;
  }
};

// Daylight saving time, for the years after the last listed transition.
struct SummerRule {
  int64_t standard_offset = 0;
  int64_t summer_offset = 0;
  YearlyChange start;
  YearlyChange end;

  int64_t OffsetAt(int64_t second) const {
    const int32_t year = ToCivilDate(FloorDivide(second + standard_offset, kSecondsPerDay)).year;
    const int64_t from = start.LocalSecondsIn(year) - standard_offset;
    const int64_t to = end.LocalSecondsIn(year) - summer_offset;
    const bool summer = from < to ? second >= from && second < to : second >= from || second < to;
    return summer ? summer_offset : standard_offset;
  }
};

// All in seconds. offsets[i] holds before transitions[i], and the last one after them all.
struct ListedZone final : TimeZone {
  std::vector<int64_t> transitions;
  std::vector<int64_t> offsets;
  std::optional<SummerRule> rule;

  int64_t OffsetAt(int64_t instant) const override {
    const int64_t second = FloorDivide(instant, kMicrosPerSecond);
    const size_t passed = std::ranges::upper_bound(transitions, second) - transitions.begin();
    const bool by_rule = rule && passed == transitions.size();
    return (by_rule ? rule->OffsetAt(second) : offsets[passed]) * kMicrosPerSecond;
  }
};

std::shared_ptr<const TimeZone> FixedZone(int64_t seconds) {
  auto zone = std::make_shared<ListedZone>();
  zone->offsets = {seconds};
  return zone;
}

int64_t TakeClock(TextCursor& cursor) {
  const bool negative = cursor.TakeSign();
  int64_t seconds = cursor.TakeNumber(1, 3).value_or(0) * 3600;
  for (const int unit : {60, 1}) {
    if (cursor.Take(':')) seconds += cursor.TakeNumber(1, 2).value_or(0) * unit;
  }
  return negative ? -seconds : seconds;
}

void SkipAbbreviation(TextCursor& cursor) {
  cursor.TakeUntil(cursor.Take('<') ? ">" : "+-0123456789,\n");
  cursor.Take('>');
}

// Reads a POSIX TZ string such as "EST5EDT,M3.2.0,M11.1.0".
std::optional<SummerRule> TakeRule(TextCursor& cursor) {
  SummerRule rule;
  SkipAbbreviation(cursor);
  rule.standard_offset = -TakeClock(cursor);
  SkipAbbreviation(cursor);
  rule.summer_offset = cursor.Peek() == ',' ? rule.standard_offset + 3600 : -TakeClock(cursor);
  for (YearlyChange* change : {&rule.start, &rule.end}) {
    if (!cursor.Take(",M")) return std::nullopt;
    for (int* field : {&change->month, &change->week, &change->weekday}) {
      *field = static_cast<int>(cursor.TakeNumber(1, 2).value_or(1));
      cursor.Take('.');
    }
    if (cursor.Take('/')) change->time = TakeClock(cursor);
  }
  return rule;
}

int64_t TakeBigEndian(TextCursor& cursor, size_t width) {
  const std::string_view bytes = cursor.TakeBytes(width);
  int64_t number = !bytes.empty() && (bytes[0] & 0x80) ? -1 : 0;
  for (const unsigned char byte : bytes) {
    number = number << 8 | byte;
  }
  return number;
}

struct BlockCounts {
  size_t universal, standard, leaps, transitions, types, characters;
};

std::optional<BlockCounts> TakeHeader(TextCursor& cursor) {
  if (!cursor.Take("TZif")) return std::nullopt;
  cursor.TakeBytes(16);
  std::array<size_t, 6> counts{};
  for (size_t& count : counts) {
    count = TakeBigEndian(cursor, 4);
    if (count > cursor.rest().size()) return std::nullopt;
  }
  return BlockCounts{counts[0], counts[1], counts[2], counts[3], counts[4], counts[5]};
}

std::shared_ptr<const TimeZone> ParseZoneFile(std::string_view bytes) {
  constexpr size_t kTypeSize = 6;
  const auto tail_size = [](const BlockCounts& counts, size_t time_size) {
    return counts.characters + counts.leaps * (time_size + 4) + counts.standard + counts.universal;
  };
  // The first block, with 32-bit times, is only there for old readers.
  TextCursor cursor(bytes);
  std::optional<BlockCounts> counts = TakeHeader(cursor);
  if (!counts) return nullptr;
  cursor.TakeBytes(counts->transitions * 5 + counts->types * kTypeSize + tail_size(*counts, 4));
  counts = TakeHeader(cursor);
  if (!counts) return nullptr;

  auto zone = std::make_shared<ListedZone>();
  for (size_t i = 0; i < counts->transitions; ++i) {
    zone->transitions.push_back(TakeBigEndian(cursor, 8));
  }
  const std::string type_numbers = '\0' + std::string(cursor.TakeBytes(counts->transitions));
  const std::string_view types = cursor.TakeBytes(counts->types * kTypeSize);
  for (const unsigned char number : type_numbers) {
    if ((number + 1) * kTypeSize > types.size()) return nullptr;
    TextCursor type(types.substr(number * kTypeSize));
    zone->offsets.push_back(TakeBigEndian(type, 4));
  }
  cursor.TakeBytes(tail_size(*counts, 8));
  if (cursor.Take('\n')) zone->rule = TakeRule(cursor);
  return zone;
}

std::shared_ptr<const TimeZone> LoadRegion(std::string_view id) {
  // Without dots or a leading slash, an id cannot leave the database's folder.
  const bool plain = std::ranges::all_of(id, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) ||
           std::string_view("/_+-").find(c) != std::string_view::npos;
  });
  if (!plain || id.empty() || id[0] < 'A' || id[0] > 'Z') return nullptr;

  const char* folder = std::getenv("TZDIR");
  std::ifstream file(Format("{}/{}", folder ? folder : "/usr/share/zoneinfo", id),
                     std::ios::binary);
  constexpr size_t kLargestFile = 1 << 16;
  std::string bytes(kLargestFile, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return ParseZoneFile(bytes);
}

// "+5", "+05", "+0530", "+5:30" or "+05:30:15".
std::shared_ptr<const TimeZone> ParseOffset(TextCursor cursor) {
  const bool negative = cursor.TakeSign();
  const size_t digits = cursor.CountDigits(7);
  if (digits == 0 || (digits > 2 && digits % 2 != 0)) return nullptr;
  int64_t seconds = *cursor.TakeNumber(1, 2) * 3600;
  for (const int unit : {60, 1}) {
    if (cursor.AtEnd()) break;
    if (digits <= 2 && !cursor.Take(':')) return nullptr;
    const std::optional<int64_t> count = cursor.TakeNumber(1, 2);
    if (!count || *count > 59) return nullptr;
    seconds += *count * unit;
  }
  if (!cursor.AtEnd() || seconds > 18 * 3600) return nullptr;
  return FixedZone(negative ? -seconds : seconds);
}

// java.time.ZoneId.SHORT_IDS.
constexpr std::pair<std::string_view, std::string_view> kShortIds[] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
};

}  // namespace

std::shared_ptr<const TimeZone> FindTimeZone(std::string_view id) {
  for (const auto& [short_id, meaning] : kShortIds) {
    if (id == short_id) id = meaning;
  }
  TextCursor cursor(id);
  const bool universal = cursor.Take("UTC") || cursor.Take("GMT") || cursor.Take("UT");
  if (id == "Z" || id == "Etc/UTC" || (universal && cursor.AtEnd()))
    return std::make_shared<TimeZone>();
  if (cursor.Peek() == '+' || cursor.Peek() == '-') return ParseOffset(cursor);
  return LoadRegion(id);
}

}  // namespace bayou::engine
